//! A viewer's coins, VIP and free views.
//!
//! They are one record, and every change to them is conditional on the one before. That alone puts
//! one viewer's purchases, unlocks and transfers in a single order.

pub mod commerce;
pub mod entitlement;
pub mod tier;
pub mod unlocks;

mod entry_draft;
mod free_views;
mod grants;
mod import;
mod ledger;
mod losses;
mod merge;
mod rewards;
mod transfer;
mod vip;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use self::{
    entry_draft::EntryDraft,
    import::ImportedState,
    ledger::LedgerAccount::{Bonus, Debt, Held, Paid},
    rewards::Rewards,
    transfer::PartnerState,
};
pub use self::{
    free_views::FreeViews,
    grants::{DailyGrants, GrantLimitReached},
    import::{BalanceRow, EntitlementRow, Subscriber},
    ledger::{Entry, EntryKind, LedgerAccount, Postings},
    losses::{LiveSubscription, Losses},
    transfer::{PendingTransfer, Transfer, TransferDirection, TransferStatus},
    vip::{Term, Vip},
};
use crate::{
    Coins, PaymentId, UserId,
    interactions::totals::{Counter, Totals},
};

/// The most that JavaScript holds exactly.
const MAX_BALANCE: i64 = (1 << 53) - 1;
const MAX_RECENT_PERIODS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WalletError {
    #[error("That takes {wanted} coins, and the wallet has {held}.")]
    Insufficient { wanted: i64, held: i64 },
    #[error("The wallet cannot hold that many coins.")]
    Overflow,
    #[error("A payment of this account is disputed, so its coins cannot be used for now.")]
    Frozen,
}

/// The coins of one purchase, by kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PurchasedCoins {
    pub paid: Coins,
    pub bonus: Coins,
}

