//! The records that staff read beside the ranking.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Day, UserId, VideoId};

/// The whole app's totals for one day.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DailyTotals {
    pub day: Day,
    pub views: i64,
    /// A viewer counts once, however many videos they watched.
    pub viewers: i64,
    pub stay_ms: i64,
}

/// A minute in which a viewer or an IP address sent more events than trending counts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AbuseLogEntry {
    /// When the limit was passed.
    pub at: DateTime<Utc>,
    /// The viewer who passed their limit, or `null` if the IP address passed its own.
    pub user_id: Option<UserId>,
    /// The IP address that the events came from.
    pub address: Option<String>,
    /// The video of the first event that was not counted.
    pub video_id: VideoId,
    pub limit: u32,
}
