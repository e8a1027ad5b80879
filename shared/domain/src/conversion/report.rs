//! Reports, from their sums.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use utoipa::ToSchema;

use super::{
    CardEventType, Experiment, Grouping, Participant, RowKey, Sums, Variant,
    statistics::{Difference, Sample, difference_of_means, difference_of_shares, sample_ratio_p},
};
use crate::{Day, ExperimentId, ProductId, VariantKey, name_of};

const FALSE_ALARMS: f64 = 0.05;
/// With fewer buyers, their spending says too little about its spread, and an uneven split raises false alarms.
pub(super) const MIN_BUYERS: u64 = 30;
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
    /// Less refunds.
    pub net_minor: u64,
    pub per_exposed_minor: f64,
    /// Of `perExposedMinor`. `null` for the control, and until both have 30 buyers in this currency.
    pub difference: Option<Difference>,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct VariantReport {
    pub key: VariantKey,
    pub percent: f64,
    /// The viewers who sent any event of it, or ordered in it.
    pub exposed: u64,
    pub card_shown: Occurrences,
    pub product_shown: Occurrences,
    pub closed_without_buying: Occurrences,
    #[schema(value_type = HashMap<String, Occurrences>)]
    pub shown_by_product: BTreeMap<ProductId, Occurrences>,
    pub orders_created: Occurrences,
    /// With those that were refunded later. `times` counts each payment of a subscription.
    pub orders_paid: Occurrences,
    /// Wholly or in part.
    pub orders_refunded: Occurrences,
    /// The share of the exposed who paid.
    pub conversion: f64,
    pub conversion_difference: Option<Difference>,
    pub revenue: Vec<VariantRevenue>,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExperimentReport {
    pub experiment_id: ExperimentId,
    /// That an interval holds at every look: 0.95, and more where several variants are compared with
    /// the control, so that a figure has at most a 5% chance of any false alarm.
    pub confidence: f64,
    /// The chance of a split at least this far from the set one.
    pub sample_ratio_p: Option<f64>,
    /// Something is losing one variant's viewers, so no comparison can be trusted.
    pub sample_ratio_alarm: bool,
    /// The first is the control.
    pub variants: Vec<VariantReport>,
}

fn buyers(sums: &Sums) -> Sample {
    let paid = sums.count(&format!("people:{}", Participant::PAID)) as f64;
    Sample { count: sums.count("exposed") as f64, sum: paid, sum_of_squares: paid }
}

fn revenue(sums: &Sums, currency: &str) -> Sample {
    let [sum, sum_of_squares] =
        ["net", "squares"].map(|name| sums.get(&format!("{name}:{currency}")) as f64);
    Sample { count: sums.count("exposed") as f64, sum, sum_of_squares }
}

impl ExperimentReport {
    pub fn of(experiment: &Experiment, sheet: &BTreeMap<RowKey, Sums>) -> Self {
        let (variants, none) = (&experiment.details.variants, Sums::default());
        let arms =
            Vec::from_iter(variants.iter().map(|variant| {
                (variant, sheet.get(&vec![variant.key.to_string()]).unwrap_or(&none))
            }));
        let currencies = BTreeSet::from_iter(
            sheet
                .values()
                .flat_map(|sums| sums.0.keys())
                .filter_map(|name| name.strip_prefix("net:")),
        );
        let confidence = 1.0 - FALSE_ALARMS / variants.len().saturating_sub(1).max(1) as f64;
        let sample_ratio_p = sample_ratio_p(&Vec::from_iter(
            arms.iter().map(|(variant, sums)| (sums.count("exposed"), variant.buckets())),
        ));
        let report = |(place, (variant, sums)): (usize, &(&Variant, &Sums))| {
            let control = arms.first().filter(|_| place > 0).map(|(_, sums)| *sums);
            VariantReport::of(variant, sums, control, &currencies, confidence)
        };
        Self {
            experiment_id: experiment.id.clone(),
            confidence,
            sample_ratio_p,
            sample_ratio_alarm: sample_ratio_p.is_some_and(|p| p < SAMPLE_RATIO_ALARM_BELOW),
            variants: arms.iter().enumerate().map(report).collect(),
        }
    }
}

impl VariantReport {
    fn of(
        variant: &Variant,
        sums: &Sums,
        control: Option<&Sums>,
        currencies: &BTreeSet<&str>,
        confidence: f64,
    ) -> Self {
        let occurrences = |what: &str| Occurrences {
            people: sums.count(&format!("people:{what}")),
            times: sums.count(&format!("times:{what}")),
        };
        let product_shown = name_of(&CardEventType::ProductShown);
        let in_currency = |currency: &&str| VariantRevenue {
            currency: (*currency).to_owned(),
            net_minor: sums.count(&format!("net:{currency}")),
            per_exposed_minor: revenue(sums, currency).mean(),
            difference: control
                .filter(|control| {
                    [sums, control]
                        .iter()
                        .all(|arm| arm.count(&format!("buyers:{currency}")) >= MIN_BUYERS)
                })
                .and_then(|control| {
                    difference_of_means(
                        revenue(sums, currency),
                        revenue(control, currency),
                        confidence,
                    )
                }),
        };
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
        }
    }
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = RevenueRow)]
pub struct Revenue {
    /// The day, the page or the drama's id. It is empty for what no drama led to.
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
    /// One row for each label and currency, over all the days. What is dated after `last_day` is shown on it.
    pub fn rows(sheet: BTreeMap<RowKey, Sums>, grouping: Grouping, last_day: Day) -> Vec<Self> {
        let mut rows = BTreeMap::<_, Sums>::new();
        for (cell, sums) in sheet {
            if let Ok([_, mut key, currency]) = <[String; 3]>::try_from(cell) {
                if grouping == Grouping::Day {
                    key = key.min(last_day.to_string());
                }
                rows.entry((key, currency)).or_default().absorb(&sums);
            }
        }
        // A payment that has moved to another row, or is no longer revenue, leaves zeros behind.
        rows.retain(|_, sums| sums.count("payments") > 0);
        let row = |((key, currency), sums): ((String, String), Sums)| {
            let [payments, refunds, gross_minor, refunded_minor] =
                ["payments", "refunds", "gross", "refunded"].map(|name| sums.count(name));
            Self {
                key,
                currency,
                payments,
                refunds,
                gross_minor,
                refunded_minor,
                net_minor: gross_minor.saturating_sub(refunded_minor),
            }
        };
        rows.into_iter().map(row).collect()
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
            let mut sums = Sums::default();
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
