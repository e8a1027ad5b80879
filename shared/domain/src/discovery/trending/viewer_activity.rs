//! These rules decide what one viewer's events add to one video's metrics.

use std::collections::{BTreeMap, HashMap, HashSet};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::score::{Hour, VideoMetrics, hour_of};
use crate::{
    Day, Fingerprint, RecentFingerprints, VideoId, common::day::DailyCount,
    discovery::behaviour::Behaviour, interactions::interaction::Action, name_of,
    settings::Settings,
};

/// This is more than the 100 events that one request can hold.
const REMEMBERED_EVENTS: usize = 256;
const MAX_STAYS: usize = 50;
/// A viewer's stays on a video count up to this in all, or up to one longest stay if that is more.
/// Otherwise one viewer could raise the average by making up sessions.
const MAX_TOTAL_STAY_MS: u64 = 30 * 60 * 1_000;
/// This length is assumed for a video that has no `durationMs`.
const ASSUMED_DURATION_MS: u64 = 300_000;

/// What has been counted of one viewer's events on one video. With it, no event counts twice and
/// their order does not matter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ViewerActivity {
    events: RecentFingerprints<REMEMBERED_EVENTS>,
    /// The hour in which each stay began and its length, by the hash of its session id.
    stays: BTreeMap<u32, (Hour, i64)>,
    like: Toggle,
    collect: Toggle,
    shares: DailyCount,
}

/// A like or a collect, which can be taken back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Toggle {
    as_of: Option<DateTime<Utc>>,
    counted_in: Option<Hour>,
}

impl Toggle {
    /// Returns the hour whose count changes, and by how much. An event older than the last is ignored.
    fn set(&mut self, is_on: bool, at: DateTime<Utc>) -> Option<(Hour, i64)> {
        if self.as_of.is_some_and(|latest| latest > at) {
            return None;
        }
        self.as_of = Some(at);
        match self.counted_in {
            None if is_on => {
                self.counted_in = Some(hour_of(at));
                Some((hour_of(at), 1))
            }
            Some(hour) if !is_on => {
                self.counted_in = None;
                Some((hour, -1))
            }
            _ => None,
        }
    }
}

impl ViewerActivity {
    /// Forgets what was counted before the hour `first`. It has left the window, so a later event
    /// has nothing to correct.
    pub fn forget_before(&mut self, first: Hour) {
        self.stays.retain(|_, (hour, _)| *hour >= first);
        for toggle in [&mut self.like, &mut self.collect] {
            toggle.counted_in.take_if(|hour| *hour < first);
        }
    }

    /// Returns the hour that the event counts in and what it changes there, if it changes anything.
    /// Unique viewers are counted elsewhere.
    pub fn count(
        &mut self,
        event: &Behaviour,
        duration_ms: Option<u64>,
        settings: &Settings,
    ) -> Option<(Hour, VideoMetrics)> {
        let mut hour = hour_of(event.at);
        let mut change = VideoMetrics::default();
        match event.action {
            Action::View => change.views = self.remember(event).into(),
            Action::Share => {
                let day = Day::of(event.at, settings.time_zone);
                if self.remember(event)
                    && self.shares.take(day, settings.interactions.daily_credit_limit)
                {
                    change.shares = 1;
                }
            }
            Action::Like | Action::Unlike | Action::Dislike => {
                (hour, change.likes) = self.like.set(event.action == Action::Like, event.at)?;
            }
            Action::Collect | Action::Uncollect => {
                (hour, change.collects) =
                    self.collect.set(event.action == Action::Collect, event.at)?;
            }
            Action::Watch => (hour, change) = self.count_stay(event, duration_ms)?,
            Action::Undislike | Action::NotInterested => {}
        }
        if change == VideoMetrics::default() {
            return None;
        }
        Some((hour, change))
    }

