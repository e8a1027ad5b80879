//! The sums of reports, and the records that make each thing count once.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use futures::{TryStreamExt, stream};
use matinee_base::handles;
use matinee_domain::{
    Day, Digest, DramaId, ExperimentId, PaymentId, PromotionId, UserId,
    conversion::{
        FunnelProgress, Impressions, Participant, ReportDelta, ReportKind, RowKey, Sale,
        SubscriptionOrigin, Sums,
    },
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    Changes, Documents, Draft, PageRequest, Paged, Readable, Result, Write,
    documents::{Document, SortOrder},
    dynamo::{Consistency, Key, QueryPage, Table, Update, text},
    schema::ConversionTable,
};

/// Writers pick one at random, so that they seldom conflict. Raising it loses nothing.
const SHARDS: u32 = 8;
/// What one report may read, over all shards.
pub const MAX_REPORT_ITEMS: usize = 200_000;
/// Before the name of each sum, which keeps them apart from an item's own attributes.
const SUM: &str = "+";

pub type ImpressionRecords<A> = Documents<Impressions, A>;
pub type FunnelProgressRecords<A> = Documents<FunnelProgress, A>;
pub type Participants<A> = Documents<Participant, A>;
pub type CountedEvents<A> = Documents<CountedMarker, A>;
pub type Sales<A> = Documents<Sale, A>;
pub type SubscriptionOrigins<A> = Documents<SubscriptionOrigin, A>;

fn partition(sheet: &ReportKind, shard: u32) -> String {
    format!("SHEET#{}#{shard}", json!(sheet))
}

handles! {
    pub struct ReportSums<A> {
        table: Table<ConversionTable, A>,
    }
}

impl<A: Readable> ReportSums<A> {
    /// Its rows, or those whose first label is one of these days. `None` if they are too many.
    pub async fn read(
        &self,
        sheet: &ReportKind,
        days: Option<(Day, Day)>,
    ) -> Result<Option<BTreeMap<RowKey, Sums>>> {
        let mut pages = stream::select_all((0..SHARDS).map(|shard| {
            let mut query = self.table.partition(partition(sheet, shard)).consistent_read(true);
            if let Some((from, to)) = days {
                // `#` sorts just after the quote that ends a label.
                query = (query
                    .key_condition_expression("pk = :partition AND sk BETWEEN :from AND :to"))
                .expression_attribute_values(":from", text(format!("[\"{from}")))
                .expression_attribute_values(":to", text(format!("[\"{to}#")));
            }
            QueryPage::all(query)
        }));
        let (mut rows, mut items) = (BTreeMap::<RowKey, Sums>::new(), 0);
        while let Some(page) = pages.try_next().await? {
            items += page.items.len();
            if items > MAX_REPORT_ITEMS {
                return Ok(None);
            }
            for item in page.items {
                let sums = item.iter().filter_map(|(name, amount)| {
                    Some((name.strip_prefix(SUM)?, amount.as_n().ok()?.parse().ok()?))
                });
                let row = rows.entry(serde_json::from_str(Key::of(&item).1)?).or_default();
                sums.for_each(|(name, amount)| row.add(name, amount));
            }
        }
        Ok(Some(rows))
    }
}

impl ReportSums<Write> {
    /// Adds the figures in the transaction that writes what they come of.
    pub fn stage(&self, changes: Changes, delta: ReportDelta) -> Changes {
        let shard = rand::random_range(0..SHARDS);
        delta.0.into_iter().fold(changes, |changes, ((sheet, cell), sums)| {
            let update = Update::of(Key::new(partition(&sheet, shard), json!(cell).to_string()))
                .with_format();
            let update = sums
                .0
                .into_iter()
                .fold(update, |update, (name, amount)| update.add(&format!("{SUM}{name}"), amount));
            changes.and_action(&self.table, self.table.update_action(update))
        })
    }
}

fn of_viewer<D: Document>(viewer: &UserId) -> Key {
    Key::new(format!("VIEWER#{viewer}"), format!("{}#", D::KIND))
}

impl<D: Document<Table = ConversionTable>, A: Readable> Documents<D, A> {
    /// Of the two kinds that are kept under their viewer.
    pub async fn of_viewer(
        &self,
        viewer: &UserId,
        page_request: &PageRequest,
    ) -> Result<Paged<Draft<D, A>>> {
        self.range(of_viewer::<D>(viewer), SortOrder::Ascending, page_request).await
    }
}

impl Document for Impressions {
    type Table = ConversionTable;
    type Id<'a> = (&'a UserId, &'a PromotionId);
    const KIND: &'static str = "impressions";

    fn key((viewer, guide): Self::Id<'_>) -> Key {
        of_viewer::<Self>(viewer).with_suffix(guide)
    }
}

impl Document for FunnelProgress {
    type Table = ConversionTable;
    type Id<'a> = (&'a UserId, &'a DramaId);
    const KIND: &'static str = "reach";

    fn key((viewer, drama): Self::Id<'_>) -> Key {
        of_viewer::<Self>(viewer).with_suffix(drama)
    }
}

/// Under a hash, and with no user's id: it outlasts a deleted account, whose payment may still be refunded.
impl Document for Participant {
    type Table = ConversionTable;
    type Id<'a> = (&'a UserId, &'a ExperimentId);
    const KIND: &'static str = "participant";

    fn key((viewer, experiment): Self::Id<'_>) -> Key {
        Key::new(
            format!("PARTICIPANT#{}", Digest::of_all(&[viewer.as_str(), experiment.as_str()])),
            "PARTICIPANT",
        )
    }
}

/// It exists for an event or an order that has been counted.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct CountedMarker {}

impl Document for CountedMarker {
    type Table = ConversionTable;
    type Id<'a> = &'a Digest;
    const KIND: &'static str = "counted";
    const KEPT_FOR: Option<TimeDelta> = Some(TimeDelta::days(90));

    fn key(id: &Digest) -> Key {
        Key::new(format!("COUNTED#{id}"), "COUNTED")
    }
}

impl<A: Readable> CountedEvents<A> {
    /// One draft for each, in order. They differ.
    pub async fn each(&self, ids: &[Digest]) -> Result<Vec<Draft<CountedMarker, A>>> {
        self.load_many(ids.iter().map(CountedMarker::key).collect(), Consistency::Strong).await
    }
}

impl Document for Sale {
    type Table = ConversionTable;
    type Id<'a> = &'a PaymentId;
    const KIND: &'static str = "sale";

    fn key(payment: &PaymentId) -> Key {
        Key::new(format!("SALE#{payment}"), "SALE")
    }
}

impl Document for SubscriptionOrigin {
    type Table = ConversionTable;
    /// The subscription's original transaction id.
    type Id<'a> = &'a str;
    const KIND: &'static str = "subscriptionOrigin";

    fn key(subscription_id: &str) -> Key {
        Key::new(format!("SUBSCRIPTION#{}", Digest::of(subscription_id)), "ORIGIN")
    }
}
