//! Each viewer's place on the ring: reserve it, then commit or abort.

use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use matinee_base::{Clock, handles, unique_id};
use matinee_domain::{
    Fingerprint, UserId, VideoId,
    feed::{MAX_SEEN, Position, SEEN_ENTRY_BYTES, seen_entries},
};
use redis::{Script, ScriptInvocation};
use serde::{Deserialize, Serialize};

use super::{SHORT_TIMEOUT, release};
use crate::{
    Result,
    redis::{Redis, scripts},
};

const LEASE_LIFE: TimeDelta = TimeDelta::seconds(15);
const RECEIPT_LIFE: TimeDelta = TimeDelta::seconds(30);
const DISMISSED_LIFE: TimeDelta = TimeDelta::days(30);
/// There is no falling back from a commit, so it is worth a longer wait.
const COMMIT_WITHIN: Duration = Duration::from_secs(1);
const ABORT_WITHIN: Duration = Duration::from_millis(200);

scripts! {
    RESERVE = "reserve.lua";
    COMMIT = "commit.lua";
}

handles! {
    pub struct FeedPositions {
        redis: Redis,
        clock: Clock,
    }
}

/// One request's claim on a viewer's position.
pub struct Lease {
    key_prefix: String,
    /// `<deadline>:<token>`.
    value: String,
    /// Every commit leaves a receipt, which is how it recognises itself when sent twice. Only a
    /// receipt under the client's own id can be found by a retry.
    receipt_id: String,
    is_retryable: bool,
}

impl Lease {
    fn key(&self, name: &str) -> String {
        format!("{}{name}", self.key_prefix)
    }

    fn invoke<'a>(&self, script: &'a Script, now: DateTime<Utc>) -> ScriptInvocation<'a> {
        let mut invocation = script.prepare_invoke();
        for name in ["lease", &self.receipt_id, "position", "seen", "dismissed"] {
            invocation.key(self.key(name));
        }
        invocation.arg(&self.value).arg(now.timestamp_millis());
        invocation
    }
}

pub enum ReserveOutcome {
    Held(Reservation),
    /// A request with the same client id was committed a moment ago.
    Served(ServedPage),
    /// Another request of the viewer holds the lease.
    Busy,
}

pub struct Reservation {
    pub position: Option<Position>,
    pub seen_log: Vec<u8>,
    /// A copy of the viewer's dismissals, as of their last page.
    pub dismissed: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub struct ServedPage {
    pub videos: Vec<VideoId>,
    pub next: Position,
}

pub struct Commit<'a> {
    pub page: &'a ServedPage,
    pub queue_expires_at: DateTime<Utc>,
    pub skip_seen_days: u32,
    /// The viewer's dismissals, if the reservation's copy was out of date.
    pub dismissed: Option<&'a [u8]>,
}

impl FeedPositions {
    pub fn lease(&self, viewer: &UserId, client_request_id: Option<&[u8]>) -> Lease {
        let token = unique_id();
        let receipt_id = match client_request_id {
            Some(id) => format!("receipt:{:x}", Fingerprint::of_bytes(id).0),
            None => format!("receipt:{token}"),
        };
        Lease {
            key_prefix: format!("{{viewer:{viewer}}}:v1:"),
            value: format!("{}:{token}", (self.clock.now() + LEASE_LIFE).timestamp_millis()),
            receipt_id,
            is_retryable: client_request_id.is_some(),
        }
    }

    /// What is left, a lease and receipts, expires within seconds.
    pub async fn erase(&self, viewer: &UserId) -> Result<()> {
        let prefix = self.lease(viewer, None).key_prefix;
        let keys = ["position", "seen", "dismissed"].map(|name| format!("{prefix}{name}"));
        self.redis.command(SHORT_TIMEOUT, redis::cmd("DEL").arg(&keys)).await
    }

    /// What the feed has served the viewer, as [`Reservation::seen_log`].
    pub async fn seen_log(&self, viewer: &UserId) -> Result<Vec<u8>> {
        self.redis
            .command(SHORT_TIMEOUT, redis::cmd("GET").arg(self.lease(viewer, None).key("seen")))
            .await
    }

    pub async fn reserve(&self, lease: &Lease) -> Result<ReserveOutcome> {
        let mut reserve = lease.invoke(&RESERVE, self.clock.now());
        reserve.arg(LEASE_LIFE.num_milliseconds());
        let (outcome, json, seen_log, dismissed): (String, String, Vec<u8>, Vec<u8>) =
            self.redis.script(SHORT_TIMEOUT, &reserve).await?;
        Ok(match outcome.as_str() {
            "SERVED" => ReserveOutcome::Served(serde_json::from_str(&json)?),
            "BUSY" => ReserveOutcome::Busy,
            _ => {
                let position = serde_json::from_str(&json).ok();
                ReserveOutcome::Held(Reservation { position, seen_log, dismissed })
            }
        })
    }

    /// Returns `false`, and changes nothing, if the lease has run out.
    pub async fn commit(&self, lease: &Lease, commit: Commit<'_>) -> Result<bool> {
        let Commit { page, queue_expires_at, skip_seen_days, dismissed } = commit;
        let now = self.clock.now();
        let receipt = if lease.is_retryable { serde_json::to_string(page)? } else { String::new() };
        let served = seen_entries(page.videos.iter().filter(|_| skip_seen_days > 0), now);

        let mut script = lease.invoke(&COMMIT, now);
        script.arg(receipt).arg((now + RECEIPT_LIFE).timestamp_millis());
        script.arg(RECEIPT_LIFE.num_milliseconds());
        script.arg(serde_json::to_string(&page.next)?);
        script.arg((queue_expires_at - now).num_milliseconds().max(1));
        script.arg(served).arg(TimeDelta::days(skip_seen_days.into()).num_milliseconds());
        script.arg(MAX_SEEN * SEEN_ENTRY_BYTES);
        script.arg(DISMISSED_LIFE.num_milliseconds()).arg(dismissed);
        self.redis.script(COMMIT_WITHIN, &script).await
    }

    /// Frees the lease without moving the position. If even this fails, the lease runs out.
    pub async fn abort(&self, lease: &Lease) {
        let release = release(&lease.key("lease"), &lease.value);
        if let Err(error) = self.redis.follow_up(ABORT_WITHIN, &release).await {
            tracing::warn!(%error, "could not free a viewer's lease");
        }
    }
}
