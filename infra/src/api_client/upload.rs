//! Putting a file into the bucket. Running it again sends only what is missing.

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
/// Each round asks for fresh addresses.
const ROUNDS: u32 = 5;
const PART_WITHIN: Duration = Duration::from_mins(10);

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

/// Returns the upload's id. `progress` moves on by the file's length.
pub async fn upload_file(api: &ApiClient, path: &Path, progress: &ProgressBar) -> Result<String> {
    upload_in_encoding(api, path, None, progress).await
}

/// `encoding` is that of a subtitle file which is not UTF-8.
pub async fn upload_in_encoding(
    api: &ApiClient,
    path: &Path,
    encoding: Option<&str>,
    progress: &ProgressBar,
) -> Result<String> {
    let ((size_bytes, sha256), start) = (measure(path).await?, progress.position());
    ensure!(size_bytes > 0, "it is empty");
    let mut round = 1;
    loop {
        let Upload { id, parts } = api
            .post(
                "/v1/admin/uploads",
                &json!({"sizeBytes": size_bytes, "sha256": sha256, "encoding": encoding}),
            )
            .await?;
        progress.set_position(
            start + size_bytes - parts.iter().map(|part| part.size_bytes).sum::<u64>(),
        );
        let send = |part| async move { send(api, path, part).await.map(|sent| progress.inc(sent)) };
        match stream::iter(parts).map(Ok).try_for_each_concurrent(PARALLEL_PARTS, send).await {
            Ok(()) => {
                return api
                    .post::<Value>(&format!("/v1/admin/uploads/{id}/complete"), &json!({}))
                    .await
                    .map(|_| id);
            }
            Err(error) if round == ROUNDS => return Err(error),
            Err(_) => tokio::time::sleep(Duration::from_millis(200 << round)).await,
        }
        round += 1;
    }
}

async fn measure(path: &Path) -> Result<(u64, String)> {
    let (mut file, mut hash, mut buffer, mut size_bytes) =
        (File::open(path).await?, Hash::new(&SHA256), vec![0; 1 << 20], 0);
    while let len @ 1.. = file.read(&mut buffer).await? {
        hash.update(&buffer[..len]);
        size_bytes += len as u64;
    }
    Ok((size_bytes, hex::encode(hash.finish())))
}

async fn send(api: &ApiClient, path: &Path, part: Part) -> Result<u64> {
    let (mut file, mut content) = (File::open(path).await?, vec![0; part.size_bytes.try_into()?]);
    file.seek(SeekFrom::Start(part.offset_bytes)).await?;
    file.read_exact(&mut content).await.context("it changed while it was read")?;
    let sent = api.http.put(part.url).timeout(PART_WITHIN).body(content).send().await;
    // The address holds a signature.
    sent.and_then(reqwest::Response::error_for_status).map_err(reqwest::Error::without_url)?;
    Ok(part.size_bytes)
}
