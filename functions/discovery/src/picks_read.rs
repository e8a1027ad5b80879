//! `picks-read`: recommends a few videos to a viewer, from the best source that has any.

use std::sync::Arc;

use matinee_app::{
    candidate_filter::CandidateFilter,
    cards::{Card, CardLoader, VideoBatch},
};
use matinee_base::{Clock, handles};
use matinee_domain::{
    UserId, VideoId,
    catalog::visibility::Surface,
    feed::SkipList,
    settings::{PicksModel, Settings},
};
use matinee_runtime::{
    Function,
    http::{Json, Limit, Query, Reply, Routes, State, Viewer, routes},
};
use matinee_store::{
    Read, Result,
    catalog::Catalog,
    discovery::picks::{PickList, PickLists},
    feed::{FeedPositions, FeedQueue},
    operations::settings::SettingsStore,
    shared_cache::SharedCache,
};
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{LIST_LEN, picker::PicksGenerator};

pub fn function() -> Function {
    Function::endpoint("picks-read", Routes::new().routes(routes!(read_picks))).memory_mb(1024)
}

const DEFAULT_LIMIT: usize = 4;
const NEWEST_KEY: &str = "{picks}:v1:loaded";

handles! {
    struct PicksRead {
        clock: Clock,
        settings: SettingsStore<Read>,
        lists: PickLists,
        picker: PicksGenerator,
        queues: FeedQueue,
        positions: FeedPositions,
        cache: SharedCache,
        catalog: Catalog<Read>,
        candidate_filter: CandidateFilter,
        cards: CardLoader,
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct LimitQuery {
    #[param(value_type = Option<u32>, minimum = 1, maximum = 100, default = 4)]
    limit: Option<Limit>,
}

#[derive(Clone, Copy, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum PicksSource {
    /// The viewer's own list.
    Personal,
    /// The top-scored videos.
    Default,
    /// A draw from the feed's queue, the same for everyone for ten minutes.
    Random,
    /// A draw from the newest videos.
    Database,
    Empty,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PicksPage {
    items: Vec<Card>,
    /// Always `null`. As the viewer watches these videos, the next best take their place.
    #[schema(required)]
    next_cursor: Option<String>,
    /// Where the first card came from. If that source runs short, the later ones fill the page.
    source: PicksSource,
    /// For `PERSONAL`, the model that made the list.
    model: Option<PicksModel>,
}

/// Read a few videos that the viewer may like
///
/// It leaves out what the viewer has watched, liked or dismissed, and what the feed has served them
/// lately.
#[utoipa::path(
    get, path = "/v1/picks", tag = "Discovery", security((), ("viewer" = [])),
    params(LimitQuery), responses((status = 200, body = PicksPage)),
)]
async fn read_picks(
    State(reader): State<Arc<PicksRead>>,
    viewer: Option<Viewer>,
    Query(LimitQuery { limit }): Query<LimitQuery>,
) -> Reply<PicksPage> {
    let settings = reader.settings.recent().await?;
    let viewer = viewer.as_ref().map(|Viewer(id)| id);
    let limit = limit.map_or(DEFAULT_LIMIT, Limit::get);
    let mut request = PicksRequest { reader: &reader, has_redis: true, skips: SkipList::default() };
    let personal = match viewer {
        Some(viewer) => request.personal_list(viewer, &settings).await?,
        None => None,
    };

    let mut video_batch = VideoBatch::new(viewer);
    let mut chosen = Vec::new();
    let mut source = PicksSource::Empty;
    for next_source in
        [PicksSource::Personal, PicksSource::Default, PicksSource::Random, PicksSource::Database]
    {
        let candidates = match next_source {
            PicksSource::Personal => {
                personal.as_ref().map(|list| list.videos.clone()).unwrap_or_default()
            }
            PicksSource::Default => request
                .in_redis(reader.lists.default_list())
                .await
                .flatten()
                .unwrap_or_default()
                .to_vec(),
            PicksSource::Random => request
                .in_redis(reader.lists.get_or_store_random_list(reader.draw_from_queue()))
                .await
                .unwrap_or_default(),
            _ => reader.draw_from_newest(request.has_redis).await?,
        };
        // A viewer who has seen nearly everything has a short list. The shared lists would bring
        // those videos back, so they are skipped.
        if next_source == PicksSource::Default
            && personal.is_some()
            && let Some(viewer) = viewer
        {
            for event in reader.picker.events_of(viewer).await? {
                request.skips.take((&event.video_id).into());
            }
        }
        let found = reader
            .candidate_filter
            .choose(
                &reader.cards,
                &mut video_batch,
                &mut request.skips,
                &candidates,
                (Surface::Recommended, limit - chosen.len()),
            )
            .await?;
        if chosen.is_empty() && !found.is_empty() {
            source = next_source;
        }
        chosen.extend(found);
        if chosen.len() == limit {
            break;
        }
    }
    let model = match personal {
        Some(list) if source == PicksSource::Personal => Some(list.model),
        _ => None,
    };
    Ok(Json(PicksPage {
        items: reader.cards.present(video_batch, &chosen, Surface::Recommended).await,
        next_cursor: None,
        source,
        model,
    }))
}

