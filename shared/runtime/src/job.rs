//! Functions that EventBridge Scheduler calls.

use std::sync::Arc;

use futures::{FutureExt, future::BoxFuture};
use matinee_base::{Handle, metrics::Metric};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use tokio::time::{Instant, timeout_at};

use crate::{
    Failure, Function, Trigger,
    function::{Handler, InvocationResult},
};

impl Function {
    /// Declares a scheduled job. Its report is logged, and is also its reply.
    pub fn job<S, Run, Report>(
        name: &'static str,
        every_minutes: u32,
        run: fn(Arc<S>) -> Run,
    ) -> Self
    where
        S: Handle,
        Run: Future<Output = Result<Report, Failure>> + Send + 'static,
        Report: Serialize,
    {
        Self::new(
            name,
            Trigger::Schedule { every_minutes, at_hour: None },
            S::needs(),
            move |connections| Ok(Job { state: Arc::new(S::open(connections)?), run }),
        )
    }

    /// Declares a job that runs once a day, at an hour of the deployment's time zone.
    pub fn nightly_job<S: Handle, Run, Report: Serialize>(
        name: &'static str,
        hour: u32,
        run: fn(Arc<S>) -> Run,
    ) -> Self
    where
        Run: Future<Output = Result<Report, Failure>> + Send + 'static,
    {
        let mut job = Self::job(name, 24 * 60, run).timeout_seconds(900);
        if let Trigger::Schedule { at_hour, .. } = &mut job.trigger {
            *at_hour = Some(hour);
        }
        job
    }
}

struct Job<S, Run> {
    state: Arc<S>,
    run: fn(Arc<S>) -> Run,
}

impl<S, Run, Report> Handler for Job<S, Run>
where
    S: Handle,
    Run: Future<Output = Result<Report, Failure>> + Send,
    Report: Serialize,
{
    fn handle<'a>(&'a self, _: &'a RawValue, deadline: Instant) -> BoxFuture<'a, InvocationResult> {
        async move {
            let outcome = timeout_at(deadline, (self.run)(Arc::clone(&self.state))).await;
            let report = match outcome.unwrap_or_else(|_| Err(Failure::out_of_time())) {
                Ok(report) => report,
                Err(error) => {
                    tracing::error!(%error, "the job failed");
                    Metric::Errors.count();
                    return Err(error.into());
                }
            };
            let report = to_raw_value(&report)?;
            tracing::info!(report = report.get(), "the job finished");
            Ok(report)
        }
        .boxed()
    }
}
