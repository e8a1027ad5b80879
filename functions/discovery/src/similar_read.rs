//! `similar-read`: what the viewers of one video also watch.

use std::sync::Arc;

use matinee_app::{
    cards::{Card, Cards, Shelf},
    showing::Showing,
};
use matinee_domain::{VideoId, visibility::Scene};
use matinee_runtime::{
    Function,
    http::{Id, List, Paging, Problem, Query, Reply, Routes, State, Viewer, routes},
};
use matinee_store::{Paged, Read, handles, settings::SettingsStore};

use crate::{LIST_LEN, picker::Picker};

pub fn function() -> Function {
    Function::endpoint("similar-read", Routes::new().routes(routes!(read_similar))).memory_mb(1024)
}

/// A blocked creator may have made all of the best 200, so a viewer who blocks anyone gets more.
const LIST_LEN_WITH_BLOCKS: usize = 1_000;

handles! {
    struct SimilarRead {
        settings: SettingsStore<Read>,
        showing: Showing,
        picker: Picker,
        cards: Cards,
    }
}

/// List the videos that are most like one
///
/// The best 200, with each drama once, and nothing of the video's own drama.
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
    let (pager, viewer) =
        (paging.of(format!("similar/{id}"))?, viewer.as_ref().map(|Viewer(id)| id));
    let (video, settings, creators) = futures::try_join!(
        reader.showing.video(&id),
        reader.settings.recent(),
        reader.cards.shelves.creators.recent(viewer)
    )?;
    video.ok_or_else(|| Problem::not_found("video"))?;
    let list_len = if creators.blocked.count() == 0 { LIST_LEN } else { LIST_LEN_WITH_BLOCKS };
    let similar =
        match reader.picker.recent_model().await.similar(&id, settings.picks.model, list_len) {
            None => reader.picker.untrained(vec![&id]).await?.similar(
                &id,
                settings.picks.model,
                list_len,
            ),
            similar => similar,
        };
    let videos = similar.map(|picks| picks.videos).unwrap_or_default();
    let page = Paged::filled(pager.span.clone(), |span| {
        let page = Paged::in_order(videos.clone(), VideoId::to_string, &span);
        let mut shelf = Shelf::new(viewer);
        shelf.set_creators(creators.clone());
        reader.cards.beside(shelf, Scene::Recommended, page, |id| id)
    });
    Ok(pager.reply(page.await?.map(|(_, card)| card)))
}
