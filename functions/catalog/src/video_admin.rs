//! `video-admin`: lets staff list, read, write and take down videos.

use std::sync::Arc;

use matinee_app::editor::{SaveMode, VideoEditor};
use matinee_domain::{
    Fields, VideoId,
    catalog::video::{Edit, VideoPatch},
};
use matinee_runtime::{
    Function,
    http::{Body, Id, Json, List, Paging, Problem, Query, Reply, Routes, State, routes},
};
use matinee_store::Paged;

use crate::{admin_search::AdminSearch, video_document::VideoDocument};

pub fn function() -> Function {
    let routes = Routes::new().routes(routes!(list_videos)).routes(routes!(
        get_video,
        replace_video,
        merge_video,
        take_down_video
    ));
    Function::endpoint("video-admin", routes)
}

/// List every video, by id
#[utoipa::path(
    get, path = "/v1/admin/videos", tag = "Videos", security(("staff" = [])),
    params(AdminSearch, Paging), responses((status = 200, body = List<VideoDocument>)),
)]
async fn list_videos(
    State(editor): State<Arc<VideoEditor>>,
    Query(search): Query<AdminSearch>,
    Query(paging): Query<Paging>,
) -> Reply<List<VideoDocument>> {
    let pager = paging.of("admin/videos".to_owned())?;
    let catalog = &editor.catalog;
    let search = &search;
    let read = |page_request| async move {
        let ids = catalog.ids(&page_request).await?;
        let videos = catalog.videos(&Vec::from_iter(ids.items().cloned())).await?;
        let page = ids.resolve_ids(videos, |video| &video.id);
        Ok::<_, Problem>(
            page.filter(|video| search.matches(video.id.as_str(), &video.content.title)),
        )
    };
    let page = Paged::read_until_full(pager.page_request.clone(), read).await?;
    Ok(pager.reply(page.map(VideoDocument::from)))
}

/// Read a video
#[utoipa::path(
    get, path = "/v1/admin/videos/{id}", tag = "Videos", security(("staff" = [])),
    params(("id" = VideoId, Path)), responses((status = 200, body = VideoDocument)),
)]
async fn get_video(
    State(editor): State<Arc<VideoEditor>>,
    Id(id): Id<VideoId>,
) -> Reply<VideoDocument> {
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
    params(("id" = VideoId, Path)), request_body = VideoPatch,
    responses((status = 200, body = VideoDocument), (status = 409, description = "`version` is stale")),
)]
async fn replace_video(
    State(editor): State<Arc<VideoEditor>>,
    Id(id): Id<VideoId>,
    Body(fields): Body<Fields>,
) -> Reply<VideoDocument> {
    let patch = VideoPatch::parse_for(&id, fields)?;
    edit(&editor, &id, Edit::Replace(&patch)).await
}

/// Change some fields of a video
#[utoipa::path(
    patch, path = "/v1/admin/videos/{id}", tag = "Videos", security(("staff" = ["editor"])),
    params(("id" = VideoId, Path)), request_body = VideoPatch,
    responses((status = 200, body = VideoDocument), (status = 409, description = "`version` is stale")),
)]
async fn merge_video(
    State(editor): State<Arc<VideoEditor>>,
    Id(id): Id<VideoId>,
    Body(fields): Body<Fields>,
) -> Reply<VideoDocument> {
    let patch = VideoPatch::parse_for(&id, fields)?;
    edit(&editor, &id, Edit::Merge(&patch)).await
}

/// Take a video down
///
/// The video becomes `REMOVED` and keeps its counts. An edit that sets `status` brings it back, but
/// an import never does.
#[utoipa::path(
    delete, path = "/v1/admin/videos/{id}", tag = "Videos", security(("staff" = ["editor", "reviewer"])),
    params(("id" = VideoId, Path)), responses((status = 200, body = VideoDocument)),
)]
async fn take_down_video(
    State(editor): State<Arc<VideoEditor>>,
    Id(id): Id<VideoId>,
) -> Reply<VideoDocument> {
    edit(&editor, &id, Edit::TakeDown).await
}

async fn edit(editor: &VideoEditor, id: &VideoId, edit: Edit<'_>) -> Reply<VideoDocument> {
    let current = editor.catalog.video(id).await?;
    let edited = editor.apply(id, current, edit, SaveMode::Whole).await?;
    Ok(Json(edited.video.into()))
}
