//! Publishing events to the queues that subscribe to their topic.

use std::marker::PhantomData;

use matinee_base::{ConfigError, Connections, Handle, Need, Needs, variable};
use matinee_domain::{Fingerprint, event::Event};

use self::topic::TopicType;
use super::{Message, OutgoingMessage, QueueName, Queues};
use crate::{Result, StoreError};

/// Ordering keys are hashed into this many FIFO message groups. SQS delivers one batch of a group
/// at a time, so this limits an ordered consumer's parallelism. Very many groups slow SQS down.
const GROUPS: u32 = 2_048;

/// Each topic as a type, so that a handle can name it: `EventPublisher<topic::Counts>`.
pub mod topic {
    use matinee_domain::event::Topic;

    pub trait TopicType: Send + Sync + 'static {
        const TOPIC: Topic;
    }

    macro_rules! topic_types {
        ($($name:ident),*) => {$(
            pub enum $name {}

            impl TopicType for $name {
                const TOPIC: Topic = Topic::$name;
            }
        )*};
    }

    topic_types!(AccountStatuses);
    topic_types!(Archive, Audits, Closures, Counts, EpisodeViews, History, Interactions);
    topic_types!(Announcements, Exposures, Purges, Reviews, Transcodes, Unlocks, Uploads);
}

/// Sends each event of one topic to every queue that subscribes to it.
pub struct EventPublisher<T> {
    queues: Queues,
    subscribers: Vec<QueueName>,
    topic: PhantomData<T>,
}

impl<T: TopicType> Handle for EventPublisher<T> {
    fn needs() -> Needs {
        [Need::Publish(T::TOPIC)].into()
    }

    fn open(connections: &Connections) -> std::result::Result<Self, ConfigError> {
        let variable = variable::subscribers(T::TOPIC);
        let names = connections.environment.list(&variable)?;
        let subscribers = names.map(|name| QueueName(name.to_owned())).collect();
        Ok(Self { queues: Queues::open(connections)?, subscribers, topic: PhantomData })
    }
}

impl<T: TopicType> EventPublisher<T> {
    pub async fn publish(&self, event: Event) -> Result<()> {
        self.send(&self.prepare(&[event])?).await
    }

    pub async fn publish_all(&self, events: &[Event]) -> Result<()> {
        self.send(&self.prepare(events)?).await
    }

    /// Returns the names of the consumers that subscribe to the topic.
    pub fn subscribers(&self) -> impl Iterator<Item = &str> {
        self.subscribers.iter().map(QueueName::consumer)
    }

    /// Makes one message for each event and each subscriber.
    pub(crate) fn prepare(&self, events: &[Event]) -> Result<Vec<OutgoingMessage>> {
        let mut messages = Vec::new();
        for event in events {
            if event.topic() != T::TOPIC {
                return Err(StoreError::Malformed(format!("not an event of {:?}", T::TOPIC)));
            }
            let group = Fingerprint::of(&event.ordering_key()).shard(GROUPS).to_string();
            for queue in &self.subscribers {
                let message = Message::new(event.clone());
                let body = message.to_body()?;
                let group = group.clone();
                messages.push(OutgoingMessage {
                    queue: queue.clone(),
                    id: message.id,
                    group,
                    body,
                });
            }
        }
        Ok(messages)
    }

    pub(crate) async fn send(&self, messages: &[OutgoingMessage]) -> Result<()> {
        self.queues.send(messages).await
    }
}

/// Sends messages that were prepared earlier, each to the queue that it names.
pub(crate) struct Resender(Queues);

impl Handle for Resender {
    fn needs() -> Needs {
        [Need::Resend].into()
    }

    fn open(connections: &Connections) -> std::result::Result<Self, ConfigError> {
        Queues::open(connections).map(Self)
    }
}

impl Resender {
    pub async fn send(&self, messages: &[OutgoingMessage]) -> Result<()> {
        self.0.send(messages).await
    }
}
