//! `video-import`: creates or changes many videos at a time, for `matinee import videos`.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use chrono::{DateTime, Utc};
use futures::{StreamExt, TryStreamExt, future::try_join_all, stream};
use matinee_app::editor::{EditedVideo, SaveMode, VideoEditor};
use matinee_base::handles;
use matinee_domain::{
    DramaId, Fields, Invalid, Patch, VideoId,
    catalog::{
        drama::Drama,
        video::{
            Edit, EditError, IncomingMedia, Media, PricingChange, Video, VideoPatch, VideoStatus,
        },
    },
};
use matinee_runtime::{
    Function,
    http::{Body, Json, Reply, Routes, State, routes},
};
use matinee_store::{OperationError, StoreError, catalog::MAX_CREATED_AT_ONCE};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use matinee_domain::operations::import::{
    ImportResults, MAX_BODY_BYTES, MAX_ROWS, RowOutcome, RowResult,
};

use crate::source_fetch::{PendingFetch, RowSource, SourceFetches};

pub fn function() -> Function {
    Function::endpoint("video-import", Routes::new().routes(routes!(import_videos)))
        .timeout_seconds(29)
}

const PARALLEL_WRITES: usize = 8;

handles! {
    struct VideoImportLambda {
        editor: VideoEditor,
        sources: SourceFetches,
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct VideoImport {
    /// Each row has an `id` and the fields to set. A row may also have a `sourceUrl` to fetch its
    /// media from.
    #[schema(value_type = Vec<VideoPatch>, max_items = 100)]
    pub rows: Vec<Fields>,
    /// Reports what would happen, and writes nothing.
    #[serde(default)]
    pub dry_run: bool,
}

/// Import up to 100 videos
///
/// Each row succeeds or fails by itself, and changes only the fields that it has. Sending it again
/// is safe.
#[utoipa::path(
    post, path = "/v1/admin/imports/videos", tag = "Moving", security(("staff" = ["editor"])),
    request_body = VideoImport, responses((status = 200, body = ImportResults)),
)]
async fn import_videos(
    State(importer): State<Arc<VideoImportLambda>>,
    Body(VideoImport { rows, dry_run }): Body<VideoImport, MAX_BODY_BYTES>,
) -> Reply<ImportResults> {
    if rows.len() > MAX_ROWS {
        return Err(Invalid::field("rows", format!("must hold at most {MAX_ROWS} rows")).into());
    }
    let importer = &*importer;
    let rows = importer.prepare(rows).await?;
    let mut created = HashMap::new();
    if !dry_run {
        created = create_in_bulk(&importer.editor, &rows).await?;
    }
    let drama_ids = drama_ids_of(&rows);
    let dramas = &importer.editor.dramas.each(Vec::from_iter(&drama_ids)).await?;
    let imports = stream::iter(rows).map(|row| {
        let created = row.as_ref().ok().and_then(|row| created.remove(&row.id));
        async move {
            match row {
                Ok(row) => importer.import_row(row, created, dramas, dry_run).await,
                Err(invalid) => Ok(RowResult::from(invalid)),
            }
        }
    });
    let results = imports.buffered(PARALLEL_WRITES).try_collect().await?;
    Ok(Json(ImportResults { results }))
}

/// A row whose id and source have been checked.
struct VideoRow {
    id: VideoId,
    fields: VideoPatch,
    /// The stored video, if there is one.
    before: Option<Video>,
    fetch: Option<PendingFetch>,
}

/// A row that is ready to import, or the reason why it is refused.
type PreparedRow = Result<VideoRow, Invalid>;

impl VideoImportLambda {
    async fn prepare(&self, rows: Vec<Fields>) -> Result<Vec<PreparedRow>, StoreError> {
        let mut seen = HashSet::new();
        let ids: Vec<_> = rows.iter().map(|row| id_of(row, &mut seen)).collect();
        let mut stored = HashMap::new();
        for video in self.editor.catalog.videos(&Vec::from_iter(seen)).await? {
            stored.insert(video.id.clone(), video);
        }

        let mut prepared = Vec::new();
        for (id, mut fields) in std::iter::zip(ids, rows) {
            let id = match id {
                Ok(id) => id,
                Err(invalid) => {
                    prepared.push(Err(invalid));
                    continue;
                }
            };
            let before = stored.remove(&id);
            let url = match self.sources.take_from(&mut fields).await? {
                RowSource::Absent => None,
                RowSource::Allowed(url) => Some(url),
                RowSource::Refused(invalid) => {
                    prepared.push(Err(invalid));
                    continue;
                }
            };
            let mut fields = match VideoPatch::parse(fields) {
                Ok(fields) => fields,
                Err(invalid) => {
                    prepared.push(Err(invalid));
                    continue;
                }
            };
            let fetch = url.map(|url| PendingFetch::new(url, &mut fields, before.as_ref()));
            prepared.push(Ok(VideoRow { id, fields, before, fetch }));
        }
        Ok(prepared)
    }

