//! One bounded record of what a viewer has liked, collected and dismissed, so that a page of
//! cards costs one read for the viewer and not one for each card.

use serde::{Deserialize, Serialize};

use crate::{
    Fingerprint, RecentFingerprints, VideoId,
    interactions::{reaction::Reaction, totals::Totals},
};

/// Two lists of this length stay near one 4 KB read unit.
const MAX_RECENT: usize = 250;
const MAX_DISMISSED: usize = 10_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReactionFlags {
    pub liked: bool,
    pub collected: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RecentReactions {
    liked: RecentFingerprints<MAX_RECENT>,
    collected: RecentFingerprints<MAX_RECENT>,
    pub dismissed: RecentFingerprints<MAX_DISMISSED>,
    /// The sum of what the viewer's reactions have [added](Reaction::viewer_totals). Every change to one
    /// writes this record anyway, so these counters cost nothing.
    pub totals: Totals,
}

impl RecentReactions {
    /// Returns `None` if the record has overflowed. Then only the viewer's stored reaction to the
    /// video can tell.
    pub fn of(&self, video: &VideoId) -> Option<ReactionFlags> {
        let video = video.into();
        Some(ReactionFlags {
            liked: self.liked.holds(video)?,
            collected: self.collected.holds(video)?,
        })
    }

    /// Applies `change` to one of the viewer's reactions, and updates this record to match.
    pub fn apply_change(&mut self, reaction: &mut Reaction, change: impl FnOnce(&mut Reaction)) {
        let before = reaction.viewer_totals();
        change(reaction);
        self.totals += &reaction.viewer_totals().minus(&before);

        let video = Fingerprint::from(&reaction.video_id);
        let flags = reaction.flags();
        for (list, is_set) in
            [(&mut self.liked, flags.liked), (&mut self.collected, flags.collected)]
        {
            if is_set {
                list.insert(video);
            } else {
                list.remove(video);
            }
        }
    }
}

impl Reaction {
    pub fn flags(&self) -> ReactionFlags {
        ReactionFlags { liked: self.is_liked(), collected: self.is_collected() }
    }
}
