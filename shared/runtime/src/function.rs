//! The declaration of a Lambda function, and a running instance of one.

use std::time::Duration;

use futures::future::BoxFuture;
use matinee_base::{Clock, ConfigError, Connections, Environment, Needs, trace};
use matinee_domain::event::Topic;
use matinee_store::sqs::QueueName;
use serde_json::value::RawValue;
use tokio::time::Instant;
use tracing::Instrument;

/// The time that a function keeps back to answer in, before Lambda would stop it.
const TIME_TO_ANSWER: Duration = Duration::from_millis(500);

pub type InvocationError = lambda_runtime::Error;

pub struct Function {
    /// Also the name of its binary, and of its sample in `events/`.
    pub name: &'static str,
    pub trigger: Trigger,
    pub needs: Needs,
    pub timeout: Duration,
    pub memory_mb: u32,
    /// For a consumer that must not take as many messages at once as Lambda would give it.
    pub max_concurrency: Option<u32>,
    open: Box<Open>,
}

type Open = dyn Fn(&Connections) -> Result<Box<dyn Handler>, ConfigError> + Send + Sync;

pub enum Trigger {
    /// API Gateway calls it for these paths.
    Http(Box<utoipa::openapi::OpenApi>),
    Queue(Subscription),
    Schedule {
        every_minutes: u32,
        /// For a nightly job, its hour in the deployment's time zone.
        at_hour: Option<u32>,
    },
}

pub struct Subscription {
    pub queue: QueueName,
    pub topics: &'static [Topic],
    pub batch_len: usize,
    /// How long Lambda may wait for a batch to fill.
    pub batch_window: Duration,
}

/// Answers one kind of Lambda event. The deadline is measured here and not taken from Lambda's
/// context, where cargo-lambda puts a date in 1970.
pub(crate) trait Handler: Send + Sync {
    fn handle<'a>(&'a self, event: &'a RawValue, deadline: Instant) -> BoxFuture<'a, Answer>;
}

pub(crate) type Answer = Result<Box<RawValue>, InvocationError>;

impl Function {
    pub(crate) fn new<H: Handler + 'static>(
        name: &'static str,
        trigger: Trigger,
        needs: Needs,
        open: impl Fn(&Connections) -> Result<H, ConfigError> + Send + Sync + 'static,
    ) -> Self {
        let timeout_seconds = if matches!(trigger, Trigger::Http(_)) { 10 } else { 30 };
        Self {
            name,
            trigger,
            needs,
            timeout: Duration::from_secs(timeout_seconds),
            memory_mb: 512,
            max_concurrency: None,
            open: Box::new(move |connections| Ok(Box::new(open(connections)?))),
        }
    }

    pub fn timeout_seconds(self, seconds: u64) -> Self {
        Self { timeout: Duration::from_secs(seconds), ..self }
    }

    pub fn memory_mb(self, memory_mb: u32) -> Self {
        Self { memory_mb, ..self }
    }

    pub fn max_concurrency(self, instances: u32) -> Self {
        Self { max_concurrency: Some(instances), ..self }
    }

    pub fn subscription(&self) -> Option<&Subscription> {
        match &self.trigger {
            Trigger::Queue(subscription) => Some(subscription),
            Trigger::Http(_) | Trigger::Schedule { .. } => None,
        }
    }

    /// A cold start. Instances share no memory, and each takes one invocation at a time.
    pub fn start(&self, environment: Environment, clock: Clock) -> Result<Instance, ConfigError> {
        // A function with more time can be more patient with each call.
        let attempt = (self.timeout / 10).clamp(Duration::from_secs(1), Duration::from_secs(10));
        let handler = (self.open)(&Connections::new(environment, clock, attempt))?;
        Ok(Instance { name: self.name, budget: self.timeout - TIME_TO_ANSWER, handler })
    }
}

pub struct Instance {
    name: &'static str,
    budget: Duration,
    handler: Box<dyn Handler>,
}

impl Instance {
    pub async fn invoke(&self, event: &RawValue, invocation_id: &str) -> Answer {
        let span = tracing::info_span!(
            "invocation",
            function = self.name,
            invocationId = invocation_id,
            requestId = tracing::field::Empty,
        );
        let answer = self.handler.handle(event, Instant::now() + self.budget).instrument(span);
        trace::within(invocation_id.to_owned(), answer).await
    }
}
