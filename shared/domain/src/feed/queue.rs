//! A published queue: its name, its description and its health.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use chrono::{DateTime, NaiveDate, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Day;

/// How many videos one stored piece of a queue holds.
pub const CHUNK_LEN: usize = 1_000;
pub const QUEUE_LIFE: TimeDelta = TimeDelta::hours(72);
/// How long a write may take to reach the index that a build reads.
const SETTLING: TimeDelta = TimeDelta::minutes(1);

/// `YYYYMMDD-<revision>`. A revision is never used twice, so a version names one content for good.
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
        let version = text.split_once('-').and_then(|(day, revision)| {
            let day = Day(NaiveDate::parse_from_str(day, "%Y%m%d").ok()?);
            Some(Self { day, revision: revision.parse().ok()? })
        });
        version.ok_or("a queue version is YYYYMMDD-<revision>")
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    pub version: QueueVersion,
    pub size: usize,
    /// When the build began. Videos that became candidates later may be missing.
    pub read_at: DateTime<Utc>,
    /// How many of its videos became candidates in the settling period. If the catalogue
    /// later shows more, the build missed one.
    pub settling: usize,
    /// A fingerprint of the modules and settings that chose its candidates.
    pub rules: u64,
    pub published_at: DateTime<Utc>,
}

impl Manifest {
    pub fn chunk_count(&self) -> usize {
        self.size.div_ceil(CHUNK_LEN)
    }

    /// The time before a build that began at `read_at` in which a write may not have been indexed.
    pub fn settling_period(read_at: DateTime<Utc>) -> RangeInclusive<DateTime<Utc>> {
        read_at - SETTLING..=read_at
    }

    pub fn expires_at(&self) -> DateTime<Utc> {
        self.published_at + QUEUE_LIFE
    }

    pub fn is_live(&self, now: DateTime<Utc>) -> bool {
        now < self.expires_at()
    }
}

/// Whether the queue needs building, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum QueueHealth {
    Healthy,
    /// There is no queue, or it has expired.
    Missing,
    /// Redis has lost part of it.
    Incomplete,
    /// It was built on another day.
    NotToday,
    /// An approved video has waited longer than `feed.freshWaitMinutes`.
    VideosWaiting,
    /// A module or a setting now admits other candidates.
    RulesChanged,
    /// Staff asked for a rebuild that was too long for one request.
    RebuildRequested,
}

/// Where a viewer is on the ring.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub version: QueueVersion,
    /// Entries passed since the head. From the queue's size on, the viewer is on a later lap.
    pub offset: usize,
}

impl Position {
    /// Where to start in `queue`: a new version starts at its head.
    pub fn offset_in(position: Option<Self>, queue: &Manifest) -> usize {
        position.filter(|position| position.version == queue.version).map_or(0, |at| at.offset)
    }
}