/// The state of one request. It stops calling Redis after the first failure.
struct PicksRequest<'a> {
    reader: &'a PicksRead,
    has_redis: bool,
    skips: SkipList,
}

impl PicksRequest<'_> {
    async fn in_redis<T>(&mut self, call: impl Future<Output = Result<T>>) -> Option<T> {
        if !self.has_redis {
            return None;
        }
        let outcome =
            call.await.inspect_err(|error| tracing::warn!(%error, "picking without Redis"));
        self.has_redis = outcome.is_ok();
        outcome.ok()
    }

    /// Returns the viewer's stored list if it is fresh, or else makes a new one.
    async fn personal_list(
        &mut self,
        viewer: &UserId,
        settings: &Settings,
    ) -> Result<Option<PickList>> {
        let PicksRead { clock, lists, picker, positions, .. } = self.reader;
        let wanted = settings.picks.model;
        let now = clock.now();
        let stored = self
            .in_redis(async { futures::try_join!(lists.of(viewer), positions.seen_log(viewer)) })
            .await;
        let (stored, seen_log) = stored.unwrap_or_default();
        self.skips = SkipList::new(&seen_log, settings.feed.days_to_remember_served(), now);
        if let Some(list) = stored.filter(|list| list.is_fresh(wanted, now)) {
            return Ok(Some(list));
        }
        let events = picker.events_of(viewer).await?;
        for event in &events {
            self.skips.take((&event.video_id).into());
        }
        if events.is_empty() {
            return Ok(None);
        }
        let list =
            picker.generate_list(&*picker.recent_model().await, &events, wanted, false).await?;
        if let Some(list) = &list {
            self.in_redis(lists.set(viewer, list)).await;
        }
        Ok(list)
    }
}

fn sample(videos: &[VideoId]) -> Vec<VideoId> {
    videos.sample(&mut rand::rng(), LIST_LEN).cloned().collect()
}

impl PicksRead {
    async fn draw_from_queue(&self) -> Result<Vec<VideoId>> {
        let Some(queue) = self.queues.current().await?.filter(|queue| queue.size > 0) else {
            return Ok(Vec::new());
        };
        let number = rand::random_range(0..queue.size) / matinee_domain::feed::CHUNK_LEN;
        let chunks = self.queues.load_chunks(&queue, number).await?;
        Ok(chunks
            .and_then(|chunks| chunks.get(&number).map(|videos| sample(videos)))
            .unwrap_or_default())
    }

    /// Returns a draw from the newest videos. One request loads it for all, even when it is empty.
    /// Without Redis, each process loads its own.
    async fn draw_from_newest(&self, has_redis: bool) -> Result<Vec<VideoId>> {
        let load = async |_| Ok(sample(&self.catalog.candidate_pool(self.clock.now()).await?));
        if has_redis {
            self.cache.get(NEWEST_KEY, 10_000..=14_000, load).await
        } else {
            load(false).await
        }
    }
}
