//! An experiment's report, computed from its stored sums.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use utoipa::ToSchema;

use super::{
    experiment::{Experiment, ExperimentKind, Variant},
    feed_results::FeedResults,
    participant::{CardEventType, Participant},
    report_sums::{RowKey, RowSums},
    statistics::{
        Difference, MIN_BUYERS, Sample, difference_of_means, difference_of_shares, sample_ratio_p,
    },
};
use crate::{ExperimentId, ProductId, VariantKey, name_of};

const FALSE_ALARM_RATE: f64 = 0.05;
const SAMPLE_RATIO_ALARM_BELOW: f64 = 0.001;

#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct Occurrences {
    pub people: u64,
    pub times: u64,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct VariantRevenue {
    pub currency: String,
    /// Revenue less refunds, in minor units.
    pub net_minor: u64,
    pub per_exposed_minor: f64,
    /// This variant's `perExposedMinor` less the control's. It is `null` for the control, and until
    /// both have 30 buyers in this currency.
    pub difference: Option<Difference>,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct VariantReport {
    pub key: VariantKey,
    pub percent: f64,
    /// How many viewers sent an event of the experiment, or ordered in it. In a `FEED` experiment,
    /// it is how many viewed anything while it ran.
    pub exposed: u64,
    pub card_shown: Occurrences,
    pub product_shown: Occurrences,
    pub closed_without_buying: Occurrences,
    #[schema(value_type = HashMap<String, Occurrences>)]
    pub shown_by_product: BTreeMap<ProductId, Occurrences>,
    pub orders_created: Occurrences,
    /// The paid orders, including those that were refunded later. `times` counts each payment of a
    /// subscription.
    pub orders_paid: Occurrences,
    /// The orders that were refunded, wholly or in part.
    pub orders_refunded: Occurrences,
    /// The share of the exposed viewers who paid.
    pub conversion: f64,
    pub conversion_difference: Option<Difference>,
    pub revenue: Vec<VariantRevenue>,
    /// The results of a `FEED` experiment, which counts no cards and no orders.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub feed: Option<FeedResults>,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExperimentReport {
    pub experiment_id: ExperimentId,
    /// The chance that an interval holds at every look. It is 0.95, and more where several variants
    /// are compared with the control, so that each figure has at most a 5% chance of a false alarm.
    pub confidence: f64,
    /// The chance that the viewers would be split at least this far from the set percents by luck
    /// alone.
    pub sample_ratio_p: Option<f64>,
    /// Whether the split is so uneven that something must be losing one variant's viewers. No
    /// comparison can then be trusted.
    pub sample_ratio_alarm: bool,
    /// The first variant is the control.
    pub variants: Vec<VariantReport>,
}

fn buyers(sums: &RowSums) -> Sample {
    let paid = sums.count(&format!("people:{}", Participant::PAID)) as f64;
    Sample { count: sums.count("exposed") as f64, sum: paid, sum_of_squares: paid }
}

fn revenue(sums: &RowSums, currency: &str) -> Sample {
    let [sum, sum_of_squares] =
        ["net", "squares"].map(|name| sums.get(&format!("{name}:{currency}")) as f64);
    Sample { count: sums.count("exposed") as f64, sum, sum_of_squares }
}

impl ExperimentReport {
    pub fn of(experiment: &Experiment, stored: &BTreeMap<RowKey, RowSums>) -> Self {
        let variants = &experiment.details.variants;
        let no_sums = RowSums::default();
        let sums_of =
            |variant: &Variant| stored.get(&vec![variant.key.to_string()]).unwrap_or(&no_sums);
        let sum_names = stored.values().flat_map(|sums| sums.0.keys());
        let currencies =
            BTreeSet::from_iter(sum_names.filter_map(|name| name.strip_prefix("net:")));
        let comparisons = variants.len().saturating_sub(1).max(1);
        let confidence = 1.0 - FALSE_ALARM_RATE / comparisons as f64;

        let mut split = Vec::new();
        let mut reports = Vec::new();
        for (index, variant) in variants.iter().enumerate() {
            let sums = sums_of(variant);
            let control = if index == 0 { None } else { variants.first().map(sums_of) };
            split.push((sums.count("exposed"), variant.buckets()));
            let mut report = VariantReport::of(variant, sums, control, &currencies, confidence);
            if experiment.details.kind == ExperimentKind::Feed {
                report.feed = Some(FeedResults::of(sums, control, confidence));
                report.conversion_difference = None;
            }
            reports.push(report);
        }
        let sample_ratio_p = sample_ratio_p(&split);
        Self {
            experiment_id: experiment.id.clone(),
            confidence,
            sample_ratio_p,
            sample_ratio_alarm: sample_ratio_p.is_some_and(|p| p < SAMPLE_RATIO_ALARM_BELOW),
            variants: reports,
        }
    }
}

impl VariantRevenue {
    fn of(currency: &str, sums: &RowSums, control: Option<&RowSums>, confidence: f64) -> Self {
        let has_enough_buyers =
            |sums: &RowSums| sums.count(&format!("buyers:{currency}")) >= MIN_BUYERS;
        let sample = revenue(sums, currency);
        let difference = match control {
            Some(control) if has_enough_buyers(sums) && has_enough_buyers(control) => {
                difference_of_means(sample, revenue(control, currency), confidence)
            }
            _ => None,
        };
        Self {
            currency: currency.to_owned(),
            net_minor: sums.count(&format!("net:{currency}")),
            per_exposed_minor: sample.mean(),
            difference,
        }
    }
}

impl VariantReport {
    fn of(
        variant: &Variant,
        sums: &RowSums,
        control: Option<&RowSums>,
        currencies: &BTreeSet<&str>,
        confidence: f64,
    ) -> Self {
        let occurrences = |name: &str| Occurrences {
            people: sums.count(&format!("people:{name}")),
            times: sums.count(&format!("times:{name}")),
        };
        let product_shown = name_of(&CardEventType::ProductShown);
        let in_currency = |currency: &&str| VariantRevenue::of(currency, sums, control, confidence);
        Self {
            key: variant.key.clone(),
            percent: f64::from(variant.buckets()) / 100.0,
            exposed: sums.count("exposed"),
            card_shown: occurrences(&name_of(&CardEventType::CardShown)),
            product_shown: occurrences(&product_shown),
            closed_without_buying: occurrences(&name_of(&CardEventType::ClosedWithoutBuying)),
            shown_by_product: variant
                .product_ids
                .iter()
                .map(|id| (id.clone(), occurrences(&format!("{product_shown}#{id}"))))
                .collect(),
            orders_created: occurrences(Participant::CREATED),
            orders_paid: occurrences(Participant::PAID),
            orders_refunded: occurrences(Participant::REFUNDED),
            conversion: buyers(sums).mean(),
            conversion_difference: control.and_then(|control| {
                difference_of_shares(buyers(sums), buyers(control), confidence)
            }),
            revenue: currencies.iter().map(in_currency).collect(),
            feed: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn revenue_is_compared_only_between_arms_of_thirty_buyers() {
        let variant =
            json!({"key": "B", "percent": 50, "productIds": ["p"], "defaultProductId": "p"});
        let variant: Variant = serde_json::from_value(variant).unwrap();
        let arm = |buyers: i128| {
            let mut sums = RowSums::default();
            for (name, amount) in [
                ("exposed", 1_000),
                ("buyers:USD", buyers),
                ("net:USD", 499 * buyers),
                ("squares:USD", 499 * 499 * buyers),
            ] {
                sums.add(name, amount);
            }
            sums
        };
        let difference = |own, control| {
            VariantReport::of(&variant, &arm(own), Some(&arm(control)), &["USD"].into(), 0.95)
                .revenue[0]
                .difference
        };
        assert_eq!((difference(29, 60), difference(60, 29)), (None, None));
        assert!(difference(90, 30).is_some_and(
            |difference| difference.significant && (difference.estimate - 29.94).abs() < 1e-9
        ));
    }
}
