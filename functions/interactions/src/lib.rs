//! What viewers do with videos, from the request to the counts and to their own library.
//!
//! ```text
//! interaction-ingest ─┬ FIFO ─▶ interaction-apply ─ outbox ─▶ count-merge ─▶ the video
//!                     └ FIFO ─▶ history-apply
//! ```

pub mod activity_handover;
pub mod count_audit;
pub mod count_merge;
pub mod history_apply;
pub mod interaction_apply;
pub mod interaction_ingest;
pub mod library;
pub mod progress_export;
pub mod progress_import;
pub mod video_totals;

/// A transaction holds 100 actions, and a video takes up to three and two for each subscriber.
const VIDEOS_PER_TRANSACTION: usize = 18;
/// With a history's own record and the account, these fill a transaction.
const ENTRIES_PER_TRANSACTION: usize = 98;

use matinee_runtime::Function;

/// Every Lambda of this area.
pub fn functions() -> Vec<Function> {
    vec![
        activity_handover::function(),
        count_audit::function(),
        count_merge::function(),
        history_apply::function(),
        interaction_apply::function(),
        interaction_ingest::function(),
        library::function(),
        progress_export::function(),
        progress_import::function(),
        video_totals::function(),
    ]
}
