//! The published model, and one viewer's list from it.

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

/// Give it a new number when the file's format changes. Picks then go by affinity until the next build.
const NAME: &str = "model-v1";
const TRANSFER_WITHIN: Duration = Duration::from_secs(60);
/// A viewer's request gives up sooner, and goes by affinity.
const READ_WITHIN: Duration = Duration::from_secs(4);
const TRUSTED_FOR: TimeDelta = TimeDelta::seconds(10);
const NEWEST_KEPT_FOR: TimeDelta = TimeDelta::seconds(30);
const EVENTS_READ: usize = 2_000;
/// With fewer, a viewer is better served by the default list.
const FEWEST_VIDEOS: usize = 2;
const MOST_UNKNOWN_VIDEOS: usize = 50;
const NIGHTLY_LIST_LIFE: TimeDelta = TimeDelta::hours(26);
/// For someone new, whose next few watches say as much as all before.
const FRESH_LIST_LIFE: TimeDelta = TimeDelta::seconds(45);

pub async fn publish(files: &Files<folder::Picks, Write>, model: &Model) -> Result<usize> {
    let bytes = model.to_bytes();
    let len = bytes.len();
    files.write(NAME, bytes, TRANSFER_WITHIN).await.map(|()| len)
}

#[derive(Clone, Default)]
struct Kept {
    model: Arc<Model>,
    edition: String,
    checked_at: DateTime<Utc>,
}

type Newest = (Arc<[Item]>, DateTime<Utc>);

handles! {
    pub struct Picker {
        clock: Clock,
        files: Files<folder::Picks, Read>,
        log: BehaviourLog<Read>,
        catalog: Catalog<Read>,
        visibility_loader: VisibilityLoader,
        kept: ProcessMemory<Option<Kept>>,
        newest: ProcessMemory<Option<Newest>>,
    }
}

fn is_within(since: DateTime<Utc>, life: TimeDelta, now: DateTime<Utc>) -> bool {
    (since..since + life).contains(&now)
}

impl Picker {
    /// The model as it is published now. It is empty before the first build.
    pub async fn latest_model(&self) -> Result<Arc<Model>> {
        let (checked_at, kept) = (self.clock.now(), self.kept.lock().clone());
        let Some(edition) = self.files.version_tag(NAME).await? else { return Ok(Arc::default()) };
        let model = match kept.filter(|kept| kept.edition == edition) {
            Some(kept) => kept.model,
            None => {
                let bytes = self.files.read(NAME, READ_WITHIN).await?.unwrap_or_default();
                Arc::new(Model::from_bytes(&bytes).unwrap_or_else(|| {
                    tracing::error!("the model of picks cannot be read");
                    Model::default()
                }))
            }
        };
        *self.kept.lock() = Some(Kept { model: Arc::clone(&model), edition, checked_at });
        Ok(model)
    }

    /// The model as of a few seconds ago, or the last that could be read.
    pub async fn recent_model(&self) -> Arc<Model> {
        let kept = self.kept.lock().clone();
        if let Some(kept) =
            kept.as_ref().filter(|kept| is_within(kept.checked_at, TRUSTED_FOR, self.clock.now()))
        {
            return Arc::clone(&kept.model);
        }
        self.latest_model().await.unwrap_or_else(|error| {
            tracing::warn!(%error, "going on with the last model of picks");
            // Remembered, so that only one request in a while waits for a bucket that hangs.
            let kept = Kept { checked_at: self.clock.now(), ..kept.unwrap_or_default() };
            Arc::clone(&self.kept.lock().insert(kept).model)
        })
    }

    pub async fn events_of(&self, viewer: &UserId) -> Result<Vec<Behaviour>> {
        self.log.latest_of(viewer, EVENTS_READ).await
    }

    /// `None` if too little is known of the viewer.
    pub async fn list(
        &self,
        model: &Model,
        events: &[Behaviour],
        wanted: PicksModel,
        is_nightly: bool,
    ) -> Result<Option<PickList>> {
        let rank = |model: &Model| {
            let history = ViewerHistory::of(events, &model.index);
            (history.video_ids(&model.index).len() >= FEWEST_VIDEOS)
                .then(|| model.rank(&history, wanted, LIST_LEN))
        };
        let met = BTreeSet::from_iter(events.iter().map(|event| &event.video_id));
        let picks = match rank(model) {
            None if met.len() >= FEWEST_VIDEOS => {
                rank(&self.untrained(met.into_iter().take(MOST_UNKNOWN_VIDEOS).collect()).await?)
            }
            picks => picks,
        };
        let fresh_until =
            self.clock.now() + if is_nightly { NIGHTLY_LIST_LIFE } else { FRESH_LIST_LIFE };
        Ok(picks.map(|Picks { model, videos }| PickList { videos, wanted, model, fresh_until }))
    }

    /// For videos that are newer than the model: these and the catalogue's newest, with nothing learned.
    pub async fn untrained(&self, videos: Vec<&VideoId>) -> Result<Model> {
        let (now, kept) = (self.clock.now(), self.newest.lock().clone());
        let newest = match kept.filter(|(_, read_at)| is_within(*read_at, NEWEST_KEPT_FOR, now)) {
            Some((newest, _)) => newest,
            None => {
                let newest = Arc::from(
                    self.items(self.catalog.candidate_pool(now).await?.iter().collect()).await?,
                );
                Arc::clone(&self.newest.lock().insert((newest, now)).0)
            }
        };
        Ok(Trainer::default()
            .train(self.items(videos).await?.into_iter().chain(newest.iter().cloned()).collect()))
    }

    async fn items(&self, ids: Vec<&VideoId>) -> Result<Vec<Item>> {
        let (videos, mut context) = (self.catalog.shown(ids).await?, VisibilityContext::default());
        self.visibility_loader
            .extend(&mut context, videos.iter().map(|video| &video.listing).collect())
            .await?;
        Ok(videos.iter().map(|video| Item::new(video, context.drama_of(&video.listing))).collect())
    }
}
