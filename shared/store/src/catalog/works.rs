//! Each creator's works, and their counts.
//!
//! They are items and not an index, written in the video's own transaction, so a creator sees their
//! write at once and the counts cannot drift. Each kind, published or not, is a range of its own, so
//! a filter never reads what it leaves out.

use aws_sdk_dynamodb::types::{Select, TransactWriteItem};
use chrono::{DateTime, Utc};
use futures::future::try_join_all;
use matinee_base::handles;
use matinee_domain::{
    UserId, VideoId,
    catalog::video::{Video, VideoKind},
    interactions::totals::{Subject, Totals},
    name_of,
};

use crate::{
    PageRequest, Paged, Read, Result, Write,
    documents::{SortOrder, sortable_time},
    dynamo::{Item, Key, QueryPage, Table, text},
    interactions::counters::CounterShard,
    schema::CatalogTable,
};

const COUNTS: &str = "COUNTS#";

fn key(author: &UserId, sort: impl Into<String>) -> Key {
    Key::new(format!("WORKS#{author}"), sort)
}

fn shelf(author: &UserId, kind: VideoKind, is_published: bool) -> Key {
    key(author, format!("{}#", name_of(&kind.counter(is_published))))
}

fn scheduled(author: &UserId, kind: VideoKind) -> Key {
    key(author, format!("SCHEDULED#{}#", name_of(&kind)))
}

pub(crate) fn is_counts(item: &Item) -> bool {
    Key::of(item).1.starts_with(COUNTS)
}

fn pointers(video: &Video) -> Vec<Key> {
    let Some(author) = video.creator() else { return Vec::new() };
    let (id, listing) = (&video.id, &video.listing);
    let (is_pinned, time) =
        (listing.pinned_at.is_some(), listing.pinned_at.unwrap_or(video.shown_from()));
    let place = format!("{}#{}#{id}", u8::from(is_pinned), sortable_time(time));
    let due = listing.online_at.filter(|_| listing.is_published());
    let due = due.map(|at| {
        scheduled(author, listing.kind).with_suffix(format!("{}#{id}", sortable_time(at)))
    });
    [shelf(author, listing.kind, listing.is_published()).with_suffix(place)]
        .into_iter()
        .chain(due)
        .collect()
}

/// What edits, each a video before and after, do to their authors' lists and counts.
pub(super) fn actions(
    table: &Table<CatalogTable, Write>,
    edits: &[(Option<&Video>, &Video)],
) -> Result<Vec<TransactWriteItem>> {
    let before = || edits.iter().filter_map(|(before, _)| *before);
    let after = || edits.iter().map(|(_, after)| *after);
    let (old, new): (Vec<_>, Vec<_>) =
        (before().flat_map(pointers).collect(), after().flat_map(pointers).collect());
    let gone =
        old.iter().filter(|key| !new.contains(key)).map(|key| table.delete_action(key.clone()));
    let come = new
        .iter()
        .filter(|key| !old.contains(key))
        .map(|key| table.put_action(key.clone(), Item::new()));
    let mut actions = gone.chain(come).collect::<Result<Vec<_>>>()?;

    let (was, is) = (before().flat_map(Video::contribution), after().flat_map(Video::contribution));
    for (subject, change) in
        matinee_domain::interactions::totals::difference(was.collect(), is.collect())
    {
        let Subject::User(author) = &subject else { continue };
        actions.push(table.update_action(CounterShard::adding(
            key(author, COUNTS),
            &subject,
            &change,
        )?)?);
    }
    Ok(actions)
}

handles! {
    pub struct Works {
        table: Table<CatalogTable, Read>,
    }
}

impl Works {
    /// The pinned first, then the newest. `shelves` are kinds, each published or not.
    pub async fn page(
        &self,
        author: &UserId,
        shelves: &[(VideoKind, bool)],
        page_request: PageRequest,
    ) -> Result<Paged<VideoId>> {
        let pages = (shelves.iter()).map(|(kind, is_published)| {
            self.table.range(
                shelf(author, *kind, *is_published),
                SortOrder::Descending,
                &page_request,
            )
        });
        Ok(Paged::merged(
            try_join_all(Vec::from_iter(pages)).await?,
            SortOrder::Descending,
            page_request.limit,
        )
        .ids())
    }

    /// Up to `limit` of its creator's published videos of its kind that came before it.
    pub async fn before(&self, video: &Video, limit: usize) -> Result<Vec<VideoId>> {
        let Some(author) = video.creator() else { return Ok(Vec::new()) };
        let after = Some(format!("0#{}#{}", sortable_time(video.shown_from()), video.id));
        Ok(self
            .page(author, &[(video.listing.kind, true)], PageRequest { after, limit })
            .await?
            .into_items())
    }

    pub async fn counts(&self, author: &UserId) -> Result<Totals> {
        let shards =
            QueryPage::first(self.table.prefix(&key(author, COUNTS)).consistent_read(true)).await?;
        Ok(CounterShard::sum(shards.items)?.0)
    }

    /// How many of the published are not yet due.
    pub async fn scheduled_count(
        &self,
        author: &UserId,
        kind: VideoKind,
        now: DateTime<Utc>,
    ) -> Result<u64> {
        let Key { partition, sort } = scheduled(author, kind);
        // `$` sorts just after the `#` that follows the time, and `:` after every digit.
        let query = (self.table.partition(partition).consistent_read(true).select(Select::Count))
            .key_condition_expression("pk = :partition AND sk BETWEEN :from AND :to")
            .expression_attribute_values(":from", text(format!("{sort}{}$", sortable_time(now))))
            .expression_attribute_values(":to", text(format!("{sort}:")));
        Ok(QueryPage::first(query).await?.count as u64)
    }
}
