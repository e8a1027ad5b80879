//! What is being watched now: which events count, and the score that they come to.

mod kendall;
mod viewer_activity;

use std::ops::AddAssign;

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::{
    kendall::kendall_tau,
    viewer_activity::{ViewerActivity, metrics_by_video, within_viewer_rate},
};
use crate::{
    UserId, VideoId,
    catalog::{
        drama::Drama,
        video::{Listing, VideoSummary},
    },
    interactions::totals::Subject,
};

/// The most that one viewer can add to the stay in a score. Under the default weights, that is worth
/// less than two more viewers.
const STAY_SECONDS_PER_VIEWER: f64 = 3.0;

/// Hours since 1970. Events leave the window an hour at a time.
pub type Hour = i64;

pub fn hour_of(at: DateTime<Utc>) -> Hour {
    at.timestamp().div_euclid(3_600)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Metrics {
    pub views: i64,
    pub viewers: i64,
    /// How many stays there were, and their sum.
    pub stays: i64,
    pub stay_ms: i64,
    pub likes: i64,
    pub collects: i64,
    pub shares: i64,
}

impl Metrics {
    pub fn average_stay_seconds(&self) -> f64 {
        if self.stays > 0 { self.stay_ms as f64 / self.stays as f64 / 1_000.0 } else { 0.0 }
    }

    /// The average stay as a score counts it: little of it while few viewers have stayed, and nearly
    /// all once many have. One viewer can make many stays, so the smaller of the two counts is used.
    fn weighted_stay_seconds(&self) -> f64 {
        let average = self.average_stay_seconds();
        let limit = STAY_SECONDS_PER_VIEWER * self.stays.min(self.viewers) as f64;
        if average <= 0.0 || limit <= 0.0 {
            return 0.0;
        }
        average * limit / (average + limit)
    }
}

/// The whole app's day.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DailyTotals {
    pub day: crate::Day,
    pub views: i64,
    /// Each counts once, however many videos they watched.
    pub viewers: i64,
    pub stay_ms: i64,
}

impl AddAssign for Metrics {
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

/// `views·ln(views + 1) + uniqueViewers·viewers + averageStay·seconds + interactions·(like·likes +
/// collect·collects + share·shares) − ageHours·hours`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = TrendingWeights)]
pub struct Weights {
    pub views: f64,
    pub unique_viewers: f64,
    pub average_stay: f64,
    pub interactions: f64,
    pub like: f64,
    pub collect: f64,
    pub share: f64,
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
    pub fn score(&self, metrics: &Metrics, age: TimeDelta) -> f64 {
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

/// One entry of the ranking: a video, or a drama for all of its episodes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TrendingItem {
    pub subject: Subject,
    /// The video whose card stands for it.
    pub card: VideoId,
    /// Its age counts from here.
    pub since: DateTime<Utc>,
    pub categories: Vec<String>,
}

impl TrendingItem {
    /// `None` for a video that viewers cannot see, or an episode of such a drama.
    pub fn of(
        id: &VideoId,
        video: &VideoSummary,
        drama: Option<&Drama>,
        now: DateTime<Utc>,
    ) -> Option<Self> {
        let Listing { approved_at, drama_id, .. } = &video.listing;
        video.listing.is_live(now).then_some(())?;
        if drama_id.is_some() {
            return Self::of_drama(drama?, now);
        }
        let (since, categories) =
            (approved_at.unwrap_or(now).min(now), Vec::from_iter(video.category.clone()));
        Some(Self { subject: Subject::Video(id.clone()), card: id.clone(), since, categories })
    }

    /// A drama is as young as its latest episode.
    pub fn of_drama(drama: &Drama, now: DateTime<Utc>) -> Option<Self> {
        Some(Self {
            subject: Subject::Drama(drama.id.clone()),
            card: drama.lead_video_at(now).filter(|_| drama.details.is_live(now))?.clone(),
            since: drama.latest_published_at(now).unwrap_or(now).min(now),
            categories: drama.all_category_ids.iter().map(ToString::to_string).collect(),
        })
    }

