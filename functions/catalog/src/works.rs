//! `works`: a creator's videos, and an activity's.

use std::sync::Arc;

use futures::future::try_join_all;
use matinee_app::cards::{Card, Cards, VideoBatch};
use matinee_base::{Clock, handles};
use matinee_domain::{
    ActivityId, UserId, VideoId,
    catalog::{
        creators::CreatorFilter,
        video::{Video, VideoKind, VideoStatus, Visibility},
        visibility::Surface,
    },
};
use matinee_runtime::{
    Function,
    http::{
        ErrorCode, Id, Json, List, Paging, Problem, Query, Reply, Routes, State, Viewer, routes,
    },
};
use matinee_store::{
    Paged, Read, StoreError,
    catalog::{Catalog, SortIndexes, Works},
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

pub fn function() -> Function {
    Function::endpoint(
        "works",
        Routes::new().routes(routes!(list_works)).routes(routes!(list_activity)),
    )
}

handles! {
    struct WorkLists {
        clock: Clock,
        works: Works,
        sort_indexes: SortIndexes,
        catalog: Catalog<Read>,
        cards: Cards,
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Choice {
    #[param(inline)]
    kind: Option<VideoKind>,
    /// The owner's for the creator, and a guest's for anyone else, unless given.
    #[param(inline)]
    view: Option<View>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[schema(as = WorksView)]
enum View {
    /// With drafts, and what is private, pending, rejected or not yet due.
    Owner,
    Guest,
}

/// What its creator may know and change of a video.
#[derive(Serialize, ToSchema)]
pub(crate) struct WorkState {
    status: VideoStatus,
    visibility: Visibility,
    pinned: bool,
    version: u64,
}

impl From<&Video> for WorkState {
    fn from(Video { listing, version, .. }: &Video) -> Self {
        Self {
            status: listing.status,
            visibility: listing.visibility,
            pinned: listing.pinned_at.is_some(),
            version: *version,
        }
    }
}

#[derive(Serialize, ToSchema)]
struct Work {
    #[serde(flatten)]
    card: Card,
    #[serde(flatten)]
    state: WorkState,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct WorkList {
    items: Vec<Work>,
    #[schema(required)]
    next_cursor: Option<String>,
    view: View,
    /// Of this view and kind. It includes videos that a module or their drama hides.
    count: u64,
}

/// List a creator's videos: those that they pinned, then the newest
#[utoipa::path(
    get, path = "/v1/users/{id}/videos", tag = "Browsing", security((), ("viewer" = [])),
    params(("id" = UserId, Path), Choice, Paging), responses((status = 200, body = WorkList)),
)]
async fn list_works(
    State(lists): State<Arc<WorkLists>>,
    viewer: Option<Viewer>,
    Id(author): Id<UserId>,
    Query(Choice { kind, view }): Query<Choice>,
    Query(paging): Query<Paging>,
) -> Reply<WorkList> {
    let viewer = viewer.as_ref().map(|Viewer(id)| id);
    let view = match (view, viewer == Some(&author)) {
        (Some(View::Owner), false) => {
            return Err(Problem::new(ErrorCode::NotYours, "That view is the creator's own."));
        }
        (Some(View::Guest), _) | (None, false) => View::Guest,
        (_, true) => View::Owner,
    };
    let pager = paging.of(format!("works/{author}/{view:?}/{kind:?}"))?;
    let creators = lists.cards.loader.creators.current(vec![&author], viewer).await?;
    if creators.is_hidden(Some(&author)) || creators.is_blocked(Some(&author)) {
        return Ok(Json(WorkList { items: Vec::new(), next_cursor: None, view, count: 0 }));
    }
    let kinds = VideoKind::ALL.into_iter().filter(|one| kind.is_none_or(|kind| kind == *one));
    let shelves = kinds.flat_map(|kind| [(kind, true), (kind, false)]);
    let shelves =
        Vec::from_iter(shelves.filter(|(_, is_published)| *is_published || view == View::Owner));

    let page = Paged::read_until_full(pager.page_request.clone(), |page_request| async {
        lists.present(viewer, view, lists.works.page(&author, &shelves, page_request).await?).await
    });
    let (page, count) = futures::try_join!(page, lists.count(&author, view, &shelves))?;
    let Json(List { items, next_cursor }) = pager.reply(page);
    Ok(Json(WorkList { items, next_cursor, view, count }))
}

/// List the videos of a contest or activity, the newest first
#[utoipa::path(
    get, path = "/v1/activities/{id}/videos", tag = "Browsing", security((), ("viewer" = [])),
    params(("id" = ActivityId, Path), Paging), responses((status = 200, body = List<Card>)),
)]
async fn list_activity(
    State(lists): State<Arc<WorkLists>>,
    viewer: Option<Viewer>,
    Id(id): Id<ActivityId>,
    Query(paging): Query<Paging>,
) -> Reply<List<Card>> {
    let (pager, viewer) =
        (paging.of(format!("activities/{id}"))?, viewer.as_ref().map(|Viewer(id)| id));
    let page =
        lists.cards.browse(viewer, Surface::Browse, pager.page_request.clone(), |page_request| {
            lists.sort_indexes.activity(&id, page_request)
        });
    Ok(pager.reply(page.await?))
}

impl WorkLists {
    /// The videos are read as of now, so that an owner sees what they just wrote.
    async fn present(
        &self,
        viewer: Option<&UserId>,
        view: View,
        ids: Paged<VideoId>,
    ) -> Result<Paged<Work>, StoreError> {
        let (videos, mut video_batch) = (
            self.catalog.videos(&Vec::from_iter(ids.items().cloned())).await?,
            VideoBatch::new(viewer),
        );
        // The creator has been judged already, by their account.
        video_batch.set_creators(CreatorFilter::default());
        let page = ids.resolve_ids(videos, |video| &video.id).map(|video| {
            let work = (video.id.clone(), WorkState::from(&video));
            video_batch.put(video.into());
            work
        });
        let surface = if view == View::Owner { Surface::Owner } else { Surface::Browse };
        let page = self.cards.attach_cards(video_batch, surface, page, |(id, _)| id).await?;
        Ok(page.map(|((_, state), card)| Work { card, state }))
    }

    async fn count(
        &self,
        author: &UserId,
        view: View,
        shelves: &[(VideoKind, bool)],
    ) -> Result<u64, StoreError> {
        let held_back = shelves.iter().filter(|_| view == View::Guest);
        let coming = Vec::from_iter(
            held_back.map(|(kind, _)| self.works.scheduled_count(author, *kind, self.clock.now())),
        );
        let (totals, coming) = futures::try_join!(self.works.counts(author), try_join_all(coming))?;
        let all =
            shelves.iter().map(|(kind, is_published)| totals.shown(kind.counter(*is_published)));
        Ok(all.sum::<u64>().saturating_sub(coming.iter().sum()))
    }
}
