//! `picks-build`: trains the recommender on the last 30 days, and asks for the active viewers'
//! lists of picks.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use chrono::{DateTime, Utc};
use futures::{StreamExt, TryStreamExt, stream};
use matinee_base::{Clock, handles};
use matinee_domain::{
    Day, UserId, VideoId,
    catalog::visibility::{Surface, VisibilityContext},
    discovery::behaviour::{LOG_RETENTION, SHARDS},
    event::Event,
    settings::Settings,
};
use matinee_recommender::{Item, ItemIndex, Trainer, ViewerHistory};
use matinee_runtime::{Failure, Function};
use matinee_store::{
    Read, Result, Write,
    catalog::{Catalog, VisibilityLoader},
    discovery::{behaviour::BehaviourLog, picks::PickLists},
    files::{Files, folder},
    operations::settings::SettingsStore,
    sqs::{EventPublisher, topic},
};
use serde::Serialize;

use crate::{LIST_LEN, picker};

pub fn function() -> Function {
    Function::nightly_job("picks-build", 3, run).memory_mb(3008)
}

const VIEWERS_PER_MESSAGE: usize = 200;
/// Only this many shards' events are in memory at a time.
const PARALLEL_SHARDS: usize = 4;

handles! {
    struct PicksBuild {
        clock: Clock,
        settings: SettingsStore<Read>,
        catalog: Catalog<Read>,
        visibility_loader: VisibilityLoader,
        log: BehaviourLog<Read>,
        files: Files<folder::Picks, Write>,
        lists: PickLists,
        publisher: EventPublisher<topic::Picks>,
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    videos: usize,
    events: usize,
    active_viewers: usize,
    batches: usize,
    model_bytes: usize,
}

struct TrainingData {
    trainer: Trainer,
    events: usize,
    active_viewers: Vec<UserId>,
}

async fn run(job: Arc<PicksBuild>) -> std::result::Result<Report, Failure> {
    let settings = job.settings.latest().await?;
    let now = job.clock.now();
    let (index, top_scored) = job.read_catalog(now).await?;
    let videos = index.items().len();
    let TrainingData { trainer, events, active_viewers: active } =
        job.read_log(&index, &settings, now).await?;
    let model = tokio::task::spawn_blocking(|| trainer.train(index))
        .await
        .map_err(|error| Failure::Retry(error.to_string()))?;
    let model_bytes = picker::publish_model(&job.files, &model).await?;

    job.lists.set_default(&top_scored).await?;
    let batches = active
        .chunks(VIEWERS_PER_MESSAGE)
        .map(|viewers| Event::PicksWanted { viewer_ids: viewers.to_vec(), is_nightly: true });
    let batches = Vec::from_iter(batches);
    job.publisher.publish_all(&batches).await?;
    Ok(Report { videos, events, active_viewers: active.len(), batches: batches.len(), model_bytes })
}

impl PicksBuild {
    /// Returns the index of what may be recommended now, and the best of it by score with each
    /// drama once.
    async fn read_catalog(&self, now: DateTime<Utc>) -> Result<(ItemIndex, Vec<VideoId>)> {
        let (modules, dramas) = futures::try_join!(
            self.visibility_loader.modules.recent(),
            self.visibility_loader.dramas.stream_all().try_collect::<Vec<_>>()
        )?;
        let context = VisibilityContext {
            modules,
            dramas: dramas.into_iter().map(|drama| (drama.id.clone(), Arc::new(drama))).collect(),
            ..VisibilityContext::default()
        };
        let shown = context
            .dramas
            .values()
            .filter(|drama| context.shows_drama(drama, Surface::Recommended, now));
        let mut scored =
            Vec::from_iter(shown.filter_map(|drama| {
                Some((Reverse(drama.score()), drama.lead_video_at(now)?.clone()))
            }));

        let mut pages = self.catalog.rankings();
        let mut items = Vec::new();
        while let Some(page) = pages.try_next().await? {
            let shown = page.iter().filter(|video| {
                context.shows_ignoring_creator(&video.id, &video.listing, Surface::Recommended, now)
            });
            for video in self.catalog.list_fields_of(shown.map(|video| &video.id).collect()).await?
            {
                items.push(Item::new(&video, context.drama_of(&video.listing)));
                if video.listing.drama_id.is_none() {
                    scored.push((Reverse(video.tally.score(video.baseline)), video.id));
                }
            }
        }
        scored.sort_unstable();
        Ok((
            items.into_iter().collect(),
            scored.into_iter().take(LIST_LEN).map(|(_, id)| id).collect(),
        ))
    }

    /// Reads each viewer's history from the log.
    async fn read_log(
        &self,
        index: &ItemIndex,
        settings: &Settings,
        now: DateTime<Utc>,
    ) -> Result<TrainingData> {
        let mut data =
            TrainingData { trainer: Trainer::default(), events: 0, active_viewers: Vec::new() };
        let shards = Vec::from_iter((0..SHARDS).map(|shard| {
            self.log.stream_shard(shard, now - LOG_RETENTION..now + LOG_RETENTION).try_concat()
        }));
        let mut shards = stream::iter(shards).buffer_unordered(PARALLEL_SHARDS);
        while let Some(events) = shards.try_next().await? {
            let mut by_viewer = BTreeMap::<_, Vec<_>>::new();
            for event in &events {
                by_viewer.entry(&event.user_id).or_default().push(event);
            }
            for (viewer, events) in by_viewer {
                let days = BTreeSet::from_iter(
                    events.iter().map(|event| Day::of(event.at, settings.time_zone)),
                );
                if days.len() >= settings.picks.min_active_days as usize {
                    data.active_viewers.push(viewer.clone());
                }
                data.trainer.add(viewer, ViewerHistory::of(events, index));
            }
            data.events += events.len();
        }
        Ok(data)
    }
}
