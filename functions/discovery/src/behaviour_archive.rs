//! `behaviour-archive`: sets `archive-write` to work on each shard of the log.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use matinee_base::{Clock, handles};
use matinee_domain::{
    discovery::behaviour::{LOG_RETENTION, SHARDS},
    event::Event,
};
use matinee_runtime::{Failure, Function};
use matinee_store::sqs::{Publisher, topic};
use serde::Serialize;

pub fn function() -> Function {
    Function::nightly_job("behaviour-archive", 4, run)
}

handles! {
    struct BehaviourArchive {
        clock: Clock,
        publisher: Publisher<topic::Archive>,
    }
}

#[derive(Serialize)]
struct Report {
    shards: u32,
    /// Events from before this time are moved.
    until: DateTime<Utc>,
}

async fn run(job: Arc<BehaviourArchive>) -> Result<Report, Failure> {
    let (from, until) = (DateTime::UNIX_EPOCH, job.clock.now() - LOG_RETENTION);
    job.publisher
        .publish_all(&Vec::from_iter((0..SHARDS).map(|shard| Event::ArchiveDue {
            shard,
            from,
            until,
        })))
        .await?;
    Ok(Report { shards: SHARDS, until })
}
