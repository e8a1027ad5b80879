use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::check_ranges;
use crate::{
    Invalid,
    discovery::trending::{Hour, Weights, hour_of},
};

const MAX_WEIGHT: f64 = 1_000.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TrendingSettings {
    pub weights: Weights,
    /// Older events do not count.
    pub window_days: u32,
    /// For how long a process keeps a ranking that it has read.
    pub cache_seconds: u32,
    /// Events past one of these two are accepted and logged, but do not count here.
    pub viewer_events_per_minute: u32,
    pub address_events_per_minute: u32,
}

impl Default for TrendingSettings {
    fn default() -> Self {
        Self {
            weights: Weights::default(),
            window_days: 3,
            cache_seconds: 5,
            viewer_events_per_minute: 300,
            address_events_per_minute: 6_000,
        }
    }
}

impl TrendingSettings {
    pub fn window(&self) -> TimeDelta {
        TimeDelta::days(self.window_days.into())
    }

    /// The earliest hour that is wholly inside the window.
    pub fn first_hour(&self, now: DateTime<Utc>) -> Hour {
        hour_of(now - self.window()) + 1
    }

    pub(super) fn check(&self, invalid: &mut Invalid) {
        let ranges = [
            ("windowDays", self.window_days, 1, 30),
            ("cacheSeconds", self.cache_seconds, 5, 30),
            ("viewerEventsPerMinute", self.viewer_events_per_minute, 1, 100_000),
            ("addressEventsPerMinute", self.address_events_per_minute, 1, 1_000_000),
        ];
        check_ranges(invalid, "trending", &ranges);
        for (name, weight) in serde_json::json!(self.weights).as_object().into_iter().flatten() {
            if !weight.as_f64().is_some_and(|weight| (0.0..=MAX_WEIGHT).contains(&weight)) {
                invalid.add(
                    format!("trending.weights.{name}"),
                    format!("must be from 0 to {MAX_WEIGHT}"),
                );
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum PicksModel {
    /// Learns from everyone's watching. Where that says nothing of a viewer, it is `AFFINITY`.
    Collaborative,
    /// Half for the creator or drama, 30% for the category and 20% for the zone.
    Affinity,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PicksSettings {
    pub model: PicksModel,
    /// A viewer who was active on this many of the last 30 days has their list made each night.
    /// Anyone else's is made when it is asked for.
    pub min_active_days: u32,
}

impl Default for PicksSettings {
    fn default() -> Self {
        Self { model: PicksModel::Collaborative, min_active_days: 7 }
    }
}

impl PicksSettings {
    pub(super) fn check(&self, invalid: &mut Invalid) {
        check_ranges(invalid, "picks", &[("minActiveDays", self.min_active_days, 1, 30)]);
    }
}
