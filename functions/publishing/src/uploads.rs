//! `uploads`: lets creators and editors upload files straight to the bucket in parts, and receives
//! viewers' avatars.

use std::sync::Arc;

use matinee_base::handles;
use matinee_domain::{
    UploadId,
    publishing::{Uploader, folder::FolderPlan},
};
use matinee_runtime::{
    Function,
    http::{Body, Id, Json, RawBody, Reply, Routes, State, Viewer, routes},
};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    avatars::{AvatarUploads, MAX_AVATAR_BYTES},
    folder_plan::{FolderPlanRequest, FolderPlanner},
    upload_service::{BeginUploadRequest, CompleteUploadRequest, UploadDocument, UploadService},
};

pub fn function() -> Function {
    let routes = Routes::new()
        .routes(routes!(begin_upload))
        .routes(routes!(get_upload))
        .routes(routes!(complete_upload))
        .routes(routes!(begin_staff_upload))
        .routes(routes!(get_staff_upload))
        .routes(routes!(complete_staff_upload))
        .routes(routes!(plan_folder))
        .routes(routes!(upload_avatar));
    // This much memory comes with a whole core, which encoding an animation needs.
    Function::endpoint("uploads", routes).timeout_seconds(29).memory_mb(1769)
}

handles! {
    struct UploadsLambda {
        uploads: UploadService,
        avatars: AvatarUploads,
        folders: FolderPlanner,
    }
}

/// Begin or resume an upload
///
/// The file is a video of up to 5 GB, an image or subtitles. Declaring the same file again resumes its
/// upload, and gives new URLs for the parts that are missing.
#[utoipa::path(
    post, path = "/v1/uploads", tag = "Publishing", security(("viewer" = [])), request_body = BeginUploadRequest,
    responses((status = 200, body = UploadDocument), (status = 429, description = "The day's quota is used up")),
)]
async fn begin_upload(
    State(lambda): State<Arc<UploadsLambda>>,
    Viewer(viewer): Viewer,
    Body(request): Body<BeginUploadRequest>,
) -> Reply<UploadDocument> {
    let creator = lambda.uploads.creator(viewer).await?;
    lambda.uploads.begin(&creator, request).await
}

/// Read an upload, with new URLs for its missing parts
#[utoipa::path(
    get, path = "/v1/uploads/{id}", tag = "Publishing", security(("viewer" = [])),
    params(("id" = UploadId, Path)), responses((status = 200, body = UploadDocument)),
)]
async fn get_upload(
    State(lambda): State<Arc<UploadsLambda>>,
    Viewer(viewer): Viewer,
    Id(id): Id<UploadId>,
) -> Reply<UploadDocument> {
    let creator = lambda.uploads.creator(viewer).await?;
    lambda.uploads.get(&creator, &id).await
}

/// Complete an upload
#[utoipa::path(
    post, path = "/v1/uploads/{id}/complete", tag = "Publishing", security(("viewer" = [])),
    params(("id" = UploadId, Path)), request_body = CompleteUploadRequest,
    responses((status = 200, body = UploadDocument), (status = 409, description = "Parts are missing"), (status = 422, description = "The file has the wrong hash, or is of no supported type")),
)]
async fn complete_upload(
    State(lambda): State<Arc<UploadsLambda>>,
    Viewer(viewer): Viewer,
    Id(id): Id<UploadId>,
    Body(request): Body<CompleteUploadRequest>,
) -> Reply<UploadDocument> {
    let creator = lambda.uploads.creator(viewer).await?;
    lambda.uploads.complete(&creator, &id, request).await
}

/// Begin or resume an editor's upload
///
/// This works like `POST /v1/uploads`, but has no quota. All editors share one set of uploads.
#[utoipa::path(
    post, path = "/v1/admin/uploads", tag = "Review", security(("staff" = ["editor"])),
    request_body = BeginUploadRequest,
    responses((status = 200, body = UploadDocument), (status = 422, description = "It is an image that was stored earlier, and is damaged")),
)]
async fn begin_staff_upload(
    State(lambda): State<Arc<UploadsLambda>>,
    Body(request): Body<BeginUploadRequest>,
) -> Reply<UploadDocument> {
    lambda.uploads.begin(&Uploader::Staff, request).await
}

/// Read an editor's upload
#[utoipa::path(
    get, path = "/v1/admin/uploads/{id}", tag = "Review", security(("staff" = ["editor"])),
    params(("id" = UploadId, Path)), responses((status = 200, body = UploadDocument)),
)]
async fn get_staff_upload(
    State(lambda): State<Arc<UploadsLambda>>,
    Id(id): Id<UploadId>,
) -> Reply<UploadDocument> {
    lambda.uploads.get(&Uploader::Staff, &id).await
}

/// Complete an editor's upload
///
/// An image is encoded again, and is public from now on, at `url`.
#[utoipa::path(
    post, path = "/v1/admin/uploads/{id}/complete", tag = "Review", security(("staff" = ["editor"])),
    params(("id" = UploadId, Path)), request_body = CompleteUploadRequest, responses((status = 200, body = UploadDocument), (status = 409, description = "Parts are missing"), (status = 422, description = "The file is refused")),
)]
async fn complete_staff_upload(
    State(lambda): State<Arc<UploadsLambda>>,
    Id(id): Id<UploadId>,
    Body(request): Body<CompleteUploadRequest>,
) -> Reply<UploadDocument> {
    lambda.uploads.complete(&Uploader::Staff, &id, request).await
}

/// Work out which file of a folder is which episode
///
/// It reads only the files' names, and changes nothing. Show the plan before you upload, and upload
/// nothing while it has `errors`.
#[utoipa::path(
    post, path = "/v1/admin/folder-plans", tag = "Review", security(("staff" = ["editor"])),
    request_body = FolderPlanRequest, responses((status = 200, body = FolderPlan)),
)]
async fn plan_folder(
    State(lambda): State<Arc<UploadsLambda>>,
    Body(request): Body<FolderPlanRequest>,
) -> Reply<FolderPlan> {
    lambda.folders.plan(request).await
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Avatar {
    avatar_url: String,
}

/// Upload one's own avatar
///
/// The middle of the image is cut to a square of up to 512 pixels, which replaces the avatar at once.
#[utoipa::path(
    put, path = "/v1/me/avatar", tag = "Account", security(("viewer" = [])),
    request_body(content = Vec<u8>, content_type = "application/octet-stream", description = "A JPEG, PNG, GIF or WebP of up to 4 MB"),
    responses((status = 200, body = Avatar), (status = 413, description = "The file is over 4 MB"), (status = 422, description = "The file is no image, is damaged or has too many pixels"), (status = 429, description = "The day's 20 are used up")),
)]
async fn upload_avatar(
    State(lambda): State<Arc<UploadsLambda>>,
    Viewer(viewer): Viewer,
    RawBody(file): RawBody<MAX_AVATAR_BYTES>,
) -> Reply<Avatar> {
    let avatar_url = lambda.avatars.replace(&viewer, file.to_vec()).await?;
    Ok(Json(Avatar { avatar_url }))
}
