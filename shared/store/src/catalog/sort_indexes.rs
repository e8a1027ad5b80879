//! The orders in which videos and dramas are listed.
//!
//! Each item names the lists that it is in and its place there. A place ends with an id, so nothing
//! ties, and a page of ids is one query of an index that holds nothing else.

use chrono::{DateTime, Utc};
use futures::future::try_join_all;
use matinee_base::handles;
use matinee_domain::{
    ActivityId, DramaId, Fingerprint, ModuleId, VideoId,
    catalog::{
        drama::{Drama, Facet},
        video::{MAX_PIN_RANK, Video},
    },
    conversion::is_listed_as_vip_content,
};

use super::SHARDS;
use crate::{
    PageRequest, Paged, Read, Result,
    documents::{IndexList, SortOrder, sortable_time},
    dynamo::Table,
    schema::{BY_PIN, BY_RELEASE, BY_SCORE, BY_SUBJECT, BY_TIME, CHANGES, CatalogTable, NEWEST},
};

#[derive(Clone, Copy, Debug)]
pub enum ModuleOrder {
    Latest,
    Hot,
    Pinned,
}

impl ModuleOrder {
    fn list(self, of: &str, module: &ModuleId) -> IndexList {
        let index = match self {
            Self::Latest => &BY_TIME,
            Self::Hot => &BY_SCORE,
            Self::Pinned => &BY_PIN,
        };
        IndexList::new(index, format!("{of}#{module}"))
    }
}

/// An entry of the catalogue's log of changes.
#[derive(Clone, Debug, PartialEq)]
pub enum CatalogChange {
    Video(VideoId),
    Drama(DramaId),
}

fn newest(shard: u32) -> IndexList {
    IndexList::new(&NEWEST, shard.to_string())
}

fn changes(shard: u32) -> IndexList {
    IndexList::new(&CHANGES, shard.to_string())
}

fn activity(id: &ActivityId) -> IndexList {
    IndexList::new(&BY_SUBJECT, format!("ACTIVITY#{id}"))
}

pub(super) fn dramas(facet: Option<&Facet>) -> IndexList {
    IndexList::new(&BY_SUBJECT, format!("DRAMAS#{}", serde_json::json!(facet)))
}

fn releases() -> IndexList {
    IndexList::new(&BY_RELEASE, "DRAMAS".to_owned())
}

fn vip(shard: u32) -> IndexList {
    IndexList::new(&BY_RELEASE, format!("VIP#{shard}"))
}

fn shard_of(id: &str) -> u32 {
    Fingerprint::of(id).shard(SHARDS)
}

pub(super) fn by_score(score: u64, id: &str) -> String {
    format!("{score:020}#{id}")
}

/// Those without a rank come after all that have one.
fn by_pin(rank: Option<i64>, approved_at: Option<DateTime<Utc>>, id: &str) -> String {
    let rank = rank.map_or(0, |rank| rank + MAX_PIN_RANK + 1);
    format!("{rank:017}#{}#{id}", sortable_time(approved_at.unwrap_or_default()))
}

/// How long a write may take to appear in the log: its function's time for it, and the index's lag.
const LOG_SETTLING: chrono::TimeDelta = chrono::TimeDelta::seconds(45);

/// Where the log stands at a time on the system's clock.
fn log_place(at: DateTime<Utc>) -> String {
    sortable_time(at)
}

/// The place in the log before which no more changes will appear. Take it before reading.
pub struct ChangeLogWatermark(String);

impl ChangeLogWatermark {
    pub fn now() -> Self {
        Self(log_place(Utc::now() - LOG_SETTLING))
    }

    /// Where the next reading may start, once this one has come to `page_request`, or to the log's end.
    pub fn bookmark(&self, page_request: &PageRequest) -> String {
        page_request.after.as_ref().map_or(&self.0, |last| last.min(&self.0)).clone()
    }
}

/// What is approved and public is listed, and what is not yet due is left out when it is read.
pub(super) fn of_video(video: &Video, logged_at: DateTime<Utc>) -> Vec<(IndexList, String)> {
    let (id, listing) = (video.id.as_str(), &video.listing);
    let mut places = vec![(changes(shard_of(id)), format!("{}#V#{id}", log_place(logged_at)))];
    if !listing.is_published() {
        return places;
    }
    let by_time = format!("{}#{id}", sortable_time(video.shown_from()));
    places.extend(video.content.activity_id.iter().map(|id| (activity(id), by_time.clone())));
    let by_approval = || format!("{}#{id}", sortable_time(listing.approved_at.unwrap_or_default()));
    places.extend(is_listed_as_vip_content(video).then(|| (vip(shard_of(id)), by_approval())));
    // A drama stands for its episodes.
    if listing.drama_id.is_none() {
        places.push((newest(shard_of(id)), by_time.clone()));
        if let Some(module) = &listing.module_id {
            places.extend([
                (ModuleOrder::Latest.list("VIDEOS", module), by_time),
                (
                    ModuleOrder::Hot.list("VIDEOS", module),
                    by_score(video.tally.score(video.baseline), id),
                ),
                (
                    ModuleOrder::Pinned.list("VIDEOS", module),
                    by_pin(listing.pin_rank, listing.approved_at, id),
                ),
            ]);
        }
    }
    places
}

