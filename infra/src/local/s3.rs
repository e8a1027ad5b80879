//! The local S3: the `s3s` crate, on a folder.

use std::{net::SocketAddr, path::Path};

use anyhow::{Result, anyhow};
use axum::{
    Router,
    body::Body,
    extract::Request,
    http::{StatusCode, header},
    middleware::map_response,
    response::Response,
    routing::get,
};
use hyper_util::{client::legacy::Client, rt::TokioExecutor};
use s3s::{auth::SimpleAuth, service::S3ServiceBuilder};
use tokio::task::JoinSet;

use super::{
    credentials::{ACCESS_KEY_ID, SECRET_ACCESS_KEY},
    server,
};

pub const BUCKET: &str = "media";

pub async fn start(folder: &Path, tasks: &mut JoinSet<()>) -> Result<SocketAddr> {
    std::fs::create_dir_all(folder.join(BUCKET))?;
    let files = s3s_fs::FileSystem::new(folder)
        .map_err(|error| anyhow!("cannot open {}: {error:?}", folder.display()))?;
    let mut service = S3ServiceBuilder::new(files);
    service.set_auth(SimpleAuth::from_single(ACCESS_KEY_ID, SECRET_ACCESS_KEY));

    let listener = server::listen().await?;
    let address = listener.local_addr()?;
    tasks.spawn(server::serve_http(listener, service.build()));
    Ok(address)
}

/// Serves the bucket's `uploads` folder on the stack's own port, so that a phone or a web page can
/// reach it. The engine checks each signature. The CORS headers are those of the deployed bucket.
pub fn uploads_router(engine: SocketAddr) -> Router {
    let client = Client::builder(TokioExecutor::new()).build_http::<Body>();
    let forward = async move |mut request: Request| {
        let uri = request
            .uri()
            .path_and_query()
            .and_then(|path| format!("http://{engine}{path}").parse().ok());
        *request.uri_mut() = uri.ok_or(StatusCode::BAD_REQUEST)?;
        client.request(request).await.map_err(|_| StatusCode::BAD_GATEWAY)
    };
    let add_cors_headers = async |response: Response| {
        let headers = [
            (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
            (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, PUT"),
            (header::ACCESS_CONTROL_ALLOW_HEADERS, "*"),
            (header::ACCESS_CONTROL_EXPOSE_HEADERS, "ETag"),
        ];
        (headers, response)
    };
    let methods = get(forward.clone()).put(forward).options(async || StatusCode::OK);
    Router::new().route(
        &format!("/{BUCKET}/uploads/{{file}}"),
        methods.layer(map_response(add_cors_headers)),
    )
}
