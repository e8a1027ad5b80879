//! `library`: lists what a viewer has watched, collected, liked and shared.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use chrono::{DateTime, Utc};
use matinee_app::cards::{Card, CardLoader, VideoBatch};
use matinee_base::{Clock, handles};
use matinee_domain::{
    UserId, VideoId,
    catalog::visibility::Surface,
    event::Event,
    interactions::{
        history::{NextEpisode, ResumePoint, Watch},
        interaction::Platform,
    },
};
use matinee_runtime::{
    Function,
    http::{
        EmptyReply, Id, Json, List, Paging, Problem, Query, Reply, Routes, State, StatusCode,
        Viewer, routes,
    },
};
use matinee_store::{
    Paged, Read, StoreError,
    interactions::{
        history::WatchRecords,
        reactions::{ReactionRecords, SavedList},
        resume_points::page_of_unfinished,
    },
    sqs::{EventPublisher, topic},
};
use serde::Serialize;
use utoipa::ToSchema;

pub fn function() -> Function {
    let routes = Routes::new()
        .routes(routes!(list_history, clear_history))
        .routes(routes!(get_position, forget_video))
        .routes(routes!(list_unfinished))
        .routes(routes!(list_collections))
        .routes(routes!(list_likes))
        .routes(routes!(list_shares));
    Function::endpoint("library", routes)
}

handles! {
    struct LibraryLambda {
        clock: Clock,
        watches: WatchRecords<Read>,
        reactions: ReactionRecords<Read>,
        cards: CardLoader,
        publisher: EventPublisher<topic::History>,
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Position {
    video_id: VideoId,
    position_ms: u64,
    /// Whether the position is in the last 5% of the video.
    finished: bool,
    watched_at: DateTime<Utc>,
}

impl From<Watch> for Position {
    fn from(watch: Watch) -> Self {
        let position_ms = watch.position_ms();
        let finished = watch.is_finished();
        Self { video_id: watch.video_id, position_ms, finished, watched_at: watch.watched_at }
    }
}

#[derive(Serialize, ToSchema)]
struct WatchedCard {
    #[serde(flatten)]
    card: Card,
    #[serde(flatten)]
    position: Position,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SavedCard {
    #[serde(flatten)]
    card: Card,
    /// When the video joined this list.
    saved_at: Option<DateTime<Utc>>,
    /// For each platform, on how many days the viewer shared it there.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schema(required = false)]
    shared_to: BTreeMap<Platform, i64>,
}

/// List what one has watched, the latest first
#[utoipa::path(
    get, path = "/v1/me/history", tag = "Library", security(("viewer" = [])),
    params(Paging), responses((status = 200, body = List<WatchedCard>)),
)]
async fn list_history(
    State(library): State<Arc<LibraryLambda>>,
    Viewer(viewer): Viewer,
    Query(paging): Query<Paging>,
) -> Reply<List<WatchedCard>> {
    let pager = paging.of(format!("history/{viewer}"))?;
    let page = Paged::read_until_full(pager.page_request.clone(), |page_request| async {
        let page_request = page_request;
        library.present(&viewer, library.watches.latest(&viewer, &page_request).await?).await
    });
    Ok(pager.reply(page.await?))
}

/// List what one has begun and not finished, the latest first
///
/// A drama has one row, which is the episode to watch next.
#[utoipa::path(
    get, path = "/v1/me/continue-watching", tag = "Library", security(("viewer" = [])),
    params(Paging), responses((status = 200, body = List<WatchedCard>)),
)]
async fn list_unfinished(
    State(library): State<Arc<LibraryLambda>>,
    Viewer(viewer): Viewer,
    Query(paging): Query<Paging>,
) -> Reply<List<WatchedCard>> {
    let pager = paging.of(format!("continue-watching/{viewer}"))?;
    let resume = &library.cards.resume;
    let unstored = resume.unstored(&viewer).await?;
    let page = Paged::read_until_full(pager.page_request.clone(), |page_request| async {
        let page_request = page_request;
        let points = match &unstored {
            Some(points) => page_of_unfinished(points.clone(), &page_request),
            None => resume.points.latest_unfinished(&viewer, &page_request).await?,
        };
        library.present_next(&viewer, points).await
    });
    Ok(pager.reply(page.await?))
}

/// Read one's position in a video
#[utoipa::path(
    get, path = "/v1/me/history/{id}", tag = "Library", security(("viewer" = [])),
    params(("id" = VideoId, Path)), responses((status = 200, body = Position)),
)]
async fn get_position(
    State(library): State<Arc<LibraryLambda>>,
    Viewer(viewer): Viewer,
    Id(video): Id<VideoId>,
) -> Reply<Position> {
    let watch = library.watches.get((&viewer, &video)).await?;
    Ok(Json(watch.ok_or_else(|| Problem::not_found("video in the history"))?.into()))
}

/// Clear one's history, within seconds
#[utoipa::path(
    delete, path = "/v1/me/history", tag = "Library", security(("viewer" = [])),
    responses((status = 202)),
)]
async fn clear_history(
    State(library): State<Arc<LibraryLambda>>,
    Viewer(viewer): Viewer,
) -> EmptyReply {
    library.clear(viewer, None).await
}

