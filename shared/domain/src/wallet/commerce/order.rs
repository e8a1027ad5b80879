use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Goods, Money, UnpaidCheckout};
use crate::{ActivityId, Invalid, OrderId, ProductId, UserId, VideoId};

const MAX_LABEL_CHARS: usize = 128;
/// As long as a Stripe Checkout session lasts.
const PAYABLE_FOR: TimeDelta = TimeDelta::days(1);

/// Its price, its goods and its attribution are fixed when it is created.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Order {
    pub id: OrderId,
    pub user_id: UserId,
    pub product_id: ProductId,
    pub title: String,
    pub status: OrderStatus,
    pub channel: Channel,
    #[serde(flatten)]
    pub price: Money,
    #[serde(flatten)]
    pub goods: Goods,
    #[serde(flatten)]
    pub attribution: Attribution,
    /// Where the viewer pays. `null` for a store's order.
    #[schema(required)]
    pub checkout_url: Option<String>,
    pub checkout_id: Option<String>,
    /// Of the payment that paid it.
    pub transaction_id: Option<String>,
    pub created_at: DateTime<Utc>,
    pub paid_at: Option<DateTime<Utc>>,
    /// How much of its price has gone back. After a part refund it is still `PAID`.
    #[serde(default)]
    pub refunded_minor: u64,
    /// Whether its checkout is complete and the money is on its way, as with a bank debit.
    #[serde(default)]
    pub is_processing: bool,
}

impl Order {
    /// The order as it is shown. An unpaid one expires by the clock, with no word from the provider.
    pub fn as_of(self, now: DateTime<Utc>) -> Self {
        if self.has_run_out(now) { Self { status: OrderStatus::Expired, ..self } } else { self }
    }

    pub fn has_run_out(&self, now: DateTime<Utc>) -> bool {
        self.status == OrderStatus::Pending
            && !self.is_processing
            && now >= self.created_at + PAYABLE_FOR
    }

    /// Takes the provider's word on a checkout that is not paid. A payment overrides either.
    pub fn learn_unpaid(&mut self, state: UnpaidCheckout) {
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
    /// It was not paid in time. A payment that comes after all still makes it `PAID`.
    Expired,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[schema(as = OrderChannel)]
pub enum Channel {
    /// A web page: Stripe's, or the local sandbox's.
    #[default]
    Checkout,
    /// The App Store or Google Play. The order only gives the purchase its attribution.
    Store,
}

/// What led the viewer to buy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Attribution {
    /// Trimmed. `UNKNOWN` if empty.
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
