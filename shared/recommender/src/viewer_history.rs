//! A viewer's history reduces their events to one weight for each video that they have interacted
//! with.

use std::cmp::Reverse;

use matinee_domain::{VideoId, discovery::behaviour::Behaviour, interactions::interaction::Action};
use rustc_hash::FxHashMap;

use crate::ItemIndex;

pub(crate) const LIKED: f32 = 1.0;
/// The weight of a video that was swiped away at once. A longer watch adds up to `PARTIAL_WATCH`.
pub(crate) const SKIPPED: f32 = 0.25;
const PARTIAL_WATCH: f32 = 0.5;
pub(crate) const REJECTED: f32 = -1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Interaction {
    /// The video's position in the item index.
    pub position: u32,
    pub weight: f32,
    /// The time of the latest event, in Unix seconds.
    pub at: u32,
}

/// The interactions are sorted with the latest first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ViewerHistory(pub(crate) Vec<Interaction>);

/// What a viewer's events say about one video.
#[derive(Default)]
struct Signals {
    longest_ms: u64,
    is_liked: bool,
    is_collected: bool,
    is_shared: bool,
    is_disliked: bool,
    is_dismissed: bool,
    at_micros: i64,
}

impl Signals {
    fn apply(&mut self, event: &Behaviour) {
        self.at_micros = event.at.timestamp_micros();
        match event.action {
            Action::Watch => self.longest_ms = self.longest_ms.max(event.watch_ms.unwrap_or(0)),
            Action::Like => {
                self.is_liked = true;
                self.is_disliked = false;
            }
            Action::Dislike => {
                self.is_liked = false;
                self.is_disliked = true;
            }
            Action::Unlike => self.is_liked = false,
            Action::Undislike => self.is_disliked = false,
            Action::Collect => self.is_collected = true,
            Action::Uncollect => self.is_collected = false,
            Action::Share => self.is_shared = true,
            Action::NotInterested => self.is_dismissed = true,
            Action::View => {}
        }
    }

    fn weight(&self, long_watch_ms: u32) -> f32 {
        if self.is_dismissed || self.is_disliked {
            return REJECTED;
        }
        let watched = self.longest_ms as f32 / long_watch_ms as f32;
        if self.is_liked || self.is_collected || self.is_shared || watched >= 1.0 {
            return LIKED;
        }
        SKIPPED + PARTIAL_WATCH * watched
    }
}

impl ViewerHistory {
    /// The events may be in any order. Events of videos that are not in the index are ignored.
    pub fn of<'a>(events: impl IntoIterator<Item = &'a Behaviour>, index: &ItemIndex) -> Self {
        let mut events = Vec::from_iter(events);
        events.sort_by_key(|event| event.at);
        let mut by_position = FxHashMap::<_, Signals>::default();
        for event in events {
            if let Some(position) = index.position_of(&event.video_id) {
                by_position.entry(position).or_default().apply(event);
            }
        }
        let mut videos = Vec::from_iter(by_position);
        videos.sort_unstable_by_key(|(position, signals)| (Reverse(signals.at_micros), *position));
        let interactions = videos.into_iter().map(|(position, signals)| Interaction {
            position: position as u32,
            weight: signals.weight(index.0[position].long_watch_ms),
            at: (signals.at_micros / 1_000_000).clamp(0, u32::MAX.into()) as u32,
        });
        Self(interactions.collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns the videos that the viewer watched for long, liked, collected or shared.
    pub fn liked<'a>(&'a self, index: &'a ItemIndex) -> impl Iterator<Item = &'a VideoId> {
        std::iter::zip(self.video_ids(index), &self.0)
            .filter(|(_, interaction)| interaction.weight == LIKED)
            .map(|(id, _)| id)
    }

    pub fn video_ids<'a>(
        &'a self,
        index: &'a ItemIndex,
    ) -> impl ExactSizeIterator<Item = &'a VideoId> {
        self.0.iter().map(|interaction| &index.0[interaction.position as usize].id)
    }
}
