//! Uploads a file in parts. Uploading the same file again sends only the missing parts.

use std::{io::SeekFrom, path::Path, time::Duration};

use anyhow::{Context, Result, ensure};
use aws_lc_rs::digest::{Context as Hash, SHA256};
use futures::{StreamExt, TryStreamExt, stream};
use indicatif::ProgressBar;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{
    fs::File,
    io::{AsyncReadExt, AsyncSeekExt},
};

use super::ApiClient;

const PARALLEL_PARTS: usize = 4;
/// Each attempt asks for newly signed URLs.
const MAX_ATTEMPTS: u32 = 5;
const PART_TIMEOUT: Duration = Duration::from_mins(10);

#[derive(Deserialize)]
struct Upload {
    id: String,
    parts: Vec<Part>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Part {
    offset_bytes: u64,
    size_bytes: u64,
    url: String,
}

/// Returns the upload's id. `progress` advances by the file's size.
pub async fn upload_file(api: &ApiClient, path: &Path, progress: &ProgressBar) -> Result<String> {
    upload_in_encoding(api, path, None, progress).await
}

/// Works like `upload_file`. `encoding` names the text encoding of subtitles that are not UTF-8.
pub async fn upload_in_encoding(
    api: &ApiClient,
    path: &Path,
    encoding: Option<&str>,
    progress: &ProgressBar,
) -> Result<String> {
    let (size_bytes, sha256) = size_and_sha256(path).await?;
    ensure!(size_bytes > 0, "it is empty");
    let request = json!({"sizeBytes": size_bytes, "sha256": sha256, "encoding": encoding});
    let end_position = progress.position() + size_bytes;

    let mut attempt = 1;
    loop {
        let Upload { id, parts } = api.post("/v1/admin/uploads", &request).await?;
        let missing_bytes: u64 = parts.iter().map(|part| part.size_bytes).sum();
        progress.set_position(end_position - missing_bytes);

        let result = stream::iter(parts)
            .map(Ok)
            .try_for_each_concurrent(PARALLEL_PARTS, |part| send_part(api, path, part, progress))
            .await;
        match result {
            Ok(()) => {
                api.post::<Value>(&format!("/v1/admin/uploads/{id}/complete"), &json!({})).await?;
                return Ok(id);
            }
            Err(error) if attempt == MAX_ATTEMPTS => return Err(error),
            Err(_) => tokio::time::sleep(Duration::from_millis(200 << attempt)).await,
        }
        attempt += 1;
    }
}

async fn size_and_sha256(path: &Path) -> Result<(u64, String)> {
    let mut file = File::open(path).await?;
    let mut hash = Hash::new(&SHA256);
    let mut buffer = vec![0; 1 << 20];
    let mut size_bytes = 0;
    loop {
        let len = file.read(&mut buffer).await?;
        if len == 0 {
            return Ok((size_bytes, hex::encode(hash.finish())));
        }
        hash.update(&buffer[..len]);
        size_bytes += len as u64;
    }
}

async fn send_part(api: &ApiClient, path: &Path, part: Part, progress: &ProgressBar) -> Result<()> {
    let mut file = File::open(path).await?;
    file.seek(SeekFrom::Start(part.offset_bytes)).await?;
    let mut content = vec![0; part.size_bytes.try_into()?];
    file.read_exact(&mut content).await.context("it changed while it was read")?;

    let response = api.http.put(part.url).timeout(PART_TIMEOUT).body(content).send().await;
    // The URL holds a signature, so it must not appear in an error message.
    response.and_then(reqwest::Response::error_for_status).map_err(reqwest::Error::without_url)?;
    progress.inc(part.size_bytes);
    Ok(())
}
