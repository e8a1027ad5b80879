//! `feed-handover`: erases a closed account's feed position and its log of seen videos.
//!
//! An account that it was merged into keeps its own position.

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

async fn consume(state: Arc<FeedHandover>, messages: Vec<Message>) -> Result<(), Failure> {
    for message in &messages {
        let Event::AccountClosed { user_id, .. } = &message.event else {
            return Err(Failure::unexpected_event());
        };
        state.positions.erase(user_id).await?;
        state.outbox_acks.acknowledge(message).await?;
    }
    Ok(())
}
