//! The version, manifest and health of a published queue, and a viewer's position in it.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use chrono::{DateTime, NaiveDate, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Day;

/// The queue is stored in chunks of this many videos.
pub const CHUNK_LEN: usize = 1_000;
pub const QUEUE_TTL: TimeDelta = TimeDelta::hours(72);
/// A write may take this long to reach the index that a build reads.
const INDEX_LAG: TimeDelta = TimeDelta::minutes(1);

/// A queue's version, written `YYYYMMDD-<revision>`. A revision is never reused, so a version
/// always means the same list of videos.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct QueueVersion {
    pub day: Day,
    pub revision: u64,
}

impl fmt::Display for QueueVersion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}-{}", self.day.0.format("%Y%m%d"), self.revision)
    }
}

impl FromStr for QueueVersion {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "a queue version is YYYYMMDD-<revision>";
        let (day, revision) = text.split_once('-').ok_or(EXPECTED)?;
        let day = NaiveDate::parse_from_str(day, "%Y%m%d").map_err(|_| EXPECTED)?;
        let revision = revision.parse().map_err(|_| EXPECTED)?;
        Ok(Self { day: Day(day), revision })
    }
}

impl From<QueueVersion> for String {
    fn from(version: QueueVersion) -> Self {
        version.to_string()
    }
}

impl TryFrom<String> for QueueVersion {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

/// Describes a published queue. It is stored in Redis beside the queue's chunks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct QueueManifest {
    pub version: QueueVersion,
    pub size: usize,
    /// When the build began to read the catalogue. Videos that became candidates later may be
    /// missing.
    pub read_at: DateTime<Utc>,
    /// How many of the videos became candidates just before the build, while the index could lag.
    /// If the catalogue later shows more, the build missed one.
    #[serde(rename = "settling")]
    pub recent_candidates: usize,
    /// A fingerprint of the modules and settings that chose its candidates.
    pub rules: u64,
    pub published_at: DateTime<Utc>,
}

impl QueueManifest {
    pub fn chunk_count(&self) -> usize {
        self.size.div_ceil(CHUNK_LEN)
    }

    /// Returns the period before a build in which a write may not have reached the index yet.
    pub fn index_lag_period(read_at: DateTime<Utc>) -> RangeInclusive<DateTime<Utc>> {
        read_at - INDEX_LAG..=read_at
    }

    pub fn expires_at(&self) -> DateTime<Utc> {
        self.published_at + QUEUE_TTL
    }

    pub fn is_live(&self, now: DateTime<Utc>) -> bool {
        now < self.expires_at()
    }
}

/// Whether the queue needs to be rebuilt, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum QueueHealth {
    Healthy,
    /// There is no queue, or it has expired.
    Missing,
    /// Redis has lost part of the queue.
    Incomplete,
    /// The queue was built on another day.
    NotToday,
    /// An approved video has waited longer than `feed.freshWaitMinutes`.
    VideosWaiting,
    /// A module or a setting now admits other candidates.
    RulesChanged,
    /// Staff asked for a rebuild that could not finish within one request.
    RebuildRequested,
}

/// A viewer's position in the queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct QueuePosition {
    pub version: QueueVersion,
    /// How many entries the viewer has passed. At or above the queue's size, they are on a later
    /// lap.
    pub offset: usize,
}

impl QueuePosition {
    /// Returns the offset to start from. A position in an older version restarts at the beginning.
    pub fn offset_in(position: Option<Self>, queue: &QueueManifest) -> usize {
        match position {
            Some(position) if position.version == queue.version => position.offset,
            _ => 0,
        }
    }
}
