//! `behaviour-log`: writes each like, share and other reaction to the behaviour log once, and into
//! the viewer's record of interests.

use std::sync::Arc;

use matinee_app::{behaviour::BehaviourRecorder, interests::InterestUpdater};
use matinee_base::handles;
use matinee_domain::event::{Event, Topic};
use matinee_runtime::{Failure, Function};
use matinee_store::{
    Read, accounts::AccountRecords, catalog::Catalog, discovery::behaviour::EventBatch,
    sqs::Message,
};

pub fn function() -> Function {
    Function::batch_consumer("behaviour-log", &[Topic::Interactions], 100, consume)
        .timeout_seconds(60)
}

handles! {
    struct BehaviourLogLambda {
        accounts: AccountRecords<Read>,
        catalog: Catalog<Read>,
        behaviour: BehaviourRecorder,
        interests: InterestUpdater,
    }
}

/// All the messages of a batch are from one viewer.
async fn consume(lambda: Arc<BehaviourLogLambda>, messages: Vec<Message>) -> Result<(), Failure> {
    let mut batch_sender = None;
    let mut requests = Vec::new();
    let mut video_ids = Vec::new();
    for message in &messages {
        let Event::Interacted { viewer_id, interactions, .. } = &message.event else {
            return Err(Failure::unexpected_event());
        };
        batch_sender = Some(viewer_id);
        requests.push(interactions);
        video_ids.extend(interactions.iter().map(|event| &event.interaction.video_id));
    }
    let Some(sender) = batch_sender else { return Ok(()) };
    let videos = lambda.catalog.summaries(video_ids).await?;
    // The earliest copy of an event is the one to log.
    requests.sort_by_key(|request| request.first().map(|first| first.stamp.clone()));
    let mut entries = Vec::new();
    for interactions in requests {
        let events = lambda.behaviour.admit(sender, interactions, &videos).await?;
        entries.extend(events.into_iter().map(EventBatch::of_event));
    }
    if entries.is_empty() {
        return Ok(());
    }
    lambda.behaviour.record(&entries).await?;
    match lambda.accounts.load_event_recipient(sender).await? {
        Some(viewer) => {
            lambda.interests.apply(&viewer.id, &EventBatch::events_of(entries), &videos).await?;
        }
        None => lambda.behaviour.undo(&entries).await?,
    }
    Ok(())
}