    /// `created` is the row's video, if it has already been created in bulk.
    async fn import_row(
        &self,
        row: VideoRow,
        created: Option<Video>,
        dramas: &[Drama],
        dry_run: bool,
    ) -> Result<RowResult, StoreError> {
        let outcome = match created {
            Some(video) => Ok(EditedVideo { version_before: 0, video }),
            None => {
                let mode = if dry_run { SaveMode::DryRun } else { SaveMode::Whole };
                let incoming =
                    if row.fetch.is_some() { IncomingMedia::Source } else { IncomingMedia::None };
                let edit = Edit::Import(&row.fields);
                self.editor
                    .apply_with_media(&row.id, row.before.clone(), edit, mode, incoming)
                    .await
            }
        };
        let edited = match outcome {
            Ok(edited) => edited,
            Err(OperationError::Refused(EditError::Invalid(invalid))) => return Ok(invalid.into()),
            Err(OperationError::Refused(error)) => {
                return Ok(Invalid::field("version", error).into());
            }
            Err(OperationError::Store(error)) => return Err(error),
        };
        let now = self.editor.clock.now();
        let mut result = row_result(&row.fields, row.before.as_ref(), &edited, dramas, now);
        if let Some(fetch) = row.fetch {
            self.sources.begin(fetch, &edited.video, dry_run, &mut result).await?;
        }
        Ok(result)
    }
}

fn id_of(row: &Fields, seen: &mut HashSet<VideoId>) -> Result<VideoId, Invalid> {
    let id = row.get("id").filter(|id| !id.is_null()).ok_or(Invalid::field("id", "is required"))?;
    let id = VideoId::deserialize(id).map_err(|error| Invalid::field("id", error))?;
    if !seen.insert(id.clone()) {
        return Err(Invalid::field("id", "is in an earlier row too"));
    }
    Ok(id)
}

/// Returns the dramas that the rows' videos are in, before or after the import.
fn drama_ids_of(rows: &[PreparedRow]) -> Vec<DramaId> {
    let mut ids = Vec::new();
    for row in rows.iter().flatten() {
        ids.extend(row.fields.drama_id.value().cloned());
        if let Some(before) = &row.before {
            ids.extend(before.listing.drama_id.clone());
        }
    }
    ids
}

/// Creates simple new videos, many to a transaction, and returns them. The caller imports the other
/// rows one at a time, including those of a transaction that lost a race.
async fn create_in_bulk(
    editor: &VideoEditor,
    rows: &[PreparedRow],
) -> Result<HashMap<VideoId, Video>, StoreError> {
    let now = editor.clock.now();
    let mut videos = Vec::new();
    for row in rows.iter().flatten() {
        if row.before.is_none()
            && let Ok(video) = Edit::Import(&row.fields).apply(&row.id, None, now)
            && can_be_created_in_bulk(&video)
        {
            videos.push(video);
        }
    }
    let mut writes = Vec::new();
    for chunk in videos.chunks(MAX_CREATED_AT_ONCE) {
        writes.push(editor.catalog.create_all(chunk));
    }
    let outcomes = try_join_all(writes).await?;

    let mut created = HashMap::new();
    for (chunk, is_created) in std::iter::zip(videos.chunks(MAX_CREATED_AT_ONCE), outcomes) {
        if is_created {
            created.extend(chunk.iter().map(|video| (video.id.clone(), video.clone())));
        }
    }
    Ok(created)
}

fn can_be_created_in_bulk(video: &Video) -> bool {
    // A comic's pages could take a transaction past its 4 MB.
    let is_small = video.media == Media::default();
    let change = PricingChange::new(None, None, (video, None));
    let needs_trusted_host = change.newly_sold_url(IncomingMedia::None).is_some();
    video.listing.drama_id.is_none() && is_small && !needs_trusted_host
}

fn row_result(
    row: &VideoPatch,
    before: Option<&Video>,
    edited: &EditedVideo,
    dramas: &[Drama],
    now: DateTime<Utc>,
) -> RowResult {
    let details_for = |video: &Video| {
        dramas
            .iter()
            .find(|drama| Some(&drama.id) == video.listing.drama_id.as_ref())
            .map(|drama| &drama.details)
    };
    let mut result = RowResult::of(edited.version_before == 0, edited.is_change());
    let before = before.map(|video| (video, details_for(video)));
    result.count_exposure(before, (&edited.video, details_for(&edited.video)), now);
    result.stays_removed = stays_removed(edited.video.listing.status, row.status);
    result
}

/// Whether the row asks for a status that it does not get, because an import never undoes a takedown.
pub(crate) fn stays_removed(status: VideoStatus, asked: Patch<VideoStatus>) -> bool {
    status == VideoStatus::Removed && asked.value().is_some_and(|asked| *asked != status)
}
