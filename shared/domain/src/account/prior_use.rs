//! What follows a person from one account to the next.
//!
//! Deleting an account, or giving up one of its identities, frees that identity for a new account.
//! Without a record, that would renew the free views and shed a debt.

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::Account;
use crate::{
    UserId,
    wallet::{FreeViews, Wallet},
};

const MAX_DELETED_ACCOUNTS: usize = 10;

/// What the same person used in earlier accounts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct PriorUse {
    free_views_used: u32,
    /// The deleted accounts whose debts and used allowances pass on, the latest first.
    deleted_ids: Vec<UserId>,
}

impl PriorUse {
    /// What an identity carries when it leaves an account that goes on. The debts stay with that
    /// account.
    pub fn of_unlinked(account: &Account, wallet: &Wallet) -> Self {
        Self { free_views_used: account.free_views(wallet).used(), deleted_ids: Vec::new() }
    }

    /// What each identity of an account carries when the account is deleted.
    pub fn of_deleted(account: &Account, wallet: &Wallet) -> Self {
        let mut prior_use = Self::of_unlinked(account, wallet);
        prior_use.deleted_ids.push(account.id.clone());
        prior_use.include(&account.prior_use);
        prior_use
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn deleted_ids(&self) -> &[UserId] {
        &self.deleted_ids
    }

    /// Adds another record of the same person. Past the limit, the other's accounts are left out.
    pub fn include(&mut self, other: &Self) {
        self.free_views_used = self.free_views_used.max(other.free_views_used);
        for id in &other.deleted_ids {
            if !self.deleted_ids.contains(id) {
                self.deleted_ids.push(id.clone());
            }
        }
        self.deleted_ids.truncate(MAX_DELETED_ACCOUNTS);
    }
}

/// What is kept under the digest of an identity that has left an account.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FormerIdentity {
    prior_use: PriorUse,
    freed_at: DateTime<Utc>,
}

impl FormerIdentity {
    /// After this long, the identity counts as a new person's.
    pub const LIFE: TimeDelta = TimeDelta::days(180);

    pub fn new(prior_use: PriorUse, freed_at: DateTime<Utc>) -> Self {
        Self { prior_use, freed_at }
    }

    /// What passes to an account that takes the identity now.
    pub fn prior_use_at(self, now: DateTime<Utc>) -> PriorUse {
        if now < self.freed_at + Self::LIFE { self.prior_use } else { PriorUse::default() }
    }
}

impl Account {
    /// The wallet's free views, counting those that its owner used in earlier accounts.
    pub fn free_views(&self, wallet: &Wallet) -> FreeViews {
        let mut free_views = wallet.free_views.clone();
        free_views.count_as_used(self.prior_use.free_views_used);
        free_views
    }
}
