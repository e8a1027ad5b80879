//! `similar-read`: lists the videos that the viewers of one video also watch.

use std::sync::Arc;

use matinee_app::{
    cards::{Card, CardLoader, VideoBatch},
    visible_videos::VisibleVideos,
};
use matinee_base::handles;
use matinee_domain::{VideoId, catalog::visibility::Surface};
use matinee_runtime::{
    Function,
    http::{Id, List, Paging, Problem, Query, Reply, Routes, State, Viewer, routes},
};
use matinee_store::{Paged, Read, operations::settings::SettingsStore};

use crate::{LIST_LEN, picker::PicksGenerator};

pub fn function() -> Function {
    Function::endpoint("similar-read", Routes::new().routes(routes!(read_similar))).memory_mb(1024)
}

/// A blocked creator may have made all of the best 200, so a viewer who blocks anyone gets more.
const LIST_LEN_WITH_BLOCKS: usize = 1_000;

handles! {
    struct SimilarRead {
        settings: SettingsStore<Read>,
        visible_videos: VisibleVideos,
        picker: PicksGenerator,
        cards: CardLoader,
    }
}

/// List the videos that are most like one
///
/// The list has the best 200, with each drama once. It leaves out the video's own drama.
#[utoipa::path(
    get, path = "/v1/videos/{id}/similar", tag = "Discovery", security((), ("viewer" = [])),
    params(("id" = VideoId, Path), Paging), responses((status = 200, body = List<Card>)),
)]
async fn read_similar(
    State(reader): State<Arc<SimilarRead>>,
    viewer: Option<Viewer>,
    Id(id): Id<VideoId>,
    Query(paging): Query<Paging>,
) -> Reply<List<Card>> {
    let pager = paging.of(format!("similar/{id}"))?;
    let viewer = viewer.as_ref().map(|Viewer(id)| id);
    let (video, settings, creators) = futures::try_join!(
        reader.visible_videos.video(&id),
        reader.settings.recent(),
        reader.cards.loader.creators.recent(viewer)
    )?;
    video.ok_or_else(|| Problem::not_found("video"))?;
    let list_len = if creators.blocked.count() == 0 { LIST_LEN } else { LIST_LEN_WITH_BLOCKS };
    let wanted = settings.picks.model;
    let mut similar = reader.picker.recent_model().await.similar(&id, wanted, list_len);
    if similar.is_none() {
        similar = reader.picker.cold_start_model(vec![&id]).await?.similar(&id, wanted, list_len);
    }
    let videos = similar.map(|picks| picks.videos).unwrap_or_default();
    let page = Paged::read_until_full(pager.page_request.clone(), |page_request| {
        let page = Paged::from_ordered(videos.clone(), VideoId::to_string, &page_request);
        let mut video_batch = VideoBatch::new(viewer);
        video_batch.set_creators(creators.clone());
        reader.cards.attach_cards(video_batch, Surface::Recommended, page, |id| id)
    });
    Ok(pager.reply(page.await?.map(|(_, card)| card)))
}
