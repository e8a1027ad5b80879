//! `feed-read`: serves the next page of the feed.

use std::sync::Arc;

use axum::http::HeaderMap;
use matinee_app::cards::Card;
use matinee_base::{handles, metrics::Metric};
use matinee_domain::feed::{QueuePosition, QueueVersion};
use matinee_runtime::{
    Function,
    http::{
        Cursor, ErrorCode, Json, Limit, Paging, Problem, Query, REQUEST_ID, Reply, Routes, State,
        Viewer, routes,
    },
};
use matinee_store::StoreError;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{
    fallback::FallbackFeed,
    ring::{FeedRequest, RingError, RingPage, RingReader},
};

pub fn function() -> Function {
    let routes = Routes::new()
        .routes(routes!(read_feed))
        .routes(routes!(read_recommended_list))
        .routes(routes!(read_all_shorts));
    Function::endpoint("feed-read", routes).memory_mb(1024)
}

handles! {
    struct FeedRead {
        ring: RingReader,
        fallback_feed: FallbackFeed,
    }
}

const CURSOR: Cursor<Option<QueuePosition>> = Cursor::of("feed");
const MAX_REQUEST_ID_BYTES: usize = 128;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct FeedPage {
    items: Vec<Card>,
    /// The cursor is never `null`, because the feed has no end. Only a viewer without a token needs
    /// to send it back.
    next_cursor: String,
    #[schema(value_type = Option<String>, required, example = "20300131-42")]
    queue_version: Option<QueueVersion>,
    source: FeedSource,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum FeedSource {
    Queue,
    /// The page is a random choice of recent videos, because the queue has nothing to serve.
    Fallback,
}

/// Read the next page of the feed
///
/// The server keeps a signed-in viewer's position, and skips the videos that they have seen or
/// dismissed. Without a token, the position is in `cursor`.
#[utoipa::path(
    get, path = "/v1/feed", tag = "Feed", security((), ("viewer" = [])),
    params(
        Paging,
        ("X-Request-ID" = Option<String>, Header,
            description = "1 to 128 bytes. Sent again within 30 seconds, it gets the same page."),
    ),
    responses(
        (status = 200, body = FeedPage),
        (status = 409, description = "Another request of this viewer is still being served"),
    ),
)]
async fn read_feed(
    State(feed): State<Arc<FeedRead>>,
    viewer: Option<Viewer>,
    headers: HeaderMap,
    Query(paging): Query<Paging>,
) -> Reply<FeedPage> {
    let request = parse_request(viewer.as_ref(), &headers, paging)?;
    Ok(Json(feed.page(&request).await?))
}

impl FeedRead {
    async fn page(&self, request: &FeedRequest<'_>) -> Result<FeedPage, RingError> {
        Metric::FeedPages.count();
        let next = match self.ring.read(request).await? {
            RingPage::Page(items, next) => {
                let page = FeedPage::new(items, Some(next), FeedSource::Queue);
                return Ok(FeedPage { queue_version: Some(next.version), ..page });
            }
            RingPage::Empty(next) => Some(next),
            RingPage::NoQueue => request.cursor,
        };
        Metric::Fallbacks.count();
        Ok(FeedPage::new(self.fallback_feed.page(request).await?, next, FeedSource::Fallback))
    }
}

impl FeedPage {
    fn new(items: Vec<Card>, next: Option<QueuePosition>, source: FeedSource) -> Self {
        Self { items, next_cursor: CURSOR.encode(&next), queue_version: None, source }
    }
}

fn parse_request<'a>(
    viewer: Option<&'a Viewer>,
    headers: &'a HeaderMap,
    Paging { limit, cursor }: Paging,
) -> Result<FeedRequest<'a>, Problem> {
    let cursor = match cursor {
        Some(cursor) => CURSOR.decode(&cursor)?,
        None => None,
    };
    let request_id = headers.get(REQUEST_ID).map(|id| id.as_bytes().trim_ascii());
    let request_id = request_id.filter(|id| (1..=MAX_REQUEST_ID_BYTES).contains(&id.len()));
    Ok(FeedRequest { viewer: viewer.map(|Viewer(id)| id), limit: limit.get(), cursor, request_id })
}

/// `pageNum` is ignored, because the server keeps the position.
#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
struct CompatiblePaging {
    /// Another name for `limit`.
    #[param(value_type = Option<u32>, minimum = 1, maximum = 100)]
    page_size: Option<Limit>,
}

/// Read the feed, by an older path
///
/// This is the same as `GET /v1/feed`, except that running out of time gives an empty page.
#[utoipa::path(
    get, path = "/api/app/recommend/vid/list", tag = "Compatibility", security((), ("viewer" = [])),
    params(Paging, CompatiblePaging), responses((status = 200, body = FeedPage), (status = 409, description = "Another request of this viewer is reading the feed")),
)]
async fn read_recommended_list(
    State(feed): State<Arc<FeedRead>>,
    viewer: Option<Viewer>,
    headers: HeaderMap,
    Query(paging): Query<Paging>,
    Query(CompatiblePaging { page_size }): Query<CompatiblePaging>,
) -> Reply<FeedPage> {
    let paging = Paging { limit: page_size.unwrap_or(paging.limit), ..paging };
    let request = parse_request(viewer.as_ref(), &headers, paging)?;
    match feed.page(&request).await {
        Err(RingError::LeaseExpired | RingError::Store(StoreError::TimedOut { .. })) => {
            tracing::warn!("out of time, so the page is empty");
            Ok(Json(FeedPage::new(Vec::new(), request.cursor, FeedSource::Queue)))
        }
        page => Ok(Json(page?)),
    }
}

/// Read the feed, by another older path
#[utoipa::path(
    get, path = "/api/app/vid/module/short/all", tag = "Compatibility", security((), ("viewer" = [])),
    params(Paging, CompatiblePaging), responses((status = 200, body = FeedPage), (status = 409, description = "Another request of this viewer is reading the feed")),
)]
async fn read_all_shorts(
    feed: State<Arc<FeedRead>>,
    viewer: Option<Viewer>,
    headers: HeaderMap,
    paging: Query<Paging>,
    compatible: Query<CompatiblePaging>,
) -> Reply<FeedPage> {
    read_recommended_list(feed, viewer, headers, paging, compatible).await
}

impl From<RingError> for Problem {
    fn from(error: RingError) -> Self {
        match error {
            RingError::Busy => {
                let detail = "Another request of this viewer is still being served.";
                Self::new(ErrorCode::FeedBusy, detail).with_retry_after()
            }
            RingError::LeaseExpired => Self::timed_out(),
            RingError::Store(error) => error.into(),
        }
    }
}
