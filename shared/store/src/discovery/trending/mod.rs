//! The trending ranking is kept in Redis. Its items are spread over shards, each with its own
//! ranking, and a reader merges the top of each. Every key lives a day longer than the window.
//!
//! | Key, after `{trend:<shard>}:v1:` | Holds |
//! |---|---|
//! | `attention:<fingerprint>` | what has been counted of one viewer and one video |
//! | `<subject>:counts` | each metric in each hour, their totals, and a revision |
//! | `<subject>:viewers`, `…:<hour>` | HyperLogLogs of the window and of each hour |
//! | `entries` | each item with its metrics |
//! | `board:<fingerprint>` | the items by rank key: all of them, or a category's |
//!
//! There are two other keys. `{rate:<fingerprint>}:v1:<minute>` counts what one viewer or IP
//! address has sent. `{trend}:v1:state` says how far the ranking has been refilled, and never
//! expires.

mod boards;
mod gaps;
mod limiter;
mod rankings;
mod refill;
mod snapshot;

pub use self::{
    boards::{RankedEntry, SHARDS, TrendingBoards},
    gaps::{TrendingGap, TrendingGapStore},
    limiter::{AdmittedEvents, TrendingEventLimiter},
    rankings::TrendingReader,
    refill::TrendingRefillState,
    snapshot::TrendingSnapshotStore,
};
