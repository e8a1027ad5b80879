//! What one viewer has done in one experiment, and what that adds to its report.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{
    report_sums::{ReportDelta, ReportKind},
    sale::Sale,
};
use crate::{ExperimentId, ProductId, VariantKey, name_of};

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
    /// The app's id for the event. A viewer's event counts once for each id.
    pub event_id: String,
    #[serde(rename = "type")]
    pub kind: CardEventType,
    pub experiment_id: ExperimentId,
    /// The product that a `PRODUCT_SHOWN` is about.
    pub product_id: Option<ProductId>,
}

/// A viewer who was exposed to an experiment: they sent an event of it, or ordered in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Participant {
    experiment_id: ExperimentId,
    variant: VariantKey,
    /// How often the viewer did each thing, by its name.
    times: BTreeMap<String, i64>,
    /// What the viewer has paid less refunds, by currency.
    net_minor: BTreeMap<String, i64>,
}

impl Participant {
    pub const CREATED: &str = "ORDER_CREATED";
    pub const PAID: &str = "ORDER_PAID";
    pub const REFUNDED: &str = "ORDER_REFUNDED";

    pub fn new(experiment_id: ExperimentId, variant: VariantKey) -> Self {
        Self { experiment_id, variant, times: BTreeMap::new(), net_minor: BTreeMap::new() }
    }

    pub fn count(&mut self, name: &str, times: i64) {
        *self.times.entry(name.to_owned()).or_default() += times;
    }

    pub fn note_event(&mut self, event: &CardEvent) {
        let name = name_of(&event.kind);
        self.count(&name, 1);
        if event.kind == CardEventType::ProductShown
            && let Some(product) = &event.product_id
        {
            self.count(&format!("{name}#{product}"), 1);
        }
    }

    /// Replaces what one of the viewer's payments counted for with what it counts for now.
    pub fn note_sale(&mut self, before: Option<&Sale>, after: Option<&Sale>) {
        for (sign, sale) in [(-1, before), (1, after)] {
            let Some(sale) = sale else { continue };
            self.count(Self::PAID, sign);
            self.count(Self::REFUNDED, sign * i64::from(sale.has_refund()));
            let currency = sale.price.currency.as_str().to_owned();
            *self.net_minor.entry(currency).or_default() += sign * sale.net_minor() as i64;
        }
    }

    pub fn report_contribution(&self) -> ReportDelta {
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
        for (name, times) in &self.times {
            add(&format!("times:{name}"), (*times).into());
            add(&format!("people:{name}"), (*times > 0).into());
        }
        for (currency, net) in &self.net_minor {
            add(&format!("net:{currency}"), (*net).into());
            add(&format!("buyers:{currency}"), (*net > 0).into());
            add(&format!("squares:{currency}"), i128::from(*net).pow(2));
        }
        delta
    }
}
