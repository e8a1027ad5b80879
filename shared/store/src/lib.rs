//! DynamoDB, Redis, SQS and S3, one module for each aggregate.
//!
//! A function reaches a store only through a [`Handle`], which says what it needs. So a function can
//! do only what its handles allow.

pub mod accounts;
pub mod audits;
pub mod behaviour;
pub mod catalog;
pub mod community;
pub mod conversion;
pub mod counters;
pub mod credentials;
pub mod delivery;
pub mod erasures;
pub mod exports;
pub mod fandoms;
pub mod feed;
pub mod files;
pub mod former_identities;
pub mod history;
pub mod key_makers;
pub mod ledger;
pub mod limiter;
pub mod metrics;
pub mod outbox;
pub mod picks;
pub mod public_media;
pub mod publishing;
pub mod reactions;
pub mod recount;
pub mod sessions;
pub mod settings;
pub mod shared_cache;
pub mod shelf;
pub mod sqs;
pub mod staff;
pub mod trace;
pub mod trending;
pub mod webhooks;

mod backoff;
mod cached;
mod chance;
mod clock;
mod connections;
mod documents;
mod dynamo;
mod environment;
mod error;
mod handle;
mod redis;

pub use aws_sdk_dynamodb::config::Credentials;
pub use backoff::{until_saved, within_retries};
pub use cached::Local;
pub use chance::{fresh_id, fresh_secret, rising_id, six_digits, unique_id};
pub use clock::Clock;
pub use connections::Connections;
pub use documents::{Changes, Documents, Draft, Paged, Span};
pub use dynamo::{Read, Readable, Write, schema};
pub use environment::{ConfigError, Environment, variable};
pub use error::{Result, StoreError};
pub use handle::{Handle, Need, Needs, Permission};

/// The version of every item and message that this release writes, and the newest that it reads.
pub const FORMAT: u32 = 1;
