//! The metrics of a video, and the formula that turns them into a trending score.

use std::ops::AddAssign;

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// The most that one viewer can add to the stay in a score. Under the default weights, that is worth
/// less than two more viewers.
const STAY_SECONDS_PER_VIEWER: f64 = 3.0;

/// An hour is numbered from 1970. Events leave the trending window an hour at a time.
pub type Hour = i64;

pub fn hour_of(at: DateTime<Utc>) -> Hour {
    at.timestamp().div_euclid(3_600)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct VideoMetrics {
    pub views: i64,
    pub viewers: i64,
    /// A stay is one session of watching. `stayMs` is the length of all the stays together.
    pub stays: i64,
    pub stay_ms: i64,
    pub likes: i64,
    pub collects: i64,
    pub shares: i64,
}

impl VideoMetrics {
    pub fn average_stay_seconds(&self) -> f64 {
        if self.stays > 0 { self.stay_ms as f64 / self.stays as f64 / 1_000.0 } else { 0.0 }
    }

    /// Returns the average stay, weighted by the audience. Little of it counts while few viewers
    /// have stayed, and nearly all once many have. One viewer can make many stays, so the audience
    /// is the smaller of the two counts.
    pub(super) fn weighted_stay_seconds(&self) -> f64 {
        let average = self.average_stay_seconds();
        let limit = STAY_SECONDS_PER_VIEWER * self.stays.min(self.viewers) as f64;
        if average <= 0.0 || limit <= 0.0 {
            return 0.0;
        }
        average * limit / (average + limit)
    }
}

impl AddAssign for VideoMetrics {
    fn add_assign(&mut self, more: Self) {
        self.views += more.views;
        self.viewers += more.viewers;
        self.stays += more.stays;
        self.stay_ms += more.stay_ms;
        self.likes += more.likes;
        self.collects += more.collects;
        self.shares += more.shares;
    }
}

/// The weights of the trending score, which is `views·ln(views + 1) + uniqueViewers·viewers +
/// averageStay·seconds + interactions·(like·likes + collect·collects + share·shares) −
/// ageHours·hours`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = TrendingWeights)]
pub struct Weights {
    /// The weight of the logarithm of the views. From 0 to 1000.
    pub views: f64,
    /// The weight of each unique viewer. From 0 to 1000.
    pub unique_viewers: f64,
    /// The weight of each second of the average stay, once that is weighted by the audience. From 0 to 1000.
    pub average_stay: f64,
    /// The weight of likes, collects and shares together. From 0 to 1000.
    pub interactions: f64,
    /// What a like counts for among the interactions. From 0 to 1000.
    pub like: f64,
    /// What a collect counts for among the interactions. From 0 to 1000.
    pub collect: f64,
    /// What a share counts for among the interactions. From 0 to 1000.
    pub share: f64,
    /// What a video loses for each hour of its age. From 0 to 1000.
    pub age_hours: f64,
}

impl Default for Weights {
    fn default() -> Self {
        Self {
            views: 0.35,
            unique_viewers: 0.35,
            average_stay: 0.2,
            interactions: 0.1,
            like: 1.0,
            collect: 1.5,
            share: 2.0,
            age_hours: 0.02,
        }
    }
}

impl Weights {
    pub fn score(&self, metrics: &VideoMetrics, age: TimeDelta) -> f64 {
        let count = |count: i64| count.max(0) as f64;
        let interactions = self.like * count(metrics.likes)
            + self.collect * count(metrics.collects)
            + self.share * count(metrics.shares);
        self.views * count(metrics.views).ln_1p()
            + self.unique_viewers * count(metrics.viewers)
            + self.average_stay * metrics.weighted_stay_seconds()
            + self.interactions * interactions
            - self.age_hours * age.as_seconds_f64() / 3_600.0
    }
}
