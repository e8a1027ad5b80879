//! A wallet's coins and VIP as rows of an import or an export.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    EntryKind,
    LedgerAccount::{Bonus, Debt, Held, Paid},
    Term, Wallet,
};
use crate::{
    Digest, DramaId, Invalid, PaymentId, UserId, VideoId,
    catalog::video::MAX_AMOUNT,
    operations::import::{Effect, RowResult, check_past},
};

const MAX_SUBSCRIPTIONS: usize = 20;
const MAX_TRANSACTION_ID_CHARS: usize = 200;
/// Stands for the subscription of VIP that no store renews.
const NO_STORE: &str = "-";
const REFERENCE: &str = "Opening balance";

/// What was imported into a wallet, so that the same rows add nothing a second time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct ImportedState {
    opening: Option<Opening>,
    /// By original transaction id, or [`NO_STORE`].
    vip_until: BTreeMap<String, DateTime<Utc>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Opening {
    coins: Pockets,
    at: DateTime<Utc>,
}

/// Paid, bonus and owed.
type Pockets = [i64; 3];

/// Whose an imported store subscription is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Subscriber {
    pub user_id: UserId,
}

/// A pocket that is absent or `null` keeps its opening amount.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct BalanceRow {
    pub user_id: UserId,
    /// Paid and bonus together. It gives either of them from the other.
    #[serde(skip_serializing_if = "Option::is_none")]
    total_coins: Option<i64>,
    paid_coins: Option<i64>,
    bonus_coins: Option<i64>,
    debt_coins: Option<i64>,
    /// On their way to the partner. An import takes only 0.
    held_coins: Option<i64>,
    /// An export sets it. Such a row is never added to what a wallet has, which could be itself.
    is_whole_wallet: Option<bool>,
    /// The time of the old system's dump, for a user who was not imported with one.
    #[serde(skip_serializing_if = "Option::is_none")]
    moved_at: Option<DateTime<Utc>>,
}

impl BalanceRow {
    /// `None` for a wallet that holds and owes nothing.
    pub fn of(wallet: &Wallet) -> Option<Self> {
        let ([paid, bonus, debt], held) = (wallet.moving_pockets(), wallet.balances.get(Held));
        ([paid, bonus, debt, held] != [0; 4]).then(|| Self {
            user_id: wallet.user_id.clone(),
            total_coins: None,
            paid_coins: Some(paid),
            bonus_coins: Some(bonus),
            debt_coins: Some(debt),
            held_coins: Some(held),
            is_whole_wallet: Some(true),
            moved_at: None,
        })
    }

    /// Paid, bonus and owed, as far as the row says.
    pub fn amounts(&self) -> Result<[Option<i64>; 3], Invalid> {
        let (&Self { total_coins: coins, paid_coins, bonus_coins, debt_coins, .. }, mut invalid) =
            (self, Invalid::default());
        let given = [
            ("totalCoins", coins),
            ("paidCoins", paid_coins),
            ("bonusCoins", bonus_coins),
            ("debtCoins", debt_coins),
        ];
        for (field, _) in given
            .iter()
            .filter(|(_, coins)| coins.is_some_and(|coins| !(0..=MAX_AMOUNT).contains(&coins)))
        {
            invalid.add(
                *field,
                format!("must be from 0 to {MAX_AMOUNT}; what a user owes goes in debtCoins"),
            );
        }
        if self.held_coins.is_some_and(|held| held != 0) {
            invalid.add("heldCoins", "must be 0: let the transfer settle, and export again");
        }
        invalid.or(())?;
        let (paid, bonus) = match (coins, paid_coins, bonus_coins) {
            (None, paid, bonus) => (paid, bonus),
            (Some(all), Some(paid), None) => (Some(paid), Some(all - paid)),
            (Some(all), None, Some(bonus)) => (Some(all - bonus), Some(bonus)),
            (Some(_), None, None) => {
                return Err(Invalid::field(
                    "totalCoins",
                    "needs paidCoins or bonusCoins beside it",
                ));
            }
            (Some(all), Some(paid), Some(bonus)) => {
                (Some(paid), Some(if paid + bonus == all { bonus } else { -1 }))
            }
        };
        if paid.is_some_and(i64::is_negative) || bonus.is_some_and(i64::is_negative) {
            return Err(Invalid::field("totalCoins", "is not the sum of paidCoins and bonusCoins"));
        }
        Ok([paid, bonus, debt_coins])
    }
}

