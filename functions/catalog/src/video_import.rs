//! `video-import`: many videos at a time, for `matinee import videos`.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use chrono::{DateTime, Utc};
use futures::{StreamExt, TryStreamExt, future::try_join_all, stream};
use matinee_app::editor::{Edited, Editor, Mode};
use matinee_base::handles;
use matinee_domain::{
    DramaId, Fields, Invalid, VideoId,
    catalog::{
        drama::Drama,
        video::{Edit, EditError, IncomingMedia, Media, PricingChange, Video, VideoStatus},
    },
};
use matinee_runtime::{
    Function,
    http::{Body, Json, Reply, Routes, State, routes},
};
use matinee_store::{StoreError, catalog::MAX_CREATED_AT_ONCE};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use matinee_domain::operations::import::{
    ImportResults, MAX_BODY_BYTES, MAX_ROWS, RowOutcome, RowResult,
};

use crate::{
    source_fetch::{Fetch, Sources},
    video_admin::VideoFields,
};

pub fn function() -> Function {
    Function::endpoint("video-import", Routes::new().routes(routes!(import_videos)))
        .timeout_seconds(29)
}

const PARALLEL_WRITES: usize = 8;

handles! {
    struct Importer {
        editor: Editor,
        sources: Sources,
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct VideoImport {
    /// Each has an `id`, and the fields to set. One may have a `sourceUrl` to fetch its media from.
    #[schema(value_type = Vec<VideoFields>, max_items = 100)]
    pub rows: Vec<Fields>,
    /// Reports what would happen, and writes nothing.
    #[serde(default)]
    pub dry_run: bool,
}

/// Import up to 100 videos
///
/// Each row stands alone, and changes only the fields that it has, so sending it again is safe.
#[utoipa::path(
    post, path = "/v1/admin/imports/videos", tag = "Moving", security(("staff" = ["editor"])),
    request_body = VideoImport, responses((status = 200, body = ImportResults)),
)]
async fn import_videos(
    State(importer): State<Arc<Importer>>,
    Body(VideoImport { mut rows, dry_run }): Body<VideoImport, MAX_BODY_BYTES>,
) -> Reply<ImportResults> {
    if rows.len() > MAX_ROWS {
        return Err(Invalid::field("rows", format!("must hold at most {MAX_ROWS} rows")).into());
    }
    let mut taken = HashSet::new();
    let Importer { editor, sources } = &*importer;
    let mut ids: Vec<_> = rows.iter().map(|row| id_of(row, &mut taken)).collect();
    let stored = editor.catalog.videos(&Vec::from_iter(taken)).await?;
    let mut stored: HashMap<_, _> =
        stored.into_iter().map(|video| (video.id.clone(), video)).collect();

    let (mut created, mut fetches) = (HashMap::new(), HashMap::new());
    for (checked, row) in std::iter::zip(&mut ids, &mut rows) {
        let Ok(id) = checked else { continue };
        match sources.take_from(row).await? {
            Ok(url) => {
                fetches.extend(url.map(|url| (id.clone(), Fetch::hold(url, row, stored.get(id)))))
            }
            Err(invalid) => *checked = Err(invalid),
        }
    }
    if !dry_run {
        let new =
            std::iter::zip(&ids, &rows).filter_map(|(id, row)| Some((id.as_ref().ok()?, row)));
        created = create(editor, new.filter(|(id, _)| !stored.contains_key(id))).await?;
    }
    let drama_ids = rows.iter().filter_map(|row| DramaId::deserialize(row.get("dramaId")?).ok());
    let drama_ids = Vec::from_iter(
        drama_ids.chain(stored.values().filter_map(|video| video.listing.drama_id.clone())),
    );
    let dramas = &editor.dramas.each(Vec::from_iter(&drama_ids)).await?;
    let imports = stream::iter(std::iter::zip(ids, rows)).map(|(id, row)| {
        let current = id.as_ref().ok().and_then(|id| stored.remove(id));
        let created = id.as_ref().ok().and_then(|id| created.remove(id));
        let fetch = id.as_ref().ok().and_then(|id| fetches.remove(id));
        async move {
            let mode = if dry_run { Mode::DryRun } else { Mode::Whole };
            let outcome = match (id, created) {
                (Ok(_), Some(video)) => Ok(Edited { version_before: 0, video }),
                (Ok(id), None) => {
                    let incoming =
                        if fetch.is_some() { IncomingMedia::Source } else { IncomingMedia::None };
                    let edit = Edit::Import(&row);
                    editor.apply_with_media(&id, current.clone(), edit, mode, incoming).await?
                }
                (Err(invalid), _) => Err(invalid.into()),
            };
            Ok::<_, StoreError>(match outcome {
                Ok(edited) => {
                    let mut result =
                        report(&row, current.as_ref(), &edited, dramas, editor.clock.now());
                    if let Some(fetch) = fetch {
                        sources.begin(fetch, &edited.video, dry_run, &mut result).await?;
                    }
                    result
                }
                Err(EditError::Invalid(invalid)) => invalid.into(),
                Err(error) => Invalid::field("version", error).into(),
            })
        }
    });
    Ok(Json(ImportResults { results: imports.buffered(PARALLEL_WRITES).try_collect().await? }))
}

fn id_of(row: &Fields, taken: &mut HashSet<VideoId>) -> Result<VideoId, Invalid> {
    let id = row.get("id").filter(|id| !id.is_null()).ok_or(Invalid::field("id", "is required"))?;
    let id = VideoId::deserialize(id).map_err(|error| Invalid::field("id", error))?;
    if !taken.insert(id.clone()) {
        return Err(Invalid::field("id", "is in an earlier row too"));
    }
    Ok(id)
}

/// The fast way in, for new videos that are in no drama. Those that it does not create, because they
/// are faulty or someone else was first, go one by one.
async fn create<'a>(
    editor: &Editor,
    rows: impl Iterator<Item = (&'a VideoId, &'a Fields)>,
) -> Result<HashMap<VideoId, Video>, StoreError> {
    let now = editor.clock.now();
    let videos = rows.filter_map(|(id, row)| Edit::Import(row).apply(id, None, now).ok());
    let videos = Vec::from_iter(videos.filter(can_be_created_in_bulk));
    let chunks = Vec::from_iter(
        videos.chunks(MAX_CREATED_AT_ONCE).map(|chunk| editor.catalog.create_all(chunk)),
    );
    let are_created = try_join_all(chunks)
        .await?
        .into_iter()
        .flat_map(|is_created| [is_created; MAX_CREATED_AT_ONCE]);
    let created = std::iter::zip(videos, are_created).filter(|(_, is_created)| *is_created);
    Ok(created.map(|(video, _)| (video.id.clone(), video)).collect())
}

fn can_be_created_in_bulk(video: &Video) -> bool {
    // A comic's pages could take a transaction past its 4 MB.
    let is_small = video.media == Media::default();
    let change = PricingChange::new(None, None, (video, None));
    let needs_trusted_host = change.newly_sold_url(IncomingMedia::None).is_some();
    video.listing.drama_id.is_none() && is_small && !needs_trusted_host
}

fn report(
    row: &Fields,
    before: Option<&Video>,
    edited: &Edited,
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
    result.stays_removed = stays_removed(edited.video.listing.status, Some(row));
    result
}

pub(crate) fn stays_removed(status: VideoStatus, row: Option<&Fields>) -> bool {
    let asked = row.and_then(|row| row.get("status"));
    status == VideoStatus::Removed && asked.is_some_and(|asked| asked != "REMOVED")
}
