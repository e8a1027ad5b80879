//! The behaviour log, and what is worked out from it.
//!
//! | Key | Holds |
//! |---|---|
//! | `VIEWER#<id>`, `EVENT#<time>#<fingerprint>` | one event; an index orders each shard's by time |
//! | `VIEWER#<id>`, `ARCHIVED#<day>` | that the archive of that day may hold the viewer's events |
//! | `VIEWER#<id>`, `FOREBEAR#<id>` | a guest who was merged into them, and whose events are theirs |
//! | `EVENT_ID#<hash>`, `CLAIM` | which copy of an event that was sent again is the logged one |

mod archive;
mod event_ids;
mod statistics;

use std::{collections::BTreeSet, ops::Range};

use chrono::{DateTime, Utc};
use futures::{Stream, StreamExt, TryStreamExt, future::try_join_all};
use matinee_base::handles;
use matinee_domain::{
    UserId,
    discovery::behaviour::{Behaviour, shard_of},
};
use serde::{Deserialize, Serialize};

pub use self::{
    archive::{Archive, ArchiveReader},
    event_ids::EventIds,
    statistics::{AbuseLog, DailyStatistics, DayOfVideo},
};
use crate::{
    PageRequest, Paged, Readable, Result, Write,
    documents::{SortOrder, sortable_time},
    dynamo::{Consistency, Item, Key, QueryPage, Table, decode, encode, number, text},
    schema::{BY_SHARD, BehaviourTable},
};

const EVENT: &str = "EVENT#";
const FOREBEAR: &str = "FOREBEAR#";
/// Picks go by the events of a viewer's first few guests.
const FOREBEARS_READ: PageRequest = PageRequest::first(3);
const ERASED_AT_ONCE: PageRequest = PageRequest::first(1_000);

#[derive(Serialize, Deserialize)]
struct Stored {
    /// As JSON, which takes a third of the time to decode that attributes do.
    event: String,
}

fn viewer_key(viewer: &UserId, sort: &str) -> Key {
    Key::new(format!("VIEWER#{viewer}"), sort)
}

/// Sorts before every event of that time.
fn place_at(at: DateTime<Utc>) -> String {
    format!("{EVENT}{}", sortable_time(at))
}

fn place_of(event: &Behaviour) -> String {
    format!("{}#{:016x}", place_at(event.at), event.fingerprint().0)
}

fn key_of(event: &Behaviour) -> Key {
    viewer_key(&event.user_id, &place_of(event))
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
    /// The newest first.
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

    /// Up to `limit` of the viewer's latest events, and as many of each of their first guests'.
    pub async fn latest_of(&self, viewer: &UserId, limit: usize) -> Result<Vec<Behaviour>> {
        let (page_request, few) = (PageRequest::first(limit), FOREBEARS_READ);
        let (own, merged_guests) = futures::try_join!(
            self.page_of(viewer, &page_request),
            self.merged_guests(viewer, &few)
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
            .range(viewer_key(viewer, FOREBEAR), SortOrder::Ascending, page_request)
            .await?
            .ids())
    }

    /// One shard's events of a period, the earliest first. They may lag a write, usually by under a second.
    pub fn pages(
        &self,
        shard: u32,
        period: Range<DateTime<Utc>>,
    ) -> impl Stream<Item = Result<Vec<Behaviour>>> + Send + Unpin + use<A> {
        let query =
            (self.table.index(&BY_SHARD, number(shard), Some("#sort BETWEEN :from AND :to")))
                .expression_attribute_values(":from", text(place_at(period.start.min(period.end))))
                .expression_attribute_values(":to", text(place_at(period.end)));
        QueryPage::all(query).map(|page| page?.items.into_iter().map(event_of).collect())
    }

    /// About `limit` events from the start of a period, and when the rest of it begins. A moment is
    /// never split, so a time is all that a reader needs to go on from.
    pub async fn some(
        &self,
        shard: u32,
        period: Range<DateTime<Utc>>,
        limit: usize,
    ) -> Result<(Vec<Behaviour>, Option<DateTime<Utc>>)> {
        let (mut pages, mut events) = (self.pages(shard, period), Vec::<Behaviour>::new());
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

    /// Whether each is logged.
    pub async fn holds(&self, events: &[Behaviour]) -> Result<Vec<bool>> {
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

    /// The viewer's own events, and not their guests'.
    pub async fn erase(&self, viewer: &UserId) -> Result<()> {
        let page_request = ERASED_AT_ONCE;
        loop {
            let page = self.page_of(viewer, &page_request).await?;
            let is_last = page.next.is_none();
            self.remove(&page.into_items()).await?;
            if is_last {
                return Ok(());
            }
        }
    }

    pub async fn link(&self, heir: &UserId, guest: &UserId) -> Result<()> {
        self.table
            .write_all(vec![(viewer_key(heir, FOREBEAR).with_suffix(guest), Some(Item::new()))])
            .await
    }

    pub async fn unlink(&self, heir: &UserId, guest: &UserId) -> Result<()> {
        self.table.delete(viewer_key(heir, FOREBEAR).with_suffix(guest)).await
    }
}
