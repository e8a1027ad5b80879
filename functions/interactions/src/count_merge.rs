//! `count-merge`: adds changes to counters in large batches, and copies the sums onto the video,
//! drama or post.

use std::{collections::BTreeMap, sync::Arc};

use matinee_domain::event::{Event, Topic};
use matinee_runtime::{Failure, Function};
use matinee_store::{interactions::counter_merger::CounterMerger, sqs::Message};

pub(crate) const NAME: &str = "count-merge";

pub fn function() -> Function {
    Function::batch_consumer(NAME, &[Topic::Counts], 1_000, consume)
}

/// All the messages are about one subject.
async fn consume(merger: Arc<CounterMerger>, messages: Vec<Message>) -> Result<(), Failure> {
    let mut batch_subject = None;
    let mut changes = BTreeMap::new();
    for Message { id, event, .. } in &messages {
        let Event::CountsChanged { subject, change } = event else {
            return Err(Failure::unexpected_event());
        };
        batch_subject = Some(subject);
        changes.insert(id.as_str(), change);
    }
    let Some(subject) = batch_subject else { return Ok(()) };
    merger.merge(subject, changes).await?;
    // The roll-up runs even if every change was merged before, because that delivery may have
    // failed just here.
    Ok(merger.roll_up(subject).await?)
}
