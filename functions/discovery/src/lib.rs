//! Discovery tells viewers what to watch next. It has trending, picks, and the behaviour log that
//! they are computed from.
//!
//! ```text
//! interaction-ingest ─┬▶ trending-apply ─▶ Redis ◀─ trending-refresh
//!                     └▶ behaviour-log ─┬▶ interests ─▶ picks-build ─▶ the model in S3
//!                                       └▶ the log ─┬▶ daily-stats
//!                                                   └▶ behaviour-archive ─▶ archive-write ─▶ S3
//! ```

pub mod archive_write;
pub mod behaviour_admin;
pub mod behaviour_archive;
pub mod behaviour_log;
pub mod daily_stats;
pub mod discovery_handover;
pub mod picks_build;
pub mod picks_read;
pub mod similar_read;
pub mod stats_admin;
pub mod trending_apply;
pub mod trending_read;
pub mod trending_refresh;

use matinee_runtime::Function;

/// How many videos a list of picks holds.
const LIST_LEN: usize = 200;

/// Every Lambda of this area.
pub fn functions() -> Vec<Function> {
    vec![
        archive_write::function(),
        behaviour_admin::function(),
        behaviour_archive::function(),
        behaviour_log::function(),
        daily_stats::function(),
        discovery_handover::function(),
        picks_build::function(),
        picks_read::function(),
        similar_read::function(),
        stats_admin::function(),
        trending_apply::function(),
        trending_read::function(),
        trending_refresh::function(),
    ]
}
