//! `update-markers`: when each part of the home page last got something new.
//!
//! The app keeps what the viewer has seen, and draws a dot where this is later.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use futures::{StreamExt, TryStreamExt, stream};
use matinee_app::cards::{Cards, VideoBatch};
use matinee_base::handles;
use matinee_domain::{Day, ModuleId, VideoId, catalog::visibility::Surface};
use matinee_runtime::{
    Function,
    http::{Json, Reply, Routes, State, routes},
};
use matinee_store::{
    PageRequest, Paged, Read, Result,
    catalog::{ModuleOrder, SortIndexes},
    operations::settings::SettingsStore,
    shared_cache::SharedCache,
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::drama_view::DramaShelves;

pub fn function() -> Function {
    let routes =
        Routes::new().routes(routes!(get_markers)).routes(routes!(get_markers_by_older_path));
    Function::endpoint("update-markers", routes)
}

const KEY: &str = "{markers}:v1";
const LIFE_MS: i64 = 30_000;
/// More than the first, because a drama whose scheduled episode just came out has yet to move up.
const HEAD: PageRequest = PageRequest::first(5);
const PARALLEL_MODULES: usize = 16;

handles! {
    struct MarkerRead {
        settings: SettingsStore<Read>,
        cache: SharedCache,
        sort_indexes: SortIndexes,
        dramas: DramaShelves,
        cards: Cards,
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Markers {
    /// Of `/v1/latest`.
    #[schema(required)]
    home_latest_at: Option<DateTime<Utc>>,
    /// The same, if that was today.
    #[schema(required)]
    today_latest_at: Option<DateTime<Utc>>,
    modules: Vec<ModuleMarker>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ModuleMarker {
    module_id: ModuleId,
    #[schema(required)]
    latest_at: Option<DateTime<Utc>>,
}

/// Read the latest content time of the home page, of today and of each module
///
/// A new episode counts. They are up to 30 seconds old.
#[utoipa::path(
    get, path = "/v1/update-markers", tag = "Browsing", security(()),
    responses((status = 200, body = Markers)),
)]
async fn get_markers(State(read): State<Arc<MarkerRead>>) -> Reply<Markers> {
    let (settings, markers) = futures::try_join!(
        read.settings.recent(),
        read.cache.get(KEY, LIFE_MS..=LIFE_MS, |_| read.survey())
    )?;
    let day = |at| Day::of(at, settings.time_zone);
    let today_latest_at =
        markers.home_latest_at.filter(|at| day(*at) == day(read.dramas.clock.now()));
    Ok(Json(Markers { today_latest_at, ..markers }))
}

/// Read the update markers, by an older path
#[utoipa::path(
    get, path = "/api/app/content/update-markers", tag = "Compatibility", security(()),
    responses((status = 200, body = Markers)),
)]
async fn get_markers_by_older_path(read: State<Arc<MarkerRead>>) -> Reply<Markers> {
    get_markers(read).await
}

impl MarkerRead {
    async fn survey(&self) -> Result<Markers> {
        let modules = self.dramas.visibility_loader.modules.recent().await?;
        let ids = Vec::from_iter(
            modules.active(self.dramas.clock.now()).into_iter().map(|one| one.id.clone()),
        );
        let modules = stream::iter(ids).map(|id| self.of_module(id)).buffered(PARALLEL_MODULES);
        let (home_latest_at, modules) = futures::try_join!(
            self.of_videos(Surface::Latest, |page_request| self.sort_indexes.newest(page_request)),
            modules.try_collect()
        )?;
        Ok(Markers { home_latest_at, today_latest_at: None, modules })
    }

    async fn of_module(&self, module_id: ModuleId) -> Result<ModuleMarker> {
        let (id, now) = (&module_id, self.dramas.clock.now());
        let videos = self.of_videos(Surface::Browse, |page_request| {
            self.sort_indexes.module_videos(id, ModuleOrder::Latest, page_request)
        });
        let dramas = Paged::read_until_full(HEAD, |page_request| async move {
            let ids =
                self.sort_indexes.module_dramas(id, ModuleOrder::Latest, page_request).await?;
            self.dramas.shown_to(None, ids).await
        });
        let (of_videos, dramas) = futures::try_join!(videos, dramas)?;
        let latest_at =
            dramas.items().map(|drama| drama.latest_published_at(now)).fold(of_videos, Option::max);
        Ok(ModuleMarker { module_id, latest_at })
    }

    async fn of_videos<Ids>(
        &self,
        surface: Surface,
        ids: impl Fn(PageRequest) -> Ids,
    ) -> Result<Option<DateTime<Utc>>>
    where
        Ids: Future<Output = Result<Paged<VideoId>>>,
    {
        let now = self.dramas.clock.now();
        let times = Paged::read_until_full(HEAD, |page_request| async {
            let (page, mut video_batch) = (ids(page_request).await?, VideoBatch::new(None));
            self.cards.load(&mut video_batch, &Vec::from_iter(page.items().cloned())).await?;
            Result::<_>::Ok(page.filter(|id| video_batch.shows(id, surface, now)).filter_map(
                |id| {
                    let listing = &video_batch.video(&id)?.listing;
                    video_batch
                        .context
                        .drama_of(listing)
                        .map_or(listing.shown_from(), |drama| drama.latest_published_at(now))
                },
            ))
        });
        Ok(times.await?.into_items().into_iter().max())
    }
}