/// Take a video out of one's history, within seconds
#[utoipa::path(
    delete, path = "/v1/me/history/{id}", tag = "Library", security(("viewer" = [])),
    params(("id" = VideoId, Path)), responses((status = 202)),
)]
async fn forget_video(
    State(library): State<Arc<LibraryLambda>>,
    Viewer(viewer): Viewer,
    Id(video): Id<VideoId>,
) -> EmptyReply {
    library.clear(viewer, Some(video)).await
}

/// List one's collected videos, the latest first
#[utoipa::path(
    get, path = "/v1/me/collections", tag = "Library", security(("viewer" = [])),
    params(Paging), responses((status = 200, body = List<SavedCard>)),
)]
async fn list_collections(
    State(library): State<Arc<LibraryLambda>>,
    Viewer(viewer): Viewer,
    Query(paging): Query<Paging>,
) -> Reply<List<SavedCard>> {
    library.saved(&viewer, SavedList::Collections, paging).await
}

/// List one's liked videos, the latest first
#[utoipa::path(
    get, path = "/v1/me/likes", tag = "Library", security(("viewer" = [])),
    params(Paging), responses((status = 200, body = List<SavedCard>)),
)]
async fn list_likes(
    State(library): State<Arc<LibraryLambda>>,
    Viewer(viewer): Viewer,
    Query(paging): Query<Paging>,
) -> Reply<List<SavedCard>> {
    library.saved(&viewer, SavedList::Likes, paging).await
}

/// List one's shared videos, the latest first
#[utoipa::path(
    get, path = "/v1/me/shares", tag = "Library", security(("viewer" = [])),
    params(Paging), responses((status = 200, body = List<SavedCard>)),
)]
async fn list_shares(
    State(library): State<Arc<LibraryLambda>>,
    Viewer(viewer): Viewer,
    Query(paging): Query<Paging>,
) -> Reply<List<SavedCard>> {
    library.saved(&viewer, SavedList::Shares, paging).await
}

impl LibraryLambda {
    async fn present(
        &self,
        viewer: &UserId,
        watches: Paged<Watch>,
    ) -> Result<Paged<WatchedCard>, StoreError> {
        let page = self.cards.attach_cards(
            VideoBatch::with_purchases(Some(viewer)),
            Surface::Browse,
            watches,
            |watch| &watch.video_id,
        );
        Ok(page.await?.map(|(watch, card)| WatchedCard { card, position: watch.into() }))
    }

    /// Turns each point into the card of what to watch next, and leaves out a drama that has nothing.
    async fn present_next(
        &self,
        viewer: &UserId,
        points: Paged<ResumePoint>,
    ) -> Result<Paged<WatchedCard>, StoreError> {
        let mut video_batch = VideoBatch::with_purchases(Some(viewer));
        let dramas = BTreeSet::from_iter(points.items().filter_map(ResumePoint::drama_id));
        self.cards.loader.visibility_loader.add_dramas(&mut video_batch.context, dramas).await?;
        let now = self.clock.now();
        let positions = points.filter_map(|point| {
            let mut position = Position {
                video_id: point.video_id.clone(),
                position_ms: point.position_ms,
                finished: false,
                watched_at: point.watched_at,
            };
            if let Some(drama_id) = point.drama_id() {
                let drama = video_batch.context.dramas.get(drama_id)?;
                let resume = NextEpisode::of(Some(&point), drama, now).into_resume()?;
                position.video_id = resume.video_id;
                position.position_ms = resume.position_ms;
                video_batch.resume_points.insert(drama_id.clone(), Some(point.clone()));
            }
            Some((point, position))
        });
        let page = self
            .cards
            .attach_cards(video_batch, Surface::Browse, positions, |(_, position)| {
                &position.video_id
            })
            .await?;
        // A video that has joined a drama since it was watched must not give that drama a second row.
        let page = page.filter(|((point, _), card)| point.drama_id() == card.drama_id.as_ref());
        Ok(page.map(|((_, position), card)| WatchedCard { card, position }))
    }

    async fn saved(
        &self,
        viewer: &UserId,
        saved: SavedList,
        paging: Paging,
    ) -> Reply<List<SavedCard>> {
        let pager = paging.of(format!("{saved:?}/{viewer}"))?;
        let page = Paged::read_until_full(pager.page_request.clone(), |page_request| async move {
            let reactions = self.reactions.saved(viewer, saved, &page_request).await?;
            let video_batch = VideoBatch::with_purchases(Some(viewer));
            self.cards
                .attach_cards(video_batch, Surface::Browse, reactions, |reaction| {
                    &reaction.video_id
                })
                .await
        });
        Ok(pager.reply(page.await?.map(|(reaction, card)| SavedCard {
            card,
            saved_at: saved.since(&reaction),
            shared_to: reaction.platforms().clone(),
        })))
    }

    /// Queues the request behind the viewer's earlier reports, which it is meant to clear.
    async fn clear(&self, viewer_id: UserId, video_id: Option<VideoId>) -> EmptyReply {
        self.publisher
            .publish(Event::HistoryCleared { viewer_id, video_id, at: self.clock.now() })
            .await?;
        Ok(StatusCode::ACCEPTED)
    }
}
