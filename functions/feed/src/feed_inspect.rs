//! `feed-inspect`: staff read the queue, and ask why a video is where it is.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use matinee_base::{Clock, handles};
use matinee_domain::{
    DramaId, VideoId,
    catalog::{video::Video, visibility::VisibilityContext},
    feed::{CHUNK_LEN, Manifest, Obstacle, Pool},
    interactions::counts::Counts,
};
use matinee_runtime::{
    Function,
    http::{
        Cursor, ErrorCode, Id, Json, List, Paging, Problem, Query, Reply, Routes, State, routes,
    },
};
use matinee_store::{
    Read,
    catalog::{Catalog, Dramas, ModuleRecords},
    feed::FeedQueue,
    operations::settings::SettingsStore,
};
use serde::Serialize;
use utoipa::ToSchema;

pub fn function() -> Function {
    let routes =
        Routes::new().routes(routes!(list_feed_entries)).routes(routes!(explain_feed_video));
    Function::endpoint("feed-inspect", routes).timeout_seconds(29)
}

const CURSOR: Cursor<usize> = Cursor::of("admin/feed/entries");

handles! {
    struct Inspector {
        clock: Clock,
        settings: SettingsStore<Read>,
        catalog: Catalog<Read>,
        dramas: Dramas<Read>,
        modules: ModuleRecords<Read>,
        queues: FeedQueue,
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct FeedEntry {
    video_id: VideoId,
    /// From 1. `null` when the current queue lacks it; with no obstacle, the next build takes it.
    #[schema(required)]
    position: Option<usize>,
    /// A drama's own, for its episode. So are the next four.
    title: String,
    #[schema(required)]
    cover_url: Option<String>,
    /// As of now. The queue is in the order of the scores when it was built.
    score: u64,
    #[schema(required)]
    approved_at: Option<DateTime<Utc>>,
    pool: Pool,
    /// The video's own.
    counts: Counts,
    #[schema(required)]
    drama_id: Option<DramaId>,
    /// The video that stands for that drama in the feed.
    #[schema(required)]
    lead_video_id: Option<VideoId>,
    /// What keeps it from viewers. One that is in the queue all the same is skipped when read.
    obstacles: Vec<Obstacle>,
}

impl Inspector {
    async fn queue(&self) -> Result<Option<Manifest>, Problem> {
        Ok(self.queues.latest().await?.filter(|queue| queue.is_live(self.clock.now())))
    }

    async fn chunk(&self, queue: &Manifest, number: usize) -> Result<Arc<[VideoId]>, Problem> {
        let mut chunks =
            Some(self.queues.chunks(queue.version)).filter(|kept| kept.contains_key(&number));
        if chunks.is_none() {
            chunks = self.queues.load(queue, number).await?;
        }
        let chunk = chunks.and_then(|chunks| chunks.get(&number).cloned());
        chunk.ok_or_else(|| {
            Problem::new(
                ErrorCode::QueueIncomplete,
                "Redis has lost part of the queue. Rebuild it.",
            )
        })
    }

    async fn position(&self, queue: &Manifest, video: &VideoId) -> Result<Option<usize>, Problem> {
        for number in 0..queue.chunk_count() {
            if let Some(place) = self.chunk(queue, number).await?.iter().position(|id| id == video)
            {
                return Ok(Some(number * CHUNK_LEN + place + 1));
            }
        }
        Ok(None)
    }

    async fn describe(
        &self,
        placed: Vec<(Video, Option<usize>)>,
        queue: Option<&Manifest>,
    ) -> Result<Vec<FeedEntry>, Problem> {
        let drama_ids =
            placed.iter().filter_map(|(video, _)| video.listing.drama_id.as_ref()).collect();
        let (settings, modules, dramas) = futures::try_join!(
            self.settings.latest(),
            self.modules.all(),
            self.dramas.each(drama_ids)
        )?;
        let context = VisibilityContext {
            modules: Arc::new(modules.into_iter().collect()),
            dramas: dramas.into_iter().map(|drama| (drama.id.clone(), Arc::new(drama))).collect(),
            ..VisibilityContext::default()
        };
        let now = self.clock.now();
        let entry = |(Video { id, listing, content, baseline, tally, .. }, position): (
            Video,
            Option<usize>,
        )| {
            let drama = context.drama_of(&listing);
            let (title, cover_url, score, approved_at) = match drama {
                Some(drama) => (
                    drama.details.title.clone(),
                    drama.details.cover_url.clone(),
                    drama.score(),
                    drama.latest_published_at(now),
                ),
                None => {
                    (content.title, content.cover_url, tally.score(baseline), listing.approved_at)
                }
            };
            FeedEntry {
                position,
                title,
                cover_url,
                score,
                approved_at,
                pool: Pool::of(approved_at, position.and(queue).map_or(now, |queue| queue.read_at)),
                counts: tally.shown(baseline),
                lead_video_id: drama.and_then(|drama| drama.lead_video_at(now)).cloned(),
                obstacles: Obstacle::find_all(
                    &id,
                    &listing,
                    &context,
                    settings.feed.surface(),
                    now,
                ),
                drama_id: listing.drama_id,
                video_id: id,
            }
        };
        Ok(placed.into_iter().map(entry).collect())
    }
}

/// List the current queue, from its head
#[utoipa::path(
    get, path = "/v1/admin/feed/entries", tag = "Feed", security(("staff" = [])),
    params(Paging), responses((status = 200, body = List<FeedEntry>), (status = 409, description = "Redis has lost part of the queue")),
)]
async fn list_feed_entries(
    State(inspector): State<Arc<Inspector>>,
    Query(Paging { limit, cursor }): Query<Paging>,
) -> Reply<List<FeedEntry>> {
    let first = cursor.map(|cursor| CURSOR.decode(&cursor)).transpose()?.unwrap_or(0);
    let Some(queue) = inspector.queue().await? else { return Ok(List::single_page([])) };
    let (end, mut ids) = (first.saturating_add(limit.get()).min(queue.size), Vec::new());
    for offset in first..end {
        ids.extend(
            inspector.chunk(&queue, offset / CHUNK_LEN).await?.get(offset % CHUNK_LEN).cloned(),
        );
    }
    let position =
        |video: &Video| ids.iter().position(|id| *id == video.id).map(|place| first + place + 1);
    let mut placed =
        Vec::from_iter(inspector.catalog.videos(&ids).await?.into_iter().map(|video| {
            let position = position(&video);
            (video, position)
        }));
    placed.sort_by_key(|(_, position)| *position);
    let items = inspector.describe(placed, Some(&queue)).await?;
    Ok(Json(List { items, next_cursor: (end < queue.size).then(|| CURSOR.encode(&end)) }))
}

/// Ask why a video is where it is in the queue, or is absent
#[utoipa::path(
    get, path = "/v1/admin/feed/videos/{id}", tag = "Feed", security(("staff" = [])),
    params(("id" = VideoId, Path)), responses((status = 200, body = FeedEntry), (status = 409, description = "Redis has lost part of the queue")),
)]
async fn explain_feed_video(
    State(inspector): State<Arc<Inspector>>,
    Id(id): Id<VideoId>,
) -> Reply<FeedEntry> {
    let not_found = || Problem::not_found("video");
    let (video, queue) =
        (inspector.catalog.video(&id).await?.ok_or_else(not_found)?, inspector.queue().await?);
    let position = match &queue {
        Some(queue) => inspector.position(queue, &id).await?,
        None => None,
    };
    inspector
        .describe(vec![(video, position)], queue.as_ref())
        .await?
        .pop()
        .map(Json)
        .ok_or_else(not_found)
}
