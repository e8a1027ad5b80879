//! Counters. Changes are merged into a few items for each subject, then rolled up onto the video,
//! drama or post, which takes one write for a whole batch and stays out of the transaction.

use std::collections::BTreeMap;

use matinee_base::handles;
use matinee_domain::{
    interactions::{
        counts::Tally,
        totals::{Counter, Subject, Totals},
    },
    name_of,
};

use crate::{
    Documents, Readable, Result, Write,
    backoff::Backoff,
    catalog::{Catalog, Dramas},
    community::Posts,
    documents::Document,
    dynamo::{Item, Key, QueryPage, Table, TransactionOutcome, Update, decode, transact},
    outbox::outbox_key,
    schema::ActivityTable,
    until_saved,
};

/// Concurrent merges pick a shard at random, so that they seldom conflict.
const SHARDS: u32 = 8;
/// A transaction holds 100 actions, and one of them is the shard.
const CHANGES_PER_MERGE: usize = 99;
pub(crate) const COUNTERS_PREFIX: &str = "COUNTERS#";

fn partition(subject: &Subject) -> String {
    format!("{COUNTERS_PREFIX}{subject}")
}

/// Each counter is an attribute of its own, because DynamoDB adds only at the top level.
#[derive(serde::Deserialize)]
pub(crate) struct CounterShard {
    pub subject: Subject,
    /// How many merges it has taken. Their sum orders the roll-ups of a subject.
    merges: i64,
    #[serde(skip)]
    pub totals: Totals,
}

impl CounterShard {
    pub fn read(item: Item) -> Result<Self> {
        let amounts = item.iter().filter_map(|(name, amount)| {
            Some((Counter::named(name)?, amount.as_n().ok()?.parse().ok()?))
        });
        Ok(Self { totals: amounts.collect(), ..decode(item)? })
    }

    /// The totals, and the number of merges that they hold.
    pub fn sum(shards: Vec<Item>) -> Result<(Totals, i64)> {
        let (mut totals, mut merges) = (Totals::default(), 0);
        for item in shards {
            let shard = Self::read(item)?;
            totals += &shard.totals;
            merges += shard.merges;
        }
        Ok((totals, merges))
    }

    /// To any one of the shards whose keys begin with `prefix`.
    pub fn adding(prefix: Key, subject: &Subject, change: &Totals) -> Result<Update> {
        let key = prefix.with_suffix(rand::random_range(0..SHARDS));
        let update = (Update::of(key).with_format().add("merges", 1))
            .set("subject", serde_dynamo::to_attribute_value(subject)?);
        Ok(change.iter().fold(update, |update, (name, amount)| update.add(&name_of(&name), amount)))
    }
}

handles! {
    pub struct Counters<A> {
        table: Table<ActivityTable, A>,
    }
}

impl<A: Readable> Counters<A> {
    pub async fn of(&self, subject: &Subject) -> Result<Totals> {
        Ok(self.sum(subject).await?.0)
    }

    async fn sum(&self, subject: &Subject) -> Result<(Totals, i64)> {
        let shards =
            QueryPage::first(self.table.partition(partition(subject)).consistent_read(true));
        CounterShard::sum(shards.await?.items)
    }
}

handles! {
    pub struct CounterMerger {
        counters: Counters<Write>,
        catalog: Catalog<Write>,
        dramas: Dramas<Write>,
        posts: Posts<Write>,
    }
}

impl CounterMerger {
    /// Adds each change, given by the id of its message, unless it was added before.
    pub async fn merge(&self, subject: &Subject, changes: BTreeMap<&str, &Totals>) -> Result<()> {
        let (table, mut waiting) = (&self.counters.table, Vec::from_iter(changes));
        while !waiting.is_empty() {
            let batch = waiting.split_off(waiting.len().saturating_sub(CHANGES_PER_MERGE));
            let mut actions = Vec::new();
            for (message_id, _) in &batch {
                actions.push(table.delete_existing_action(outbox_key(message_id))?);
            }
            let sum = batch.iter().flat_map(|(_, change)| change.iter()).collect();
            actions.push(table.update_action(CounterShard::adding(
                Key::new(partition(subject), ""),
                subject,
                &sum,
            )?)?);

            if let TransactionOutcome::Refused(merged_before) =
                transact(table.client(), actions, Backoff::brief()).await?
            {
                let others = (0..).zip(batch).filter(|(place, _)| !merged_before.contains(place));
                waiting.extend(others.map(|(_, change)| change));
            }
        }
        Ok(())
    }

    /// Copies the sum to where lists read it, unless a later sum is there already.
    pub async fn roll_up(&self, subject: &Subject) -> Result<()> {
        let sum = self.counters.sum(subject);
        match subject {
            Subject::Video(id) => {
                let (totals, merges) = sum.await?;
                self.catalog.roll_up(id, Tally::from(&totals), merges).await
            }
            Subject::Drama(id) => {
                onto(&self.dramas, id, sum.await?, |one| (&mut one.totals, &mut one.merges)).await
            }
            Subject::Post(id) => {
                onto(&self.posts, id, sum.await?, |one| (&mut one.totals, &mut one.merges)).await
            }
            Subject::User(_) | Subject::Wallet(_) | Subject::Ledger => Ok(()),
        }
    }
}

async fn onto<'a, Id: Sync + 'a, D: Document<Id<'a> = &'a Id>>(
    documents: &Documents<D, Write>,
    id: &'a Id,
    (totals, merges): (Totals, i64),
    counters_of: fn(&mut D) -> (&mut Totals, &mut i64),
) -> Result<()> {
    until_saved(|| async {
        let mut draft = documents.load(id).await?;
        if let Some((stored, seen)) =
            draft.as_mut().map(counters_of).filter(|(_, seen)| **seen < merges)
        {
            (*stored, *seen) = (totals.clone(), merges);
        }
        Ok(draft.save().await?.then_some(()))
    })
    .await
}
