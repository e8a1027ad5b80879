//! What one viewer's events add to one video's metrics.

use std::collections::{BTreeMap, HashMap};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{Hour, Metrics, hour_of};
use crate::{
    Day, Fingerprint, RecentFingerprints, VideoId, common::day::DailyCount,
    discovery::behaviour::Behaviour, interactions::interaction::Action, name_of,
    settings::Settings,
};

/// More than one request holds.
const REMEMBERED_EVENTS: usize = 256;
const MAX_STAYS: usize = 50;
/// A viewer's stays on a video count up to this in all, or up to one longest stay if that is more.
/// Otherwise one viewer could raise the average by making up sessions.
const MAX_TOTAL_STAY_MS: u64 = 30 * 60 * 1_000;
/// Stands in for the length of a video that states none.
const ASSUMED_DURATION_MS: u64 = 300_000;

/// What has been counted, so that no event counts twice and their order does not matter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ViewerActivity {
    events: RecentFingerprints<REMEMBERED_EVENTS>,
    /// By session: the hour in which it began, and its length.
    stays: BTreeMap<u32, (Hour, i64)>,
    like: Toggle,
    collect: Toggle,
    shares: DailyCount,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Toggle {
    as_of: Option<DateTime<Utc>>,
    counted_in: Option<Hour>,
}

impl Toggle {
    fn set(&mut self, is_on: bool, at: DateTime<Utc>) -> Option<(Hour, i64)> {
        self.as_of.is_none_or(|latest| latest <= at).then(|| self.as_of = Some(at))?;
        match (is_on, self.counted_in) {
            (true, None) => Some((*self.counted_in.insert(hour_of(at)), 1)),
            (false, Some(_)) => Some((self.counted_in.take()?, -1)),
            _ => None,
        }
    }
}

impl ViewerActivity {
    /// What has left the window has nothing left to correct.
    pub fn forget_before(&mut self, first: Hour) {
        self.stays.retain(|_, (hour, _)| *hour >= first);
        for toggle in [&mut self.like, &mut self.collect] {
            toggle.counted_in.take_if(|hour| *hour < first);
        }
    }

    /// What the event changes, viewers aside, and in which hour.
    pub fn count(
        &mut self,
        event: &Behaviour,
        duration_ms: Option<u64>,
        settings: &Settings,
    ) -> Option<(Hour, Metrics)> {
        let (hour, none) = (hour_of(event.at), Metrics::default());
        let mut is_new = || {
            let id = event.event_id.clone().unwrap_or_else(|| event.at.to_string());
            self.events.insert(Fingerprint::of(&format!("{}:{id}", name_of(&event.action))))
        };
        let counted = match event.action {
            Action::View => is_new().then_some((hour, Metrics { views: 1, ..none })),
            Action::Share => {
                let (day, limit) = (
                    Day::of(event.at, settings.time_zone),
                    settings.interactions.daily_credit_limit,
                );
                (is_new() && self.shares.take(day, limit))
                    .then_some((hour, Metrics { shares: 1, ..none }))
            }
            Action::Like | Action::Unlike | Action::Dislike => self
                .like
                .set(event.action == Action::Like, event.at)
                .map(|(hour, likes)| (hour, Metrics { likes, ..none })),
            Action::Collect | Action::Uncollect => self
                .collect
                .set(event.action == Action::Collect, event.at)
                .map(|(hour, collects)| (hour, Metrics { collects, ..none })),
            Action::Watch => self.stay(event, duration_ms),
            Action::Undislike | Action::NotInterested => None,
        };
        counted.filter(|(_, change)| *change != none)
    }

    /// Reports without a session are all one stay.
    fn stay(&mut self, event: &Behaviour, duration_ms: Option<u64>) -> Option<(Hour, Metrics)> {
        let cap =
            2 * duration_ms.filter(|duration_ms| *duration_ms > 0).unwrap_or(ASSUMED_DURATION_MS);
        let ms = event.watch_ms?.min(cap).cast_signed();
        let session = Fingerprint::of(event.session_id.as_deref().unwrap_or_default()).0 as u32;
        let is_new = !self.stays.contains_key(&session);
        if is_new && self.stays.len() >= MAX_STAYS {
            return None;
        }
        let total: i64 = self.stays.values().map(|(_, length)| length).sum();
        let room = (cap.max(MAX_TOTAL_STAY_MS).cast_signed() - total).max(0);
        let (hour, longest) = self.stays.entry(session).or_insert((hour_of(event.at), 0));
        let more = (ms - *longest).clamp(0, room);
        *longest += more;
        Some((*hour, Metrics { stays: is_new.into(), stay_ms: more, ..Metrics::default() }))
    }
}

/// The events that the limit on one viewer admits. They are in order of time.
pub fn within_viewer_rate<'a>(
    events: &'a [Behaviour],
    settings: &Settings,
) -> impl Iterator<Item = &'a Behaviour> + use<'a> {
    let (limit, mut spent) = (settings.trending.viewer_events_per_minute, HashMap::new());
    events.iter().filter(move |event| {
        let spent =
            spent.entry((&event.user_id, event.at.timestamp().div_euclid(60))).or_insert(0_u32);
        *spent += 1;
        *spent <= limit
    })
}

/// The metrics of a log that is in order of time, by the rules of the live ranking but with viewers
/// counted exactly. `durations` has the videos to count.
pub fn metrics_by_video(
    events: &[Behaviour],
    durations: &HashMap<VideoId, Option<u64>>,
    settings: &Settings,
) -> HashMap<VideoId, Metrics> {
    let (mut pairs, mut videos) =
        (HashMap::<_, (ViewerActivity, bool)>::new(), HashMap::<_, Metrics>::new());
    for event in within_viewer_rate(events, settings) {
        let Some(duration_ms) = durations.get(&event.video_id) else { continue };
        let (activity, has_viewed) = pairs.entry((&event.user_id, &event.video_id)).or_default();
        let metrics = videos.entry(event.video_id.clone()).or_default();
        *metrics += activity.count(event, *duration_ms, settings).unwrap_or_default().1;
        metrics.viewers += i64::from(event.is_viewing() && !std::mem::replace(has_viewed, true));
    }
    videos
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{noon, seeded, settings, video_id};

    fn events() -> impl Strategy<Value = Vec<Behaviour>> {
        use Action::*;
        let one = (
            prop::sample::select(vec![View, Watch, Like, Unlike, Collect, Uncollect, Share]),
            0..90_000_u64,
            0..3_u8,
        );
        prop::collection::vec(one, 1..40).prop_map(|events| {
            let events =
                std::iter::zip(events, 0..).map(|((action, watch_ms, session), place)| Behaviour {
                    at: noon() + TimeDelta::minutes(7 * place),
                    user_id: "ann".parse().unwrap(),
                    video_id: video_id(0),
                    action,
                    watch_ms: Some(watch_ms),
                    position_ms: None,
                    session_id: Some(session.to_string()),
                    event_id: Some(place.to_string()),
                });
            events.collect()
        })
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn repeats_and_order_change_nothing(
            (events, shuffled) in events().prop_flat_map(|events| (Just(events.clone()), Just([events.clone(), events].concat()).prop_shuffle()))
        ) {
            let durations = [(video_id(0), Some(30_000))].into();
            let metrics = metrics_by_video(&events, &durations, &settings())[&video_id(0)];
            prop_assert_eq!(metrics_by_video(&shuffled, &durations, &settings())[&video_id(0)], metrics);
            prop_assert!(metrics.average_stay_seconds() <= 60.0 && (0..=1).contains(&metrics.likes));
        }
    }
}
