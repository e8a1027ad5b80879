//! `erasure-log`: notes each deleted account outside the tables, for `erasure-replay`.
//!
//! It follows the event of the deletion, so the log has every deletion that was committed and no other.

use std::sync::Arc;

use matinee_base::{Clock, handles};
use matinee_domain::event::{Event, Topic};
use matinee_runtime::{Failure, Function};
use matinee_store::{Write, accounts::erasures::ErasureLog, outbox::OutboxAcks, sqs::Message};

pub fn function() -> Function {
    Function::batch_consumer("erasure-log", &[Topic::Closures], 1, consume).timeout_seconds(300)
}

handles! {
    struct ErasureLogLambda {
        clock: Clock,
        log: ErasureLog<Write>,
        outbox_acks: OutboxAcks,
    }
}

async fn consume(lambda: Arc<ErasureLogLambda>, messages: Vec<Message>) -> Result<(), Failure> {
    for message in &messages {
        let Event::AccountClosed { user_id, heir_id } = &message.event else {
            return Err(Failure::unexpected_event());
        };
        let today = lambda.clock.now().date_naive();
        match heir_id {
            Some(merged_into) => lambda.log.record_merge(user_id, merged_into, today).await?,
            None => lambda.log.record_deletion(user_id, today).await?,
        }
        lambda.outbox_acks.acknowledge(message).await?;
    }
    Ok(())
}
