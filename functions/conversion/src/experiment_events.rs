//! `experiment-events`: the app says what a viewer saw of the VIP card.

use std::sync::Arc;

use matinee_base::{Clock, handles};
use matinee_domain::{Invalid, conversion::CardEvent, event::Event, rate::Rate};
use matinee_runtime::{
    Function,
    http::{Body, EmptyReply, Routes, SessionCheck, State, StatusCode, Viewer, routes},
};
use matinee_store::{
    Read,
    conversion::ActiveExperiment,
    limiter::{RateLimitKey, RateLimiter},
    sqs::{Publisher, topic},
};
use serde::Deserialize;
use utoipa::ToSchema;

pub fn function() -> Function {
    let routes = Routes::new().routes(routes!(send_card_events));
    Function::endpoint_with("experiment-events", routes, SessionCheck::Never)
}

const MAX_EVENTS: usize = 50;
const RATE: Rate = Rate::per_minute(120, "one viewer's requests with experiment events");

handles! {
    struct ExperimentEvents {
        clock: Clock,
        active: ActiveExperiment<Read>,
        limiter: RateLimiter,
        queue: Publisher<topic::Exposures>,
    }
}

#[derive(Deserialize, ToSchema)]
struct CardEvents {
    #[schema(max_items = 50)]
    events: Vec<CardEvent>,
}

/// Report what the viewer saw of the VIP card
///
/// The server works out the variant. Events of an experiment that is not running are passed over.
#[utoipa::path(post, path = "/v1/experiment-events", tag = "Conversion", security(("viewer" = [])), request_body = CardEvents, responses((status = 202)))]
async fn send_card_events(
    State(intake): State<Arc<ExperimentEvents>>,
    Viewer(viewer_id): Viewer,
    Body(CardEvents { mut events }): Body<CardEvents>,
) -> EmptyReply {
    let mut invalid = Invalid::default();
    invalid.check_count("events", &events, MAX_EVENTS);
    for (place, event) in events.iter().enumerate() {
        invalid.check_line(&format!("events[{place}].eventId"), &event.event_id, 128);
    }
    invalid.or(())?;
    let running = intake.active.running().await?;
    let Some((experiment, variant)) =
        running.as_ref().and_then(|running| Some((running, running.variant_of(&viewer_id)?)))
    else {
        return Ok(StatusCode::ACCEPTED);
    };
    let is_foreign = |event: &CardEvent| {
        event.product_id.as_ref().is_some_and(|id| !variant.product_ids.contains(id))
    };
    if let Some(place) =
        events.iter().position(|event| event.experiment_id == experiment.id && is_foreign(event))
    {
        return Err(Invalid::field(
            format!("events[{place}].productId"),
            "is not in this viewer's variant",
        )
        .into());
    }
    events.retain(|event| event.experiment_id == experiment.id);
    if !events.is_empty() {
        intake
            .limiter
            .spend(RateLimitKey::new(viewer_id.as_str(), intake.clock.now()), &[RATE])
            .await??;
        intake
            .queue
            .publish(Event::CardSeen { viewer_id, variant: variant.key.clone(), events })
            .await?;
    }
    Ok(StatusCode::ACCEPTED)
}
