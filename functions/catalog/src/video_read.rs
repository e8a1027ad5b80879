//! `video-read`: one video's card. It reads the video and its drama as of now.

use std::sync::Arc;

use matinee_app::{
    cards::{Card, Cards, Shelf},
    gone::GoneVideos,
    showing::Showing,
};
use matinee_domain::{VideoId, visibility::Scene};
use matinee_runtime::{
    Function,
    http::{Id, Json, Problem, Query, Reply, Routes, State, Viewer, routes},
    tickets::{FromSearch, Tickets},
};
use matinee_store::handles;

pub fn function() -> Function {
    Function::endpoint("video-read", Routes::new().routes(routes!(get_card)))
}

handles! {
    struct VideoRead {
        showing: Showing,
        cards: Cards,
        tickets: Tickets,
        gone: GoneVideos,
    }
}

/// Read a video's card
#[utoipa::path(
    get, path = "/v1/videos/{id}", tag = "Browsing", security((), ("viewer" = [])),
    params(("id" = VideoId, Path), FromSearch), responses((status = 200, body = Card), (status = 410, description = "The viewer unlocked it, and its drama has gone offline")),
)]
async fn get_card(
    State(read): State<Arc<VideoRead>>,
    viewer: Option<Viewer>,
    Id(id): Id<VideoId>,
    Query(FromSearch { search_access_token }): Query<FromSearch>,
) -> Reply<Card> {
    let viewer = viewer.as_ref().map(|Viewer(id)| id);
    let scene = read.tickets.scene(search_access_token.as_deref(), viewer, &id);
    let found = read.showing.for_viewer(&id, scene, viewer, &read.cards).await?;
    let Some((video, backdrop)) = found else {
        let gone = read.gone.reason(viewer, &id).await?;
        return Err(gone.map_or_else(|| Problem::not_found("video"), Problem::from));
    };
    let (mut shelf, ids) = (Shelf::new(viewer), [id]);
    shelf.set_creators(backdrop.creators.clone());
    shelf.backdrop = backdrop;
    shelf.put(video.into());
    read.cards.stock(&mut shelf, &ids).await?;
    let card = read.cards.present(shelf, &ids, Scene::Search).await.pop();
    card.map(Json).ok_or_else(|| Problem::not_found("video"))
}
