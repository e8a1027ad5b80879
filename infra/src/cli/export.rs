//! `matinee export` writes one kind of data to a CSV file or a workbook.

use std::{
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use clap::Args;
use futures::{Stream, TryStreamExt, stream};
use matinee_domain::Fields;
use matinee_runtime::http::List;
use matinee_sheet::{SheetKind, SheetWriter};
use serde_json::{Value, json};

use super::Server;
use crate::api_client::ApiClient;

#[derive(Args)]
pub struct Export {
    kind: SheetKind,
    /// Write to this file, as a workbook if it ends in .xlsx [default: CSV on standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    server: Server,
}

impl Export {
    pub async fn run(self) -> Result<()> {
        let api = self.server.client()?;
        let layout = self.kind.layout();
        let Some(path) = &self.output else {
            return write(&api, self.kind, SheetWriter::csv(Box::new(io::stdout()), layout)?).await;
        };
        // An export that fails must not leave half a file in the place of the last one.
        let cannot_write = || format!("cannot write {}", path.display());
        let draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))
            .with_context(cannot_write)?;
        let is_workbook =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xlsx"));
        let begin = if is_workbook { SheetWriter::workbook } else { SheetWriter::csv };
        write(&api, self.kind, begin(Box::new(draft.reopen()?), layout)?).await?;
        // The file is copied and not renamed, because the path may be a link or a device.
        io::copy(
            &mut draft.reopen()?,
            &mut std::fs::File::create(path).with_context(cannot_write)?,
        )?;
        Ok(())
    }
}

async fn write(api: &ApiClient, kind: SheetKind, mut sheet: SheetWriter) -> Result<()> {
    match kind {
        SheetKind::Videos => {
            let mut videos = items(api, "/v1/admin/videos?limit=100&");
            while let Some(video) = videos.try_next().await? {
                sheet.write(&video)?;
            }
        }
        SheetKind::Dramas => {
            let mut dramas = items(api, "/v1/admin/dramas?limit=100&");
            while let Some(drama) = dramas.try_next().await? {
                write_drama(api, drama, &mut sheet).await?;
            }
        }
        _ => write_sorted(api, kind, &mut sheet).await?,
    }
    sheet.finish()
}

/// Writes a kind whose rows the API returns in no order.
async fn write_sorted(api: &ApiClient, kind: SheetKind, sheet: &mut SheetWriter) -> Result<()> {
    let sort_fields =
        if kind == SheetKind::Interactions { &["userId", "at"] } else { kind.layout().key };
    let path = format!("/v1/admin/exports/{}?", kind.name());
    let mut unsorted = items(api, &path);
    let mut rows = Vec::new();
    while let Some(row) = unsorted.try_next().await? {
        let mut key = Vec::new();
        for field in sort_fields {
            key.push(row.get(*field).and_then(Value::as_str).unwrap_or_default());
        }
        // A row takes a tenth of the memory when it is kept as text.
        rows.push((key.join("\0"), json!(row).to_string()));
    }
    rows.sort_unstable();
    for (_, row) in rows {
        sheet.write(&serde_json::from_str(&row)?)?;
    }
    Ok(())
}

/// Writes a row for each episode. A drama without episodes still gets one row.
async fn write_drama(api: &ApiClient, drama: Fields, sheet: &mut SheetWriter) -> Result<()> {
    let with_prefix = |part: &str, fields: Fields| {
        Fields::from_iter(fields.into_iter().map(|(name, value)| (format!("{part}.{name}"), value)))
    };
    let id = drama.get("id").and_then(Value::as_str).unwrap_or_default().to_owned();
    let mut episodes: Vec<_> =
        items(api, &format!("/v1/admin/dramas/{id}/episodes?limit=100&")).try_collect().await?;
    episodes.resize(episodes.len().max(1), Fields::new());
    let mut shared = with_prefix("drama", drama);
    shared.insert("dramaId".to_owned(), id.into());
    for episode in episodes {
        let mut row = shared.clone();
        row.extend(with_prefix("episode", episode));
        sheet.write(&row)?;
    }
    Ok(())
}

/// Streams every item of a list. `path` must end with `?` or `&`, so that a cursor can follow.
fn items<'a>(api: &'a ApiClient, path: &'a str) -> impl Stream<Item = Result<Fields>> + Unpin + 'a {
    let pages = stream::try_unfold(Some(String::new()), move |cursor| async move {
        let Some(cursor) = cursor else { return anyhow::Ok(None) };
        let page: List<Fields> = api.get(&format!("{path}cursor={cursor}")).await?;
        Ok(Some((stream::iter(page.items.into_iter().map(Ok)), page.next_cursor)))
    });
    Box::pin(pages.try_flatten())
}
