//! The feed is one ranked queue for everyone. Each viewer reads it as a ring, from their own
//! position.

mod assemble;
mod obstacles;
mod queue;
mod scan;
mod skip_list;

pub use assemble::{FeedCandidate, Pool, assemble};
pub use obstacles::Obstacle;
pub use queue::{CHUNK_LEN, QUEUE_TTL, QueueHealth, QueueManifest, QueuePosition, QueueVersion};
pub use scan::{Chunks, MissingChunk, QueueScan, ScanBudget};
pub use skip_list::{MAX_SEEN, SEEN_ENTRY_BYTES, SkipList, seen_entries};
