//! These functions take what viewers do with videos, and update the counts and each viewer's own
//! lists.
//!
//! ```text
//! interaction-ingest ─┬ reactions ─▶ interaction-apply ─ outbox ─▶ count-merge ─▶ the video
//!                     │                ▲ views of episodes
//!                     └ views ─────▶ history-apply ─▶ the history, the log and trending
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

mod history_handover;
mod history_writer;
mod resume_writer;

use matinee_runtime::Function;

/// A transaction holds 100 actions. A video takes up to three of them, and two more for each
/// subscriber.
const VIDEOS_PER_TRANSACTION: usize = 18;
/// This many history entries fill a transaction, each with a resume point, and together with the
/// history's totals, the started dramas and the account.
const ENTRIES_PER_TRANSACTION: usize = 48;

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
