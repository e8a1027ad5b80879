//! What a wallet remembers of its transfers.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::TransferId;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PartnerState {
    pub(super) pending: Option<PendingTransfer>,
    pub(super) remainder_minor: i64,
    /// The exchange rate of the last deposit. Coins come back at the same rate.
    pub(super) minor_per_coin: Option<i64>,
}

impl PartnerState {
    /// A person who transferred coins from a deleted account still counts as having transferred.
    pub(super) fn inherit(&mut self, deleted: &Self) {
        self.minor_per_coin = self.minor_per_coin.or(deleted.minor_per_coin);
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PendingTransfer {
    pub id: TransferId,
    pub direction: PartnerTransferDirection,
    pub began_at: DateTime<Utc>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum PartnerTransferDirection {
    ToPartner,
    FromPartner,
}
