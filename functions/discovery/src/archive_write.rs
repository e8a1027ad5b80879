//! `archive-write`: the only writer of the archive. Its queue gives it one message at a time for each
//! shard. A message is one step, and the next step's cursor travels in the next message.

use std::{collections::BTreeSet, ops::Range, sync::Arc};

use chrono::{DateTime, TimeDelta, Utc};
use matinee_base::handles;
use matinee_domain::{
    UserId,
    discovery::behaviour::{Behaviour, shard_of},
    event::{Event, Topic},
};
use matinee_runtime::{Failure, Function};
use matinee_store::{
    Read, Result, Write,
    accounts::Accounts,
    discovery::behaviour::{Archive, BehaviourLog},
    sqs::{Message, Publisher, topic},
};

pub fn function() -> Function {
    Function::ordered_consumer("archive-write", &[Topic::Archive], consume)
        .timeout_seconds(900)
        .memory_mb(3008)
}

/// Each step rewrites the files that it adds to, so steps are large.
const EVENTS_PER_STEP: usize = 500_000;
const DAYS_PER_STEP: usize = 7;

handles! {
    struct ArchiveWrite {
        accounts: Accounts<Read>,
        log: BehaviourLog<Write>,
        archive: Archive,
        publisher: Publisher<topic::Archive>,
    }
}

async fn consume(writer: Arc<ArchiveWrite>, message: Message) -> std::result::Result<(), Failure> {
    let next = match message.event {
        Event::ArchiveDue { shard, from, until } => writer
            .step(shard, from..until)
            .await?
            .map(|from| Event::ArchiveDue { shard, from, until }),
        Event::ArchiveErasureDue { user_id } => {
            writer.erase(&user_id).await?.then_some(Event::ArchiveErasureDue { user_id })
        }
        _ => return Err(Failure::unexpected_event()),
    };
    Ok(writer.publisher.publish_all(next.as_slice()).await?)
}

impl ArchiveWrite {
    /// Returns where the next step begins.
    async fn step(
        &self,
        shard: u32,
        period: Range<DateTime<Utc>>,
    ) -> Result<Option<DateTime<Utc>>> {
        let Some(from) = self.log.some(shard, period.clone(), 0).await?.1 else { return Ok(None) };
        let until = period.end.min(from + TimeDelta::days(DAYS_PER_STEP as i64));
        let (events, rest) = self.log.some(shard, from..until, EVENTS_PER_STEP).await?;
        for of_day in events.chunk_by(|a, b| a.at.date_naive() == b.at.date_naive()) {
            self.move_day(shard, of_day).await?;
        }
        Ok(rest.or((until < period.end).then_some(until)))
    }

    async fn move_day(&self, shard: u32, events: &[Behaviour]) -> Result<()> {
        let Some(day) = events.first().map(|event| event.at.date_naive()) else { return Ok(()) };
        let viewers = BTreeSet::from_iter(events.iter().map(|event| &event.user_id));
        // In this order, an erasure either is seen here, or comes after this message and finds the marks.
        self.archive.set_marks(&viewers, day, true).await?;
        let erased = self.accounts.erased_among(&viewers).await?;
        self.archive.revise(day, shard, events, &erased).await?;
        self.archive.set_marks(&erased, day, false).await?;
        self.log.remove(events).await
    }

    /// Returns whether more days may be left.
    async fn erase(&self, viewer: &UserId) -> Result<bool> {
        let (days, viewers) = (self.archive.days_of(viewer, DAYS_PER_STEP).await?, [viewer].into());
        for day in &days {
            self.archive.revise(*day, shard_of(viewer), &[], &viewers).await?;
            self.archive.set_marks(&viewers, *day, false).await?;
        }
        Ok(days.len() == DAYS_PER_STEP)
    }
}
