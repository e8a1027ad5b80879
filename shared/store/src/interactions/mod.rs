//! Likes, collections, watch history, and the counters that follow them.

pub mod counter_merger;
pub mod counters;
pub mod history;
pub mod reactions;
pub mod recount;
pub mod resume_points;