/// VIP, an unlock, or both.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct EntitlementRow {
    pub user_id: UserId,
    vip_until: Option<DateTime<Utc>>,
    /// Of the store subscription behind the VIP. Its renewals go to this user.
    pub original_transaction_id: Option<String>,
    pub video_id: Option<VideoId>,
    /// Unlocks its episode `episodeNumber`, or with `allEpisodes` all that it has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drama_id: Option<DramaId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub episode_number: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    all_episodes: Option<bool>,
}

impl EntitlementRow {
    fn blank(user_id: UserId) -> Self {
        Self {
            user_id,
            vip_until: None,
            original_transaction_id: None,
            video_id: None,
            drama_id: None,
            episode_number: None,
            all_episodes: None,
        }
    }

    pub fn of_unlock(user_id: UserId, video_id: VideoId) -> Self {
        Self { video_id: Some(video_id), ..Self::blank(user_id) }
    }

    /// One for each subscription, and one for VIP that has none. Once some was bought here, they all
    /// give the end of the whole.
    pub fn of_vip(wallet: &Wallet, now: DateTime<Utc>) -> Vec<Self> {
        let (whole, imported) = (wallet.vip_end_with_purchases(now), &wallet.imported.vip_until);
        let has_no_store =
            imported.contains_key(NO_STORE) || (wallet.subscriptions.is_empty() && whole.is_some());
        let ids =
            wallet.subscriptions.iter().cloned().map(Some).chain(has_no_store.then_some(None));
        let row = |id: Option<String>| Self {
            vip_until: whole.or(imported.get(id.as_deref().unwrap_or(NO_STORE)).copied()),
            original_transaction_id: id,
            ..Self::blank(wallet.user_id.clone())
        };
        ids.map(row).collect()
    }

    pub fn check(&self) -> Result<(), Invalid> {
        let mut invalid = Invalid::default();
        // An unlock is for good, so a gap must not give away a drama.
        let names_episode = self.video_id.is_some() || self.episode_number.is_some();
        match (self.drama_id.is_some() && !names_episode, self.all_episodes == Some(true)) {
            (true, false) => invalid
                .add("episodeNumber", "is required, or else allEpisodes to unlock the whole drama"),
            (false, true) => invalid.add("allEpisodes", "goes with a dramaId, and no episode"),
            _ => {}
        }
        if let Some(id) = &self.original_transaction_id {
            invalid.check_line("originalTransactionId", id, MAX_TRANSACTION_ID_CHARS);
        }
        invalid.or(())
    }
}

impl Wallet {
    fn moving_pockets(&self) -> Pockets {
        [self.balances.get(Paid), self.balances.get(Bonus), -self.balances.get(Debt)]
    }

    /// The time that its imported balance is as of.
    pub fn opened_at(&self) -> Option<DateTime<Utc>> {
        self.imported.opening.map(|opening| opening.at)
    }

    pub(crate) fn was_imported_with_only_vip(&self) -> bool {
        !self.imported.vip_until.is_empty()
            && self.imported.opening.is_none_or(|opening| opening.coins[0] == 0)
    }