impl PurchasedCoins {
    /// What it has more of than `other`, in each kind.
    pub fn beyond(self, other: Self) -> Self {
        Self {
            paid: Coins(self.paid.0.saturating_sub(other.paid.0)),
            bonus: Coins(self.bonus.0.saturating_sub(other.bonus.0)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum CoinKind {
    Paid,
    Bonus,
}

impl From<CoinKind> for LedgerAccount {
    fn from(kind: CoinKind) -> Self {
        match kind {
            CoinKind::Paid => Paid,
            CoinKind::Bonus => Bonus,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Wallet {
    pub user_id: UserId,
    #[serde(rename = "pockets")]
    balances: Postings,
    /// How many entries it has.
    sequence: u64,
    pub vip: Vip,
    pub free_views: FreeViews,
    rewards: Rewards,
    partner: PartnerState,
    /// Where its contents went, and so where a late payment or refund goes.
    #[serde(rename = "heir")]
    pub merged_into: Option<UserId>,
    /// The latest guests whose wallets it took over.
    #[serde(rename = "forebears")]
    pub merged_guests: Vec<UserId>,
    /// To whom the stores' purchases from before a time have moved.
    #[serde(rename = "storeHeir")]
    pub subscriptions_moved_to: Option<(UserId, DateTime<Utc>)>,
    /// How many purchases of paid coins stand, unrefunded.
    #[serde(default)]
    coin_purchases: u32,
    /// The original transaction ids of its latest store subscriptions.
    #[serde(default)]
    subscriptions: Vec<String>,
    #[serde(default)]
    #[serde(rename = "arrival")]
    imported: ImportedState,
    /// The paid coins that were refunded and have not come back as paid coins.
    #[serde(default)]
    paid_debt: Option<i64>,
    #[serde(default)]
    open_disputes: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    recent_periods: Vec<PaymentId>,
    /// The latest merged guests who have orders or payments.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    paying_guests: Vec<UserId>,
    /// The store writes these in the same transaction.
    #[serde(skip)]
    pub unsaved: Vec<Entry>,
}

impl Wallet {
    pub fn new(user_id: UserId) -> Self {
        Self {
            user_id,
            balances: Postings::default(),
            sequence: 0,
            vip: Vip::default(),
            free_views: FreeViews::default(),
            rewards: Rewards::default(),
            partner: PartnerState::default(),
            merged_into: None,
            merged_guests: Vec::new(),
            subscriptions_moved_to: None,
            coin_purchases: 0,
            subscriptions: Vec::new(),
            imported: ImportedState::default(),
            paid_debt: None,
            open_disputes: 0,
            recent_periods: Vec::new(),
            paying_guests: Vec::new(),
            unsaved: Vec::new(),
        }
    }

    pub fn balances(&self) -> &Postings {
        &self.balances
    }

    pub fn coins(&self) -> i64 {
        self.balances.spendable()
    }

    pub fn has_bought_coins(&self) -> bool {
        self.coin_purchases > 0
    }

    /// How many entries it has.
    pub fn entry_count(&self) -> u64 {
        self.sequence
    }

    /// What an audit compares with its entries.
    pub fn totals(&self) -> Totals {
        let mut totals = self.balances.of_pockets();
        totals.add(Counter::Entries, self.sequence.cast_signed());
        totals
    }

    /// Bonus coins go first.
    pub fn spend(&mut self, price: Coins, on: &str, now: DateTime<Utc>) -> Result<(), WalletError> {
        let wanted = price.signed()?;
        if wanted > 0 && self.is_frozen() {
            return Err(WalletError::Frozen);
        }
        if wanted > self.coins() {
            return Err(WalletError::Insufficient { wanted, held: self.coins() });
        }
        let bonus = wanted.min(self.balances.get(Bonus));
        self.post(EntryKind::Unlock, on, &[(Bonus, -bonus), (Paid, bonus - wanted)], now)
    }

    pub fn grant(
        &mut self,
        kind: CoinKind,
        coins: Coins,
        reason: &str,
        now: DateTime<Utc>,
    ) -> Result<(), WalletError> {
        self.post(EntryKind::Grant, reason, &[(kind.into(), coins.signed()?)], now)
    }

    pub fn deduct(
        &mut self,
        kind: CoinKind,
        coins: Coins,
        reason: &str,
        now: DateTime<Utc>,
    ) -> Result<(), WalletError> {
        self.post(EntryKind::Deduction, reason, &[(kind.into(), -coins.signed()?)], now)
    }

    /// Returns the coins of an unlock that staff have revoked.
    pub fn return_spent(
        &mut self,
        paid: Coins,
        bonus: Coins,
        reference: &str,
        now: DateTime<Utc>,
    ) -> Result<(), WalletError> {
        let moves = [(Paid, paid.signed()?), (Bonus, bonus.signed()?)];
        self.post(EntryKind::UnlockRevoked, reference, &moves, now)
    }

    /// Gives or takes back the difference between what a payment granted before and grants now.
    pub fn adjust_purchase(
        &mut self,
        before: PurchasedCoins,
        after: PurchasedCoins,
        payment: &str,
        now: DateTime<Utc>,
    ) -> Result<(), WalletError> {
        // Taking comes first, so that coins which only change their kind are never there twice.
        self.take_back(EntryKind::Refund, before.beyond(after), payment, now)?;
        let given = after.beyond(before);
        let moves = [(Paid, given.paid.signed()?), (Bonus, given.bonus.signed()?)];
        self.post(EntryKind::Purchase, payment, &moves, now)?;
        self.coin_purchases += u32::from(after.paid > Coins(0));
        self.coin_purchases = self.coin_purchases.saturating_sub((before.paid > Coins(0)).into());
        Ok(())
    }

    /// What is no longer there becomes a debt.
    fn take_back(
        &mut self,
        kind: EntryKind,
        coins: PurchasedCoins,
        reference: &str,
        now: DateTime<Utc>,
    ) -> Result<(), WalletError> {
        let paid = coins.paid.signed()?;
        let bonus = coins.bonus.signed()?;
        let missing_paid = (paid - self.balances.get(Paid)).max(0);
        let missing_bonus = (bonus - self.balances.get(Bonus)).max(0);
        let moves = [
            (Paid, missing_paid - paid),
            (Bonus, missing_bonus - bonus),
            (Debt, -missing_paid - missing_bonus),
        ];
        self.post_owing(kind, reference, &moves, missing_paid, now)
    }

    /// Whether a payment of its owner's is disputed. Its coins then stay where they are.
    pub fn is_frozen(&self) -> bool {
        self.open_disputes > 0
    }

    pub(crate) fn count_dispute(&mut self, was_open: bool, is_open: bool) {
        self.open_disputes += u32::from(is_open);
        self.open_disputes = self.open_disputes.saturating_sub(was_open.into());
    }

    /// The payments of its latest store periods, among which a change of plan is looked for.
    pub fn recent_periods(&self) -> &[PaymentId] {
        &self.recent_periods
    }

    pub fn note_period(&mut self, payment: &PaymentId) {
        if !self.recent_periods.contains(payment) {
            self.recent_periods.insert(0, payment.clone());
            self.recent_periods.truncate(MAX_RECENT_PERIODS);
        }
    }

    /// A debt of unknown origin is taken to be of paid coins, which is the safe reading.
    fn paid_debt(&self) -> i64 {
        self.paid_debt.unwrap_or(-self.balances.get(Debt))
    }

    /// The one way in which a pocket changes. It does all or nothing, and a debt is repaid at once
    /// from whatever there is.
    fn post(
        &mut self,
        kind: EntryKind,
        reference: &str,
        moves: &[(LedgerAccount, i64)],
        now: DateTime<Utc>,
    ) -> Result<(), WalletError> {
        self.post_owing(kind, reference, moves, 0, now)
    }

    /// Like [`post`](Self::post), for moves that add `new_paid_debt` to what is owed in paid coins.
    fn post_owing(
        &mut self,
        kind: EntryKind,
        reference: &str,
        moves: &[(LedgerAccount, i64)],
        new_paid_debt: i64,
        now: DateTime<Utc>,
    ) -> Result<(), WalletError> {
        let mut draft = EntryDraft::on(&self.balances);
        for &(pocket, coins) in moves {
            draft.move_from_house(kind, pocket, coins)?;
        }
        let paid_debt = self.paid_debt().saturating_add(new_paid_debt);
        let paid_debt = draft.repay_debt(paid_debt, self.has_transferred());
        if draft.balances.spendable() + draft.balances.get(Held) > MAX_BALANCE {
            return Err(WalletError::Overflow);
        }
        let is_entry = draft.postings != Postings::default();
        if is_entry || new_paid_debt != 0 {
            self.paid_debt = Some(paid_debt);
        }
        if is_entry {
            self.balances = draft.balances;
            self.sequence += 1;
            self.unsaved.push(Entry {
                sequence: self.sequence,
                at: now,
                kind,
                reference: reference.to_owned(),
                amount: draft.postings.spendable(),
                coins: self.coins(),
                postings: draft.postings,
            });
        }
        Ok(())
    }
}

impl Coins {
    fn signed(self) -> Result<i64, WalletError> {
        i64::try_from(self.0)
            .ok()
            .filter(|coins| *coins <= MAX_BALANCE)
            .ok_or(WalletError::Overflow)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{noon, seeded, settings};

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn whatever_is_tried_the_pockets_equal_their_entries_and_none_is_overdrawn(
            steps in prop::collection::vec((0..7_u8, prop_oneof![9 => 0..200_u64, 1 => any::<u64>()], 0..50_u64), 0..40)
        ) {
            let mut wallet = Wallet::new("ann".parse().unwrap());
            for (step, coins, extra) in steps {
                let before = wallet.clone();
                let coins = Coins(coins);
                let pack = PurchasedCoins { paid: coins, bonus: Coins(extra) };
                let nothing = PurchasedCoins::default();
                let outcome = match step {
                    0 => wallet.spend(coins, "", noon()),
                    1 => wallet.grant(CoinKind::Bonus, coins, "", noon()),
                    2 => wallet.deduct(CoinKind::Paid, coins, "", noon()),
                    3 | 4 => wallet.adjust_purchase(nothing, pack, "", noon()),
                    5 => wallet.adjust_purchase(pack, nothing, "", noon()),
                    _ => {
                        let mut guests = Wallet::new("guest".parse().unwrap());
                        let owed = PurchasedCoins { paid: Coins(extra), ..pack };
                        guests.adjust_purchase(owed, nothing, "", noon()).unwrap();
                        wallet.merge_guest(&mut guests, &settings(), noon())
                    }
                };
                prop_assert!(outcome.is_ok() || wallet == before);
                let [paid, bonus, debt] = [Paid, Bonus, Debt].map(|pocket| wallet.balances.get(pocket));
                prop_assert!(paid >= 0 && bonus >= 0 && debt <= 0 && (debt == 0 || paid + bonus == 0));
            }
            let mut recounted = Totals::default();
            for entry in &wallet.unsaved {
                prop_assert_eq!(entry.postings.iter().map(|(_, coins)| coins).sum::<i64>(), 0);
                recounted += &entry.recounted();
            }
            prop_assert_eq!(recounted, wallet.totals());
        }
    }
}
