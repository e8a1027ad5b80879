//! The report of one comparison of Stripe's books with ours.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::PaymentFlag;
use crate::UserId;

const MAX_LISTED: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reconciliation {
    pub id: String,
    pub started_at: DateTime<Utc>,
    /// Payments that were made between these two times were compared.
    pub from: DateTime<Utc>,
    pub to: DateTime<Utc>,
    /// The next run compares payments from this time on.
    pub next_from: DateTime<Utc>,
    pub is_complete: bool,
    /// The reason why the run stopped early.
    pub error: Option<String>,
    /// The number of payments that Stripe listed for our orders. The next two fields count likewise.
    pub payments: u64,
    pub refunds: u64,
    pub disputes: u64,
    pub difference_count: u64,
    /// The first 100 differences.
    pub differences: Vec<Discrepancy>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Discrepancy {
    pub kind: DiscrepancyKind,
    /// For an entry that was not understood, Stripe's id of that entry.
    pub transaction_id: String,
    pub user_id: Option<UserId>,
    pub flag: Option<PaymentFlag>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum DiscrepancyKind {
    /// A payment had been missed, and is now granted.
    Granted,
    /// A refund or a lost dispute had been missed, and is now taken back.
    TakenBack,
    /// Something else had been missed, such as the opening or the winning of a dispute.
    Updated,
    Flagged,
    NotUnderstood,
}

impl Reconciliation {
    pub fn new(id: String, from: DateTime<Utc>, now: DateTime<Utc>) -> Self {
        Self {
            id,
            started_at: now,
            from,
            to: from,
            next_from: from,
            is_complete: false,
            error: None,
            payments: 0,
            refunds: 0,
            disputes: 0,
            difference_count: 0,
            differences: Vec::new(),
        }
    }

    pub fn add(&mut self, discrepancy: Discrepancy) {
        self.difference_count += 1;
        if self.differences.len() < MAX_LISTED {
            self.differences.push(discrepancy);
        }
    }
}
