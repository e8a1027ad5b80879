//! Handles, through which a function reaches anything outside its process.

use std::collections::BTreeSet;

use matinee_domain::event::Topic;

use crate::{Clock, ConfigError, Connections, TableId};

/// One thing that a function must be granted. Its IAM policy, environment and network paths are
/// derived from these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Table(TableId, Permission),
    Redis,
    /// Access to one folder of the bucket.
    Files(&'static str, Permission),
    /// Permission to send to the queues that subscribe to a topic.
    Publish(Topic),
    /// Permission to send to any consumer's queue.
    Resend,
    /// Permission to move a message to its own dead-letter queue.
    SendDeadLetters,
    /// Permission to read and empty every dead-letter queue.
    DeadLetters,
    DefaultSettings,
    VerifyTokens,
    SignTokens,
    /// The key of the short-lived tokens that open one search result or one video.
    Tickets,
    SendSms,
    Payments,
    Partner,
    /// The keys that sign media URLs.
    Cdns,
    PublicMedia,
    PurgeCdns,
    Transcode,
    Moderation,
    /// A path to services outside AWS. A function inside the VPC has none.
    Internet,
}

impl Need {
    pub fn is_for_sqs(self) -> bool {
        matches!(self, Self::Publish(_) | Self::Resend | Self::SendDeadLetters | Self::DeadLetters)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Permission {
    Read,
    /// Permission to write includes permission to read.
    Write,
    Scan,
}

/// What a handle may do with its table or folder.
pub trait Access: Send + Sync + 'static {
    const PERMISSION: Permission;
}

pub type Needs = BTreeSet<Need>;

pub trait Handle: Sized + Send + Sync + 'static {
    fn needs() -> Needs;

    /// Opening a handle does no I/O. Connections are made by the first call that uses them.
    fn open(connections: &Connections) -> Result<Self, ConfigError>;
}

impl Handle for Clock {
    fn needs() -> Needs {
        Needs::new()
    }

    fn open(connections: &Connections) -> Result<Self, ConfigError> {
        Ok(connections.clock.clone())
    }
}

/// Defines a struct of handles that is a [`Handle`] itself, and needs what its fields need.
#[macro_export]
macro_rules! handles {
    (
        $(#[$meta:meta])*
        $visibility:vis struct $name:ident $(<$access:ident>)? {
            $($(#[$field_meta:meta])* $field_visibility:vis $field:ident: $handle:ty),* $(,)?
        }
    ) => {
        $(#[$meta])*
        $visibility struct $name $(<$access>)? {
            $($(#[$field_meta])* $field_visibility $field: $handle),*
        }

        impl $(<$access: $crate::Access>)? $crate::Handle for $name $(<$access>)? {
            fn needs() -> $crate::Needs {
                [$(<$handle as $crate::Handle>::needs()),*].into_iter().flatten().collect()
            }

            fn open(
                connections: &$crate::Connections,
            ) -> ::std::result::Result<Self, $crate::ConfigError> {
                Ok(Self { $($field: $crate::Handle::open(connections)?),* })
            }
        }
    };
}
