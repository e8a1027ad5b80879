//! Writes a new queue to Redis, and switches readers to it.

use std::time::Duration;

use chrono::TimeDelta;
use matinee_base::{Clock, handles, unique_id};
use matinee_domain::{
    Fingerprint, VideoId,
    feed::{CHUNK_LEN, QUEUE_TTL, QueueManifest, QueueVersion},
};

use super::{
    keys::{CURRENT, queue_key, release},
    queue::read_manifest,
};
use crate::{
    Result, StoreError,
    redis::{Redis, scripts},
};

const LONG_TIMEOUT: Duration = Duration::from_secs(3);
const LOCK_TTL: TimeDelta = TimeDelta::minutes(10);
const CHUNKS_PER_WRITE: usize = 20;

const LOCK: &str = "{feed}:v1:lock";
const REQUESTED: &str = "{feed}:v1:requested";

scripts! {
    ACQUIRE = "lock.lua";
    STAGE = "stage.lua";
    PUBLISH = "publish.lua";
}

fn building_key(version: QueueVersion) -> String {
    format!("{{feed}}:v1:building:{version}")
}

handles! {
    pub struct FeedQueuePublisher {
        redis: Redis,
        clock: Clock,
    }
}

/// The lock that lets one builder publish. Its stored value is `<deadline>:<token>`.
pub struct BuildLock(String);

impl FeedQueuePublisher {
    pub async fn current(&self) -> Result<Option<QueueManifest>> {
        read_manifest(&self.redis, LONG_TIMEOUT).await
    }

    pub async fn is_complete(&self, queue: &QueueManifest) -> Result<bool> {
        let mut count = redis::cmd("HLEN");
        let stored: usize =
            self.redis.command(LONG_TIMEOUT, count.arg(queue_key(queue.version))).await?;
        Ok(stored == queue.chunk_count())
    }

    /// Asks the next scheduled run to rebuild. Publishing any queue clears the request.
    pub async fn request_rebuild(&self) -> Result<()> {
        let mut set = redis::cmd("SET");
        set.arg(REQUESTED).arg(1).arg("PX").arg(QUEUE_TTL.num_milliseconds());
        self.redis.command(LONG_TIMEOUT, &set).await
    }

    pub async fn is_rebuild_requested(&self) -> Result<bool> {
        self.redis.command(LONG_TIMEOUT, redis::cmd("EXISTS").arg(REQUESTED)).await
    }

    /// Takes the build lock. Returns `None` while another builder holds it.
    pub async fn lock(&self) -> Result<Option<BuildLock>> {
        let now = self.clock.now();
        let lock = format!("{}:{}", (now + LOCK_TTL).timestamp_millis(), unique_id());
        let mut acquire = ACQUIRE.key(LOCK);
        acquire.arg(&lock).arg(now.timestamp_millis()).arg(LOCK_TTL.num_milliseconds());
        let lock = BuildLock(lock);
        match self.redis.script::<bool>(LONG_TIMEOUT, &acquire).await {
            Ok(true) => Ok(Some(lock)),
            Ok(false) => Ok(None),
            Err(error) => {
                // Redis may have taken the lock and only its reply was lost.
                self.unlock(&lock).await;
                Err(error)
            }
        }
    }

    /// Releases the build lock. If this fails, the lock expires by itself.
    pub async fn unlock(&self, lock: &BuildLock) {
        if let Err(error) =
            self.redis.send_after_timed_out_calls(LONG_TIMEOUT, &release(LOCK, &lock.0)).await
        {
            tracing::warn!(%error, "could not free the build lock");
        }
    }

    /// Deletes the lock, whoever holds it. A builder that is still running then publishes nothing.
    pub async fn break_lock(&self) -> Result<()> {
        self.redis.command(LONG_TIMEOUT, redis::cmd("DEL").arg(LOCK)).await
    }

    /// Writes the queue under its temporary key, then reads all of it back to verify it.
    pub async fn stage<'a>(
        &self,
        version: QueueVersion,
        ids: impl Iterator<Item = &'a VideoId>,
    ) -> Result<()> {
        let key = building_key(version);
        let mut ids = ids.peekable();
        let mut written = Vec::new();
        while ids.peek().is_some() {
            let mut stage = STAGE.key(&key);
            stage.arg(LOCK_TTL.num_milliseconds());
            for _ in 0..CHUNKS_PER_WRITE {
                let lines: Vec<_> = ids.by_ref().take(CHUNK_LEN).map(VideoId::as_str).collect();
                if !lines.is_empty() {
                    let chunk = lines.join("\n");
                    stage.arg(written.len()).arg(&chunk);
                    written.push((written.len(), Fingerprint::of(&chunk)));
                }
            }
            self.redis.script::<()>(LONG_TIMEOUT, &stage).await?;
        }
        for batch in written.chunks(CHUNKS_PER_WRITE) {
            self.verify(&key, batch).await?;
        }
        Ok(())
    }

    async fn verify(&self, key: &str, written: &[(usize, Fingerprint)]) -> Result<()> {
        let (numbers, expected): (Vec<_>, Vec<_>) = written.iter().copied().unzip();
        let stored: Vec<Option<String>> =
            self.redis.command(LONG_TIMEOUT, redis::cmd("HMGET").arg(key).arg(numbers)).await?;
        if stored.iter().flatten().map(|chunk| Fingerprint::of(chunk)).eq(expected) {
            return Ok(());
        }
        Err(StoreError::Failed { store: "Redis", cause: "part of the new queue was lost".into() })
    }

    /// Makes the staged queue current. An empty one leaves no queue at all. If the lock has expired
    /// or passed to another builder, it changes nothing and returns `false`.
    pub async fn publish(&self, lock: &BuildLock, queue: &QueueManifest) -> Result<bool> {
        let mut publish = PUBLISH.key(LOCK);
        publish.key(building_key(queue.version)).key(queue_key(queue.version));
        publish.key(CURRENT).key(REQUESTED);
        publish.arg(&lock.0).arg(self.clock.now().timestamp_millis());
        publish.arg(serde_json::to_string(queue)?).arg(queue.chunk_count());
        self.redis.script(LONG_TIMEOUT, publish.arg(QUEUE_TTL.num_milliseconds())).await
    }
}
