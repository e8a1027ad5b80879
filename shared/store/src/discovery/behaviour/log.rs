//! The last 30 days of events, and the links from each account to its merged guests.

use std::{collections::BTreeSet, ops::Range};

use chrono::{DateTime, Utc};
use futures::{Stream, StreamExt, TryStreamExt, future::try_join_all};
use matinee_base::handles;
use matinee_domain::{
    UserId,
    discovery::behaviour::{Behaviour, shard_of},
};
use serde::{Deserialize, Serialize};

use crate::{
    PageRequest, Paged, Readable, Result, Write,
    documents::{SortOrder, sortable_time},
    dynamo::{Consistency, Item, Key, QueryPage, Table, decode, encode, number, text},
    schema::{BY_SHARD, BehaviourTable},
};

const EVENT: &str = "EVENT#";
const MERGED_GUEST: &str = "FOREBEAR#";
/// Picks use the events of only the first few guests who were merged into a viewer.
const GUESTS_READ: PageRequest = PageRequest::first(3);
const ERASE_BATCH: PageRequest = PageRequest::first(1_000);

#[derive(Serialize, Deserialize)]
struct Stored {
    /// The event is stored as JSON, which decodes in a third of the time that attributes take.
    event: String,
}

pub(super) fn viewer_key(viewer: &UserId, sort: &str) -> Key {
    Key::new(format!("VIEWER#{viewer}"), sort)
}

/// Returns a sort key that comes just before every event of that time.
fn sort_key_at(at: DateTime<Utc>) -> String {
    format!("{EVENT}{}", sortable_time(at))
}

pub(super) fn sort_key_of(event: &Behaviour) -> String {
    format!("{}#{:016x}", sort_key_at(event.at), event.fingerprint().0)
}

fn key_of(event: &Behaviour) -> Key {
    viewer_key(&event.user_id, &sort_key_of(event))
}

fn event_of(item: Item) -> Result<Behaviour> {
    Ok(serde_json::from_str(&decode::<Stored>(item)?.event)?)
}

handles! {
    pub struct BehaviourLog<A> {
        table: Table<BehaviourTable, A>,
    }
}

impl<A: Readable> BehaviourLog<A> {
    /// Returns a page of the viewer's events, the newest first.
    pub async fn page_of(
        &self,
        viewer: &UserId,
        page_request: &PageRequest,
    ) -> Result<Paged<Behaviour>> {
        self.table
            .range(viewer_key(viewer, EVENT), SortOrder::Descending, page_request)
            .await?
            .try_map(event_of)
    }

    /// Returns up to `limit` of the viewer's latest events, and as many for each of their first
    /// merged guests.
    pub async fn latest_of(&self, viewer: &UserId, limit: usize) -> Result<Vec<Behaviour>> {
        let page_request = PageRequest::first(limit);
        let first_guests = GUESTS_READ;
        let (own, merged_guests) = futures::try_join!(
            self.page_of(viewer, &page_request),
            self.merged_guests(viewer, &first_guests)
        )?;
        let inherited = try_join_all(Vec::from_iter(
            merged_guests.items().map(|guest| self.page_of(guest, &page_request)),
        ))
        .await?;
        Ok([own].into_iter().chain(inherited).flat_map(Paged::into_items).collect())
    }

    pub async fn merged_guests(
        &self,
        viewer: &UserId,
        page_request: &PageRequest,
    ) -> Result<Paged<UserId>> {
        Ok(self
            .table
            .range(viewer_key(viewer, MERGED_GUEST), SortOrder::Ascending, page_request)
            .await?
            .ids())
    }

    /// Streams one shard's events of a period, the earliest first. The index may lag a write,
    /// usually by under a second.
    pub fn stream_shard(
        &self,
        shard: u32,
        period: Range<DateTime<Utc>>,
    ) -> impl Stream<Item = Result<Vec<Behaviour>>> + Send + Unpin + use<A> {
        let query =
            (self.table.index(&BY_SHARD, number(shard), Some("#sort BETWEEN :from AND :to")))
                .expression_attribute_values(
                    ":from",
                    text(sort_key_at(period.start.min(period.end))),
                )
                .expression_attribute_values(":to", text(sort_key_at(period.end)));
        QueryPage::all(query).map(|page| page?.items.into_iter().map(event_of).collect())
    }

    /// Returns about `limit` events from the start of a period, and the time of the next event if
    /// there is one. Events of the same time are never split, so that time is enough to continue
    /// from.
    pub async fn read_batch(
        &self,
        shard: u32,
        period: Range<DateTime<Utc>>,
        limit: usize,
    ) -> Result<(Vec<Behaviour>, Option<DateTime<Utc>>)> {
        let mut pages = self.stream_shard(shard, period);
        let mut events = Vec::<Behaviour>::new();
        while let Some(page) = pages.try_next().await? {
            for event in page {
                if events.len() >= limit && events.last().is_none_or(|last| last.at < event.at) {
                    return Ok((events, Some(event.at)));
                }
                events.push(event);
            }
        }
        Ok((events, None))
    }

    /// Returns for each event whether it is in the log.
    pub async fn are_logged(&self, events: &[Behaviour]) -> Result<Vec<bool>> {
        let keys = Vec::from_iter(events.iter().map(key_of));
        let found = self.table.get_many(keys.clone(), Consistency::Strong).await?;
        let found = BTreeSet::from_iter(found.iter().map(Key::from));
        Ok(keys.iter().map(|key| found.contains(key)).collect())
    }
}

impl BehaviourLog<Write> {
    /// An event's key follows from its content, so logging it again changes nothing.
    pub async fn append(&self, events: &[Behaviour]) -> Result<()> {
        let puts = events.iter().map(|event| {
            let mut item = encode(&Stored { event: serde_json::to_string(event)? })?;
            item.insert(BY_SHARD.partition.name().to_owned(), number(shard_of(&event.user_id)));
            Ok((key_of(event), Some(item)))
        });
        self.table.write_all(puts.collect::<Result<Vec<_>>>()?).await
    }

    pub async fn remove(&self, events: &[Behaviour]) -> Result<()> {
        self.table.write_all(Vec::from_iter(events.iter().map(|event| (key_of(event), None)))).await
    }

    /// Erases the viewer's own events. Those of their merged guests stay.
    pub async fn erase(&self, viewer: &UserId) -> Result<()> {
        let page_request = ERASE_BATCH;
        loop {
            let page = self.page_of(viewer, &page_request).await?;
            let is_last = page.next.is_none();
            self.remove(&page.into_items()).await?;
            if is_last {
                return Ok(());
            }
        }
    }

    pub async fn link_guest(&self, account: &UserId, guest: &UserId) -> Result<()> {
        self.table
            .write_all(vec![(
                viewer_key(account, MERGED_GUEST).with_suffix(guest),
                Some(Item::new()),
            )])
            .await
    }

    pub async fn unlink_guest(&self, account: &UserId, guest: &UserId) -> Result<()> {
        self.table.delete(viewer_key(account, MERGED_GUEST).with_suffix(guest)).await
    }
}
