//! The feed's state in Redis. `v1` in a key is the format of its value.
//!
//! | Key | Holds | Lives |
//! |---|---|---|
//! | `{feed}:v1:current` | the manifest of the queue being served | as its queue |
//! | `{feed}:v1:queue:<version>` | chunk number → ids, one to a line | 72 hours |
//! | `{feed}:v1:building:<version>` | the same, until it is published | 10 minutes |
//! | `{feed}:v1:lock` | the builder's deadline and token | 10 minutes |
//! | `{feed}:v1:requested` | a rebuild that staff asked for | 72 hours |
//! | `{viewer:<id>}:v1:position` | the version and offset | as its queue |
//! | `{viewer:<id>}:v1:lease` | the reading request's deadline and token | 15 seconds |
//! | `{viewer:<id>}:v1:receipt:<id>` | a committed page | 30 seconds |
//! | `{viewer:<id>}:v1:seen` | the log of served videos | `feed.skipSeenDays` |
//! | `{viewer:<id>}:v1:dismissed` | a copy of what the viewer dismissed | 30 days |

mod positions;
mod queue;
mod queue_publisher;

use matinee_domain::feed::QueueVersion;
pub use positions::{Commit, FeedPositions, Lease, Reservation, ReserveOutcome, ServedPage};
pub use queue::{FeedQueue, POINTER_LIFE};
pub use queue_publisher::{BuildLock, QueuePublisher};

use crate::redis::SHORT_TIMEOUT;

const CURRENT: &str = "{feed}:v1:current";

fn queue_key(version: QueueVersion) -> String {
    format!("{{feed}}:v1:queue:{version}")
}

/// Gives up a lock or a lease. The script goes whole, because a stalled server cannot ask for it.
fn release(key: &str, holder: &str) -> redis::Cmd {
    let mut release = redis::cmd("EVAL");
    release.arg(include_str!("release.lua")).arg(1).arg(key).arg(holder);
    release
}
