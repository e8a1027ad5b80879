//! The SQS queues that carry events between functions.

mod dead_letters;
mod message;
mod publisher;
mod queues;

pub use dead_letters::{DeadLetter, DeadLetterSender, DeadLetters};
pub use message::{Message, Outgoing, QueueName};
pub(crate) use publisher::Resender;
pub use publisher::{Publisher, topic};
pub use queues::{Queues, Received};
