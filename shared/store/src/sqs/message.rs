//! The names of queues, and the format of the messages in them.

use std::fmt;

use matinee_base::{trace, unique_id};
use matinee_domain::event::Event;
use serde::{Deserialize, Serialize};

use crate::{FORMAT, Result, StoreError};

const FIFO_SUFFIX: &str = ".fifo";

/// A queue's name within its stack. Each consumer has one queue, named after it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct QueueName(pub(super) String);

impl QueueName {
    pub fn of(consumer: &str, is_ordered: bool) -> Self {
        Self(format!("{consumer}{}", if is_ordered { FIFO_SUFFIX } else { "" }))
    }

    pub fn consumer(&self) -> &str {
        self.0.trim_end_matches(FIFO_SUFFIX)
    }

    pub fn is_ordered(&self) -> bool {
        self.0.ends_with(FIFO_SUFFIX)
    }

    pub fn dead_letters(&self) -> Self {
        Self::of(&format!("{}-dead", self.consumer()), self.is_ordered())
    }
}

impl fmt::Display for QueueName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// The body of every SQS message: one subscriber's copy of an event.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Message {
    format: u32,
    /// The id stays the same however often this copy is sent or delivered.
    pub id: String,
    pub event: Event,
    #[serde(rename = "traceId", default, skip_serializing_if = "Option::is_none")]
    pub trace_id: Option<String>,
}

impl Message {
    pub fn new(event: Event) -> Self {
        Self { format: FORMAT, id: unique_id(), event, trace_id: trace::current() }
    }

    pub fn parse(body: &str) -> Result<Self> {
        let message: Self = serde_json::from_str(body)?;
        if message.format > FORMAT {
            let format = message.format;
            let cause = format!("the message has format {format}, and this release reads {FORMAT}");
            return Err(StoreError::Malformed(cause));
        }
        Ok(message)
    }

    pub fn to_body(&self) -> Result<String> {
        // JSON does not escape these two characters, and SQS refuses them.
        let body = serde_json::to_string(self)?;
        Ok(body.replace('\u{FFFE}', r"\ufffe").replace('\u{FFFF}', r"\uffff"))
    }
}

/// A message that is ready to send.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OutgoingMessage {
    pub queue: QueueName,
    /// An ordered queue drops a second message with this id within five minutes.
    pub id: String,
    /// An ordered queue keeps the messages of one group in order.
    pub group: String,
    pub body: String,
}
