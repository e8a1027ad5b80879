//! What a wallet remembers of its imports.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

/// What was imported into a wallet, so that the same rows add nothing a second time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct ImportedState {
    pub(super) opening: Option<OpeningBalance>,
    /// The end of each imported VIP period, by its original transaction id, or by `-` if no store renews it.
    pub(super) vip_until: BTreeMap<String, DateTime<Utc>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct OpeningBalance {
    pub(super) coins: CoinAmounts,
    pub(super) at: DateTime<Utc>,
}

/// The paid, bonus and owed coins, in that order.
pub(super) type CoinAmounts = [i64; 3];
