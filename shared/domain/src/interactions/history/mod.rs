//! What a viewer has watched, and how far.

mod import;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

pub use self::import::ProgressRow;
use crate::{
    Day, RecentFingerprints, UserId, VideoId,
    common::day::DailyCount,
    interactions::{
        interaction::{Action, Stamp, StampedInteraction},
        totals::{Counter, Totals},
    },
    settings::Settings,
};

const REMEMBERED_EVENT_IDS: usize = 64;
/// A stay this long, or as long as the video, earns experience.
const EARNING_STAY_MS: u64 = 5_000;
/// The rest is credits.
const FINISHED_PERCENT: u64 = 95;

/// One video in one viewer's history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Watch {
    pub viewer_id: UserId,
    pub video_id: VideoId,
    pub watched_at: DateTime<Utc>,
    progress: Option<Progress>,
    has_earned: bool,
    event_ids: RecentFingerprints<REMEMBERED_EVENT_IDS>,
}

/// Of two, the later is the greater.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Progress {
    stamp: Stamp,
    position_ms: u64,
    is_finished: bool,
}

fn is_at_end(position_ms: u64, duration_ms: Option<u64>) -> bool {
    duration_ms.is_some_and(|all| all > 0 && position_ms * 100 >= all * FINISHED_PERCENT)
}

impl Watch {
    fn new(viewer: &UserId, video: &VideoId, watched_at: DateTime<Utc>) -> Self {
        Self {
            viewer_id: viewer.clone(),
            video_id: video.clone(),
            watched_at,
            progress: None,
            has_earned: false,
            event_ids: RecentFingerprints::default(),
        }
    }

    pub fn records(action: Action) -> bool {
        matches!(action, Action::View | Action::Watch)
    }

    pub fn position_ms(&self) -> u64 {
        self.progress.as_ref().map_or(0, |progress| progress.position_ms)
    }

    pub fn is_finished(&self) -> bool {
        self.progress.as_ref().is_some_and(|progress| progress.is_finished)
    }

    pub fn can_be_continued(&self) -> bool {
        self.position_ms() > 0 && !self.is_finished()
    }

    /// What this adds to the viewer's own totals.
    pub fn viewer_totals(&self) -> Totals {
        [(Counter::Watched, self.has_earned.into())].into()
    }
}

/// A viewer's history as a whole. Every change to an entry goes through it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct History {
    /// The sum of what the entries have [added](Watch::viewer_totals).
    pub totals: Totals,
    /// Entries that earned experience and were cleared, which takes none away.
    retired: u64,
    earned: DailyCount,
    cleared_at: Option<DateTime<Utc>>,
}

impl History {
    /// How many videos have earned the viewer experience.
    pub fn watched(&self) -> u64 {
        self.totals.shown(Counter::Watched) + self.retired
    }

    /// A report that is older than the one that set the position leaves the position alone.
    pub fn record(
        &mut self,
        entry: &mut Option<Watch>,
        viewer: &UserId,
        StampedInteraction { stamp, interaction }: &StampedInteraction,
        duration_ms: Option<u64>,
        settings: &Settings,
    ) {
        // A device's clock may say that a report is old, but not that it is from the future.
        let at = interaction.occurred_at.map_or(stamp.at, |at| at.min(stamp.at));
        if self.cleared_at > Some(at) {
            return;
        }
        let watch = entry.get_or_insert_with(|| Watch::new(viewer, &interaction.video_id, at));
        if !interaction.is_new_to(&mut watch.event_ids) {
            return;
        }
        let duration_ms = duration_ms.filter(|duration_ms| *duration_ms > 0);
        let progress = interaction.position_ms.map(|position_ms| Progress {
            stamp: Stamp { at, id: stamp.id.clone() },
            position_ms,
            is_finished: is_at_end(position_ms, duration_ms),
        });
        watch.progress = watch.progress.take().max(progress);
        watch.watched_at = watch.watched_at.max(at);

        let has_stayed =
            interaction.watch_ms >= Some(duration_ms.unwrap_or(u64::MAX).min(EARNING_STAY_MS));
        let (day, limit) =
            (Day::of(stamp.at, settings.time_zone), settings.experience.daily_watch_limit);
        if has_stayed && !watch.has_earned && self.earned.take(day, limit) {
            watch.has_earned = true;
            self.totals += &watch.viewer_totals();
        }
    }

    /// From now on, no report from before `at` is recorded.
    pub fn begin_clearing(&mut self, at: DateTime<Utc>) {
        self.cleared_at = self.cleared_at.max(Some(at));
    }

    /// Clears the entry, unless it was watched after `at`.
    pub fn clear(&mut self, entry: &mut Option<Watch>, at: DateTime<Utc>) {
        if entry.as_ref().is_some_and(|watch| watch.watched_at <= at) {
            self.retired += self.take(entry).map_or(0, |watch| watch.has_earned.into());
        }
    }

    /// Takes an entry out, with its experience.
    pub fn take(&mut self, entry: &mut Option<Watch>) -> Option<Watch> {
        let watch = entry.take()?;
        self.totals = std::mem::take(&mut self.totals).minus(&watch.viewer_totals());
        Some(watch)
    }

    /// Takes over a guest's entry. The later position stands.
    pub fn absorb(&mut self, entry: &mut Option<Watch>, viewer: &UserId, mut guests: Watch) {
        if let Some(own) = self.take(entry) {
            guests.watched_at = guests.watched_at.max(own.watched_at);
            guests.progress = guests.progress.max(own.progress);
            guests.has_earned |= own.has_earned;
            guests.event_ids.absorb(&own.event_ids);
        }
        self.totals += &guests.viewer_totals();
        *entry = Some(Watch { viewer_id: viewer.clone(), ..guests });
    }

    /// Takes over what is left of a guest's history when its entries have moved.
    pub fn absorb_rest(&mut self, guests: &Self) {
        self.retired += guests.retired;
    }
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;
    use proptest::prelude::*;

    use super::*;
    use crate::{
        interactions::interaction::Interaction,
        testing::{noon, seeded, settings, video_id},
    };

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_latest_position_stands_in_whatever_order_reports_arrive(
            arrivals in Just(Vec::from_iter(1..12_u32)).prop_shuffle()
        ) {
            let (mut history, mut entry) = (History::default(), None);
            for (arrival, second) in (100..).zip(arrivals) {
                let interaction = Interaction {
                    occurred_at: Some(noon() + TimeDelta::seconds(second.into())),
                    position_ms: Some((20 - second).into()),
                    watch_ms: Some(9_000),
                    ..Interaction::new(Action::Watch, video_id(1))
                };
                let stamp = Stamp { at: noon() + TimeDelta::seconds(arrival), id: "e".into() };
                let report = StampedInteraction { stamp, interaction };
                history.record(&mut entry, &"ann".parse().unwrap(), &report, None, &settings());
            }
            prop_assert_eq!((entry.unwrap().position_ms(), history.watched()), (9, 1));
        }
    }
}
