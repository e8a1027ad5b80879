//! `dead-letter-admin`: lets staff read the messages that consumers gave up on, and send them back.

use std::{sync::Arc, time::Duration};

use chrono::{DateTime, Utc};
use futures::future::try_join_all;
use matinee_runtime::{
    Function,
    http::{Json, Limit, List, Path, Problem, Query, Reply, Routes, State, routes},
};
use matinee_store::sqs::{DeadLetters, QueueName};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

pub fn function() -> Function {
    let routes = Routes::new()
        .routes(routes!(count_dead_letters))
        .routes(routes!(list_dead_letters))
        .routes(routes!(redrive_dead_letters));
    Function::endpoint("dead-letter-admin", routes).timeout_seconds(29)
}

const REDRIVE_TIME_LIMIT: Duration = Duration::from_secs(15);
/// This keeps a full listing within Lambda's limit for a reply.
const MAX_SHOWN_BODY_BYTES: usize = 8 * 1024;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct ConsumerPath {
    /// The name of a consumer, such as `interaction-apply`.
    consumer: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct SampleQuery {
    #[serde(default)]
    #[param(value_type = Option<u32>, minimum = 1, maximum = 100, default = 20)]
    limit: Limit,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct DeadLetterCount {
    pub consumer: String,
    /// The number of dead letters, as SQS estimates it.
    pub count: usize,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeadLetter {
    /// SQS's id of the message.
    pub id: String,
    pub sent_at: Option<DateTime<Utc>>,
    /// The first 8 KB of the message.
    pub body: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct RedriveResult {
    /// How many dead letters were sent back.
    pub moved: usize,
    /// How many are left because time ran out. Send the request again for those.
    pub left: usize,
}

fn queue_of<'a>(dead_letters: &'a DeadLetters, consumer: &str) -> Result<&'a QueueName, Problem> {
    let queue = dead_letters.consumer_queues().iter().find(|queue| queue.consumer() == consumer);
    queue.ok_or_else(|| Problem::not_found("consumer"))
}

/// Count each consumer's dead letters
#[utoipa::path(
    get, path = "/v1/admin/dead-letters", tag = "Operations", security(("staff" = ["admin"])),
    responses((status = 200, body = List<DeadLetterCount>)),
)]
async fn count_dead_letters(
    State(dead_letters): State<Arc<DeadLetters>>,
) -> Reply<List<DeadLetterCount>> {
    let counts =
        try_join_all(dead_letters.consumer_queues().iter().map(|queue| dead_letters.count(queue)))
            .await?;
    let items = std::iter::zip(dead_letters.consumer_queues(), counts)
        .map(|(queue, count)| DeadLetterCount { consumer: queue.consumer().to_owned(), count });
    Ok(Json(List { items: items.collect(), next_cursor: None }))
}

/// Read some of a consumer's dead letters
///
/// They stay in the queue. SQS cannot be paged, so this is a sample.
#[utoipa::path(
    get, path = "/v1/admin/dead-letters/{consumer}", tag = "Operations", security(("staff" = ["admin"])),
    params(ConsumerPath, SampleQuery), responses((status = 200, body = List<DeadLetter>)),
)]
async fn list_dead_letters(
    State(dead_letters): State<Arc<DeadLetters>>,
    Path(ConsumerPath { consumer }): Path<ConsumerPath>,
    Query(SampleQuery { limit }): Query<SampleQuery>,
) -> Reply<List<DeadLetter>> {
    let sample = dead_letters.peek(queue_of(&dead_letters, &consumer)?, limit.get()).await?;
    let items = sample.into_iter().map(|mut letter| {
        letter.body.truncate(letter.body.floor_char_boundary(MAX_SHOWN_BODY_BYTES));
        DeadLetter { id: letter.id, sent_at: letter.sent_at, body: letter.body }
    });
    Ok(Json(List { items: items.collect(), next_cursor: None }))
}

/// Send a consumer's dead letters back to it
///
/// This is safe at any time: consumers apply an event once, and never over a newer one.
#[utoipa::path(
    post, path = "/v1/admin/dead-letters/{consumer}/redrive", tag = "Operations",
    security(("staff" = ["admin"])), params(ConsumerPath), responses((status = 200, body = RedriveResult)),
)]
async fn redrive_dead_letters(
    State(dead_letters): State<Arc<DeadLetters>>,
    Path(ConsumerPath { consumer }): Path<ConsumerPath>,
) -> Reply<RedriveResult> {
    let queue = queue_of(&dead_letters, &consumer)?;
    // Only as many as are there now are moved, because a message that can never succeed comes
    // straight back.
    let count = dead_letters.count(queue).await?;
    let moved = dead_letters.redrive(queue, count, REDRIVE_TIME_LIMIT).await?;
    Ok(Json(RedriveResult { moved, left: count - moved }))
}
