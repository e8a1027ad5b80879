//! A viewer's class as a customer, which decides what they are offered.

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{accounts::Account, wallet::Wallet};

const NEW_FOR: TimeDelta = TimeDelta::hours(24);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Tier {
    /// The viewer registered less than 24 hours ago, and has not paid.
    NewUnpaid,
    OldUnpaid,
    /// The viewer is a VIP, or has bought coins that were not refunded.
    Paid,
}

impl Tier {
    pub fn of(account: &Account, wallet: &Wallet, now: DateTime<Utc>) -> Self {
        // Imported VIP counts only while it lasts, like VIP that was bought here.
        let bought_coins_before =
            account.paid_before_import && !wallet.was_imported_with_only_vip();
        if wallet.vip.until(now).is_some() || wallet.has_bought_coins() || bought_coins_before {
            Self::Paid
        } else if now - account.registered_at < NEW_FOR {
            Self::NewUnpaid
        } else {
            Self::OldUnpaid
        }
    }
}
