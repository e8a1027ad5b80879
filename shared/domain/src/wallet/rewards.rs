//! Bonus coins for checking in, for watching ads and for test purchases, and the caps on them.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{EntryKind, LedgerAccount::Bonus, Wallet, WalletError};
use crate::{Coins, Day, PaymentId, common::day::DailyCount, settings::Settings};

/// Past this many ranges, the oldest days are added together.
const MAX_AD_RANGES: usize = 14;
const MAX_TEST_PAYMENTS: usize = 40;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Rewards {
    checked_in_on: Option<Day>,
    streak: u32,
    ads: DailyCount,
    /// What ads have earned, the oldest days first. It lets the daily cap hold across a merge.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    ad_history: Vec<AdRange>,
    /// The test purchases that counted towards the lifetime cap.
    #[serde(default)]
    test_purchases: Earnings,
    /// The payments of the latest test purchases, so that a merge can take their VIP back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    test_payments: Vec<PaymentId>,
}

/// How many times something earned coins, and how many in all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Earnings {
    times: u64,
    coins: u64,
}

impl Earnings {
    fn add(&mut self, other: Self) {
        self.times = self.times.saturating_add(other.times);
        self.coins = self.coins.saturating_add(other.coins);
    }

    /// Adds as much of `other` as fits under `limit` times, and returns the coins that do not fit.
    fn add_up_to(&mut self, other: Self, limit: u64) -> u64 {
        let times = other.times.min(limit.saturating_sub(self.times));
        let share = u128::from(other.coins) * u128::from(times) / u128::from(other.times.max(1));
        let coins = u64::try_from(share).unwrap_or(other.coins);
        self.add(Self { times, coins });
        other.coins - coins
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct AdRange {
    first: Day,
    last: Day,
    earned: Earnings,
}

impl AdRange {
    fn overlaps(&self, other: &Self) -> bool {
        self.first <= other.last && other.first <= self.last
    }

    fn widen(&mut self, other: &Self) {
        self.first = self.first.min(other.first);
        self.last = self.last.max(other.last);
    }

    fn days(&self) -> u64 {
        (self.last.0 - self.first.0).num_days().unsigned_abs() + 1
    }
}

impl Rewards {
    /// Adds ads to the history, and returns the coins of those that are over the cap of their days.
    fn add_ads(&mut self, new: AdRange, ads_per_day: u32) -> u64 {
        let mut joined = AdRange { earned: Earnings::default(), ..new };
        for old in self.ad_history.extract_if(.., |old| old.overlaps(&new)) {
            joined.widen(&old);
            joined.earned.add(old.earned);
        }
        let excess = joined.earned.add_up_to(new.earned, joined.days() * u64::from(ads_per_day));
        self.ad_history.push(joined);
        self.ad_history.sort_by_key(|range| range.first);
        if self.ad_history.len() > MAX_AD_RANGES {
            let oldest = self.ad_history.remove(0);
            self.ad_history[0].widen(&oldest);
            self.ad_history[0].earned.add(oldest.earned);
        }
        excess
    }

    /// Takes over a guest's ads, and returns the coins that the two earned beyond one person's cap.
    pub(super) fn merge_ads(&mut self, guest: &Self, settings: &Settings) -> Coins {
        self.ads.add(guest.ads);
        let limit = settings.rewards.ads_per_day;
        Coins(guest.ad_history.iter().map(|range| self.add_ads(*range, limit)).sum())
    }

    /// Takes over a guest's test purchases, and returns the coins and the payments that are over the cap.
    pub(super) fn merge_test_purchases(
        &mut self,
        guest: &Self,
        limit: Option<u32>,
    ) -> (Coins, Vec<PaymentId>) {
        let limit = limit.map_or(u64::MAX, u64::from);
        let room = limit.saturating_sub(self.test_purchases.times);
        let excess = guest.test_purchases.times.saturating_sub(room);
        let payments = guest.test_payments.iter().take(excess.try_into().unwrap_or(usize::MAX));
        let coins = self.test_purchases.add_up_to(guest.test_purchases, limit);
        (Coins(coins), payments.cloned().collect())
    }

    /// Carries over the allowances that a deleted account of the same person had used.
    pub(super) fn inherit(&mut self, deleted: &Self) {
        self.checked_in_on = self.checked_in_on.max(deleted.checked_in_on);
        self.ads = self.ads.max(deleted.ads);
        if deleted.test_purchases.times > self.test_purchases.times {
            self.test_purchases.times = deleted.test_purchases.times;
        }
        for range in &deleted.ad_history {
            let is_newer = self.ad_history.last().is_none_or(|own| own.last < range.first);
            if is_newer {
                self.add_ads(*range, u32::MAX);
            }
        }
    }
}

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
        let earned = Earnings { times: 1, coins: coins.into() };
        self.rewards.add_ads(AdRange { first: today, last: today, earned }, u32::MAX);
        Ok(true)
    }

    /// Counts a test purchase, and returns whether the lifetime cap allows it.
    pub fn allow_test_purchase(&mut self, payment: &PaymentId, coins: Coins, limit: u32) -> bool {
        if self.rewards.test_purchases.times >= u64::from(limit) {
            return false;
        }
        self.rewards.test_purchases.add(Earnings { times: 1, coins: coins.0 });
        self.rewards.test_payments.insert(0, payment.clone());
        self.rewards.test_payments.truncate(MAX_TEST_PAYMENTS);
        true
    }
}