    /// Its score as of 1970. All scores fall at one rate, so this order holds at any time, and an
    /// idle video ages without being written to.
    pub fn rank_key(&self, metrics: &Metrics, weights: &Weights) -> f64 {
        weights.score(metrics, DateTime::UNIX_EPOCH - self.since)
    }
}

/// A minute in which a viewer or an address sent more events than count.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Abuse {
    /// When the limit was passed.
    pub at: DateTime<Utc>,
    /// `null` if the limit was the address's.
    pub user_id: Option<UserId>,
    pub address: Option<String>,
    /// That of the first event that did not count.
    pub video_id: VideoId,
    pub limit: u32,
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{noon, seeded, video_id};

    fn metrics([views, viewers, stay_ms, likes, collects, shares]: [i64; 6]) -> Metrics {
        Metrics { views, viewers, stays: 7, stay_ms, likes, collects, shares }
    }

    fn weights() -> impl Strategy<Value = Weights> {
        prop::array::uniform8(0.0..10.0).prop_map(
            |[
                views,
                unique_viewers,
                average_stay,
                interactions,
                like,
                collect,
                share,
                age_hours,
            ]| {
                Weights {
                    views,
                    unique_viewers,
                    average_stay,
                    interactions,
                    like,
                    collect,
                    share,
                    age_hours,
                }
            },
        )
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn one_viewers_stays_of_any_length_score_less_than_three_viewers(stays in 1..5_000_i64, each_ms in 0..86_400_000_i64) {
            let lone = Metrics { viewers: 1, stays, stay_ms: stays * each_ms, ..Metrics::default() };
            let three = Metrics { viewers: 3, ..Metrics::default() };
            let score = |metrics| Weights::default().score(metrics, TimeDelta::zero());
            prop_assert!(score(&lone) < score(&three));
        }

        #[test]
        fn a_large_audiences_stay_counts_almost_whole(viewers in 2_000..1_000_000_i64, each_ms in 1_000..60_000_i64) {
            let metrics = Metrics { viewers, stays: viewers, stay_ms: viewers * each_ms, ..Metrics::default() };
            prop_assert!(metrics.weighted_stay_seconds() > 0.99 * metrics.average_stay_seconds());
        }

        #[test]
        fn raising_one_metric_never_lowers_a_score(
            weights in weights(), counts in prop::array::uniform6(0..1_000_000_i64), which in 0..6_usize, by in 1..1_000_i64,
        ) {
            let mut raised = counts;
            raised[which] += by;
            let [before, after] = [counts, raised].map(|counts| weights.score(&metrics(counts), TimeDelta::hours(5)));
            prop_assert!(after >= before);
        }

        #[test]
        fn without_decay_age_has_no_effect(weights in weights(), counts in prop::array::uniform6(0..1_000_i64), hours in 0..100_000_i64) {
            let (weights, metrics) = (Weights { age_hours: 0.0, ..weights }, metrics(counts));
            prop_assert_eq!(weights.score(&metrics, TimeDelta::hours(hours)), weights.score(&metrics, TimeDelta::zero()));
        }

        #[test]
        fn standings_differ_as_scores_do_at_any_later_time(
            weights in weights(), counts in prop::array::uniform2(prop::array::uniform6(0..1_000_i64)), ages in prop::array::uniform2(0..500_i64), later in 0..500_i64,
        ) {
            let [one, other] = [0, 1].map(|which| {
                let (since, card) = (noon() - TimeDelta::hours(ages[which]), video_id(which));
                let contender = TrendingItem { subject: Subject::Video(card.clone()), card, since, categories: Vec::new() };
                let metrics = metrics(counts[which]);
                contender.rank_key(&metrics, &weights) - weights.score(&metrics, TimeDelta::hours(ages[which] + later))
            });
            prop_assert!((one - other).abs() < 1e-6);
        }
    }
}
