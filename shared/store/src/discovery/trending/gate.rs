//! Which events the ranking has let in: the limits on each minute, and since when it has been counting.

use std::collections::BTreeMap;

use chrono::{DateTime, TimeDelta, Utc};
use matinee_base::handles;
use matinee_domain::Fingerprint;

use super::PATIENT;
use crate::{
    Result,
    cached::Cached,
    redis::{Redis, SHORT_TIMEOUT, scripts},
};

/// `since`, `refilled`, and for each shard of the log how far it has been replayed. It has at most 34 fields.
const STATE: &str = "{trend}:v1:state";
const REFILLED: &str = "refilled";
const NOTED_FOR: TimeDelta = TimeDelta::seconds(10);
/// Long enough for a message to be delivered again.
const MINUTE_LIFE: TimeDelta = TimeDelta::minutes(10);

scripts! {
    ADMIT = "admit.lua";
    NOTE = "note.lua";
}

handles! {
    pub struct Gate {
        redis: Redis,
        noted: Cached<()>,
    }
}

pub struct Admitted {
    pub count: usize,
    /// These are the events that passed the limit in this minute.
    pub is_first_excess: bool,
}

impl Gate {
    /// How many of a request's events fit in the minute of `at`. Asked again, it answers the same.
    pub async fn admit(
        &self,
        who: &str,
        limit: u32,
        at: DateTime<Utc>,
        request: &str,
        events: usize,
    ) -> Result<Admitted> {
        let mut admit = ADMIT.key(format!(
            "{{rate:{:x}}}:v1:{}",
            Fingerprint::of(who).0,
            at.timestamp().div_euclid(60)
        ));
        admit.arg(request).arg(events).arg(limit).arg(MINUTE_LIFE.num_milliseconds());
        let (count, is_first_excess) = self.redis.script(PATIENT, &admit).await?;
        Ok(Admitted { count, is_first_excess })
    }

    /// Notes that events are being counted as they come, from `at` if Redis knew of no earlier time.
    pub async fn note_live(&self, at: DateTime<Utc>) -> Result<()> {
        self.noted.get(NOTED_FOR, self.set_since(at)).await
    }

    async fn set_since(&self, at: DateTime<Utc>) -> Result<()> {
        self.redis
            .command(
                PATIENT,
                redis::cmd("HSETNX").arg(STATE).arg("since").arg(at.timestamp_micros()),
            )
            .await
    }

    /// Since when events have been counted as they came, and how far each shard of the log has been
    /// replayed. After Redis has lost the ranking, that is since now, and nowhere.
    pub async fn progress(
        &self,
        now: DateTime<Utc>,
    ) -> Result<(DateTime<Utc>, BTreeMap<u32, DateTime<Utc>>)> {
        self.set_since(now).await?;
        let state: BTreeMap<String, i64> =
            self.redis.command(PATIENT, redis::cmd("HGETALL").arg(STATE)).await?;
        let since =
            state.get("since").copied().and_then(DateTime::from_timestamp_micros).unwrap_or(now);
        let replayed = state.iter().filter_map(|(shard, to)| {
            Some((shard.parse().ok()?, DateTime::from_timestamp_micros(*to)?))
        });
        Ok((since, replayed.collect()))
    }

    /// `since` is what [`progress`](Self::progress) gave. Returns `false` if Redis has lost its data
    /// since then, and the replay has to begin again.
    pub async fn note_replayed(
        &self,
        since: DateTime<Utc>,
        shard: u32,
        to: DateTime<Utc>,
    ) -> Result<bool> {
        self.note(since, &shard.to_string(), to.timestamp_micros()).await
    }

    /// Notes that the whole log has been replayed, on the same condition.
    pub async fn note_refilled(&self, since: DateTime<Utc>) -> Result<bool> {
        self.note(since, REFILLED, 1).await
    }

    async fn note(&self, since: DateTime<Utc>, field: &str, value: i64) -> Result<bool> {
        let mut note = NOTE.key(STATE);
        note.arg(since.timestamp_micros()).arg(field).arg(value);
        self.redis.script(PATIENT, &note).await
    }

    /// Whether the whole log has been replayed since Redis was last empty.
    pub(super) async fn is_refilled(&self) -> Result<bool> {
        self.redis.command(SHORT_TIMEOUT, redis::cmd("HEXISTS").arg(STATE).arg(REFILLED)).await
    }

    /// For shards of the log that have gained events of the past.
    pub async fn replay_again(&self, shards: Vec<u32>) -> Result<()> {
        if shards.is_empty() {
            Ok(())
        } else {
            self.redis.command(PATIENT, redis::cmd("HDEL").arg(STATE).arg(shards)).await
        }
    }
}
