//! Double entry, in whole coins.
//!
//! An entry moves coins between one wallet's pockets and the house, and its postings sum to zero. The
//! house's accounts exist only as postings, so no item is written by every purchase.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::interactions::totals::{Counter, Totals};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum LedgerAccount {
    /// The wallet's four pockets.
    Paid,
    Bonus,
    /// On its way to the partner.
    Held,
    /// Never above zero: refunded coins that were spent already.
    Debt,
    /// The house's accounts.
    Sales,
    Rewards,
    Staff,
    Content,
    Partner,
    /// What leaves a guest's wallet and enters their heir's, so it always sums to zero.
    Merges,
    /// What wallets held when they were imported.
    Openings,
}

impl LedgerAccount {
    /// Where an audit adds up the account, if it is a pocket.
    pub(super) fn counter(self) -> Option<Counter> {
        match self {
            Self::Paid => Some(Counter::PaidCoins),
            Self::Bonus => Some(Counter::BonusCoins),
            Self::Held => Some(Counter::HeldCoins),
            Self::Debt => Some(Counter::DebtCoins),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum EntryKind {
    Purchase,
    Refund,
    Unlock,
    UnlockRevoked,
    CheckIn,
    AdReward,
    Grant,
    Deduction,
    TransferHold,
    TransferOut,
    TransferRelease,
    TransferIn,
    Merge,
    Opening,
}

impl EntryKind {
    /// The other side of its entries.
    pub(super) fn house(self) -> LedgerAccount {
        match self {
            Self::Purchase | Self::Refund => LedgerAccount::Sales,
            Self::Unlock | Self::UnlockRevoked => LedgerAccount::Content,
            Self::CheckIn | Self::AdReward => LedgerAccount::Rewards,
            Self::Grant | Self::Deduction => LedgerAccount::Staff,
            Self::TransferHold | Self::TransferOut | Self::TransferRelease | Self::TransferIn => {
                LedgerAccount::Partner
            }
            Self::Merge => LedgerAccount::Merges,
            Self::Opening => LedgerAccount::Openings,
        }
    }
}

/// Coins by account. One that is at zero is absent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Postings(BTreeMap<LedgerAccount, i64>);

impl Postings {
    pub fn get(&self, account: LedgerAccount) -> i64 {
        self.0.get(&account).copied().unwrap_or(0)
    }

    pub(super) fn add(&mut self, account: LedgerAccount, coins: i64) {
        match self.get(account).saturating_add(coins) {
            0 => self.0.remove(&account),
            sum => self.0.insert(account, sum),
        };
    }

    pub fn iter(&self) -> impl Iterator<Item = (LedgerAccount, i64)> {
        self.0.iter().map(|(account, coins)| (*account, *coins))
    }

    pub fn spendable(&self) -> i64 {
        self.get(LedgerAccount::Paid) + self.get(LedgerAccount::Bonus)
    }

    pub(super) fn of_pockets(&self) -> Totals {
        self.iter().filter_map(|(account, coins)| Some((account.counter()?, coins))).collect()
    }
}

/// Never changed or deleted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = LedgerEntry)]
pub struct Entry {
    /// From 1 in each wallet, with no gap.
    pub sequence: u64,
    pub at: DateTime<Utc>,
    pub kind: EntryKind,
    /// The payment, video, drama, transfer or user that it is about, or staff's reason.
    pub reference: String,
    /// What it did to the spendable coins.
    pub amount: i64,
    /// The spendable coins after it.
    pub coins: i64,
    pub postings: Postings,
}

impl Entry {
    /// What it adds to its wallet, for an audit.
    pub fn recounted(&self) -> Totals {
        let mut balances = self.postings.of_pockets();
        balances.add(Counter::Entries, 1);
        balances
    }

    /// How far its postings are from summing to zero.
    pub fn imbalance(&self) -> i64 {
        let sum = self.postings.iter().fold(0_i64, |sum, (_, coins)| sum.saturating_add(coins));
        sum.saturating_abs()
    }
}
