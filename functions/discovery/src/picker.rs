//! Loads the published model, and makes one viewer's list of picks from it.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use chrono::{DateTime, TimeDelta, Utc};
use matinee_base::{Clock, ProcessMemory, handles};
use matinee_domain::{
    UserId, VideoId, catalog::visibility::VisibilityContext, discovery::behaviour::Behaviour,
    settings::PicksModel,
};
use matinee_recommender::{Item, Model, Picks, Trainer, ViewerHistory};
use matinee_store::{
    Read, Result, Write,
    catalog::{Catalog, VisibilityLoader},
    discovery::{behaviour::BehaviourLog, picks::PickList},
    files::{Files, folder},
};

use crate::LIST_LEN;

/// Give this file a new number when its format changes. Picks then use the affinity model until the
/// next build.
const MODEL_FILE: &str = "model-v1";
const WRITE_TIMEOUT: Duration = Duration::from_secs(60);
/// A viewer's request waits only this long, and then uses the affinity model.
const READ_TIMEOUT: Duration = Duration::from_secs(4);
const MODEL_TTL: TimeDelta = TimeDelta::seconds(10);
const NEWEST_TTL: TimeDelta = TimeDelta::seconds(30);
const EVENTS_READ: usize = 2_000;
/// A viewer who has interacted with fewer videos is better served by the default list.
const MIN_VIDEOS: usize = 2;
const MAX_UNKNOWN_VIDEOS: usize = 50;
const NIGHTLY_LIST_TTL: TimeDelta = TimeDelta::hours(26);
/// A list that is made on request expires quickly, because a new viewer's next few watches say as
/// much as all before.
const ON_REQUEST_LIST_TTL: TimeDelta = TimeDelta::seconds(45);

pub async fn publish_model(files: &Files<folder::Picks, Write>, model: &Model) -> Result<usize> {
    let bytes = model.to_bytes();
    let len = bytes.len();
    files.write(MODEL_FILE, bytes, WRITE_TIMEOUT).await?;
    Ok(len)
}

#[derive(Clone, Default)]
struct CachedModel {
    model: Arc<Model>,
    version_tag: String,
    checked_at: DateTime<Utc>,
}

type NewestItems = (Arc<[Item]>, DateTime<Utc>);

handles! {
    pub struct PicksGenerator {
        clock: Clock,
        files: Files<folder::Picks, Read>,
        log: BehaviourLog<Read>,
        catalog: Catalog<Read>,
        visibility_loader: VisibilityLoader,
        cached: ProcessMemory<Option<CachedModel>>,
        newest: ProcessMemory<Option<NewestItems>>,
    }
}

fn is_fresh(since: DateTime<Utc>, ttl: TimeDelta, now: DateTime<Utc>) -> bool {
    (since..since + ttl).contains(&now)
}

impl PicksGenerator {
    /// Returns the model that is published now. It is empty before the first build.
    pub async fn latest_model(&self) -> Result<Arc<Model>> {
        let checked_at = self.clock.now();
        let cached = self.cached.lock().clone();
        let Some(version_tag) = self.files.version_tag(MODEL_FILE).await? else {
            return Ok(Arc::default());
        };
        let model = match cached.filter(|cached| cached.version_tag == version_tag) {
            Some(cached) => cached.model,
            None => {
                let bytes = self.files.read(MODEL_FILE, READ_TIMEOUT).await?.unwrap_or_default();
                Arc::new(Model::from_bytes(&bytes).unwrap_or_else(|| {
                    tracing::error!("the model of picks cannot be read");
                    Model::default()
                }))
            }
        };
        *self.cached.lock() =
            Some(CachedModel { model: Arc::clone(&model), version_tag, checked_at });
        Ok(model)
    }

    /// Returns the model as of a few seconds ago, or else the last one that could be read.
    pub async fn recent_model(&self) -> Arc<Model> {
        let cached = self.cached.lock().clone();
        if let Some(cached) = cached
            .as_ref()
            .filter(|cached| is_fresh(cached.checked_at, MODEL_TTL, self.clock.now()))
        {
            return Arc::clone(&cached.model);
        }
        self.latest_model().await.unwrap_or_else(|error| {
            tracing::warn!(%error, "going on with the last model of picks");
            // The failed check is remembered, so that only one request in a while waits for a
            // bucket that hangs.
            let cached = CachedModel { checked_at: self.clock.now(), ..cached.unwrap_or_default() };
            Arc::clone(&self.cached.lock().insert(cached).model)
        })
    }

    pub async fn events_of(&self, viewer: &UserId) -> Result<Vec<Behaviour>> {
        self.log.latest_of(viewer, EVENTS_READ).await
    }

    /// Makes a viewer's list from their events, or returns `None` if too little is known about
    /// them.
    pub async fn generate_list(
        &self,
        model: &Model,
        events: &[Behaviour],
        wanted: PicksModel,
        is_nightly: bool,
    ) -> Result<Option<PickList>> {
        let rank = |model: &Model| {
            let history = ViewerHistory::of(events, &model.index);
            if history.video_ids(&model.index).len() < MIN_VIDEOS {
                return None;
            }
            Some(model.rank(&history, wanted, LIST_LEN))
        };
        let video_ids = BTreeSet::from_iter(events.iter().map(|event| &event.video_id));
        let picks = match rank(model) {
            None if video_ids.len() >= MIN_VIDEOS => rank(
                &self
                    .cold_start_model(video_ids.into_iter().take(MAX_UNKNOWN_VIDEOS).collect())
                    .await?,
            ),
            picks => picks,
        };
        let fresh_until =
            self.clock.now() + if is_nightly { NIGHTLY_LIST_TTL } else { ON_REQUEST_LIST_TTL };
        Ok(picks.map(|Picks { model, videos }| PickList { videos, wanted, model, fresh_until }))
    }

    /// Returns an untrained model of these videos and the catalogue's newest, for videos that the
    /// published model does not know.
    pub async fn cold_start_model(&self, videos: Vec<&VideoId>) -> Result<Model> {
        let now = self.clock.now();
        let cached = self.newest.lock().clone();
        let newest = match cached.filter(|(_, read_at)| is_fresh(*read_at, NEWEST_TTL, now)) {
            Some((newest, _)) => newest,
            None => {
                let newest: Arc<[Item]> = Arc::from(
                    self.items(self.catalog.candidate_pool(now).await?.iter().collect()).await?,
                );
                Arc::clone(&self.newest.lock().insert((newest, now)).0)
            }
        };
        let mut items = self.items(videos).await?;
        items.extend(newest.iter().cloned());
        Ok(Trainer::default().train(items.into_iter().collect()))
    }

    async fn items(&self, ids: Vec<&VideoId>) -> Result<Vec<Item>> {
        let videos = self.catalog.list_fields_of(ids).await?;
        let mut context = VisibilityContext::default();
        self.visibility_loader
            .extend(&mut context, videos.iter().map(|video| &video.listing).collect())
            .await?;
        Ok(videos.iter().map(|video| Item::new(video, context.drama_of(&video.listing))).collect())
    }
}
