//! `health`: tells an uptime check whether the app can serve viewers.

use std::sync::Arc;

use matinee_base::{Clock, handles};
use matinee_runtime::{
    Function,
    http::{Json, Reply, Routes, State, routes},
};
use matinee_store::{Read, feed::FeedQueue, operations::settings::SettingsStore};
use serde::Serialize;
use utoipa::ToSchema;

pub fn function() -> Function {
    Function::endpoint("health", Routes::new().routes(routes!(check_health)))
}

handles! {
    struct HealthLambda {
        clock: Clock,
        settings: SettingsStore<Read>,
        queues: FeedQueue,
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ServiceHealth {
    #[schema(inline)]
    status: Status,
    redis_answers: bool,
    feed_has_queue: bool,
    /// The version of Matinee.
    version: &'static str,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum Status {
    Ok,
    /// Viewers are served, but from fallbacks.
    Degraded,
}

/// Check the app's health
///
/// The check of DynamoDB may be up to five seconds old.
#[utoipa::path(
    get, path = "/v1/health", tag = "Operations", security(()),
    responses((status = 200, body = ServiceHealth), (status = 503, description = "DynamoDB does not answer")),
)]
async fn check_health(State(lambda): State<Arc<HealthLambda>>) -> Reply<ServiceHealth> {
    let (settings, queue) = futures::join!(lambda.settings.recent(), lambda.queues.current());
    settings?;
    let feed_has_queue = matches!(&queue, Ok(Some(queue)) if queue.is_live(lambda.clock.now()));
    let status = if feed_has_queue { Status::Ok } else { Status::Degraded };
    Ok(Json(ServiceHealth {
        status,
        redis_answers: queue.is_ok(),
        feed_has_queue,
        version: env!("CARGO_PKG_VERSION"),
    }))
}
