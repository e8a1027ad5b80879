//! Trending ranks what is being watched now. These rules decide which events count, and how they are
//! scored.

mod item;
mod kendall;
mod reports;
mod score;
#[cfg(test)]
mod tests;
mod viewer_activity;

pub use self::{
    item::TrendingItem,
    kendall::kendall_tau,
    reports::{AbuseLogEntry, DailyTotals},
    score::{Hour, VideoMetrics, Weights, hour_of},
    viewer_activity::{ViewerActivity, metrics_by_video, within_viewer_rate},
};
