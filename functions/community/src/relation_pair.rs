//! A relation is stored twice, once under each user. This module loads and saves both copies
//! together.

use matinee_domain::{UserId, community::Relation};
use matinee_store::{Changes, Draft, Result, Write, community::RelationRecords};

pub struct RelationPair {
    pub relation: Relation,
    mine: Draft<Relation>,
    theirs: Draft<Relation>,
}

impl RelationPair {
    pub async fn load(
        relations: &RelationRecords<Write>,
        user: &UserId,
        other: &UserId,
    ) -> Result<Self> {
        let (mine, theirs) =
            futures::try_join!(relations.load((user, other)), relations.load((other, user)))?;
        let relation = mine.clone().unwrap_or_else(|| Relation::none(user.clone(), other.clone()));
        Ok(Self { relation, mine, theirs })
    }

    /// Clears the relation, and returns what it was.
    pub fn take(&mut self) -> Relation {
        let none = Relation::none(self.relation.user_id.clone(), self.relation.other_id.clone());
        std::mem::replace(&mut self.relation, none)
    }

    pub fn add_to(mut self, changes: Changes) -> Changes {
        *self.mine = if self.relation.is_none() { None } else { Some(self.relation) };
        *self.theirs = self.mine.as_ref().map(Relation::mirrored);
        changes.and(&self.mine).and(&self.theirs)
    }
}
