//! The running sums that reports are read from.

use std::collections::BTreeMap;

use futures::{TryStreamExt, stream};
use matinee_base::handles;
use matinee_domain::{
    Day,
    conversion::{ReportDelta, ReportKind, RowKey, RowSums},
};
use serde_json::json;

use crate::{
    Changes, Readable, Result, Write,
    dynamo::{Key, QueryPage, Table, Update, text},
    schema::ConversionTable,
};

/// A writer picks a shard at random, so that writers seldom conflict. Raising the number loses
/// nothing.
const SHARDS: u32 = 8;
/// One report may read this many items, over all shards.
pub const MAX_REPORT_ITEMS: usize = 200_000;
/// This prefix keeps the names of sums apart from an item's own attributes.
const SUM_PREFIX: &str = "+";

fn partition(report: &ReportKind, shard: u32) -> String {
    format!("SHEET#{}#{shard}", json!(report))
}

handles! {
    pub struct ReportSums<A> {
        table: Table<ConversionTable, A>,
    }
}

impl<A: Readable> ReportSums<A> {
    /// Returns a report's rows, or only those whose first label is one of these days. It returns
    /// `None` if there are too many.
    pub async fn read(
        &self,
        report: &ReportKind,
        days: Option<(Day, Day)>,
    ) -> Result<Option<BTreeMap<RowKey, RowSums>>> {
        let mut pages = stream::select_all((0..SHARDS).map(|shard| {
            let mut query = self.table.partition(partition(report, shard)).consistent_read(true);
            if let Some((from, to)) = days {
                // `#` sorts just after the quote that ends a label.
                query = (query
                    .key_condition_expression("pk = :partition AND sk BETWEEN :from AND :to"))
                .expression_attribute_values(":from", text(format!("[\"{from}")))
                .expression_attribute_values(":to", text(format!("[\"{to}#")));
            }
            QueryPage::all(query)
        }));
        let mut rows = BTreeMap::<RowKey, RowSums>::new();
        let mut items = 0;
        while let Some(page) = pages.try_next().await? {
            items += page.items.len();
            if items > MAX_REPORT_ITEMS {
                return Ok(None);
            }
            for item in page.items {
                let sums = item.iter().filter_map(|(name, amount)| {
                    Some((name.strip_prefix(SUM_PREFIX)?, amount.as_n().ok()?.parse().ok()?))
                });
                let row = rows.entry(serde_json::from_str(Key::of(&item).1)?).or_default();
                for (name, amount) in sums {
                    row.add(name, amount);
                }
            }
        }
        Ok(Some(rows))
    }
}

impl ReportSums<Write> {
    /// Adds `delta` to the transaction that writes the records that it comes from.
    pub fn stage(&self, mut changes: Changes, delta: ReportDelta) -> Changes {
        let shard = rand::random_range(0..SHARDS);
        for ((report, row), sums) in delta.0 {
            let key = Key::new(partition(&report, shard), json!(row).to_string());
            let mut update = Update::of(key).with_format();
            for (name, amount) in sums.0 {
                update = update.add(&format!("{SUM_PREFIX}{name}"), amount);
            }
            changes = changes.and_action(&self.table, self.table.update_action(update));
        }
        changes
    }
}
