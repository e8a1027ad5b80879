//! Search, by a tantivy index that lives in each process's memory.
//!
//! ```text
//! the catalogue's log of changes ─┬─▶ search-index ─▶ S3 ─▶ search, at a cold start
//!                                 └──────────────────────▶ search, every five seconds
//! ```
//!
//! The index finds ids. Whether a video may be shown is decided when it is read.

pub mod search;
pub mod search_index;

mod index;
mod index_updater;
mod query;
mod snapshot;
mod text;

use matinee_runtime::Function;
use matinee_store::StoreError;

/// Every Lambda of this area.
pub fn functions() -> Vec<Function> {
    vec![search::function(), search_index::function()]
}

/// The engine works in memory, so its failures do not pass.
fn broken(error: impl ToString) -> StoreError {
    StoreError::Malformed(error.to_string())
}
