//! Likes, collections, watch history, and the counters that follow them.

pub mod counts;
pub mod history;
pub mod interaction;
pub mod reaction;
pub mod recent_reactions;
pub mod totals;
