//! An index as one file: a line of JSON that lists the engine's files, then those files.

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

use crate::{
    broken,
    index::{Bookmark, SearchIndex},
};

/// Give it a new number when the terms, the schema or the engine's format change. The job then
/// builds it afresh from the catalogue.
const NAME: &str = "index-v1";
const TRANSFER_WITHIN: Duration = Duration::from_secs(20);

#[derive(Serialize, Deserialize)]
struct Contents {
    bookmark: Bookmark,
    files: Vec<(PathBuf, usize)>,
}

pub async fn edition<A: Readable>(files: &Files<folder::Search, A>) -> Result<Option<String>> {
    files.version_tag(NAME).await
}

/// One that is missing or damaged gives an empty index, which the log of changes fills again.
pub async fn fetch<A: Readable>(files: &Files<folder::Search, A>) -> Result<SearchIndex> {
    let Some(bytes) = files.read(NAME, TRANSFER_WITHIN).await? else { return SearchIndex::empty() };
    unpack(&bytes).or_else(|error| {
        tracing::error!(%error, "the search index cannot be read");
        SearchIndex::empty()
    })
}

/// Returns its size in bytes.
pub async fn publish(files: &Files<folder::Search, Write>, index: &SearchIndex) -> Result<usize> {
    let bytes = pack(index)?;
    let len = bytes.len();
    files.write(NAME, bytes, TRANSFER_WITHIN).await.map(|()| len)
}

fn pack(SearchIndex { directory, index, bookmark, .. }: &SearchIndex) -> Result<Vec<u8>> {
    let mut names = index.directory().list_managed_files();
    names.insert(Path::new(".managed.json").to_owned());
    let (mut contents, mut bytes) =
        (Contents { bookmark: bookmark.clone(), files: Vec::new() }, Vec::new());
    for name in names.into_iter().filter(|name| directory.exists(name).unwrap_or(false)) {
        let file = directory.atomic_read(&name).map_err(broken)?;
        contents.files.push((name, file.len()));
        bytes.extend(file);
    }
    Ok([serde_json::to_vec(&contents)?, b"\n".to_vec(), bytes].concat())
}

fn unpack(bytes: &[u8]) -> Result<SearchIndex> {
    let mut parts = bytes.splitn(2, |byte| *byte == b'\n');
    let Contents { bookmark, files } = serde_json::from_slice(parts.next().unwrap_or_default())?;
    let (mut rest, directory) = (parts.next().unwrap_or_default(), RamDirectory::create());
    for (name, len) in files {
        let file = rest.split_off(..len).ok_or_else(|| broken("it is cut short"))?;
        directory.atomic_write(&name, file).map_err(broken)?;
    }
    SearchIndex::open(directory, bookmark)
}