    /// Remembers the event, and returns whether it is new.
    fn remember(&mut self, event: &Behaviour) -> bool {
        let id = event.event_id.clone().unwrap_or_else(|| event.at.to_string());
        self.events.insert(Fingerprint::of(&format!("{}:{id}", name_of(&event.action))))
    }

    /// Counts a `WATCH` towards the stay of its session. All reports without a session are one
    /// stay.
    fn count_stay(
        &mut self,
        event: &Behaviour,
        duration_ms: Option<u64>,
    ) -> Option<(Hour, VideoMetrics)> {
        let max_stay_ms =
            2 * duration_ms.filter(|duration_ms| *duration_ms > 0).unwrap_or(ASSUMED_DURATION_MS);
        let ms = event.watch_ms?.min(max_stay_ms).cast_signed();
        let session = Fingerprint::of(event.session_id.as_deref().unwrap_or_default()).0 as u32;
        let is_new = !self.stays.contains_key(&session);
        if is_new && self.stays.len() >= MAX_STAYS {
            return None;
        }
        let total: i64 = self.stays.values().map(|(_, length)| length).sum();
        let room_ms = (max_stay_ms.max(MAX_TOTAL_STAY_MS).cast_signed() - total).max(0);
        let (hour, longest) = self.stays.entry(session).or_insert((hour_of(event.at), 0));
        let added_ms = (ms - *longest).clamp(0, room_ms);
        *longest += added_ms;
        Some((
            *hour,
            VideoMetrics { stays: is_new.into(), stay_ms: added_ms, ..VideoMetrics::default() },
        ))
    }
}

/// Returns the events that are within their viewer's limit for each minute. `events` must be in
/// order of time.
pub fn within_viewer_rate<'a>(
    events: &'a [Behaviour],
    settings: &Settings,
) -> impl Iterator<Item = &'a Behaviour> + use<'a> {
    let limit = settings.trending.viewer_events_per_minute;
    let mut counts = HashMap::new();
    events.iter().filter(move |event| {
        let minute = event.at.timestamp().div_euclid(60);
        let count = counts.entry((&event.user_id, minute)).or_insert(0_u32);
        *count += 1;
        *count <= limit
    })
}

/// Computes each video's metrics by the rules of the live ranking, except that viewers are counted
/// exactly. `events` must be in order of time, and only the videos in `durations` are counted.
pub fn metrics_by_video(
    events: &[Behaviour],
    durations: &HashMap<VideoId, Option<u64>>,
    settings: &Settings,
) -> HashMap<VideoId, VideoMetrics> {
    let mut activities = HashMap::<_, ViewerActivity>::new();
    let mut counted_viewers = HashSet::new();
    let mut videos = HashMap::<_, VideoMetrics>::new();
    for event in within_viewer_rate(events, settings) {
        let Some(duration_ms) = durations.get(&event.video_id) else { continue };
        let viewer_and_video = (&event.user_id, &event.video_id);
        let activity = activities.entry(viewer_and_video).or_default();
        let metrics = videos.entry(event.video_id.clone()).or_default();
        if let Some((_, change)) = activity.count(event, *duration_ms, settings) {
            *metrics += change;
        }
        if event.is_viewing() && counted_viewers.insert(viewer_and_video) {
            metrics.viewers += 1;
        }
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
        let event = (
            prop::sample::select(vec![View, Watch, Like, Unlike, Collect, Uncollect, Share]),
            0..90_000_u64,
            0..3_u8,
        );
        prop::collection::vec(event, 1..40).prop_map(|events| {
            let events =
                std::iter::zip(events, 0..).map(|((action, watch_ms, session), index)| Behaviour {
                    at: noon() + TimeDelta::minutes(7 * index),
                    user_id: "ann".parse().unwrap(),
                    video_id: video_id(0),
                    action,
                    watch_ms: Some(watch_ms),
                    position_ms: None,
                    session_id: Some(session.to_string()),
                    event_id: Some(index.to_string()),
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
