//! `search-index`: keeps the published index close behind the catalogue.

use std::sync::Arc;

use matinee_base::{ProcessMemory, handles};
use matinee_runtime::{Failure, Function};
use matinee_store::{
    Write,
    files::{Files, folder},
};
use serde::Serialize;

use crate::{
    index::SearchIndex,
    index_updater::{IndexUpdater, UpdateLimits, UpdateProgress},
    snapshot,
};

pub fn function() -> Function {
    Function::job("search-index", 1, run).timeout_seconds(600).memory_mb(2048)
}

/// What a run leaves, the next takes up.
const PACE: UpdateLimits =
    UpdateLimits { page_len: 2_000, max_pages: 250, max_changes: 500_000, may_merge: true };

handles! {
    struct Indexer {
        files: Files<folder::Search, Write>,
        index_updater: IndexUpdater,
        /// What the last run published, and its edition.
        kept: ProcessMemory<Option<(SearchIndex, Option<String>)>>,
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    changes: usize,
    is_behind: bool,
    entries: u64,
    /// `null` if there was nothing to publish.
    published_bytes: Option<usize>,
}

/// Runs that overlap need no lock: each publishes a whole index with its own bookmark.
async fn run(job: Arc<Indexer>) -> Result<Report, Failure> {
    let (mut edition, kept) = (snapshot::edition(&job.files).await?, job.kept.lock().take());
    let mut index = match kept {
        Some((index, known)) if known == edition => index,
        _ => snapshot::fetch(&job.files).await?,
    };
    let UpdateProgress { changes, is_behind } = job.index_updater.update(&mut index, &PACE).await?;
    let mut published_bytes = None;
    if changes > 0 {
        published_bytes = Some(snapshot::publish(&job.files, &index).await?);
        edition = snapshot::edition(&job.files).await?;
    }
    let entries = index.searcher.num_docs();
    *job.kept.lock() = Some((index, edition));
    Ok(Report { changes, is_behind, entries, published_bytes })
}