    /// Enters an opening balance beside whatever the wallet has. Another amount for the same wallet
    /// corrects the first, by an entry of the difference.
    pub fn open_with(
        &mut self,
        row: &BalanceRow,
        now: DateTime<Utc>,
    ) -> Result<RowResult, Invalid> {
        check_past("movedAt", row.moved_at, now)?;
        let (amounts, first) = (row.amounts()?, self.imported.opening);
        let was = first.map_or([0; 3], |opening| opening.coins);
        let coins: Pockets = std::array::from_fn(|pocket| amounts[pocket].unwrap_or(was[pocket]));
        let is_own_export = row.is_whole_wallet == Some(true) && coins == self.moving_pockets();
        let (is_change, held_before) = (coins != was && !is_own_export, self.coins());
        if is_change {
            // The same file, mapped the other way.
            if let ([Some(new), None, _], [0, old, _]) | ([None, Some(new), _], [old, 0, _]) =
                (amounts, was)
                && new == old
            {
                let why = format!(
                    "has these {old} coins already, as the other kind; give both paidCoins and bonusCoins"
                );
                return Err(Invalid::field("userId", why));
            }
            if row.is_whole_wallet == Some(true) && self.moving_pockets() != was {
                let why = "the wallet has coins of its own, which may be these; set it to false to add them";
                return Err(Invalid::field("isWholeWallet", why));
            }
            let moves =
                [(Paid, coins[0] - was[0]), (Bonus, coins[1] - was[1]), (Debt, was[2] - coins[2])];
            let is_repaid = self.balances.get(Debt) + moves[2].1 > 0;
            if self.merged_into.is_some()
                || is_repaid
                || self.post(EntryKind::Opening, REFERENCE, &moves, now).is_err()
            {
                let [paid, bonus, debt] = was;
                let why = format!(
                    "was imported with {paid} paid, {bonus} bonus and {debt} owed coins, and has used the difference since"
                );
                return Err(Invalid::field("userId", why));
            }
            let at = row.moved_at.or(self.opened_at()).unwrap_or(now);
            self.imported.opening = Some(Opening { coins, at });
        }
        let on_record = match self.imported.opening {
            Some(opening) if !is_own_export => opening.coins,
            _ if is_own_export => self.moving_pockets(),
            _ => [0; 3],
        };
        let mut result = RowResult::of(first.is_none(), is_change);
        for (pocket, effect) in
            [Effect::PaidCoins, Effect::BonusCoins, Effect::DebtCoins].into_iter().enumerate()
        {
            result.count(effect, amounts[pocket].map_or(0, |_| on_record[pocket].unsigned_abs()));
        }
        let moved = self.coins() - held_before;
        result.count(
            if moved < 0 { Effect::CoinsRemoved } else { Effect::CoinsAdded },
            moved.unsigned_abs(),
        );
        Ok(result)
    }

    /// Takes the row's VIP and subscription. Another expiry for the same subscription corrects the first.
    pub fn take_vip(
        &mut self,
        row: &EntitlementRow,
        now: DateTime<Utc>,
    ) -> Result<RowResult, Invalid> {
        let subscription =
            row.original_transaction_id.clone().unwrap_or_else(|| NO_STORE.to_owned());
        let first = self.imported.vip_until.get(&subscription).copied();
        // The second is its own export, whose days would be added to themselves.
        let until = row
            .vip_until
            .filter(|until| ![first, self.vip_end_with_purchases(now)].contains(&Some(*until)));
        let is_new_subscription = subscription != NO_STORE
            && !self.subscriptions.contains(&subscription)
            && first.is_none();
        if (is_new_subscription || first.is_none() && until.is_some())
            && self.subscriptions.len().max(self.imported.vip_until.len()) >= MAX_SUBSCRIPTIONS
        {
            return Err(Invalid::field(
                "originalTransactionId",
                format!("a user has at most {MAX_SUBSCRIPTIONS}"),
            ));
        }
        if is_new_subscription {
            self.note_subscription(&subscription);
        }
        if let Some(until) = until {
            // From before anything, so that days which were bought here wait for its end.
            let term = Term::Period { from: DateTime::UNIX_EPOCH, until };
            self.vip.set(&self.imported_term(&subscription), Some(term), now);
            self.imported.vip_until.insert(subscription, until);
        }
        Ok(RowResult::of(first.is_none(), is_new_subscription || until.is_some()))
    }

    fn imported_term(&self, subscription: &str) -> PaymentId {
        Digest::of_all(&["imported", self.user_id.as_str(), subscription]).id()
    }

    /// `None` if all of its VIP was imported.
    fn vip_end_with_purchases(&self, now: DateTime<Utc>) -> Option<DateTime<Utc>> {
        let imported =
            Vec::from_iter(self.imported.vip_until.keys().map(|id| self.imported_term(id)));
        self.vip.until(now).filter(|_| self.vip.payments().any(|id| !imported.contains(id)))
    }

    pub fn note_subscription(&mut self, original_transaction_id: &str) {
        self.forget_subscription(original_transaction_id);
        self.subscriptions.insert(0, original_transaction_id.to_owned());
        self.subscriptions.truncate(MAX_SUBSCRIPTIONS);
    }

    pub fn forget_subscription(&mut self, original_transaction_id: &str) {
        self.subscriptions.retain(|id| id != original_transaction_id);
    }
}
