//! The Lambdas that serve the feeds, and build the queue behind them.
//!
//! All viewers share one ranked queue of videos. Each viewer has a position in it, which wraps from
//! the end to the start, so the code also calls the queue a ring. For You ranks a page for one
//! viewer, with the queue as one of its sources. Both fill their pages with `matinee_app::pipeline`.

pub mod feed_admin;
pub mod feed_handover;
pub mod feed_inspect;
pub mod feed_read;
pub mod following_read;
pub mod for_you_read;
pub mod queue_build;

mod adjustments;
mod builder;
mod candidate_collector;
mod fallback;
mod for_you;
mod preview;
mod reader;
mod ring;

use matinee_runtime::Function;

/// Every Lambda of this area.
pub fn functions() -> Vec<Function> {
    vec![
        feed_admin::function(),
        feed_handover::function(),
        feed_inspect::function(),
        feed_read::function(),
        following_read::function(),
        for_you_read::function(),
        queue_build::function(),
    ]
}
