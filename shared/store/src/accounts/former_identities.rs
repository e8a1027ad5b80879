//! The records of identities that have left an account. They hold no phone number or subject.

use chrono::{DateTime, TimeDelta, Utc};
use matinee_domain::accounts::{FormerIdentity, Identity, IdentityOwner, PriorUse};

use crate::{
    Changes, Documents, Readable, Result, Write, documents::Document, dynamo::Key,
    schema::CredentialsTable,
};

pub type FormerIdentityRecords<A> = Documents<FormerIdentity, A>;

impl Document for FormerIdentity {
    type Table = CredentialsTable;
    type Id<'a> = &'a Identity;
    const KIND: &'static str = "formerIdentity";
    const KEPT_FOR: Option<TimeDelta> = Some(FormerIdentity::TTL);

    fn key(identity: &Identity) -> Key {
        Key::new(IdentityOwner::key(identity).partition, "FORMER")
    }
}

impl<A: Readable> FormerIdentityRecords<A> {
    /// Returns what passes to an account that takes this identity now.
    pub async fn prior_use(&self, identity: &Identity, now: DateTime<Utc>) -> Result<PriorUse> {
        // Anyone can make a new guest, so a record of a guest's secret would stop nobody.
        if identity.provider == Identity::DEVICE {
            return Ok(PriorUse::default());
        }
        let record = self.get(identity).await?;
        Ok(record.map(|record| record.prior_use_at(now)).unwrap_or_default())
    }
}

impl FormerIdentityRecords<Write> {
    /// Adds a record to the `changes` that free the identity.
    pub async fn stage_record(
        &self,
        changes: Changes,
        identity: &Identity,
        mut prior_use: PriorUse,
        now: DateTime<Utc>,
    ) -> Result<Changes> {
        if identity.provider == Identity::DEVICE {
            return Ok(changes);
        }
        let mut draft = self.load(identity).await?;
        if let Some(earlier) = draft.take() {
            prior_use.include(&earlier.prior_use_at(now));
        }
        *draft = Some(FormerIdentity::new(prior_use, now));
        Ok(changes.and(&draft))
    }
}
