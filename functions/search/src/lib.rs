//! The search Lambdas. Each process keeps a tantivy index in memory.
//!
//! ```text
//! the catalogue's log of changes ─┬─▶ search-index ─▶ S3 ─▶ search, at a cold start
//!                                 └──────────────────────▶ search, every five seconds
//! ```
//!
//! The index only finds IDs. Whether a video may be shown is decided when the video is read.

pub mod search;
pub mod search_index;

mod index;
mod index_updater;
mod query;
mod snapshot;
mod text;

use matinee_runtime::Function;

/// Every Lambda of this area.
pub fn functions() -> Vec<Function> {
    vec![search::function(), search_index::function()]
}
