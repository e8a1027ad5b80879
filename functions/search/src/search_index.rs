//! `search-index`: applies the catalogue's changes to the search index, and publishes the index to
//! S3.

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

/// The next run continues from where these limits stop a run.
const UPDATE_LIMITS: UpdateLimits =
    UpdateLimits { page_len: 2_000, max_pages: 250, max_changes: 500_000, may_merge: true };

handles! {
    struct SearchIndexLambda {
        files: Files<folder::Search, Write>,
        index_updater: IndexUpdater,
        /// The index that the last run published, and its version tag.
        cached: ProcessMemory<Option<(SearchIndex, Option<String>)>>,
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct JobReport {
    changes: usize,
    is_behind: bool,
    entries: u64,
    /// The size is `null` if there was nothing to publish.
    published_bytes: Option<usize>,
}

/// Runs that overlap need no lock: each publishes a whole index with its own bookmark.
async fn run(job: Arc<SearchIndexLambda>) -> Result<JobReport, Failure> {
    let mut version_tag = snapshot::version_tag(&job.files).await?;
    let cached = job.cached.lock().take();
    let mut index = match cached {
        Some((index, cached_tag)) if cached_tag == version_tag => index,
        _ => snapshot::fetch(&job.files).await?,
    };
    let UpdateProgress { changes, is_behind } =
        job.index_updater.update(&mut index, &UPDATE_LIMITS).await?;
    let mut published_bytes = None;
    if changes > 0 {
        published_bytes = Some(snapshot::publish(&job.files, &index).await?);
        version_tag = snapshot::version_tag(&job.files).await?;
    }
    let entries = index.searcher.num_docs();
    *job.cached.lock() = Some((index, version_tag));
    Ok(JobReport { changes, is_behind, entries, published_bytes })
}
