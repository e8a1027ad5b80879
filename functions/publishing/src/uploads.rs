//! `uploads`: creators and editors put files straight into the bucket, in parts. Viewers send their
//! avatars here too.

use std::sync::Arc;

use matinee_domain::{UploadId, publishing::Uploader};
use matinee_runtime::{
    Function,
    http::{Body, Id, Json, RawBody, Reply, Routes, State, Viewer, routes},
};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    avatars::MAX_AVATAR_BYTES,
    upload_service::{BeginUploadRequest, CompleteUploadRequest, UploadService, UploadState},
};

pub fn function() -> Function {
    let routes = (Routes::new()
        .routes(routes!(begin_upload))
        .routes(routes!(get_upload))
        .routes(routes!(complete_upload)))
    .routes(routes!(begin_staff_upload))
    .routes(routes!(get_staff_upload))
    .routes(routes!(complete_staff_upload))
    .routes(routes!(upload_avatar));
    // This much memory comes with a whole core, which encoding an animation needs.
    Function::endpoint("uploads", routes).timeout_seconds(29).memory_mb(1769)
}

/// Begin or resume an upload
///
/// For a video of up to 5 GB, an image or subtitles. The same file again gives the same upload, with
/// fresh addresses for the parts that are missing, and none if it is stored.
#[utoipa::path(
    post, path = "/v1/uploads", tag = "Publishing", security(("viewer" = [])), request_body = BeginUploadRequest,
    responses((status = 200, body = UploadState), (status = 429, description = "The day's quota is used up")),
)]
async fn begin_upload(
    State(desk): State<Arc<UploadService>>,
    Viewer(viewer): Viewer,
    Body(request): Body<BeginUploadRequest>,
) -> Reply<UploadState> {
    desk.begin(desk.creator(viewer).await?, request).await
}

/// Read an upload, with fresh addresses for its missing parts
#[utoipa::path(
    get, path = "/v1/uploads/{id}", tag = "Publishing", security(("viewer" = [])),
    params(("id" = UploadId, Path)), responses((status = 200, body = UploadState)),
)]
async fn get_upload(
    State(desk): State<Arc<UploadService>>,
    Viewer(viewer): Viewer,
    Id(id): Id<UploadId>,
) -> Reply<UploadState> {
    desk.present(desk.own(&desk.creator(viewer).await?, &id).await?).await
}

/// Complete an upload
#[utoipa::path(
    post, path = "/v1/uploads/{id}/complete", tag = "Publishing", security(("viewer" = [])),
    params(("id" = UploadId, Path)), request_body = CompleteUploadRequest,
    responses((status = 200, body = UploadState), (status = 409, description = "Parts are missing"), (status = 422, description = "The file is not what was declared, or of no use")),
)]
async fn complete_upload(
    State(desk): State<Arc<UploadService>>,
    Viewer(viewer): Viewer,
    Id(id): Id<UploadId>,
    Body(completion): Body<CompleteUploadRequest>,
) -> Reply<UploadState> {
    desk.complete(desk.own(&desk.creator(viewer).await?, &id).await?, completion).await
}

/// Begin or resume an editor's upload
///
/// As a creator's, but without a quota. Editors share their uploads.
#[utoipa::path(
    post, path = "/v1/admin/uploads", tag = "Review", security(("staff" = ["editor"])),
    request_body = BeginUploadRequest,
    responses((status = 200, body = UploadState), (status = 422, description = "It is an image that was stored earlier, and is damaged")),
)]
async fn begin_staff_upload(
    State(desk): State<Arc<UploadService>>,
    Body(request): Body<BeginUploadRequest>,
) -> Reply<UploadState> {
    desk.begin(Uploader::Staff, request).await
}

/// Read an editor's upload
#[utoipa::path(
    get, path = "/v1/admin/uploads/{id}", tag = "Review", security(("staff" = ["editor"])),
    params(("id" = UploadId, Path)), responses((status = 200, body = UploadState)),
)]
async fn get_staff_upload(
    State(desk): State<Arc<UploadService>>,
    Id(id): Id<UploadId>,
) -> Reply<UploadState> {
    desk.present(desk.own(&Uploader::Staff, &id).await?).await
}

/// Complete an editor's upload
///
/// An image is encoded again, and is public from now on, at `url`.
#[utoipa::path(
    post, path = "/v1/admin/uploads/{id}/complete", tag = "Review", security(("staff" = ["editor"])),
    params(("id" = UploadId, Path)), request_body = CompleteUploadRequest, responses((status = 200, body = UploadState), (status = 409, description = "Parts are missing"), (status = 422, description = "The file is refused")),
)]
async fn complete_staff_upload(
    State(desk): State<Arc<UploadService>>,
    Id(id): Id<UploadId>,
    Body(completion): Body<CompleteUploadRequest>,
) -> Reply<UploadState> {
    desk.complete(desk.own(&Uploader::Staff, &id).await?, completion).await
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Avatar {
    avatar_url: String,
}

/// Upload one's own avatar
///
/// Its middle is cut to a square of up to 512 pixels, which replaces the avatar at once.
#[utoipa::path(
    put, path = "/v1/me/avatar", tag = "Account", security(("viewer" = [])),
    request_body(content = Vec<u8>, content_type = "application/octet-stream", description = "A JPEG, PNG, GIF or WebP of up to 4 MB"),
    responses((status = 200, body = Avatar), (status = 413, description = "The file is over 4 MB"), (status = 422, description = "The file is no image, is damaged or has too many pixels"), (status = 429, description = "The day's 20 are used up")),
)]
async fn upload_avatar(
    State(desk): State<Arc<UploadService>>,
    Viewer(viewer): Viewer,
    RawBody(file): RawBody<MAX_AVATAR_BYTES>,
) -> Reply<Avatar> {
    let avatar_url = desk.avatars.replace(&viewer, file.to_vec()).await?;
    Ok(Json(Avatar { avatar_url }))
}
