//! `works`: lists the videos of a creator or of an activity.

use std::sync::Arc;

use futures::future::try_join_all;
use matinee_app::cards::{Card, CardLoader, VideoBatch};
use matinee_base::{Clock, handles};
use matinee_domain::{
    ActivityId, UserId, VideoId,
    catalog::{creators::CreatorFilter, video::VideoKind, visibility::Surface},
};
use matinee_runtime::{
    Function,
    http::{
        ErrorCode, Id, Json, List, Paging, Problem, Query, Reply, Routes, State, Viewer, routes,
    },
};
use matinee_store::{
    Paged, Read, StoreError,
    catalog::{Catalog, CreatorVideoLists, SortIndexes},
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::work_view::WorkState;

pub fn function() -> Function {
    Function::endpoint(
        "works",
        Routes::new().routes(routes!(list_works)).routes(routes!(list_activity)),
    )
}

handles! {
    struct WorksLambda {
        clock: Clock,
        works: CreatorVideoLists,
        sort_indexes: SortIndexes,
        catalog: Catalog<Read>,
        cards: CardLoader,
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct WorksQuery {
    #[param(inline)]
    kind: Option<VideoKind>,
    /// The default is `OWNER` for the creator, and `GUEST` for anyone else.
    #[param(inline)]
    view: Option<View>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[schema(as = WorksView)]
enum View {
    /// This view also has videos that are drafts, private, pending, rejected or not yet due.
    Owner,
    Guest,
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
    /// The number of videos in this view and of this kind. It includes those that a module or their
    /// drama hides.
    count: u64,
}

/// List a creator's videos: those that they pinned, then the newest
#[utoipa::path(
    get, path = "/v1/users/{id}/videos", tag = "Browsing", security((), ("viewer" = [])),
    params(("id" = UserId, Path), WorksQuery, Paging), responses((status = 200, body = WorkList)),
)]
async fn list_works(
    State(lists): State<Arc<WorksLambda>>,
    viewer: Option<Viewer>,
    Id(author): Id<UserId>,
    Query(WorksQuery { kind, view }): Query<WorksQuery>,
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
    let ranges = ranges_of(kind, view);
    let page = Paged::read_until_full(pager.page_request.clone(), |page_request| async {
        let ids = lists.works.page(&author, &ranges, page_request).await?;
        lists.present(viewer, view, ids).await
    });
    let (page, count) = futures::try_join!(page, lists.count(&author, view, &ranges))?;
    let Json(List { items, next_cursor }) = pager.reply(page);
    Ok(Json(WorkList { items, next_cursor, view, count }))
}

/// List the videos of a contest or activity, the newest first
#[utoipa::path(
    get, path = "/v1/activities/{id}/videos", tag = "Browsing", security((), ("viewer" = [])),
    params(("id" = ActivityId, Path), Paging), responses((status = 200, body = List<Card>)),
)]
async fn list_activity(
    State(lists): State<Arc<WorksLambda>>,
    viewer: Option<Viewer>,
    Id(id): Id<ActivityId>,
    Query(paging): Query<Paging>,
) -> Reply<List<Card>> {
    let pager = paging.of(format!("activities/{id}"))?;
    let viewer = viewer.as_ref().map(|Viewer(id)| id);
    let page =
        lists.cards.browse(viewer, Surface::Browse, pager.page_request.clone(), |page_request| {
            lists.sort_indexes.activity(&id, page_request)
        });
    Ok(pager.reply(page.await?))
}

/// Returns the stored ranges that a list is read from. Each is a kind, and whether it is published.
fn ranges_of(wanted_kind: Option<VideoKind>, view: View) -> Vec<(VideoKind, bool)> {
    let mut ranges = Vec::new();
    for kind in VideoKind::ALL {
        if wanted_kind.is_some_and(|wanted| wanted != kind) {
            continue;
        }
        ranges.push((kind, true));
        if view == View::Owner {
            ranges.push((kind, false));
        }
    }
    ranges
}

impl WorksLambda {
    /// Reads the videos without any cache, so that an owner sees what they have just written.
    async fn present(
        &self,
        viewer: Option<&UserId>,
        view: View,
        ids: Paged<VideoId>,
    ) -> Result<Paged<Work>, StoreError> {
        let videos = self.catalog.videos(&Vec::from_iter(ids.items().cloned())).await?;
        let mut video_batch = VideoBatch::new(viewer);
        // The caller has already checked whether the creator is hidden or blocked.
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
        ranges: &[(VideoKind, bool)],
    ) -> Result<u64, StoreError> {
        // A video that is published but not yet due is counted only for its owner.
        let mut scheduled = Vec::new();
        if view == View::Guest {
            for (kind, _) in ranges {
                scheduled.push(self.works.scheduled_count(author, *kind, self.clock.now()));
            }
        }
        let (totals, scheduled) =
            futures::try_join!(self.works.counts(author), try_join_all(scheduled))?;
        let mut count: u64 = 0;
        for (kind, is_published) in ranges {
            count += totals.shown(kind.counter(*is_published));
        }
        Ok(count.saturating_sub(scheduled.iter().sum()))
    }
}
