//! A viewer's unlocks, and everything else of theirs that opens videos.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{
    Coins, Day, UserId, VideoId,
    accounts::Account,
    catalog::video::Listing,
    settings::Settings,
    wallet::{Wallet, entitlement::ViewerHoldings},
};

/// The most unlocks in one scope. With the longest ids and their costs, they take about 320 KB.
pub const MAX_UNLOCKS: usize = 2_000;

/// A viewer's permanent unlocks in one scope, which is a drama or a single video that has no drama.
///
/// An unlock stays in the scope that its video had when it was bought. A video that has moved since
/// lists its former scopes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unlocks {
    pub scope: String,
    pub videos: BTreeSet<VideoId>,
    /// What was paid for each video. An unlock that was imported has no cost on record.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    costs: BTreeMap<VideoId, UnlockCost>,
}

/// The coins that bought an unlock, by the balance that they came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct UnlockCost {
    pub paid: Coins,
    pub bonus: Coins,
}

impl UnlockCost {
    pub fn include(&mut self, other: Self) {
        self.paid.0 = self.paid.0.saturating_add(other.paid.0);
        self.bonus.0 = self.bonus.0.saturating_add(other.bonus.0);
    }
}

impl Unlocks {
    pub fn new(scope: String) -> Self {
        Self { scope, ..Self::default() }
    }

    pub fn has_room_for(&self, count: usize) -> bool {
        self.videos.len() + count <= MAX_UNLOCKS
    }

    /// Records one purchase of videos at their prices. `paid` is how much of the sum was in paid coins.
    pub fn add_purchase(&mut self, prices: Vec<(VideoId, Coins)>, paid: Coins) {
        let mut paid_left = paid.0;
        // Bonus coins are spent first, so the paid coins bought the last videos.
        for (video, price) in prices.into_iter().rev() {
            let paid = price.0.min(paid_left);
            paid_left -= paid;
            let cost = UnlockCost { paid: Coins(paid), bonus: Coins(price.0 - paid) };
            self.costs.insert(video.clone(), cost);
            self.videos.insert(video);
        }
    }

    /// Takes over a merged guest's unlocks of the same scope.
    pub fn merge_guest(&mut self, guest: Self) {
        self.videos.extend(guest.videos);
        for (video, cost) in guest.costs {
            self.costs.entry(video).or_default().include(cost);
        }
        // A merge never drops an unlock, so past the limit the costs are dropped to make room.
        if self.videos.len() > MAX_UNLOCKS {
            self.costs.clear();
        }
    }

    /// Removes an unlock, and returns its cost if that is on record.
    pub fn revoke(&mut self, video: &VideoId) -> Option<UnlockCost> {
        self.videos.remove(video);
        self.costs.remove(video)
    }

    /// Returns every scope that may hold an unlock of this video.
    pub fn scopes_of(video: &VideoId, listing: &Listing, former_scopes: &[String]) -> Vec<String> {
        let mut scopes = former_scopes.to_vec();
        scopes.push(Self::scope_of(video, listing));
        scopes
    }

    pub fn scope_of(video: &VideoId, listing: &Listing) -> String {
        listing.drama_id.as_ref().map_or_else(|| format!("VIDEO#{video}"), Self::scope_of_drama)
    }

    pub fn drama_id(&self) -> Option<crate::DramaId> {
        self.scope.strip_prefix("DRAMA#")?.parse().ok()
    }

    pub fn scope_of_drama(drama: &crate::DramaId) -> String {
        format!("DRAMA#{drama}")
    }
}

/// What one viewer has that opens videos. The default is for a request without a token.
#[derive(Default)]
pub struct ViewerEntitlements<'a> {
    viewer: Option<&'a UserId>,
    is_vip: bool,
    unlocked: BTreeSet<VideoId>,
    free_views: Option<(crate::wallet::FreeViews, Day)>,
    pub free_views_left: u32,
    pub shows_badge: bool,
}

impl<'a> ViewerEntitlements<'a> {
    /// Stands in for a viewer whose wallet was not read. They may still play their own videos.
    pub fn not_loaded(viewer: Option<&'a UserId>) -> Self {
        Self { viewer, ..Self::default() }
    }

    /// An account that is disabled, merged or deleted has no entitlements.
    pub fn new(
        viewer: &'a UserId,
        account: Option<&Account>,
        wallet: &Wallet,
        unlocked: BTreeSet<VideoId>,
        settings: &Settings,
        now: chrono::DateTime<chrono::Utc>,
    ) -> Self {
        let Some(account) = account.filter(|account| account.check_active().is_ok()) else {
            return Self::not_loaded(Some(viewer));
        };
        let total = if account.is_guest { 0 } else { settings.free_trial.total_watch_count };
        Self {
            viewer: Some(viewer),
            is_vip: wallet.vip.until(now).is_some(),
            unlocked,
            free_views: Some((wallet.free_views.clone(), Day::of(now, settings.time_zone))),
            free_views_left: account.free_views(wallet).remaining(total),
            shows_badge: settings.free_trial.badge_enabled,
        }
    }

    /// Whether the scopes that were read hold any unlock.
    pub fn has_unlocks(&self) -> bool {
        !self.unlocked.is_empty()
    }

    pub fn access(&self, video: &VideoId) -> ViewerHoldings<'a> {
        let spent_free_view_today = match &self.free_views {
            Some((views, today)) => views.covers(video, *today),
            None => false,
        };
        ViewerHoldings {
            viewer: self.viewer,
            is_vip: self.is_vip,
            has_unlocked: self.unlocked.contains(video),
            spent_free_view_today,
            has_free_views_left: self.free_views_left > 0,
        }
    }
}
