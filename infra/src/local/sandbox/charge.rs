//! A payment in the sandbox, and how Stripe would show it.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Charge {
    pub transaction_id: String,
    pub order_id: String,
    /// Amounts are in Stripe's units throughout the sandbox.
    pub amount: u64,
    pub currency: String,
    pub livemode: bool,
    pub created: i64,
    pub refunds: Vec<Refund>,
    pub dispute: Option<Dispute>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Refund {
    pub amount: u64,
    pub created: i64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Dispute {
    pub status: String,
    pub created: i64,
}

impl Charge {
    pub fn refunded(&self) -> u64 {
        self.refunds.iter().map(|refund| refund.amount).sum()
    }

    pub fn as_charge(&self) -> Value {
        json!({
            "id": format!("ch_{}", self.transaction_id),
            "payment_intent": self.transaction_id,
            "metadata": {"matinee_order": self.order_id},
            "status": "succeeded",
            "amount": self.amount,
            "amount_refunded": self.refunded(),
            "refunded": self.refunded() >= self.amount,
            "currency": self.currency,
            "livemode": self.livemode,
            "created": self.created,
        })
    }

    pub fn as_payment_intent(&self) -> Value {
        json!({
            "id": self.transaction_id,
            "metadata": {"matinee_order": self.order_id},
            "status": "succeeded",
            "latest_charge": self.as_charge(),
        })
    }

    pub fn as_session(&self) -> Value {
        json!({
            "id": self.order_id,
            "metadata": {"matinee_order": self.order_id},
            "status": "complete",
            "payment_status": "paid",
            "payment_intent": self.as_payment_intent(),
            "amount_total": self.amount,
            "currency": self.currency,
            "livemode": self.livemode,
        })
    }

    pub fn as_dispute(&self) -> Option<Value> {
        let dispute = self.dispute.as_ref()?;
        Some(json!({
            "id": format!("du_{}", self.transaction_id),
            "payment_intent": self.transaction_id,
            "charge": self.as_charge(),
            "status": dispute.status,
            "created": dispute.created,
        }))
    }

    /// Returns this charge's entries in one of Stripe's lists, if they were created in `period`.
    pub fn entries(&self, list: &str, period: &Range<i64>) -> Vec<Value> {
        let mut entries = Vec::new();
        if list == "charges" && period.contains(&self.created) {
            entries.push(self.as_charge());
        }
        let is_disputed = self.dispute.as_ref().is_some_and(|one| period.contains(&one.created));
        if list == "disputes" && is_disputed {
            entries.extend(self.as_dispute());
        }
        for (number, refund) in self.refunds.iter().enumerate() {
            if list == "refunds" && period.contains(&refund.created) {
                entries.push(json!({
                    "id": format!("re_{}_{number}", self.transaction_id),
                    "payment_intent": self.transaction_id,
                    "charge": self.as_charge(),
                    "status": "succeeded",
                    "amount": refund.amount,
                    "created": refund.created,
                }));
            }
        }
        entries
    }
}
