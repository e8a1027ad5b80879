//! The sums that reports are read from.
//!
//! As with counters, each sum is what stored things contribute to it, and a write adds the difference
//! between a thing's contribution before and after. So a report costs the same however much happened.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{DramaId, ExperimentId};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema,
)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum RevenueGrouping {
    #[default]
    Day,
    SourcePage,
    Drama,
}

/// Names the set of stored sums that one report reads.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum ReportKind {
    Experiment(ExperimentId),
    Revenue(RevenueGrouping),
    Funnel(DramaId),
}

/// The labels that identify a row of a report.
pub type RowKey = Vec<String>;

/// The named sums of one row. They are 128 bits wide, because the square of an amount of money
/// needs more than 64.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RowSums(pub BTreeMap<String, i128>);

impl RowSums {
    pub fn get(&self, name: &str) -> i128 {
        self.0.get(name).copied().unwrap_or(0)
    }

    pub fn count(&self, name: &str) -> u64 {
        self.get(name).try_into().unwrap_or(0)
    }

    pub fn add(&mut self, name: &str, amount: i128) {
        match self.get(name).saturating_add(amount) {
            0 => self.0.remove(name),
            sum => self.0.insert(name.to_owned(), sum),
        };
    }

    pub fn add_all(&mut self, other: &Self) {
        for (name, amount) in &other.0 {
            self.add(name, *amount);
        }
    }
}

/// The amounts that one write adds to the rows of reports.
#[derive(Debug, Default, PartialEq)]
pub struct ReportDelta(pub BTreeMap<(ReportKind, RowKey), RowSums>);

impl ReportDelta {
    pub(super) fn add(
        &mut self,
        report: ReportKind,
        labels: &[&str],
        name: &str,
        amount: impl Into<i128>,
    ) {
        let row = labels.iter().map(|label| (*label).to_owned()).collect();
        self.0.entry((report, row)).or_default().add(name, amount.into());
    }

    /// Adds what a record contributes after a write, and subtracts what it contributed before.
    pub fn with_difference<T>(
        mut self,
        before: Option<&T>,
        after: Option<&T>,
        delta_of: fn(&T) -> Self,
    ) -> Self {
        for (sign, record) in [(-1, before), (1, after)] {
            let Some(record) = record else { continue };
            for (row, sums) in delta_of(record).0 {
                let own = self.0.entry(row).or_default();
                for (name, amount) in sums.0 {
                    own.add(&name, sign * amount);
                }
            }
        }
        self.0.retain(|_, sums| !sums.0.is_empty());
        self
    }
}
