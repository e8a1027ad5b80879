//! The sums of reports, and the records that make each thing count once.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use futures::{TryStreamExt, stream};
use matinee_domain::{
    Day, Digest, DramaId, ExperimentId, PaymentId, PromotionId, UserId,
    conversion::{Cell, Figures, Impressions, Participant, Reach, Sale, Sheet, SubscriptionOrigin, Sums},
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    Changes, Documents, Draft, Paged, Readable, Result, Span, Write,
    documents::{Document, Order},
    dynamo::{Consistency, Key, Page, Table, Update, text},
    handles,
    schema::ConversionTable,
};

/// Writers pick one at random, so that they seldom conflict. Raising it loses nothing.
const SHARDS: u32 = 8;
/// What one report may read, over all shards.
pub const MAX_SHEET_ITEMS: usize = 200_000;
/// Before the name of each sum, which keeps them apart from an item's own attributes.
const SUM: &str = "+";

pub type ImpressionRecords<A> = Documents<Impressions, A>;
pub type Reaches<A> = Documents<Reach, A>;
pub type Participants<A> = Documents<Participant, A>;
pub type CountedEvents<A> = Documents<Counted, A>;
pub type Sales<A> = Documents<Sale, A>;
pub type SubscriptionOrigins<A> = Documents<SubscriptionOrigin, A>;

fn partition(sheet: &Sheet, shard: u32) -> String {
    format!("SHEET#{}#{shard}", json!(sheet))
}

handles! {
    pub struct Sheets<A> {
        table: Table<ConversionTable, A>,
    }
}

impl<A: Readable> Sheets<A> {
    /// Its rows, or those whose first label is one of these days. `None` if they are too many.
    pub async fn read(
        &self,
        sheet: &Sheet,
        days: Option<(Day, Day)>,
    ) -> Result<Option<BTreeMap<Cell, Sums>>> {
        let mut pages = stream::select_all((0..SHARDS).map(|shard| {
            let mut query = self.table.partition(partition(sheet, shard)).consistent_read(true);
            if let Some((from, to)) = days {
                // `#` sorts just after the quote that ends a label.
                query = (query
                    .key_condition_expression("pk = :partition AND sk BETWEEN :from AND :to"))
                .expression_attribute_values(":from", text(format!("[\"{from}")))
                .expression_attribute_values(":to", text(format!("[\"{to}#")));
            }
            Page::all(query)
        }));
        let (mut rows, mut items) = (BTreeMap::<Cell, Sums>::new(), 0);
        while let Some(page) = pages.try_next().await? {
            items += page.items.len();
            if items > MAX_SHEET_ITEMS {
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

impl Sheets<Write> {
    /// Adds the figures in the transaction that writes what they come of.
    pub fn stage(&self, changes: Changes, figures: Figures) -> Changes {
        let shard = rand::random_range(0..SHARDS);
        figures.0.into_iter().fold(changes, |changes, ((sheet, cell), sums)| {
            let update = Update::of(Key::new(partition(&sheet, shard), json!(cell).to_string()))
                .with_format();
            let update = sums
                .0
                .into_iter()
                .fold(update, |update, (name, amount)| update.add(&format!("{SUM}{name}"), amount));
            changes.and_action(&self.table, self.table.updating(update))
        })
    }
}

fn of_viewer<D: Document>(viewer: &UserId) -> Key {
    Key::new(format!("VIEWER#{viewer}"), format!("{}#", D::KIND))
}

impl<D: Document<Table = ConversionTable>, A: Readable> Documents<D, A> {
    /// Of the two kinds that are kept under their viewer.
    pub async fn of_viewer(&self, viewer: &UserId, span: &Span) -> Result<Paged<Draft<D, A>>> {
        self.range(of_viewer::<D>(viewer), Order::Rising, span).await
    }
}

impl Document for Impressions {
    type Table = ConversionTable;
    type Id<'a> = (&'a UserId, &'a PromotionId);
    const KIND: &'static str = "impressions";

    fn key((viewer, guide): Self::Id<'_>) -> Key {
        of_viewer::<Self>(viewer).followed_by(guide)
    }
}

impl Document for Reach {
    type Table = ConversionTable;
    type Id<'a> = (&'a UserId, &'a DramaId);
    const KIND: &'static str = "reach";

    fn key((viewer, drama): Self::Id<'_>) -> Key {
        of_viewer::<Self>(viewer).followed_by(drama)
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
pub struct Counted {}

impl Document for Counted {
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
    pub async fn each(&self, ids: &[Digest]) -> Result<Vec<Draft<Counted, A>>> {
        self.load_many(ids.iter().map(Counted::key).collect(), Consistency::Strong).await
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
