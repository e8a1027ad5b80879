//! The wallet, and the one function that changes its balances.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    entry_draft::EntryDraft,
    error::{MAX_BALANCE, WalletError},
    free_views::FreeViews,
    imported_state::ImportedState,
    ledger::{
        Entry, EntryKind,
        LedgerAccount::{self, Bonus, Debt, Held, Paid},
        Postings,
    },
    partner_state::PartnerState,
    reward_history::RewardHistory,
    vip::Vip,
};
use crate::{
    Coins, PaymentId, UserId,
    interactions::totals::{Counter, Totals},
};

const MAX_RECENT_PERIODS: usize = 8;

/// The coins of one purchase, by kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PurchasedCoins {
    pub paid: Coins,
    pub bonus: Coins,
}

impl PurchasedCoins {
    /// Returns how many coins of each kind this has more than `other`.
    pub fn excess_over(self, other: Self) -> Self {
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
    pub(super) balances: Postings,
    /// The number of ledger entries that the wallet has.
    pub(super) sequence: u64,
    pub vip: Vip,
    pub free_views: FreeViews,
    pub(super) rewards: RewardHistory,
    pub(super) partner: PartnerState,
    /// The account that this guest was merged into. A late payment or refund goes there.
    #[serde(rename = "heir")]
    pub merged_into: Option<UserId>,
    /// The guests that were most recently merged into this wallet.
    #[serde(rename = "forebears")]
    pub merged_guests: Vec<UserId>,
    /// The account that RevenueCat transferred this user's subscriptions to, and when.
    #[serde(rename = "storeHeir")]
    pub subscriptions_moved_to: Option<(UserId, DateTime<Utc>)>,
    /// The number of purchases of paid coins that have not been refunded.
    #[serde(default)]
    pub(super) coin_purchases: u32,
    /// The original transaction ids of the user's latest store subscriptions.
    #[serde(default)]
    pub(super) subscriptions: Vec<String>,
    #[serde(default, rename = "arrival")]
    pub(super) imported: ImportedState,
    /// The paid coins that were refunded and have not yet been repaid with paid coins.
    #[serde(default)]
    paid_debt: Option<i64>,
    #[serde(default)]
    pub(super) open_disputes: u32,
    /// Whether a deleted account of the same person has an open dispute. It is worked out at each
    /// use, because the dispute closes in that account's wallet.
    #[serde(skip)]
    pub(super) has_inherited_dispute: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) recent_periods: Vec<PaymentId>,
    /// The latest merged guests who have orders or payments.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) paying_guests: Vec<UserId>,
    /// New entries, which the store writes in the same transaction as the wallet.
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
            rewards: RewardHistory::default(),
            partner: PartnerState::default(),
            merged_into: None,
            merged_guests: Vec::new(),
            subscriptions_moved_to: None,
            coin_purchases: 0,
            subscriptions: Vec::new(),
            imported: ImportedState::default(),
            paid_debt: None,
            open_disputes: 0,
            has_inherited_dispute: false,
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

    /// Whether the wallet has ever begun a deposit, and so may have coins at the partner.
    pub fn has_transferred(&self) -> bool {
        self.partner.minor_per_coin.is_some()
    }

    pub fn entry_count(&self) -> u64 {
        self.sequence
    }

    /// Returns the totals that an audit compares with the sum of the wallet's entries.
    pub fn totals(&self) -> Totals {
        let mut totals = self.balances.wallet_totals();
        totals.add_to_counter(Counter::Entries, self.sequence.cast_signed());
        totals
    }

    /// Spends bonus coins first, and then paid coins.
    pub fn spend(
        &mut self,
        price: Coins,
        reference: &str,
        now: DateTime<Utc>,
    ) -> Result<(), WalletError> {
        let wanted = price.signed()?;
        if wanted > 0 && self.is_frozen() {
            return Err(WalletError::Frozen);
        }
        if wanted > self.coins() {
            return Err(WalletError::Insufficient { wanted, held: self.coins() });
        }
        let bonus = wanted.min(self.balances.get(Bonus));
        self.post(EntryKind::Unlock, reference, &[(Bonus, -bonus), (Paid, bonus - wanted)], now)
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

    /// Gives back the coins of an unlock that staff have revoked.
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
        // Coins are taken before they are given, so coins that only change their kind never count twice.
        self.take_back(EntryKind::Refund, before.excess_over(after), payment, now)?;
        let given = after.excess_over(before);
        let moves = [(Paid, given.paid.signed()?), (Bonus, given.bonus.signed()?)];
        self.post(EntryKind::Purchase, payment, &moves, now)?;
        self.coin_purchases += u32::from(after.paid > Coins(0));
        self.coin_purchases = self.coin_purchases.saturating_sub((before.paid > Coins(0)).into());
        Ok(())
    }

    /// Takes coins out of the wallet. Those that it no longer has become a debt.
    pub(super) fn take_back(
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

    /// Whether one of the owner's payments is disputed. Coins then cannot be spent or transferred.
    pub fn is_frozen(&self) -> bool {
        self.open_disputes > 0 || self.has_inherited_dispute
    }

    pub(crate) fn count_dispute(&mut self, was_open: bool, is_open: bool) {
        self.open_disputes += u32::from(is_open);
        self.open_disputes = self.open_disputes.saturating_sub(was_open.into());
    }

    /// Returns the payments of the latest store periods, which are searched for changes of plan.
    pub fn recent_periods(&self) -> &[PaymentId] {
        &self.recent_periods
    }

    pub fn note_period(&mut self, payment: &PaymentId) {
        if !self.recent_periods.contains(payment) {
            self.recent_periods.insert(0, payment.clone());
            self.recent_periods.truncate(MAX_RECENT_PERIODS);
        }
    }

    /// A debt that was stored without its origin counts as paid coins, which cannot be exploited.
    pub(super) fn paid_debt(&self) -> i64 {
        self.paid_debt.unwrap_or(-self.balances.get(Debt))
    }

    /// Changes the balances and records the entry. Nothing else changes a balance. It applies all of
    /// the moves or none, and repays any debt at once.
    pub(super) fn post(
        &mut self,
        kind: EntryKind,
        reference: &str,
        moves: &[(LedgerAccount, i64)],
        now: DateTime<Utc>,
    ) -> Result<(), WalletError> {
        self.post_owing(kind, reference, moves, 0, now)
    }

    /// Does the same as [`post`](Self::post), and adds `new_paid_debt` to what is owed in paid coins.
    pub(super) fn post_owing(
        &mut self,
        kind: EntryKind,
        reference: &str,
        moves: &[(LedgerAccount, i64)],
        new_paid_debt: i64,
        now: DateTime<Utc>,
    ) -> Result<(), WalletError> {
        let mut draft = EntryDraft::new(&self.balances);
        for &(account, coins) in moves {
            draft.move_from_operator(kind, account, coins)?;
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
    pub(super) fn signed(self) -> Result<i64, WalletError> {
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
        fn the_balances_always_equal_their_entries_and_none_is_overdrawn(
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
                        let mut guest = Wallet::new("guest".parse().unwrap());
                        let owed = PurchasedCoins { paid: Coins(extra), ..pack };
                        guest.adjust_purchase(owed, nothing, "", noon()).unwrap();
                        wallet.merge_guest(&mut guest, &settings(), noon())
                    }
                };
                prop_assert!(outcome.is_ok() || wallet == before);
                let [paid, bonus, debt] = [Paid, Bonus, Debt].map(|account| wallet.balances.get(account));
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
