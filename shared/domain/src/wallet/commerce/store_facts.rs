//! Everything that the stores have reported about one transaction. No notice undoes what an earlier
//! one proved, so the result does not depend on their order.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{SaleEvidence, SaleKind, StoreSale};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct StoreFacts {
    pub store_product_id: Option<String>,
    /// Whether the store has confirmed the purchase. Until then it grants nothing.
    pub is_confirmed: bool,
    /// Whether a notice has shown that it was paid for. Until then its coins are bonus coins.
    pub is_charged: bool,
    /// Whether a notice has shown that it cost nothing. This overrides `isCharged`.
    pub is_free_of_charge: bool,
    /// Whether the subscriber asked for another plan during this period.
    pub has_plan_change: bool,
    pub next_store_product_id: Option<String>,
    /// The expiry in the newest notice, including any grace period. `asOf` is that notice's time.
    pub expires_at: Option<DateTime<Utc>>,
    pub as_of: Option<DateTime<Utc>>,
    /// The latest end that any notice stated for this period, without a grace period.
    pub bought_until: Option<DateTime<Utc>>,
}

impl StoreFacts {
    pub(super) fn record_notice(&mut self, sale: &StoreSale) {
        let amount = sale.price.as_ref().map(|price| price.amount_minor);
        let states_price = matches!(sale.evidence, SaleEvidence::Purchase | SaleEvidence::Record);
        self.is_confirmed |= sale.evidence != SaleEvidence::Expiry;
        self.is_charged |= states_price || amount.is_some_and(|amount| amount > 0);
        self.is_free_of_charge |= sale.kind != SaleKind::Normal;
        self.is_free_of_charge |= states_price && amount == Some(0);
        self.store_product_id.get_or_insert_with(|| sale.store_product_id.clone());
        self.bought_until = self.bought_until.max(sale.expires_at);

        let expires_at = sale.expires_at.max(sale.grace_until);
        let is_newer = Some(sale.as_of) > self.as_of;
        let wins_tie = Some(sale.as_of) == self.as_of && expires_at > self.expires_at;
        if expires_at.is_some() && (is_newer || wins_tie) {
            self.expires_at = expires_at;
            self.as_of = Some(sale.as_of);
        }
    }

    pub(super) fn is_paid(&self) -> bool {
        self.is_charged && !self.is_free_of_charge
    }
}
