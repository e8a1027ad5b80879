//! One viewer's events, as one weight for each video that they have met.

use std::cmp::Reverse;

use matinee_domain::{VideoId, discovery::behaviour::Behaviour, interactions::interaction::Action};
use rustc_hash::FxHashMap;

use crate::ItemIndex;

pub(crate) const LIKED: f32 = 1.0;
/// For a video that was swiped away at once. It grows towards `SKIPPED + PART` with the watch.
pub(crate) const SKIPPED: f32 = 0.25;
const PART: f32 = 0.5;
pub(crate) const REJECTED: f32 = -1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Interaction {
    /// In the library.
    pub position: u32,
    pub weight: f32,
    /// Of the latest event, in Unix seconds.
    pub at: u32,
}

/// The latest meeting first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ViewerHistory(pub(crate) Vec<Interaction>);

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

impl ViewerHistory {
    /// The events may be in any order. Those of videos that are not in the library are passed over.
    pub fn of<'a>(events: impl IntoIterator<Item = &'a Behaviour>, index: &ItemIndex) -> Self {
        let (mut events, mut met) = (Vec::from_iter(events), FxHashMap::<_, Signals>::default());
        events.sort_by_key(|event| event.at);
        for event in events {
            let Some(position) = index.position_of(&event.video_id) else { continue };
            let signals = met.entry(position).or_default();
            signals.at_micros = event.at.timestamp_micros();
            match event.action {
                Action::Watch => {
                    signals.longest_ms = signals.longest_ms.max(event.watch_ms.unwrap_or(0))
                }
                Action::Like => (signals.is_liked, signals.is_disliked) = (true, false),
                Action::Unlike => signals.is_liked = false,
                Action::Collect | Action::Uncollect => {
                    signals.is_collected = event.action == Action::Collect
                }
                Action::Dislike => (signals.is_liked, signals.is_disliked) = (false, true),
                Action::Undislike => signals.is_disliked = false,
                Action::Share => signals.is_shared = true,
                Action::NotInterested => signals.is_dismissed = true,
                Action::View => {}
            }
        }
        let mut met = Vec::from_iter(met);
        met.sort_unstable_by_key(|(position, signals)| (Reverse(signals.at_micros), *position));
        let interactions = met.into_iter().map(|(position, signals)| {
            let part = signals.longest_ms as f32 / index.0[position].long_watch_ms as f32;
            let weight = match signals {
                Signals { is_dismissed: true, .. } | Signals { is_disliked: true, .. } => REJECTED,
                _ if signals.is_liked
                    || signals.is_collected
                    || signals.is_shared
                    || part >= 1.0 =>
                {
                    LIKED
                }
                _ => SKIPPED + PART * part,
            };
            Interaction {
                position: position as u32,
                weight,
                at: (signals.at_micros / 1_000_000).clamp(0, u32::MAX.into()) as u32,
            }
        });
        Self(interactions.collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those that they watched for long, liked, collected or shared.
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
