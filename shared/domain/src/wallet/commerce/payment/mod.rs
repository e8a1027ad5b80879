//! Payments.
//!
//! A payment is everything that is known of one transaction at a provider. A notice only adds to
//! that (`notices`). What the payment grants is worked out from the whole, and the wallet is given
//! the difference from what it granted before (`grants`). So notices may repeat, and come in any
//! order.

mod grants;
mod notices;

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{DisputeState, Fraction, Goods, Money, Outcome, Provider, store_facts::StoreFacts};
use crate::{Coins, OrderId, PaymentId, ProductId, UserId};

/// When the store is asked about a period whose renewal has not been heard of, counted from its end.
const RENEWAL_CHECKS: [TimeDelta; 4] =
    [TimeDelta::hours(-1), TimeDelta::zero(), TimeDelta::hours(3), TimeDelta::days(1)];

/// Why a payment waits for staff. The first six gave nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum PaymentFlag {
    SecondPayment,
    WrongPrice,
    UnknownOrder,
    UnknownProduct,
    UnknownUser,
    SandboxRefused,
    /// Its goods were taken back, and the money never reached the buyer.
    RefundFailed,
    /// Its goods were taken back for a lost dispute, and the money has come back after all.
    DisputeReversed,
    /// It was granted, and the provider has no such successful payment.
    NotAtProvider,
    /// The provider's books have another amount for it.
    AmountDiffers,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Purchase {
    pub product_id: ProductId,
    pub goods: Goods,
    /// When it was paid.
    pub purchased_at: DateTime<Utc>,
    pub expires_at: Option<DateTime<Utc>>,
    pub as_of: DateTime<Utc>,
    /// A test purchase, such as App Review's. Its coins are all bonus coins.
    pub is_sandbox: bool,
    /// Nobody is known to have paid for it: a test purchase or a trial, say.
    pub is_free: bool,
    /// It was made before its buyer was imported, so its coins and days came with them.
    #[serde(default)]
    #[serde(rename = "predatesMove")]
    pub predates_import: bool,
    /// When it was granted. Its days of VIP count from then, so a late notice costs the viewer none.
    #[serde(default)]
    pub granted_at: Option<DateTime<Utc>>,
    /// When a change of plan ended this period early.
    #[serde(default)]
    pub replaced_at: Option<DateTime<Utc>>,
    /// If it began by a change of plan, the coins that the same time had already given.
    #[serde(default)]
    pub coins_given_before: Option<Coins>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Payment {
    pub id: PaymentId,
    pub provider: Provider,
    pub transaction_id: String,
    /// The original transaction id of the subscription that it is a period of.
    #[serde(default)]
    pub subscription_id: Option<String>,
    pub user_id: Option<UserId>,
    /// Who has its VIP, if the store has moved that to another user.
    pub moved_to: Option<UserId>,
    pub moved_at: Option<DateTime<Utc>>,
    pub order_id: Option<OrderId>,
    pub price: Option<Money>,
    /// `null` if it has given nothing: it was refused, or only its refund or expiry has been heard of.
    pub purchase: Option<Purchase>,
    pub flag: Option<PaymentFlag>,
    /// When staff marked its flag as dealt with.
    #[serde(default)]
    pub resolved_at: Option<DateTime<Utc>>,
    /// Whether all of it has gone back, by a refund or a lost dispute.
    pub is_refunded: bool,
    refund_as_of: Option<DateTime<Utc>>,
    #[serde(default)]
    part_refunded: Option<Fraction>,
    /// How much of `price` has gone back.
    #[serde(default)]
    pub refunded_minor: u64,
    #[serde(default)]
    has_failed_refund: bool,
    #[serde(default)]
    pub dispute: Option<DisputeState>,
    #[serde(default)]
    has_won_dispute: bool,
    #[serde(default)]
    pub(super) store: Option<StoreFacts>,
    /// When the store was last asked whether it has renewed.
    #[serde(default)]
    pub renewal_checked_at: Option<DateTime<Utc>>,
    /// Whether its goods are with the viewer.
    pub is_granted: bool,
    pub created_at: DateTime<Utc>,
}

impl Payment {
    pub fn new(provider: Provider, transaction_id: &str, created_at: DateTime<Utc>) -> Self {
        Self {
            id: provider.payment_id(transaction_id),
            provider,
            transaction_id: transaction_id.to_owned(),
            subscription_id: None,
            user_id: None,
            moved_to: None,
            moved_at: None,
            order_id: None,
            price: None,
            purchase: None,
            flag: None,
            resolved_at: None,
            is_refunded: false,
            refund_as_of: None,
            part_refunded: None,
            refunded_minor: 0,
            has_failed_refund: false,
            dispute: None,
            has_won_dispute: false,
            store: None,
            renewal_checked_at: None,
            is_granted: false,
            created_at,
        }
    }

    /// Who has its VIP.
    pub fn holder(&self) -> Option<&UserId> {
        self.moved_to.as_ref().or(self.user_id.as_ref())
    }

    /// Whether a move of its store account at this time takes it along, and is the latest heard of.
    pub fn moves_at(&self, at: DateTime<Utc>) -> bool {
        let was_bought = self.purchase.as_ref().is_some_and(|purchase| purchase.purchased_at <= at);
        self.provider == Provider::Revenuecat && was_bought && self.moved_at < Some(at)
    }

    /// How much of `price` has gone back.
    pub fn refunded_amount(&self, price: &Money) -> u64 {
        if self.is_refunded {
            return price.amount_minor;
        }
        self.part_refunded.map_or(0, |refunded| refunded.of(price.amount_minor))
    }

    /// Whether it is in the list that support works through.
    pub fn needs_attention(&self) -> bool {
        match self.flag {
            None => false,
            Some(_) if self.resolved_at.is_some() => false,
            Some(PaymentFlag::RefundFailed | PaymentFlag::DisputeReversed) => true,
            Some(_) => !self.is_refunded || self.has_failed_refund,
        }
    }

    /// When to ask the store whether this period was renewed, in case its callback was lost.
    pub fn next_renewal_check(&self) -> Option<DateTime<Utc>> {
        let purchase = self.purchase.as_ref()?;
        if self.is_refunded || purchase.is_sandbox || purchase.replaced_at.is_some() {
            return None;
        }
        let expires_at = purchase.expires_at?;
        let times = RENEWAL_CHECKS.into_iter();
        let mut times = times.filter_map(|offset| expires_at.checked_add_signed(offset));
        times.find(|time| Some(*time) > self.renewal_checked_at)
    }

    /// Whether the revenue reports would count it otherwise than they did `before`.
    pub fn differs_for_reports(&self, before: &Self) -> bool {
        let is_free = |payment: &Self| payment.purchase.as_ref().map(|purchase| purchase.is_free);
        self.price != before.price
            || self.part_refunded != before.part_refunded
            || self.order_id != before.order_id
            || self.subscription_id != before.subscription_id
            || is_free(self) != is_free(before)
    }

    pub fn outcome_since(&self, before: Option<&Self>) -> Outcome {
        let was_granted = before.is_some_and(|before| before.is_granted);
        let has_new_flag = self.flag != before.and_then(|before| before.flag);
        let has_new_part_refund = self.part_refunded != before.and_then(|one| one.part_refunded);
        if before.is_some_and(|before| self.says_the_same_as(before)) {
            Outcome::AlreadyKnown
        } else if self.is_granted && !was_granted {
            Outcome::Granted
        } else if was_granted && (!self.is_granted || has_new_part_refund) {
            Outcome::TakenBack
        } else if self.needs_attention() && (has_new_flag || self.purchase.is_none()) {
            Outcome::Flagged
        } else {
            Outcome::Recorded
        }
    }

    /// A notice that is heard again may still move a date or fill in a derived field.
    fn says_the_same_as(&self, before: &Self) -> bool {
        let before = Self {
            refund_as_of: self.refund_as_of,
            refunded_minor: self.refunded_minor,
            store: before.store.clone().or_else(|| self.store.clone()),
            ..before.clone()
        };
        *self == before
    }
}
