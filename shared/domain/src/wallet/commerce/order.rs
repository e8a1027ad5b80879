//! Orders, and what led the viewer to place them.

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Goods, Money, UnpaidCheckout};
use crate::{ActivityId, Invalid, OrderId, ProductId, UserId, VideoId};

const MAX_LABEL_CHARS: usize = 128;
/// An order can be paid for as long as a Stripe Checkout session lasts.
const PAYABLE_FOR: TimeDelta = TimeDelta::days(1);

/// A request to buy a product. Its price, goods and attribution are fixed when it is created.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Order {
    pub id: OrderId,
    pub user_id: UserId,
    pub product_id: ProductId,
    pub title: String,
    pub status: OrderStatus,
    pub channel: OrderChannel,
    #[serde(flatten)]
    pub price: Money,
    #[serde(flatten)]
    pub goods: Goods,
    #[serde(flatten)]
    pub attribution: Attribution,
    /// The page on which the viewer pays. It is `null` for a store's order.
    #[schema(required)]
    pub checkout_url: Option<String>,
    pub checkout_id: Option<String>,
    /// The transaction id of the payment that paid this order.
    pub transaction_id: Option<String>,
    pub created_at: DateTime<Utc>,
    pub paid_at: Option<DateTime<Utc>>,
    /// How much of the price has been refunded. After a part refund the order is still `PAID`.
    #[serde(default)]
    pub refunded_minor: u64,
    /// Whether the checkout is complete and the money is on its way, as with a bank debit.
    #[serde(default)]
    pub is_processing: bool,
}

impl Order {
    /// Returns the order as the API shows it. An unpaid order expires without a notice from the provider.
    pub fn as_of(self, now: DateTime<Utc>) -> Self {
        if self.has_expired(now) { Self { status: OrderStatus::Expired, ..self } } else { self }
    }

    pub fn has_expired(&self, now: DateTime<Utc>) -> bool {
        self.status == OrderStatus::Pending
            && !self.is_processing
            && now >= self.created_at + PAYABLE_FOR
    }

    /// Records that the checkout is processing or closed. A later payment overrides either state.
    pub fn record_unpaid(&mut self, state: UnpaidCheckout) {
        if self.status != OrderStatus::Pending {
            return;
        }
        self.is_processing = state == UnpaidCheckout::Processing;
        if state == UnpaidCheckout::Closed {
            self.status = OrderStatus::Expired;
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum OrderStatus {
    Pending,
    Paid,
    Refunded,
    /// The order was not paid in time. A late payment still makes it `PAID`.
    Expired,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum OrderChannel {
    /// The viewer pays on a web page: Stripe's, or the local sandbox's.
    #[default]
    Checkout,
    /// The viewer pays in the App Store or Google Play. The order only supplies the attribution.
    Store,
}

/// What led the viewer to buy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Attribution {
    /// The page that the viewer came from. It is trimmed, and is `UNKNOWN` if empty.
    pub source_page: Option<String>,
    pub source_ref: Option<String>,
    pub video_id: Option<VideoId>,
    pub activity_id: Option<ActivityId>,
    pub experiment_id: Option<String>,
    pub experiment_variant: Option<String>,
    pub session_id: Option<String>,
}

impl Attribution {
    pub fn checked(mut self) -> Result<Self, Invalid> {
        let page = self.source_page.as_deref().map(str::trim).filter(|page| !page.is_empty());
        self.source_page = Some(page.unwrap_or("UNKNOWN").to_owned());
        let mut invalid = Invalid::default();
        for (field, text) in [
            ("sourcePage", &self.source_page),
            ("sourceRef", &self.source_ref),
            ("experimentId", &self.experiment_id),
            ("experimentVariant", &self.experiment_variant),
            ("sessionId", &self.session_id),
        ] {
            invalid.check_text(field, text.as_deref().unwrap_or_default(), MAX_LABEL_CHARS);
        }
        invalid.or(self)
    }
}
