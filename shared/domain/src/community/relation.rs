//! Following and blocking.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::Post;
use crate::{
    Fingerprint, RecentFingerprints, UserId,
    interactions::totals::{Contribution, Counter, Subject},
};

pub const MAX_BLOCKED: usize = 5_000;

/// How two users stand, as the first sees it. It is stored with both, so that a block and a follow
/// cannot pass each other, and so that everything about a user is found under that user.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Relation {
    pub user_id: UserId,
    pub other_id: UserId,
    pub mine: RelationSide,
    pub theirs: RelationSide,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RelationSide {
    pub follows_since: Option<DateTime<Utc>>,
    pub blocks_since: Option<DateTime<Utc>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RelationRefusal {
    #[error("One of the two users has blocked the other.")]
    Blocked,
    #[error("The limit on blocked users is {MAX_BLOCKED}.")]
    BlocklistFull,
}

impl Relation {
    pub fn none(user_id: UserId, other_id: UserId) -> Self {
        Self { user_id, other_id, mine: RelationSide::default(), theirs: RelationSide::default() }
    }

    pub fn is_none(&self) -> bool {
        [self.mine, self.theirs] == [RelationSide::default(); 2]
    }

    /// As the other user sees it.
    pub fn mirrored(&self) -> Self {
        let Self { user_id, other_id, mine, theirs } = self.clone();
        Self { user_id: other_id, other_id: user_id, mine: theirs, theirs: mine }
    }

    fn is_blocked(&self) -> bool {
        self.mine.blocks_since.or(self.theirs.blocks_since).is_some()
    }

    pub fn follow(&mut self, now: DateTime<Utc>) -> Result<(), RelationRefusal> {
        if self.is_blocked() {
            return Err(RelationRefusal::Blocked);
        }
        self.mine.follows_since.get_or_insert(now);
        Ok(())
    }

    /// Ends the following in both directions.
    pub fn block(&mut self, now: DateTime<Utc>) {
        self.mine.blocks_since.get_or_insert(now);
        self.end_following();
    }

    /// Takes over a guest's relation to the same user. A block by or of either outweighs a follow.
    pub fn absorb(&mut self, guests: &Self) {
        for (own, guests) in [(&mut self.mine, guests.mine), (&mut self.theirs, guests.theirs)] {
            own.follows_since = own.follows_since.or(guests.follows_since);
            own.blocks_since = own.blocks_since.or(guests.blocks_since);
        }
        if self.is_blocked() {
            self.end_following();
        }
    }

    fn end_following(&mut self) {
        (self.mine.follows_since, self.theirs.follows_since) = (None, None);
    }

    pub fn contribution(&self) -> Contribution {
        let totals = [
            (Counter::Following, self.mine.follows_since.is_some().into()),
            (Counter::Followers, self.theirs.follows_since.is_some().into()),
        ];
        vec![(Subject::User(self.user_id.clone()), totals.into())]
    }
}

/// Everyone whom one user blocks, in one read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Blocklist(RecentFingerprints<MAX_BLOCKED>);

impl Blocklist {
    pub fn holds(&self, user: &UserId) -> bool {
        self.0.holds(Fingerprint::of(user.as_str())) == Some(true)
    }

    pub fn hides(&self, post: &Post) -> bool {
        post.author_id.as_ref().is_some_and(|author| self.holds(author))
    }

    pub fn count(&self) -> usize {
        self.0.count()
    }

    /// Brings it into line with one of its owner's relations.
    pub fn track(&mut self, relation: &Relation) {
        let other = Fingerprint::of(relation.other_id.as_str());
        if relation.mine.blocks_since.is_some() {
            self.0.insert(other);
        } else {
            self.0.remove(other);
        }
    }
}
