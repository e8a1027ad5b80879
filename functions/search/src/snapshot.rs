//! Stores an index as one file in S3. The file is a line of JSON that lists tantivy's files,
//! followed by those files.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use matinee_store::{
    Readable, Result, Write,
    files::{Files, folder},
};
use serde::{Deserialize, Serialize};
use tantivy::{Directory, directory::RamDirectory};

use crate::index::{ChangeLogPosition, SearchIndex, index_error};

/// Give the name a new number when the terms, the schema or tantivy's format change. `search-index`
/// then builds a new index from the catalogue.
const FILE_NAME: &str = "index-v1";
const TRANSFER_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Serialize, Deserialize)]
struct Header {
    bookmark: ChangeLogPosition,
    files: Vec<(PathBuf, usize)>,
}

pub async fn version_tag<A: Readable>(files: &Files<folder::Search, A>) -> Result<Option<String>> {
    files.version_tag(FILE_NAME).await
}

/// Downloads the published index. A missing or damaged file gives an empty index, which the log of
/// changes fills again.
pub async fn fetch<A: Readable>(files: &Files<folder::Search, A>) -> Result<SearchIndex> {
    let Some(bytes) = files.read(FILE_NAME, TRANSFER_TIMEOUT).await? else {
        return SearchIndex::empty();
    };
    unpack(&bytes).or_else(|error| {
        tracing::error!(%error, "the search index cannot be read");
        SearchIndex::empty()
    })
}

/// Uploads the index, and returns its size in bytes.
pub async fn publish(files: &Files<folder::Search, Write>, index: &SearchIndex) -> Result<usize> {
    let bytes = pack(index)?;
    let len = bytes.len();
    files.write(FILE_NAME, bytes, TRANSFER_TIMEOUT).await?;
    Ok(len)
}

fn pack(SearchIndex { directory, index, bookmark, .. }: &SearchIndex) -> Result<Vec<u8>> {
    let mut names = index.directory().list_managed_files();
    names.insert(Path::new(".managed.json").to_owned());
    let mut header = Header { bookmark: bookmark.clone(), files: Vec::new() };
    let mut bytes = Vec::new();
    for name in names.into_iter().filter(|name| directory.exists(name).unwrap_or(false)) {
        let file = directory.atomic_read(&name).map_err(index_error)?;
        header.files.push((name, file.len()));
        bytes.extend(file);
    }
    Ok([serde_json::to_vec(&header)?, b"\n".to_vec(), bytes].concat())
}

fn unpack(bytes: &[u8]) -> Result<SearchIndex> {
    let mut parts = bytes.splitn(2, |byte| *byte == b'\n');
    let Header { bookmark, files } = serde_json::from_slice(parts.next().unwrap_or_default())?;
    let mut rest = parts.next().unwrap_or_default();
    let directory = RamDirectory::create();
    for (name, len) in files {
        let file = rest.split_off(..len).ok_or_else(|| index_error("it is cut short"))?;
        directory.atomic_write(&name, file).map_err(index_error)?;
    }
    SearchIndex::open(directory, bookmark)
}
