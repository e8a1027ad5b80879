//! `video-admin`: staff read, write and take down videos.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use matinee_app::editor::{Editor, Mode};
use matinee_domain::{
    Fields, VideoId,
    catalog::video::{Content, Edit, Listing, Media, Rendition, Video},
    interactions::counts::Counts,
};
use matinee_runtime::{
    Function,
    http::{Body, Id, Json, List, Paging, Problem, Query, Reply, Routes, State, routes},
};
use matinee_store::Paged;
use serde::Serialize;
use utoipa::ToSchema;

use crate::admin_search::AdminSearch;

pub fn function() -> Function {
    let routes = Routes::new().routes(routes!(list_videos)).routes(routes!(
        get_video,
        replace_video,
        merge_video,
        take_down_video
    ));
    Function::endpoint("video-admin", routes)
}

/// The fields that staff write. None is required, and `null` resets one. Once the video exists,
/// `status` and `visibility` cannot be `null`, and `access` only can in an episode.
///
/// The counts set the video's baseline when it is created, and are ignored afterwards.
#[derive(Serialize, ToSchema)]
pub(crate) struct VideoFields {
    #[serde(flatten)]
    content: Content,
    #[serde(flatten)]
    listing: Listing,
    #[serde(flatten)]
    media: Media,
    #[serde(flatten)]
    counts: Counts,
    /// An edit that sends a stale one is refused.
    #[schema(required = false)]
    version: u64,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Video)]
pub(crate) struct VideoDocument {
    id: VideoId,
    #[serde(flatten)]
    fields: VideoFields,
    /// What it was transcoded to. There are none for media hosted elsewhere.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    renditions: Vec<Rendition>,
    /// The score that the next build will rank it by.
    recommend_score: u64,
    /// The score as a build last stored it.
    stored_score: Option<u64>,
    created_at: DateTime<Utc>,
    updated_at: DateTime<Utc>,
}

impl From<Video> for VideoDocument {
    fn from(video: Video) -> Self {
        let (counts, recommend_score) =
            (video.tally.shown(video.baseline), video.tally.score(video.baseline));
        let Video {
            id,
            version,
            listing,
            content,
            media,
            hosted,
            stored_score,
            created_at,
            updated_at,
            ..
        } = video;
        let fields = VideoFields { content, listing, media, counts, version };
        let renditions = hosted.stream.map(|stream| stream.renditions).unwrap_or_default();
        Self { id, fields, renditions, recommend_score, stored_score, created_at, updated_at }
    }
}

/// List every video, by id
#[utoipa::path(
    get, path = "/v1/admin/videos", tag = "Videos", security(("staff" = [])),
    params(AdminSearch, Paging), responses((status = 200, body = List<VideoDocument>)),
)]
async fn list_videos(
    State(editor): State<Arc<Editor>>,
    Query(finding): Query<AdminSearch>,
    Query(paging): Query<Paging>,
) -> Reply<List<VideoDocument>> {
    let (pager, catalog, finding) =
        (paging.of("admin/videos".to_owned())?, &editor.catalog, &finding);
    let read = |page_request| async move {
        let ids = catalog.ids(&page_request).await?;
        let videos = catalog.videos(&Vec::from_iter(ids.items().cloned())).await?;
        let page = ids.resolve_ids(videos, |video| &video.id);
        Ok::<_, Problem>(
            page.filter(|video| finding.admits(video.id.as_str(), &video.content.title)),
        )
    };
    Ok(pager.reply(Paged::read_until_full(pager.page_request.clone(), read).await?.map(Into::into)))
}

/// Read a video
#[utoipa::path(
    get, path = "/v1/admin/videos/{id}", tag = "Videos", security(("staff" = [])),
    params(("id" = VideoId, Path)), responses((status = 200, body = VideoDocument)),
)]
async fn get_video(State(editor): State<Arc<Editor>>, Id(id): Id<VideoId>) -> Reply<VideoDocument> {
    let video = editor.catalog.video(&id).await?;
    Ok(Json(video.ok_or_else(|| Problem::not_found("video"))?.into()))
}

/// Create or replace a video
///
/// A new one is `APPROVED` as of now unless it says otherwise. One that exists keeps `status`,
/// `visibility`, `access`, `coinPrice`, `onlineAt`, `recommendable`, `kind`, `moduleId`, `authorId`
/// and its place in a drama unless they are given.
#[utoipa::path(
    put, path = "/v1/admin/videos/{id}", tag = "Videos", security(("staff" = ["editor"])),
    params(("id" = VideoId, Path)), request_body = VideoFields,
    responses((status = 200, body = VideoDocument), (status = 409, description = "`version` is stale")),
)]
async fn replace_video(
    State(editor): State<Arc<Editor>>,
    Id(id): Id<VideoId>,
    Body(fields): Body<Fields>,
) -> Reply<VideoDocument> {
    edit(&editor, &id, Edit::Replace(&fields)).await
}

/// Change some fields of a video
#[utoipa::path(
    patch, path = "/v1/admin/videos/{id}", tag = "Videos", security(("staff" = ["editor"])),
    params(("id" = VideoId, Path)), request_body = VideoFields,
    responses((status = 200, body = VideoDocument), (status = 409, description = "`version` is stale")),
)]
async fn merge_video(
    State(editor): State<Arc<Editor>>,
    Id(id): Id<VideoId>,
    Body(fields): Body<Fields>,
) -> Reply<VideoDocument> {
    edit(&editor, &id, Edit::Merge(&fields)).await
}

/// Take a video down
///
/// It becomes `REMOVED` and keeps its counts. Setting `status` brings it back; an import does not.
#[utoipa::path(
    delete, path = "/v1/admin/videos/{id}", tag = "Videos", security(("staff" = ["editor", "reviewer"])),
    params(("id" = VideoId, Path)), responses((status = 200, body = VideoDocument)),
)]
async fn take_down_video(
    State(editor): State<Arc<Editor>>,
    Id(id): Id<VideoId>,
) -> Reply<VideoDocument> {
    edit(&editor, &id, Edit::TakeDown).await
}

async fn edit(editor: &Editor, id: &VideoId, edit: Edit<'_>) -> Reply<VideoDocument> {
    let current = editor.catalog.video(id).await?;
    Ok(Json(editor.apply(id, current, edit, Mode::Whole).await??.video.into()))
}
