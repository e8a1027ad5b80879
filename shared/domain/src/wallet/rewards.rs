//! Bonus coins for checking in, for watching ads and for test purchases, and the caps on them.

use chrono::{DateTime, Utc};

use super::{EntryKind, LedgerAccount::Bonus, Wallet, WalletError};
use crate::{Coins, Day, PaymentId, settings::Settings};

impl Wallet {
    /// Returns the number of consecutive check-in days that end today or yesterday.
    pub fn check_in_streak(&self, today: Day) -> u32 {
        let Some(last) = self.rewards.checked_in_on else { return 0 };
        let is_unbroken = last >= today || last.0.succ_opt() == Some(today.0);
        if is_unbroken { self.rewards.streak } else { 0 }
    }

    pub fn has_checked_in(&self, today: Day) -> bool {
        self.rewards.checked_in_on >= Some(today)
    }

    /// Returns the coins that were earned, or `None` if the viewer has already checked in today.
    pub fn check_in(
        &mut self,
        now: DateTime<Utc>,
        settings: &Settings,
    ) -> Result<Option<u32>, WalletError> {
        let today = Day::of(now, settings.time_zone);
        if self.has_checked_in(today) {
            return Ok(None);
        }
        let streak = self.check_in_streak(today);
        let table = &settings.rewards.check_in_coins;
        let coins = table.get(streak as usize % table.len().max(1)).copied().unwrap_or(0);
        self.post(EntryKind::CheckIn, &today.0.to_string(), &[(Bonus, coins.into())], now)?;
        self.rewards.checked_in_on = Some(today);
        self.rewards.streak = streak + 1;
        Ok(Some(coins))
    }

    /// Gives the coins for one ad, and returns whether the day's cap allowed it.
    pub fn reward_ad(
        &mut self,
        transaction: &str,
        now: DateTime<Utc>,
        settings: &Settings,
    ) -> Result<bool, WalletError> {
        let today = Day::of(now, settings.time_zone);
        if !self.rewards.ads.take(today, settings.rewards.ads_per_day) {
            return Ok(false);
        }
        let coins = settings.rewards.coins_per_ad;
        self.post(EntryKind::AdReward, transaction, &[(Bonus, coins.into())], now)?;
        self.rewards.record_ad(today, coins, settings.rewards.ads_per_day);
        Ok(true)
    }

    /// Counts a test purchase, and returns whether the lifetime cap allows it.
    pub fn allow_test_purchase(&mut self, payment: &PaymentId, coins: Coins, limit: u32) -> bool {
        self.rewards.allow_test_purchase(payment, coins, limit)
    }
}
