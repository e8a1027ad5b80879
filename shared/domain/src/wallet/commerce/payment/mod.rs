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

use super::{
    DisputeState, Fraction, Goods, Money, Outcome, PaymentProvider, store_facts::StoreFacts,
};
use crate::{Coins, OrderId, PaymentId, ProductId, UserId};

/// These are the times, relative to a period's end, at which the store is asked about a missing renewal.
const RENEWAL_CHECKS: [TimeDelta; 4] =
    [TimeDelta::hours(-1), TimeDelta::zero(), TimeDelta::hours(3), TimeDelta::days(1)];

/// The reason why a payment needs staff's attention. A payment with one of the first six granted nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum PaymentFlag {
    SecondPayment,
    WrongPrice,
    UnknownOrder,
    UnknownProduct,
    UnknownUser,
    SandboxRefused,
    /// The goods were taken back for a refund, but the money never reached the buyer.
    RefundFailed,
    /// The goods were taken back for a lost dispute, but the money has since come back.
    DisputeReversed,
    /// The goods were granted, but the provider has no such successful payment.
    NotAtProvider,
    /// The provider has a different amount for this payment.
    AmountDiffers,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Purchase {
    pub product_id: ProductId,
    pub goods: Goods,
    /// The time at which the buyer paid.
    pub purchased_at: DateTime<Utc>,
    pub expires_at: Option<DateTime<Utc>>,
    pub as_of: DateTime<Utc>,
    /// Whether this is a test purchase, such as App Review's. Its coins are all bonus coins.
    pub is_sandbox: bool,
    /// Whether nobody is known to have paid, as for a test purchase or a trial.
    pub is_free: bool,
    /// Whether it was made before its buyer was imported. Its coins and days then came with the import.
    #[serde(default, rename = "predatesMove")]
    pub predates_import: bool,
    /// The time of the grant. Days of VIP count from then, so a late notice costs the viewer none.
    #[serde(default)]
    pub granted_at: Option<DateTime<Utc>>,
    /// The time at which a change of plan ended this period early.
    #[serde(default)]
    pub replaced_at: Option<DateTime<Utc>>,
    /// After a change of plan, the coins that the old plan had already given for the same time.
    #[serde(default)]
    pub coins_given_before: Option<Coins>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Payment {
    pub id: PaymentId,
    pub provider: PaymentProvider,
    pub transaction_id: String,
    /// The original transaction id of the subscription that this payment is a period of.
    #[serde(default)]
    pub subscription_id: Option<String>,
    pub user_id: Option<UserId>,
    /// The user who has the VIP, if the store has transferred it away from the buyer.
    pub moved_to: Option<UserId>,
    pub moved_at: Option<DateTime<Utc>>,
    pub order_id: Option<OrderId>,
    pub price: Option<Money>,
    /// What was bought. It is `null` if the payment was refused, or only its refund or expiry is known.
    pub purchase: Option<Purchase>,
    pub flag: Option<PaymentFlag>,
    /// The time at which staff marked the flag as dealt with.
    #[serde(default)]
    pub resolved_at: Option<DateTime<Utc>>,
    /// Whether the whole amount has gone back, by a refund or a lost dispute.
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
    /// The time at which the store was last asked whether the subscription has renewed.
    #[serde(default)]
    pub renewal_checked_at: Option<DateTime<Utc>>,
    /// Whether the viewer has the goods.
    pub is_granted: bool,
    pub created_at: DateTime<Utc>,
}

impl Payment {
    pub fn new(provider: PaymentProvider, transaction_id: &str, created_at: DateTime<Utc>) -> Self {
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

    /// Returns the user who has this payment's VIP.
    pub fn holder(&self) -> Option<&UserId> {
        self.moved_to.as_ref().or(self.user_id.as_ref())
    }

    /// Whether a transfer of the subscription at this time applies to this payment, and is the latest known.
    pub fn moves_at(&self, at: DateTime<Utc>) -> bool {
        let was_bought = self.purchase.as_ref().is_some_and(|purchase| purchase.purchased_at <= at);
        self.provider == PaymentProvider::Revenuecat && was_bought && self.moved_at < Some(at)
    }

    /// Returns how much of `price` has been refunded.
    pub fn refunded_amount(&self, price: &Money) -> u64 {
        if self.is_refunded {
            return price.amount_minor;
        }
        self.part_refunded.map_or(0, |refunded| refunded.of(price.amount_minor))
    }

    /// Whether the payment is in support's list of flagged payments.
    pub fn needs_attention(&self) -> bool {
        match self.flag {
            None => false,
            Some(_) if self.resolved_at.is_some() => false,
            Some(PaymentFlag::RefundFailed | PaymentFlag::DisputeReversed) => true,
            Some(_) => !self.is_refunded || self.has_failed_refund,
        }
    }

    /// Returns when to ask the store whether this period was renewed, in case its callback was lost.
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

    /// Whether the revenue reports must count this payment differently than they did `before`.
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
        if before.is_some_and(|before| self.is_unchanged_since(before)) {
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

    /// Ignores the dates and derived fields that a repeated notice may still change.
    fn is_unchanged_since(&self, before: &Self) -> bool {
        let before = Self {
            refund_as_of: self.refund_as_of,
            refunded_minor: self.refunded_minor,
            store: before.store.clone().or_else(|| self.store.clone()),
            ..before.clone()
        };
        *self == before
    }
}
