//! `feed-admin`: staff check the health of the feed's queue, and rebuild it.

use std::{sync::Arc, time::Duration};

use chrono::{DateTime, Utc};
use matinee_base::handles;
use matinee_domain::{
    feed::{QueueHealth, QueueVersion},
    settings::Settings,
};
use matinee_runtime::{
    Function,
    http::{ErrorCode, Json, Problem, Reply, Routes, State, StatusCode, routes},
};
use matinee_store::{Read, operations::settings::SettingsStore};
use serde::Serialize;
use utoipa::ToSchema;

use crate::builder::{BuildCounts, BuildOutcome, FeedQueueBuilder};

pub fn function() -> Function {
    let routes = Routes::new().routes(routes!(inspect_feed)).routes(routes!(rebuild_feed));
    Function::endpoint("feed-admin", routes).timeout_seconds(29).memory_mb(2048)
}

/// API Gateway waits for 30 seconds at most.
const BUILD_TIMEOUT: Duration = Duration::from_secs(20);

handles! {
    struct FeedAdmin {
        settings: SettingsStore<Read>,
        builder: FeedQueueBuilder,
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
