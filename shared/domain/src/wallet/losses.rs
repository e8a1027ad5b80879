//! What a viewer has paid for, and would lose by deleting their account.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{LedgerAccount, Wallet};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Losses {
    /// The paid coins, including those that have just come back from the partner.
    pub paid_coins: i64,
    /// When the VIP would have ended. It is `null` unless some of what is left was bought.
    #[schema(required)]
    pub vip_until: Option<DateTime<Utc>>,
    /// The store goes on billing for these until the viewer cancels them there.
    pub subscriptions: Vec<LiveSubscription>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct LiveSubscription {
    pub expires_at: DateTime<Utc>,
}

impl Wallet {
    /// Returns what the owner must agree to lose before their account is deleted, if anything.
    pub fn losses(&self, now: DateTime<Utc>) -> Option<Losses> {
        let paid_coins = self.balances.get(LedgerAccount::Paid);
        let periods = self.vip.live_periods(now);
        let vip_until = self.vip.bought_until(now);
        if paid_coins == 0 && vip_until.is_none() {
            return None;
        }
        let subscriptions =
            periods.into_iter().map(|(_, expires_at)| LiveSubscription { expires_at }).collect();
        Some(Losses { paid_coins, vip_until, subscriptions })
    }
}
