//! `outbox-sweep`: sends again the events that are still in the outbox because they were lost.

use std::sync::Arc;

use matinee_base::{Clock, handles};
use matinee_runtime::{Failure, Function};
use matinee_store::outbox::OutboxSweeper;
use serde::Serialize;

pub fn function() -> Function {
    Function::job("outbox-sweep", 1, run).timeout_seconds(60)
}

handles! {
    struct OutboxSweepLambda {
        clock: Clock,
        sweeper: OutboxSweeper,
    }
}

#[derive(Serialize)]
struct JobReport {
    resent: usize,
}

async fn run(job: Arc<OutboxSweepLambda>) -> Result<JobReport, Failure> {
    Ok(JobReport { resent: job.sweeper.sweep(job.clock.now()).await? })
}
