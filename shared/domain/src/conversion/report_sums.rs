//! The sums that reports are read from.
//!
//! As with counters, each sum is what stored things contribute to it, and a write adds the difference
//! between a thing's contribution before and after. So a report costs the same however much happened.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Sale;
use crate::{DramaId, ExperimentId, ProductId, VariantKey, name_of};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema,
)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[schema(as = RevenueGrouping)]
pub enum Grouping {
    #[default]
    Day,
    SourcePage,
    Drama,
}

/// What one report reads.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum ReportKind {
    Experiment(ExperimentId),
    Revenue(Grouping),
    Funnel(DramaId),
}

/// A row of a sheet, by its labels.
pub type RowKey = Vec<String>;

/// A square of an amount of money needs more than 64 bits.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sums(pub BTreeMap<String, i128>);

impl Sums {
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

    pub fn absorb(&mut self, other: &Self) {
        other.0.iter().for_each(|(name, amount)| self.add(name, *amount));
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct ReportDelta(pub BTreeMap<(ReportKind, RowKey), Sums>);

impl ReportDelta {
    pub(super) fn add(
        &mut self,
        sheet: ReportKind,
        cell: &[&str],
        name: &str,
        amount: impl Into<i128>,
    ) {
        self.0
            .entry((sheet, cell.iter().map(|label| (*label).to_owned()).collect()))
            .or_default()
            .add(name, amount.into());
    }

    /// Adds what a thing contributes now, less what it did.
    pub fn change<T>(
        mut self,
        before: Option<&T>,
        after: Option<&T>,
        delta_of: fn(&T) -> Self,
    ) -> Self {
        for (sign, delta) in [(-1, before), (1, after)] {
            for (row, sums) in delta.map(delta_of).unwrap_or_default().0 {
                let own = self.0.entry(row).or_default();
                sums.0.iter().for_each(|(name, amount)| own.add(name, sign * amount));
            }
        }
        self.0.retain(|_, sums| !sums.0.is_empty());
        self
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum CardEventType {
    CardShown,
    ProductShown,
    ClosedWithoutBuying,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CardEvent {
    /// An event counts once for it.
    pub event_id: String,
    #[serde(rename = "type")]
    pub kind: CardEventType,
    pub experiment_id: ExperimentId,
    /// For `PRODUCT_SHOWN`.
    pub product_id: Option<ProductId>,
}

/// A viewer who was exposed to an experiment: they sent an event of it, or ordered in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Participant {
    experiment_id: ExperimentId,
    variant: VariantKey,
    /// How often they did each thing.
    times: BTreeMap<String, i64>,
    /// By currency.
    net_minor: BTreeMap<String, i64>,
}

impl Participant {
    pub const CREATED: &str = "ORDER_CREATED";
    pub const PAID: &str = "ORDER_PAID";
    pub const REFUNDED: &str = "ORDER_REFUNDED";

    pub fn new(experiment_id: ExperimentId, variant: VariantKey) -> Self {
        Self { experiment_id, variant, times: BTreeMap::new(), net_minor: BTreeMap::new() }
    }

    pub fn count(&mut self, what: &str, times: i64) {
        *self.times.entry(what.to_owned()).or_default() += times;
    }

    pub fn note_event(&mut self, CardEvent { kind, product_id, .. }: &CardEvent) {
        self.count(&name_of(kind), 1);
        if let Some(product) = product_id.as_ref().filter(|_| *kind == CardEventType::ProductShown)
        {
            self.count(&format!("{}#{product}", name_of(kind)), 1);
        }
    }

    /// Replaces what a payment of theirs counted for with what it counts for now.
    pub fn note_sale(&mut self, before: Option<&Sale>, after: Option<&Sale>) {
        for (sign, sale) in [(-1, before), (1, after)] {
            let Some(sale) = sale else { continue };
            self.count(Self::PAID, sign);
            self.count(Self::REFUNDED, sign * i64::from(sale.has_refund()));
            let currency = sale.price.currency.as_str().to_owned();
            *self.net_minor.entry(currency).or_default() += sign * sale.net_minor() as i64;
        }
    }

    pub fn delta(&self) -> ReportDelta {
        let mut delta = ReportDelta::default();
        let mut add = |name: &str, amount: i128| {
            delta.add(
                ReportKind::Experiment(self.experiment_id.clone()),
                &[self.variant.as_str()],
                name,
                amount,
            )
        };
        add("exposed", 1);
        for (what, times) in &self.times {
            add(&format!("times:{what}"), (*times).into());
            add(&format!("people:{what}"), (*times > 0).into());
        }
        for (currency, net) in &self.net_minor {
            add(&format!("net:{currency}"), (*net).into());
            add(&format!("buyers:{currency}"), (*net > 0).into());
            add(&format!("squares:{currency}"), i128::from(*net).pow(2));
        }
        delta
    }
}

/// The episodes of one drama that one viewer has watched any of, and has unlocked with coins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FunnelProgress {
    pub drama_id: DramaId,
    reached: BTreeSet<u32>,
    unlocked: BTreeSet<u32>,
}

impl FunnelProgress {
    /// Each is an action in a transaction, which holds 100.
    const EPISODES_PER_STEP: usize = 40;
    /// Far more than a drama has at once, but renumbering its episodes makes ever more numbers.
    const MAX_NUMBERS: usize = 5_000;

    pub fn new(drama_id: DramaId, reached: BTreeSet<u32>, unlocked: BTreeSet<u32>) -> Self {
        Self { drama_id, reached, unlocked }
    }

    /// Takes as much of `more` as one write can count, and returns that.
    pub fn split_off(more: &mut Self) -> Self {
        let some = |numbers: &mut BTreeSet<u32>| {
            std::iter::from_fn(|| numbers.pop_first()).take(Self::EPISODES_PER_STEP).collect()
        };
        Self {
            drama_id: more.drama_id.clone(),
            reached: some(&mut more.reached),
            unlocked: some(&mut more.unlocked),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.reached.is_empty() && self.unlocked.is_empty()
    }

    pub fn absorb(&mut self, other: &Self) {
        for (own, more) in
            [(&mut self.reached, &other.reached), (&mut self.unlocked, &other.unlocked)]
        {
            for number in more {
                if own.len() < Self::MAX_NUMBERS {
                    own.insert(*number);
                }
            }
        }
    }

    pub fn delta(&self) -> ReportDelta {
        let mut delta = ReportDelta::default();
        for (name, numbers) in [("reached", &self.reached), ("unlocked", &self.unlocked)] {
            numbers.iter().for_each(|number| {
                delta.add(
                    ReportKind::Funnel(self.drama_id.clone()),
                    &[&number.to_string()],
                    name,
                    1,
                )
            });
        }
        delta
    }
}
