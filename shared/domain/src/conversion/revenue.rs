//! The revenue report, computed from its stored sums.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use super::report_sums::{RevenueGrouping, RowKey, RowSums};
use crate::Day;

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = RevenueRow)]
pub struct Revenue {
    /// The day, the page or the drama's id. It is empty for payments that no drama led to.
    pub key: String,
    pub currency: String,
    pub payments: u64,
    /// The payments that were refunded, wholly or in part.
    pub refunds: u64,
    pub gross_minor: u64,
    pub refunded_minor: u64,
    pub net_minor: u64,
}

impl Revenue {
    /// Adds up the days into one row for each label and currency. A payment that is dated after
    /// `last_day` is shown on that day.
    pub fn rows(
        stored: BTreeMap<RowKey, RowSums>,
        grouping: RevenueGrouping,
        last_day: Day,
    ) -> Vec<Self> {
        let mut totals = BTreeMap::<_, RowSums>::new();
        for (labels, sums) in stored {
            let Ok([_day, mut key, currency]) = <[String; 3]>::try_from(labels) else { continue };
            if grouping == RevenueGrouping::Day {
                key = key.min(last_day.to_string());
            }
            totals.entry((key, currency)).or_default().add_all(&sums);
        }
        // A payment that has moved to another row, or is no longer revenue, leaves zeros behind.
        totals.retain(|_, sums| sums.count("payments") > 0);
        totals.into_iter().map(|((key, currency), sums)| Self::of(key, currency, &sums)).collect()
    }

    fn of(key: String, currency: String, sums: &RowSums) -> Self {
        let gross_minor = sums.count("gross");
        let refunded_minor = sums.count("refunded");
        Self {
            key,
            currency,
            payments: sums.count("payments"),
            refunds: sums.count("refunds"),
            gross_minor,
            refunded_minor,
            net_minor: gross_minor.saturating_sub(refunded_minor),
        }
    }
}
