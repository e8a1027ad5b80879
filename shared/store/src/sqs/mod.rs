//! The SQS queues that carry events between functions.

mod dead_letters;
mod message;
mod publisher;
mod queues;

pub use dead_letters::{DeadLetter, DeadLetterSender, DeadLetters};
pub use message::{Message, OutgoingMessage, QueueName};
pub(crate) use publisher::Resender;
pub use publisher::{EventPublisher, topic};
pub use queues::{Queues, ReceivedMessage};
