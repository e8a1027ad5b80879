//! Writing a queue, and switching to it.

use std::time::Duration;

use chrono::TimeDelta;
use matinee_base::{Clock, handles, unique_id};
use matinee_domain::{
    Fingerprint, VideoId,
    feed::{CHUNK_LEN, Manifest, QUEUE_LIFE, QueueVersion},
};

use super::{CURRENT, queue::read_manifest, queue_key, release};
use crate::{
    Result, StoreError,
    redis::{Redis, scripts},
};

const PATIENT: Duration = Duration::from_secs(3);
const LOCK_LIFE: TimeDelta = TimeDelta::minutes(10);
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
    pub struct QueuePublisher {
        redis: Redis,
        clock: Clock,
    }
}

/// The right to publish, until its deadline. Its text is `<deadline>:<token>`.
pub struct BuildLock(String);

impl QueuePublisher {
    pub async fn current(&self) -> Result<Option<Manifest>> {
        read_manifest(&self.redis, PATIENT).await
    }

    pub async fn is_complete(&self, queue: &Manifest) -> Result<bool> {
        let mut count = redis::cmd("HLEN");
        let stored: usize =
            self.redis.command(PATIENT, count.arg(queue_key(queue.version))).await?;
        Ok(stored == queue.chunk_count())
    }

    /// Leaves word for the schedule. The next publication clears it.
    pub async fn request_rebuild(&self) -> Result<()> {
        let mut set = redis::cmd("SET");
        set.arg(REQUESTED).arg(1).arg("PX").arg(QUEUE_LIFE.num_milliseconds());
        self.redis.command(PATIENT, &set).await
    }

    pub async fn is_rebuild_requested(&self) -> Result<bool> {
        self.redis.command(PATIENT, redis::cmd("EXISTS").arg(REQUESTED)).await
    }

    /// `None` while another builder holds the lock.
    pub async fn lock(&self) -> Result<Option<BuildLock>> {
        let now = self.clock.now();
        let lock = format!("{}:{}", (now + LOCK_LIFE).timestamp_millis(), unique_id());
        let mut acquire = ACQUIRE.key(LOCK);
        acquire.arg(&lock).arg(now.timestamp_millis()).arg(LOCK_LIFE.num_milliseconds());
        let (is_ours, lock) = (self.redis.script::<bool>(PATIENT, &acquire).await, BuildLock(lock));
        if is_ours.is_err() {
            // Only the reply may have been lost.
            self.unlock(&lock).await;
        }
        Ok(is_ours?.then_some(lock))
    }

    /// If this fails, the lock runs out.
    pub async fn unlock(&self, lock: &BuildLock) {
        if let Err(error) = self.redis.follow_up(PATIENT, &release(LOCK, &lock.0)).await {
            tracing::warn!(%error, "could not free the build lock");
        }
    }

    /// For when no builder can be running. One that is will publish nothing.
    pub async fn break_lock(&self) -> Result<()> {
        self.redis.command(PATIENT, redis::cmd("DEL").arg(LOCK)).await
    }

    /// Writes the queue under its temporary key, then reads all of it back to verify it.
    pub async fn stage<'a>(
        &self,
        version: QueueVersion,
        ids: impl Iterator<Item = &'a VideoId>,
    ) -> Result<()> {
        let (key, mut ids, mut written) = (building_key(version), ids.peekable(), Vec::new());
        while ids.peek().is_some() {
            let mut stage = STAGE.key(&key);
            stage.arg(LOCK_LIFE.num_milliseconds());
            for _ in 0..CHUNKS_PER_WRITE {
                let lines: Vec<_> = ids.by_ref().take(CHUNK_LEN).map(VideoId::as_str).collect();
                if !lines.is_empty() {
                    let chunk = lines.join("\n");
                    stage.arg(written.len()).arg(&chunk);
                    written.push((written.len(), Fingerprint::of(&chunk)));
                }
            }
            self.redis.script::<()>(PATIENT, &stage).await?;
        }
        for batch in written.chunks(CHUNKS_PER_WRITE) {
            self.verify(&key, batch).await?;
        }
        Ok(())
    }

    async fn verify(&self, key: &str, written: &[(usize, Fingerprint)]) -> Result<()> {
        let (numbers, expected): (Vec<_>, Vec<_>) = written.iter().copied().unzip();
        let stored: Vec<Option<String>> =
            self.redis.command(PATIENT, redis::cmd("HMGET").arg(key).arg(numbers)).await?;
        if stored.iter().flatten().map(|chunk| Fingerprint::of(chunk)).eq(expected) {
            return Ok(());
        }
        Err(StoreError::Failed { store: "Redis", cause: "part of the new queue was lost".into() })
    }

    /// Switches to the staged queue; an empty one leaves no queue at all. Returns `false`, and
    /// changes nothing, if the lock has run out or passed to another builder.
    pub async fn publish(&self, lock: &BuildLock, queue: &Manifest) -> Result<bool> {
        let mut publish = PUBLISH.key(LOCK);
        publish.key(building_key(queue.version)).key(queue_key(queue.version));
        publish.key(CURRENT).key(REQUESTED);
        publish.arg(&lock.0).arg(self.clock.now().timestamp_millis());
        publish.arg(serde_json::to_string(queue)?).arg(queue.chunk_count());
        self.redis.script(PATIENT, publish.arg(QUEUE_LIFE.num_milliseconds())).await
    }
}
