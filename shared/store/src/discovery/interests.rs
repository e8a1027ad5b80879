//! Each viewer's record of interests, in the behaviour table.
//!
//! The item's key is `VIEWER#<id>`, `INTERESTS`. It is under 1 KB, so a write costs one unit. The
//! log's index lists the records of each shard by their keys alone, so an update does not write to it.

use chrono::{TimeDelta, Utc};
use futures::TryStreamExt;
use matinee_base::handles;
use matinee_domain::{
    UserId,
    discovery::{behaviour::shard_of, interests::Interests},
};
use serde::{Deserialize, Serialize};

use crate::{
    Readable, Result, Write,
    dynamo::{
        ConditionalWrite, Consistency, Item, Key, QueryPage, Table, TableKeys, decode, encode,
        number, text,
    },
    schema::{BY_SHARD, BehaviourTable, TTL_ATTRIBUTE},
};

const PARTITION_PREFIX: &str = "VIEWER#";
const SORT_KEY: &str = "INTERESTS";
/// A viewer who stays away for this long starts afresh.
const KEPT_FOR: TimeDelta = TimeDelta::days(90);

/// A record as it was read. Saving over it fails if someone else has written since.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct InterestRecord {
    #[serde(rename = "videos")]
    pub interests: Interests,
    write_id: String,
}

fn key(viewer: &UserId) -> Key {
    Key::new(format!("{PARTITION_PREFIX}{viewer}"), SORT_KEY)
}

pub(crate) fn is_record(item: &Item) -> bool {
    Key::of(item).1 == SORT_KEY
}

pub(crate) fn decode_record(item: Item) -> Result<Interests> {
    Ok(decode::<InterestRecord>(item)?.interests)
}

handles! {
    pub struct InterestRecords<A> {
        table: Table<BehaviourTable, A>,
    }
}

impl<A: Readable> InterestRecords<A> {
    pub async fn load(&self, viewer: &UserId) -> Result<Option<InterestRecord>> {
        self.table.get(key(viewer), Consistency::Strong).await
    }

    pub async fn of(&self, viewer: &UserId) -> Result<Option<Interests>> {
        Ok(self.load(viewer).await?.map(|record| record.interests))
    }

    /// Names the viewer's record, so that it can be read in one call with other items.
    pub(crate) fn keys(&self, viewer: &UserId) -> TableKeys<'_> {
        self.table.keys(vec![key(viewer)])
    }

    /// Returns the records of all the viewers in one shard of the log.
    pub async fn of_shard(&self, shard: u32) -> Result<Vec<(UserId, Interests)>> {
        let query = self.table.index(&BY_SHARD, number(shard), Some("#sort = :sort"));
        let mut pages = QueryPage::all(query.expression_attribute_values(":sort", text(SORT_KEY)));
        let mut records = Vec::new();
        while let Some(page) = pages.try_next().await? {
            let keys = page.items.iter().map(Key::from).collect();
            for item in self.table.get_many(keys, Consistency::Eventual).await? {
                let viewer =
                    Key::of(&item).0.trim_start_matches(PARTITION_PREFIX).parse::<UserId>();
                if let Ok(viewer) = viewer {
                    records.push((viewer, decode_record(item)?));
                }
            }
        }
        Ok(records)
    }
}

impl InterestRecords<Write> {
    /// Replaces `read`, or creates the record if that is `None`. Returns whether nobody else wrote
    /// first.
    pub async fn save(
        &self,
        viewer: &UserId,
        read: Option<InterestRecord>,
        interests: Interests,
    ) -> Result<bool> {
        // The id is short, to leave room for the videos.
        let write_id = format!("{:08x}", rand::random::<u32>());
        let mut item = encode(&InterestRecord { interests, write_id: write_id.clone() })?;
        item.insert(BY_SHARD.partition.name().to_owned(), number(shard_of(viewer)));
        item.insert(TTL_ATTRIBUTE.to_owned(), number((Utc::now() + KEPT_FOR).timestamp()));
        let seen = read.map(|record| record.write_id);
        self.table
            .write_conditionally(ConditionalWrite::put(key(viewer), seen, item, write_id))
            .await
    }

    pub async fn erase(&self, viewer: &UserId) -> Result<()> {
        self.table.delete(key(viewer)).await
    }
}
