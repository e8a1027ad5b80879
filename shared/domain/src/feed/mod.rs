//! The feed is one ranked queue for everyone. Each viewer reads it as a ring, from their own
//! position.

mod assemble;
mod obstacles;
mod queue;
mod scan;
mod skip_list;

pub use assemble::{Candidate, Pool, assemble};
pub use obstacles::Obstacle;
pub use queue::{CHUNK_LEN, Manifest, Position, QUEUE_TTL, QueueHealth, QueueVersion};
pub use scan::{Chunks, MissingChunk, Scan, ScanBudget};
pub use skip_list::{MAX_SEEN, SEEN_ENTRY_BYTES, SkipList, seen_entries};
