use std::marker::PhantomData;

use matinee_base::{ConfigError, Connections, Handle, Need, Needs, variable};
use matinee_domain::{Fingerprint, event::Event};

use self::topic::Subject;
use super::{Message, Outgoing, QueueName, Queues};
use crate::{Result, StoreError};

/// Ordering keys are hashed into this many groups. A group is handled one message at a time, so
/// this bounds an ordered consumer's parallelism; SQS slows down with very many groups.
const GROUPS: u32 = 2_048;

/// The topics as types, for `Publisher<topic::Counts>`.
pub mod topic {
    use matinee_domain::event::Topic;

    pub trait Subject: Send + Sync + 'static {
        const TOPIC: Topic;
    }

    macro_rules! subjects {
        ($($name:ident),*) => {$(
            pub enum $name {}

            impl Subject for $name {
                const TOPIC: Topic = Topic::$name;
            }
        )*};
    }

    subjects!(Archive, Audits, Closures, Counts, History, Interactions, Picks);
    subjects!(Announcements, Exposures, Purges, Reviews, Transcodes, Unlocks, Uploads);
}

/// Sends each event of one topic to every queue that subscribes to it.
pub struct Publisher<T> {
    queues: Queues,
    subscribers: Vec<QueueName>,
    topic: PhantomData<T>,
}

impl<T: Subject> Handle for Publisher<T> {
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

impl<T: Subject> Publisher<T> {
    pub async fn publish(&self, event: Event) -> Result<()> {
        self.send(&self.address(&[event])?).await
    }

    pub async fn publish_all(&self, events: &[Event]) -> Result<()> {
        self.send(&self.address(events)?).await
    }

    /// The names of the consumers that will get what is published.
    pub fn subscribers(&self) -> impl Iterator<Item = &str> {
        self.subscribers.iter().map(QueueName::consumer)
    }

    pub(crate) fn address(&self, events: &[Event]) -> Result<Vec<Outgoing>> {
        let mut messages = Vec::new();
        for event in events {
            if event.topic() != T::TOPIC {
                return Err(StoreError::Malformed(format!("not an event of {:?}", T::TOPIC)));
            }
            let group = Fingerprint::of(&event.ordering_key()).shard(GROUPS).to_string();
            for queue in &self.subscribers {
                let message = Message::new(event.clone());
                let (queue, group, body) = (queue.clone(), group.clone(), message.to_body()?);
                messages.push(Outgoing { queue, id: message.id, group, body });
            }
        }
        Ok(messages)
    }

    pub(crate) async fn send(&self, messages: &[Outgoing]) -> Result<()> {
        self.queues.send(messages).await
    }
}

/// Sends messages that were addressed earlier, to whichever queue they name.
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
    pub async fn send(&self, messages: &[Outgoing]) -> Result<()> {
        self.0.send(messages).await
    }
}
