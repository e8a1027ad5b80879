//! Double-entry bookkeeping, in whole coins.
//!
//! An entry moves coins between one wallet's balances and the operator's accounts, and its postings
//! sum to zero. The operator's accounts exist only as postings, so there is no single item that
//! every purchase has to write.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::interactions::totals::{Counter, Totals};

/// The first four accounts are a wallet's balances, and the others are the operator's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum LedgerAccount {
    Paid,
    Bonus,
    /// Coins that are on their way to the partner.
    Held,
    /// Coins that were refunded after they were spent. This balance is never above zero.
    Debt,
    Sales,
    Rewards,
    Staff,
    Content,
    Partner,
    /// Coins that leave a guest's wallet and enter an account's. This always sums to zero.
    Merges,
    /// The coins that wallets held when they were imported.
    Openings,
}

impl LedgerAccount {
    /// Returns the counter in which an audit adds up this account, if it is a wallet's balance.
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
    /// Returns the operator's account that takes the other side of this kind of entry.
    pub(super) fn operator_account(self) -> LedgerAccount {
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

/// Coins by account. An account with zero coins is left out.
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

    pub(super) fn wallet_totals(&self) -> Totals {
        self.iter().filter_map(|(account, coins)| Some((account.counter()?, coins))).collect()
    }
}

/// One change to a wallet. An entry is never edited or deleted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = LedgerEntry)]
pub struct Entry {
    /// Entries are numbered from 1 in each wallet, with no gap.
    pub sequence: u64,
    pub at: DateTime<Utc>,
    pub kind: EntryKind,
    /// The id of the payment, video, drama, transfer or user concerned, or the reason that staff gave.
    pub reference: String,
    /// The change in the spendable coins.
    pub amount: i64,
    /// The spendable coins after this entry.
    pub coins: i64,
    pub postings: Postings,
}

impl Entry {
    /// Returns what this entry adds to its wallet's totals, for an audit.
    pub fn recounted(&self) -> Totals {
        let mut balances = self.postings.wallet_totals();
        balances.add_to_counter(Counter::Entries, 1);
        balances
    }

    /// Returns how far the postings are from summing to zero.
    pub fn imbalance(&self) -> i64 {
        let sum = self.postings.iter().fold(0_i64, |sum, (_, coins)| sum.saturating_add(coins));
        sum.saturating_abs()
    }
}
