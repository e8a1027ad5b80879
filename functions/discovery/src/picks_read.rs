//! `picks-read`: a few videos for this viewer, from the best source that has any.

use std::sync::Arc;

use matinee_app::{
    candidate_filter::CandidateFilter,
    cards::{Card, Cards, VideoBatch},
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

use crate::{LIST_LEN, picker::Picker};

pub fn function() -> Function {
    Function::endpoint("picks-read", Routes::new().routes(routes!(read_picks))).memory_mb(1024)
}

const USUAL_LIMIT: usize = 4;
const LOADED: &str = "{picks}:v1:loaded";

handles! {
    struct PicksRead {
        clock: Clock,
        settings: SettingsStore<Read>,
        lists: PickLists,
        picker: Picker,
        queues: FeedQueue,
        positions: FeedPositions,
        cache: SharedCache,
        catalog: Catalog<Read>,
        candidate_filter: CandidateFilter,
        cards: Cards,
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct HowMany {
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
    /// The newest videos, which one request loads for all.
    Database,
    Empty,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct PicksPage {
    items: Vec<Card>,
    /// Always `null`. What the viewer watches gives way to the next best.
    #[schema(required)]
    next_cursor: Option<String>,
    /// Of the first card. The later sources fill a page that it leaves short.
    source: PicksSource,
    /// For `PERSONAL`, the model that made the list.
    model: Option<PicksModel>,
}

/// Read a few videos that the viewer may like
///
/// None is one that they have watched, liked or dismissed, or that the feed has lately served them.
#[utoipa::path(
    get, path = "/v1/picks", tag = "Discovery", security((), ("viewer" = [])),
    params(HowMany), responses((status = 200, body = PicksPage)),
)]
async fn read_picks(
    State(reader): State<Arc<PicksRead>>,
    viewer: Option<Viewer>,
    Query(HowMany { limit }): Query<HowMany>,
) -> Reply<PicksPage> {
    let (settings, viewer) =
        (reader.settings.recent().await?, viewer.as_ref().map(|Viewer(id)| id));
    let limit = limit.map_or(USUAL_LIMIT, Limit::get);
    let mut search = Search { reader: &reader, has_redis: true, skips: SkipList::default() };
    let own = match viewer {
        Some(viewer) => search.own_list(viewer, &settings).await?,
        None => None,
    };

    let (mut video_batch, mut chosen, mut source) =
        (VideoBatch::new(viewer), Vec::new(), PicksSource::Empty);
    for tier in
        [PicksSource::Personal, PicksSource::Default, PicksSource::Random, PicksSource::Database]
    {
        let candidates = match tier {
            PicksSource::Personal => {
                own.as_ref().map(|list| list.videos.clone()).unwrap_or_default()
            }
            PicksSource::Default => {
                search.in_redis(reader.lists.default()).await.flatten().unwrap_or_default().to_vec()
            }
            PicksSource::Random => {
                search.in_redis(reader.lists.random(reader.draw())).await.unwrap_or_default()
            }
            _ => reader.loaded(search.has_redis).await?,
        };
        // A viewer who has met nearly all has a short list, and the others would bring those back.
        if let Some(viewer) = viewer.filter(|_| tier == PicksSource::Default && own.is_some()) {
            reader
                .picker
                .events_of(viewer)
                .await?
                .iter()
                .for_each(|event| search.skips.take((&event.video_id).into()));
        }
        let found = reader
            .candidate_filter
            .choose(
                &reader.cards,
                &mut video_batch,
                &mut search.skips,
                &candidates,
                (Surface::Recommended, limit - chosen.len()),
            )
            .await?;
        if chosen.is_empty() && !found.is_empty() {
            source = tier;
        }
        chosen.extend(found);
        if chosen.len() == limit {
            break;
        }
    }
    let model = own.map(|list| list.model).filter(|_| source == PicksSource::Personal);
    Ok(Json(PicksPage {
        items: reader.cards.present(video_batch, &chosen, Surface::Recommended).await,
        next_cursor: None,
        source,
        model,
    }))
}

/// One request's search, which stops asking Redis once it has failed.
struct Search<'a> {
    reader: &'a PicksRead,
    has_redis: bool,
    skips: SkipList,
}

impl Search<'_> {
    async fn in_redis<T>(&mut self, call: impl Future<Output = Result<T>>) -> Option<T> {
        self.has_redis.then_some(())?;
        let outcome =
            call.await.inspect_err(|error| tracing::warn!(%error, "picking without Redis"));
        self.has_redis = outcome.is_ok();
        outcome.ok()
    }

    /// The stored one if it is fresh, or else one that is made now.
    async fn own_list(&mut self, viewer: &UserId, settings: &Settings) -> Result<Option<PickList>> {
        let PicksRead { clock, lists, picker, positions, .. } = self.reader;
        let (wanted, now) = (settings.picks.model, clock.now());
        let stored = self
            .in_redis(async { futures::try_join!(lists.of(viewer), positions.seen_log(viewer)) })
            .await;
        let (stored, seen_log) = stored.unwrap_or_default();
        self.skips = SkipList::new(&seen_log, settings.feed.remembered_days(), now);
        if let Some(list) = stored.filter(|list| list.is_fresh(wanted, now)) {
            return Ok(Some(list));
        }
        let events = picker.events_of(viewer).await?;
        events.iter().for_each(|event| self.skips.take((&event.video_id).into()));
        if events.is_empty() {
            return Ok(None);
        }
        let list = picker.list(&*picker.recent_model().await, &events, wanted, false).await?;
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
    async fn draw(&self) -> Result<Vec<VideoId>> {
        let Some(queue) = self.queues.current().await?.filter(|queue| queue.size > 0) else {
            return Ok(Vec::new());
        };
        let number = rand::random_range(0..queue.size) / matinee_domain::feed::CHUNK_LEN;
        let chunks = self.queues.load(&queue, number).await?;
        Ok(chunks
            .and_then(|chunks| chunks.get(&number).map(|videos| sample(videos)))
            .unwrap_or_default())
    }

    /// An empty catalogue is remembered too. Without Redis, each process loads for itself.
    async fn loaded(&self, has_redis: bool) -> Result<Vec<VideoId>> {
        let load = async |_| Ok(sample(&self.catalog.candidate_pool(self.clock.now()).await?));
        if has_redis {
            self.cache.get(LOADED, 10_000..=14_000, load).await
        } else {
            load(false).await
        }
    }
}
