//! The rewards that one person has had, so that their caps hold across merges and deletions.

use serde::{Deserialize, Serialize};

use crate::{Coins, Day, PaymentId, UserId, common::day::DailyCount, settings::Settings};

/// Past this many ranges, the oldest days are added together.
const MAX_AD_RANGES: usize = 14;
const MAX_TEST_PAYMENTS: usize = 40;
const MAX_INHERITED_ACCOUNTS: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RewardHistory {
    pub(super) checked_in_on: Option<Day>,
    pub(super) streak: u32,
    pub(super) ads: DailyCount,
    /// What ads have earned, the oldest days first. It lets the daily cap hold across a merge.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    ad_history: Vec<AdRange>,
    /// The daily cap when an ad was last watched or merged. It is applied to a deleted account's ads.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    ads_per_day: Option<u32>,
    /// The deleted accounts whose ads are already in `ad_history`, the last to be added first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    ads_inherited_from: Vec<UserId>,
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

impl RewardHistory {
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

    pub(super) fn record_ad(&mut self, today: Day, coins: u32, ads_per_day: u32) {
        let earned = Earnings { times: 1, coins: coins.into() };
        self.add_ads(AdRange { first: today, last: today, earned }, u32::MAX);
        self.ads_per_day = Some(ads_per_day);
    }

    /// Counts a test purchase, and returns whether the lifetime cap allows it.
    pub(super) fn allow_test_purchase(
        &mut self,
        payment: &PaymentId,
        coins: Coins,
        limit: u32,
    ) -> bool {
        if self.test_purchases.times >= u64::from(limit) {
            return false;
        }
        self.test_purchases.add(Earnings { times: 1, coins: coins.0 });
        self.test_payments.insert(0, payment.clone());
        self.test_payments.truncate(MAX_TEST_PAYMENTS);
        true
    }

    /// Takes over a guest's ads, and returns the coins that the two earned beyond one person's cap.
    pub(super) fn merge_ads(&mut self, guest: &Self, settings: &Settings) -> Coins {
        self.ads.add(guest.ads);
        let limit = settings.rewards.ads_per_day;
        if !guest.ad_history.is_empty() {
            self.ads_per_day = Some(limit);
        }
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
    }

    /// Takes over a deleted account's ads, once. Returns the coins that the two accounts earned
    /// beyond one person's cap, as happens when the new one watched ads while it was a guest.
    pub(super) fn inherit_ads(&mut self, deleted_id: &UserId, deleted: &Self) -> Coins {
        if deleted.ad_history.is_empty() || self.ads_inherited_from.contains(deleted_id) {
            return Coins(0);
        }
        // The deleted account's history includes the ads that it inherited in its turn.
        let mut sources = vec![deleted_id.clone()];
        sources.extend(deleted.ads_inherited_from.iter().cloned());
        sources.append(&mut self.ads_inherited_from);
        sources.truncate(MAX_INHERITED_ACCOUNTS);
        self.ads_inherited_from = sources;

        self.ads.add(deleted.ads);
        self.ads_per_day = self.ads_per_day.max(deleted.ads_per_day);
        let limit = self.ads_per_day.unwrap_or(u32::MAX);
        // The deleted account's coins are gone, so only this account's own ads can be taken back.
        let own = std::mem::replace(&mut self.ad_history, deleted.ad_history.clone());
        for range in &mut self.ad_history {
            range.earned.coins = 0;
        }
        Coins(own.into_iter().map(|range| self.add_ads(range, limit)).sum())
    }
}
