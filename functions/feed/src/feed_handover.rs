//! `feed-handover`: forgets what a closed account was served. An heir keeps their own place.

use std::sync::Arc;

use matinee_base::handles;
use matinee_domain::event::{Event, Topic};
use matinee_runtime::{Failure, Function};
use matinee_store::{feed::FeedPositions, outbox::OutboxAcks, sqs::Message};

pub fn function() -> Function {
    Function::batch_consumer("feed-handover", &[Topic::Closures], 1, consume)
}

handles! {
    struct FeedHandover {
        positions: FeedPositions,
        outbox_acks: OutboxAcks,
    }
}

async fn consume(area: Arc<FeedHandover>, messages: Vec<Message>) -> Result<(), Failure> {
    for message in &messages {
        let Event::AccountClosed { user_id, .. } = &message.event else {
            return Err(Failure::unexpected_event());
        };
        area.positions.erase(user_id).await?;
        area.outbox_acks.acknowledge(message).await?;
    }
    Ok(())
}
