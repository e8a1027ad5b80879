//! `feed-admin`: staff check and rebuild the feed's queue, and boost or bury videos and dramas.

use std::{sync::Arc, time::Duration};

use chrono::{DateTime, Utc};
use matinee_base::handles;
use matinee_domain::{
    DramaId, VideoId,
    feed::{AdjustedItem, FeedAdjustment, QueueHealth, QueueVersion},
    settings::Settings,
};
use matinee_runtime::{
    Function,
    http::{
        Body, EmptyReply, ErrorCode, Id, Json, List, Problem, Reply, Routes, State, StatusCode,
        routes,
    },
};
use matinee_store::{Read, operations::settings::SettingsStore};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    adjustments::{FeedAdjuster, FeedAdjustmentEntry},
    builder::{BuildCounts, BuildOutcome, FeedQueueBuilder},
};

pub fn function() -> Function {
    let routes = Routes::new()
        .routes(routes!(inspect_feed))
        .routes(routes!(rebuild_feed))
        .routes(routes!(list_feed_adjustments))
        .routes(routes!(adjust_video, unadjust_video))
        .routes(routes!(adjust_drama, unadjust_drama));
    Function::endpoint("feed-admin", routes).timeout_seconds(29).memory_mb(2048)
}

/// API Gateway waits for 30 seconds at most.
const BUILD_TIMEOUT: Duration = Duration::from_secs(20);

handles! {
    struct FeedAdmin {
        settings: SettingsStore<Read>,
        builder: FeedQueueBuilder,
        adjuster: FeedAdjuster,
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct FeedStatus {
    #[schema(value_type = Option<String>, required, example = "20300131-42")]
    version: Option<QueueVersion>,
    size: usize,
    healthy: bool,
    health: QueueHealth,
    published_at: Option<DateTime<Utc>>,
    expires_at: Option<DateTime<Utc>>,
    /// This field is present only in the reply to a rebuild.
    #[serde(skip_serializing_if = "Option::is_none")]
    build: Option<BuildCounts>,
}

impl FeedAdmin {
    async fn status(&self, settings: &Settings, build: Option<BuildCounts>) -> Reply<FeedStatus> {
        let (queue, health) = self.builder.inspect(settings).await?;
        let queue = queue.as_ref();
        Ok(Json(FeedStatus {
            version: queue.map(|queue| queue.version),
            size: queue.map_or(0, |queue| queue.size),
            healthy: health == QueueHealth::Healthy,
            health,
            published_at: queue.map(|queue| queue.published_at),
            expires_at: queue.map(|queue| queue.expires_at()),
            build,
        }))
    }
}

/// Inspect the queue
#[utoipa::path(
    get, path = "/v1/admin/feed", tag = "Feed", security(("staff" = [])),
    responses((status = 200, body = FeedStatus)),
)]
async fn inspect_feed(State(admin): State<Arc<FeedAdmin>>) -> Reply<FeedStatus> {
    admin.status(&admin.settings.latest().await?, None).await
}

/// Build a new queue now
///
/// Every viewer starts at the head of the new queue, and skips the videos that they have seen.
#[utoipa::path(
    post, path = "/v1/admin/feed/rebuild", tag = "Feed", security(("staff" = ["editor"])),
    responses(
        (status = 200, body = FeedStatus),
        (status = 202, body = FeedStatus,
            description = "The catalogue is too large for one request. The schedule will build it within ten minutes."),
        (status = 409, description = "Building is switched off, or a build is running"),
    ),
)]
async fn rebuild_feed(
    State(admin): State<Arc<FeedAdmin>>,
) -> Result<(StatusCode, Json<FeedStatus>), Problem> {
    let settings = admin.settings.latest().await?;
    if !settings.feed.build_enabled {
        return Err(Problem::new(
            ErrorCode::BuildDisabled,
            "The setting feed.buildEnabled is off.",
        ));
    }
    match admin.builder.build(&settings, BUILD_TIMEOUT).await? {
        BuildOutcome::Published(counts) => {
            Ok((StatusCode::OK, admin.status(&settings, Some(counts)).await?))
        }
        BuildOutcome::Locked => {
            Err(Problem::new(ErrorCode::BuildRunning, "Another build is running.")
                .with_retry_after())
        }
        BuildOutcome::OutOfTime => {
            admin.builder.request_rebuild().await?;
            Ok((StatusCode::ACCEPTED, admin.status(&settings, None).await?))
        }
    }
}

/// List the boosted and buried videos and dramas
#[utoipa::path(
    get, path = "/v1/admin/feed/adjustments", tag = "Feed", security(("staff" = [])),
    responses((status = 200, body = List<FeedAdjustmentEntry>)),
)]
async fn list_feed_adjustments(
    State(admin): State<Arc<FeedAdmin>>,
) -> Reply<List<FeedAdjustmentEntry>> {
    Ok(List::single_page(admin.adjuster.all().await?))
}

/// Boost or bury a video in For You and picks
#[utoipa::path(
    put, path = "/v1/admin/feed/adjustments/videos/{id}", tag = "Feed", security(("staff" = ["editor"])),
    params(("id" = VideoId, Path)), request_body = FeedAdjustment,
    responses((status = 200, body = FeedAdjustmentEntry)),
)]
async fn adjust_video(
    State(admin): State<Arc<FeedAdmin>>,
    Id(id): Id<VideoId>,
    Body(adjustment): Body<FeedAdjustment>,
) -> Reply<FeedAdjustmentEntry> {
    Ok(Json(admin.adjuster.set(AdjustedItem::Video(id), adjustment).await?))
}

/// End a video's boost or burial
#[utoipa::path(
    delete, path = "/v1/admin/feed/adjustments/videos/{id}", tag = "Feed", security(("staff" = ["editor"])),
    params(("id" = VideoId, Path)), responses((status = 204)),
)]
async fn unadjust_video(State(admin): State<Arc<FeedAdmin>>, Id(id): Id<VideoId>) -> EmptyReply {
    admin.adjuster.remove(AdjustedItem::Video(id)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Boost or bury a drama in For You and picks
#[utoipa::path(
    put, path = "/v1/admin/feed/adjustments/dramas/{id}", tag = "Feed", security(("staff" = ["editor"])),
    params(("id" = DramaId, Path)), request_body = FeedAdjustment,
    responses((status = 200, body = FeedAdjustmentEntry)),
)]
async fn adjust_drama(
    State(admin): State<Arc<FeedAdmin>>,
    Id(id): Id<DramaId>,
    Body(adjustment): Body<FeedAdjustment>,
) -> Reply<FeedAdjustmentEntry> {
    Ok(Json(admin.adjuster.set(AdjustedItem::Drama(id), adjustment).await?))
}

/// End a drama's boost or burial
#[utoipa::path(
    delete, path = "/v1/admin/feed/adjustments/dramas/{id}", tag = "Feed", security(("staff" = ["editor"])),
    params(("id" = DramaId, Path)), responses((status = 204)),
)]
async fn unadjust_drama(State(admin): State<Arc<FeedAdmin>>, Id(id): Id<DramaId>) -> EmptyReply {
    admin.adjuster.remove(AdjustedItem::Drama(id)).await?;
    Ok(StatusCode::NO_CONTENT)
}
