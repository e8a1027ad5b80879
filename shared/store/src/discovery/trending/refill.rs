//! This state records since when the ranking has counted events as they came, and how much of the
//! log before that has been replayed into it.

use std::collections::BTreeMap;

use chrono::{DateTime, TimeDelta, Utc};
use matinee_base::handles;

use super::boards::LONG_TIMEOUT;
use crate::{
    Result,
    cached::Cached,
    redis::{Redis, SHORT_TIMEOUT, scripts},
};

/// This hash has the fields `since` and `refilled`, and one for each shard of the log that says how
/// far it has been replayed.
const STATE: &str = "{trend}:v1:state";
const REFILLED: &str = "refilled";
const NOTE_INTERVAL: TimeDelta = TimeDelta::seconds(10);

scripts! {

    NOTE = "note.lua";
}

handles! {
    pub struct TrendingRefillState {
        redis: Redis,
        noted: Cached<()>,
    }
}

impl TrendingRefillState {
    /// Records that events are counted as they come from `at` on, unless Redis knows an earlier
    /// time.
    pub async fn note_live(&self, at: DateTime<Utc>) -> Result<()> {
        self.noted.get(NOTE_INTERVAL, self.set_since(at)).await
    }

    async fn set_since(&self, at: DateTime<Utc>) -> Result<()> {
        self.redis
            .command(
                LONG_TIMEOUT,
                redis::cmd("HSETNX").arg(STATE).arg("since").arg(at.timestamp_micros()),
            )
            .await
    }

    /// Returns since when events have been counted as they came, and how far each shard of the log
    /// has been replayed. After Redis has lost its data, the first is `now` and the second is
    /// empty.
    pub async fn start_or_read_progress(
        &self,
        now: DateTime<Utc>,
    ) -> Result<(DateTime<Utc>, BTreeMap<u32, DateTime<Utc>>)> {
        self.set_since(now).await?;
        let state: BTreeMap<String, i64> =
            self.redis.command(LONG_TIMEOUT, redis::cmd("HGETALL").arg(STATE)).await?;
        let since =
            state.get("since").copied().and_then(DateTime::from_timestamp_micros).unwrap_or(now);
        let replayed = state.iter().filter_map(|(shard, to)| {
            Some((shard.parse().ok()?, DateTime::from_timestamp_micros(*to)?))
        });
        Ok((since, replayed.collect()))
    }

    /// Records how far a shard has been replayed. `since` is what [`Self::start_or_read_progress`]
    /// returned. The result is `false` if Redis has lost its data since then, and the replay must
    /// begin again.
    pub async fn note_replayed(
        &self,
        since: DateTime<Utc>,
        shard: u32,
        to: DateTime<Utc>,
    ) -> Result<bool> {
        self.note(since, &shard.to_string(), to.timestamp_micros()).await
    }

    /// Records that the whole log has been replayed. The result is as for
    /// [`note_replayed`](Self::note_replayed).
    pub async fn note_refilled(&self, since: DateTime<Utc>) -> Result<bool> {
        self.note(since, REFILLED, 1).await
    }

    async fn note(&self, since: DateTime<Utc>, field: &str, value: i64) -> Result<bool> {
        let mut note = NOTE.key(STATE);
        note.arg(since.timestamp_micros()).arg(field).arg(value);
        self.redis.script(LONG_TIMEOUT, &note).await
    }

    /// Returns whether the whole log has been replayed since Redis was last empty.
    pub(super) async fn is_refilled(&self) -> Result<bool> {
        self.redis.command(SHORT_TIMEOUT, redis::cmd("HEXISTS").arg(STATE).arg(REFILLED)).await
    }

    /// Has these shards of the log replayed again, because an import added past events to them.
    pub async fn replay_again(&self, shards: Vec<u32>) -> Result<()> {
        if shards.is_empty() {
            return Ok(());
        }
        self.redis.command(LONG_TIMEOUT, redis::cmd("HDEL").arg(STATE).arg(shards)).await
    }
}
