//! DynamoDB, Redis, SQS and S3, one module for each aggregate.
//!
//! A function reaches a store only through a [`Handle`], which says what it needs. So a function can
//! do only what its handles allow.

pub mod accounts;
pub mod audits;
pub mod behaviour;
pub mod catalog;
pub mod cdn_routing;
pub mod community;
pub mod conversion;
pub mod counters;
pub mod credentials;
pub mod drama_reactions;
pub mod erasures;
pub mod exports;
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
pub mod sqs;
pub mod staff;
pub mod trace;
pub mod trending;
pub mod video_batch;
pub mod webhooks;

mod backoff;
mod cached;
mod clock;
mod connections;
mod documents;
mod dynamo;
mod environment;
mod error;
mod handle;
mod random;
mod redis;

pub use aws_sdk_dynamodb::config::Credentials;
pub use backoff::{until_saved, within_retries};
pub use cached::ProcessMemory;
pub use clock::Clock;
pub use connections::Connections;
pub use documents::{Changes, Documents, Draft, PageRequest, Paged};
pub use dynamo::{Read, Readable, Write, schema};
pub use environment::{ConfigError, Environment, variable};
pub use error::{Result, StoreError};
pub use handle::{Handle, Need, Needs, Permission};
pub use random::{random_id, random_secret, random_six_digits, time_ordered_id, unique_id};

/// The version of every item and message that this release writes, and the newest that it reads.
pub const FORMAT: u32 = 1;
