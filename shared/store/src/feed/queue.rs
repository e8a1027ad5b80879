//! Reading the published queue.

use std::{sync::Arc, time::Duration};

use chrono::TimeDelta;
use matinee_base::handles;
use matinee_domain::{
    VideoId,
    feed::{CHUNK_LEN, Chunks, Manifest, QueueVersion},
};

use super::{CURRENT, SHORT_TIMEOUT, queue_key};
use crate::{
    Result,
    cached::{Cached, Caching, ProcessMemory},
    redis::Redis,
};

/// For how long a process trusts its copy of `current`. Short enough to go unnoticed, and long
/// enough that the slot holding it does not carry every request.
pub const POINTER_LIFE: TimeDelta = TimeDelta::milliseconds(250);
/// About 7 MB.
const MAX_KEPT_CHUNKS: usize = 128;
const CHUNKS_PER_READ: usize = 4;

handles! {
    pub struct FeedQueue {
        redis: Redis,
        caching: Caching,
        pointer: Cached<Manifest>,
        kept: ProcessMemory<Option<(QueueVersion, Arc<Chunks>)>>,
    }
}

pub(super) async fn read_manifest(redis: &Redis, within: Duration) -> Result<Option<Manifest>> {
    let json: Option<String> = redis.command(within, redis::cmd("GET").arg(CURRENT)).await?;
    Ok(json.and_then(|json| serde_json::from_str(&json).ok()))
}

impl FeedQueue {
    pub async fn current(&self) -> Result<Option<Manifest>> {
        match self.pointer.fresh(POINTER_LIFE) {
            Some(manifest) => Ok(Some(manifest)),
            None => self.latest().await,
        }
    }

    /// `current`, from Redis whatever this process remembers.
    pub async fn latest(&self) -> Result<Option<Manifest>> {
        self.pointer.reload(read_manifest(&self.redis, SHORT_TIMEOUT)).await
    }

    /// The chunks of this version that the process has kept, for a request to start with. A chunk never changes.
    pub fn chunks(&self, version: QueueVersion) -> Arc<Chunks> {
        self.kept.lock().take_if(|_| !self.caching.0);
        self.kept_of(version)
    }

    fn kept_of(&self, version: QueueVersion) -> Arc<Chunks> {
        let kept = self.kept.lock();
        let kept = kept.as_ref().filter(|(kept_version, _)| *kept_version == version);
        kept.map(|(_, chunks)| Arc::clone(chunks)).unwrap_or_default()
    }

    /// The kept chunks, now with chunk `first` and the few after it; `None` if Redis has lost any.
    pub async fn load(&self, queue: &Manifest, first: usize) -> Result<Option<Arc<Chunks>>> {
        let mut chunks = Chunks::clone(&self.kept_of(queue.version));
        if chunks.len() >= MAX_KEPT_CHUNKS {
            chunks.clear();
        }
        let numbers: Vec<_> = (first..queue.chunk_count().min(first + CHUNKS_PER_READ))
            .filter(|number| !chunks.contains_key(number))
            .collect();
        let mut read = redis::cmd("HMGET");
        read.arg(queue_key(queue.version)).arg(&numbers);
        let texts: Vec<Option<String>> = self.redis.command(SHORT_TIMEOUT, &read).await?;

        for (number, text) in numbers.into_iter().zip(texts) {
            let lines = text.iter().flat_map(|text| text.lines());
            let ids: Arc<[VideoId]> = lines.filter_map(|id| id.parse().ok()).collect();
            if ids.len() != CHUNK_LEN.min(queue.size - number * CHUNK_LEN) {
                return Ok(None);
            }
            chunks.insert(number, ids);
        }
        let chunks = Arc::new(chunks);
        *self.kept.lock() = Some((queue.version, Arc::clone(&chunks)));
        Ok(Some(chunks))
    }
}
