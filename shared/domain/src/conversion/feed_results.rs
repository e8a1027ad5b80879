//! The part of a report that compares feed weights: watch time and retention.

use serde::Serialize;
use utoipa::ToSchema;

use super::{
    feed_participant::FeedParticipant,
    report_sums::RowSums,
    statistics::{Difference, Sample, difference_of_means, difference_of_shares},
};

/// With fewer viewers, their watch times say too little about the spread.
const MIN_VIEWERS: f64 = 30.0;

/// A variant's average over its exposed viewers.
#[derive(Debug, Serialize, ToSchema)]
pub struct ComparedAverage {
    pub value: f64,
    /// This variant's value less the control's. It is `null` for the control, and while there are
    /// too few viewers.
    pub difference: Option<Difference>,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct FeedResults {
    /// How long a viewer has watched, in milliseconds.
    pub watch_ms: ComparedAverage,
    /// The share of the viewers who viewed again a day or more after their first view.
    pub retained_after_day: ComparedAverage,
    /// The share of the viewers who viewed again seven days or more after their first view.
    pub retained_after_week: ComparedAverage,
}

impl FeedResults {
    pub(super) fn of(sums: &RowSums, control: Option<&RowSums>, confidence: f64) -> Self {
        let retained_after = |days| {
            let sample = retention(sums, days);
            let difference = control.and_then(|control| {
                difference_of_shares(sample, retention(control, days), confidence)
            });
            ComparedAverage { value: sample.mean(), difference }
        };
        let watched = watch_time(sums);
        let difference = match control.map(watch_time) {
            Some(control) if watched.count.min(control.count) >= MIN_VIEWERS => {
                difference_of_means(watched, control, confidence)
            }
            _ => None,
        };
        Self {
            watch_ms: ComparedAverage { value: watched.mean(), difference },
            retained_after_day: retained_after(1),
            retained_after_week: retained_after(7),
        }
    }
}

fn watch_time(sums: &RowSums) -> Sample {
    Sample {
        count: sums.count("exposed") as f64,
        sum: sums.get(FeedParticipant::WATCH_MS) as f64,
        sum_of_squares: sums.get(FeedParticipant::WATCH_MS_SQUARES) as f64,
    }
}

fn retention(sums: &RowSums, days: i64) -> Sample {
    let retained = sums.count(&FeedParticipant::retained_sum(days)) as f64;
    Sample { count: sums.count("exposed") as f64, sum: retained, sum_of_squares: retained }
}
