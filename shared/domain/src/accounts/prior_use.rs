//! What follows a person from one account to the next.
//!
//! Deleting an account, or giving up one of its identities, frees that identity for a new account.
//! Without a record, that would renew the free views and shed a debt.

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use crate::UserId;

const MAX_EARLIER_ACCOUNTS: usize = 10;

/// What the same person used in earlier accounts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct PriorUse {
    free_views_used: u32,
    /// The earlier accounts, the latest first. The debts and used allowances of each pass on once
    /// it is deleted.
    account_ids: Vec<UserId>,
}

impl PriorUse {
    pub(super) fn new(account_id: UserId, free_views_used: u32) -> Self {
        Self { free_views_used, account_ids: vec![account_id] }
    }

    pub(super) fn free_views_used(&self) -> u32 {
        self.free_views_used
    }

    /// Drops the ids before an export. If a phone number has changed hands, they are a stranger's.
    pub fn forget_accounts(&mut self) {
        self.account_ids.clear();
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn account_ids(&self) -> &[UserId] {
        &self.account_ids
    }

    /// Adds another record of the same person. Past the limit, the other's accounts are left out.
    pub fn include(&mut self, other: &Self) {
        self.free_views_used = self.free_views_used.max(other.free_views_used);
        for id in &other.account_ids {
            if !self.account_ids.contains(id) {
                self.account_ids.push(id.clone());
            }
        }
        self.account_ids.truncate(MAX_EARLIER_ACCOUNTS);
    }
}

/// The record of an identity that has left an account. It is stored under the identity's hash.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FormerIdentity {
    prior_use: PriorUse,
    freed_at: DateTime<Utc>,
}

impl FormerIdentity {
    /// After this long, the identity counts as a new person's.
    pub const TTL: TimeDelta = TimeDelta::days(180);

    pub fn new(prior_use: PriorUse, freed_at: DateTime<Utc>) -> Self {
        Self { prior_use, freed_at }
    }

    /// Returns what passes to an account that takes the identity now.
    pub fn prior_use_at(self, now: DateTime<Utc>) -> PriorUse {
        if now < self.freed_at + Self::TTL { self.prior_use } else { PriorUse::default() }
    }
}
