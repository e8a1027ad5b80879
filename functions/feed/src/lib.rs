//! The Lambdas that build the feed's queue and serve it.
//!
//! All viewers share one ranked queue of videos. Each viewer has a position in it, which wraps from
//! the end to the start, so the code also calls the queue a ring.

pub mod feed_admin;
pub mod feed_handover;
pub mod feed_inspect;
pub mod feed_read;
pub mod queue_build;

mod blend;
mod builder;
mod candidate_collector;
mod fallback;
mod page_scan;
mod ring;

use matinee_runtime::Function;

/// Every Lambda of this area.
pub fn functions() -> Vec<Function> {
    vec![
        feed_admin::function(),
        feed_handover::function(),
        feed_inspect::function(),
        feed_read::function(),
        queue_build::function(),
    ]
}
