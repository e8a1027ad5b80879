//! For training, a viewer's record of interests becomes one weight for each video of the index.

use matinee_domain::discovery::interests::{Engagement, Interests};

use crate::ItemIndex;

pub const ENJOYED: f32 = 1.0;
/// The weight of a video that was swiped away at once. A longer watch adds at most `PARTIAL_WATCH`.
pub const SKIPPED: f32 = 0.25;
const PARTIAL_WATCH: f32 = 0.5;

#[derive(Clone, Copy)]
pub struct WeightedVideo {
    /// The video's position in the item index.
    pub position: u32,
    pub weight: f32,
    /// The time of the latest event, in Unix seconds.
    pub at: u32,
}

/// The interactions are sorted with the latest first.
pub type History = Vec<WeightedVideo>;

/// Videos that are not in the index are left out.
pub fn history_of(interests: &Interests, index: &ItemIndex) -> History {
    let mut history = Vec::with_capacity(interests.len());
    for entry in interests.entries() {
        let Some(position) = index.position_of(entry.video) else { continue };
        let weight = match entry.engagement() {
            Engagement::Enjoyed => ENJOYED,
            Engagement::Left(watched) => SKIPPED + PARTIAL_WATCH * watched,
            Engagement::Opened => SKIPPED,
            Engagement::Rejected => 0.0,
        };
        history.push(WeightedVideo { position, weight, at: entry.at });
    }
    history
}