pub(super) fn by_publication(drama: &Drama) -> String {
    let times = [drama.published_at.unwrap_or_default(), drama.updated_at, drama.created_at];
    format!("{}#{}", times.map(sortable_time).join("#"), drama.id)
}

pub(super) fn of_drama(drama: &Drama) -> Vec<(IndexList, String)> {
    let (id, details) = (drama.id.as_str(), &drama.details);
    let mut places =
        vec![(changes(shard_of(id)), format!("{}#D#{id}", log_place(drama.logged_at)))];
    places.extend(
        drama.next_release_at.map(|at| (releases(), format!("{}#{id}", sortable_time(at)))),
    );
    if !details.is_published() {
        return places;
    }
    let by_time = by_publication(drama);
    places.push((dramas(None), by_time.clone()));
    places
        .extend(drama.lead.iter().map(|lead| (newest(shard_of(id)), format!("{by_time}#{lead}"))));
    if let Some(module) = &details.module_id {
        places.extend([
            (ModuleOrder::Latest.list("DRAMAS", module), by_time),
            (ModuleOrder::Hot.list("DRAMAS", module), by_score(drama.score(), id)),
            (
                ModuleOrder::Pinned.list("DRAMAS", module),
                by_pin(details.pin_rank, details.approved_at, id),
            ),
        ]);
    }
    places
}

handles! {
    /// Pages of ids. They may lag a write, usually by under a second.
    pub struct SortIndexes {
        table: Table<CatalogTable, Read>,
    }
}

impl SortIndexes {
    pub async fn module_videos(
        &self,
        module: &ModuleId,
        order: ModuleOrder,
        page_request: PageRequest,
    ) -> Result<Paged<VideoId>> {
        Ok(self
            .table
            .list(order.list("VIDEOS", module), SortOrder::Descending, &page_request)
            .await?
            .ids())
    }

    pub async fn module_dramas(
        &self,
        module: &ModuleId,
        order: ModuleOrder,
        page_request: PageRequest,
    ) -> Result<Paged<DramaId>> {
        Ok(self
            .table
            .list(order.list("DRAMAS", module), SortOrder::Descending, &page_request)
            .await?
            .ids())
    }

    /// Videos, and each drama's lead.
    pub async fn newest(&self, page_request: PageRequest) -> Result<Paged<VideoId>> {
        Ok(self.sharded(newest, SortOrder::Descending, &page_request).await?.ids())
    }

    /// The latest approved first.
    pub async fn vip_videos(&self, page_request: PageRequest) -> Result<Paged<VideoId>> {
        Ok(self.sharded(vip, SortOrder::Descending, &page_request).await?.ids())
    }

    pub async fn activity(
        &self,
        id: &ActivityId,
        page_request: PageRequest,
    ) -> Result<Paged<VideoId>> {
        Ok(self.table.list(activity(id), SortOrder::Descending, &page_request).await?.ids())
    }

    /// The latest published first.
    pub async fn dramas(
        &self,
        facet: Option<&Facet>,
        page_request: PageRequest,
    ) -> Result<Paged<DramaId>> {
        Ok(self.table.list(dramas(facet), SortOrder::Descending, &page_request).await?.ids())
    }

    /// Up to `limit` dramas that have an episode which came due by `now`.
    pub async fn due_dramas(&self, now: DateTime<Utc>, limit: usize) -> Result<Vec<DramaId>> {
        // `$` sorts just after the `#` that follows the time.
        let page_request = PageRequest { after: Some(format!("{}$", sortable_time(now))), limit };
        Ok(self
            .table
            .list(releases(), SortOrder::Descending, &page_request)
            .await?
            .ids()
            .into_items())
    }

    /// What was last written after a place in the log, the earliest first, each with its place.
    pub async fn changes(
        &self,
        page_request: &PageRequest,
    ) -> Result<Paged<(String, CatalogChange)>> {
        Ok(self.sharded(changes, SortOrder::Ascending, page_request).await?.sort_keys().filter_map(
            |place| {
                let changed = match place.split_once('#')?.1.split_once('#')? {
                    ("D", id) => CatalogChange::Drama(id.parse().ok()?),
                    (_, id) => CatalogChange::Video(id.parse().ok()?),
                };
                Some((place, changed))
            },
        ))
    }

    async fn sharded(
        &self,
        list: fn(u32) -> IndexList,
        order: SortOrder,
        page_request: &PageRequest,
    ) -> Result<Paged<crate::dynamo::Item>> {
        let shards = (0..SHARDS).map(|shard| self.table.list(list(shard), order, page_request));
        Ok(Paged::merged(try_join_all(shards).await?, order, page_request.limit))
    }
}
