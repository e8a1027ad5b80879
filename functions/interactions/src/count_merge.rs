//! `count-merge`: adds changes to counters in large batches, and rolls them up to where lists read.

use std::{collections::BTreeMap, sync::Arc};

use matinee_domain::event::{Event, Topic};
use matinee_runtime::{Failure, Function};
use matinee_store::{interactions::counters::CounterMerger, sqs::Message};

pub(crate) const NAME: &str = "count-merge";

pub fn function() -> Function {
    Function::batch_consumer(NAME, &[Topic::Counts], 1_000, consume)
}

/// All the messages are about one subject.
async fn consume(merger: Arc<CounterMerger>, messages: Vec<Message>) -> Result<(), Failure> {
    let (mut about, mut changes) = (None, BTreeMap::new());
    for Message { id, event, .. } in &messages {
        let Event::CountsChanged { subject, change } = event else {
            return Err(Failure::unexpected_event());
        };
        about = Some(subject);
        changes.insert(id.as_str(), change);
    }
    let Some(subject) = about else { return Ok(()) };
    merger.merge(subject, changes).await?;
    // Also when every change was merged before: that delivery may have died at this point.
    Ok(merger.roll_up(subject).await?)
}
