//! Stores each viewer's position in the feed. A request reserves the position, and then commits a
//! new one or aborts.

use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use matinee_base::{Clock, handles, unique_id};
use matinee_domain::{
    Fingerprint, UserId, VideoId,
    feed::{MAX_SEEN, QueuePosition, SEEN_ENTRY_BYTES, seen_entries},
};
use redis::{Script, ScriptInvocation};
use serde::{Deserialize, Serialize};

use super::keys::release;
use crate::{
    Result,
    redis::{Redis, SHORT_TIMEOUT, scripts},
};

const LEASE_TTL: TimeDelta = TimeDelta::seconds(15);
const SERVED_PAGE_TTL: TimeDelta = TimeDelta::seconds(30);
const DISMISSED_TTL: TimeDelta = TimeDelta::days(30);
/// A failed commit fails the request, so it gets a longer timeout than other commands.
const COMMIT_TIMEOUT: Duration = Duration::from_secs(1);
const ABORT_TIMEOUT: Duration = Duration::from_millis(200);
/// No viewer waits for an erasure, and one that keeps timing out becomes a dead letter.
const ERASE_TIMEOUT: Duration = Duration::from_secs(5);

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
pub struct ViewerLease {
    key_prefix: String,
    /// The value that is stored while the lease is held: `<deadline>:<token>`.
    value: String,
    /// The name of the record that the commit leaves. A commit that is sent twice finds it and does
    /// nothing. A client's retry finds it only if it is named after the client's request id.
    served_page_name: String,
    is_retryable: bool,
}

impl ViewerLease {
    fn key(&self, name: &str) -> String {
        format!("{}{name}", self.key_prefix)
    }

    fn invoke<'a>(&self, script: &'a Script, now: DateTime<Utc>) -> ScriptInvocation<'a> {
        let mut invocation = script.prepare_invoke();
        for name in ["lease", &self.served_page_name, "position", "seen", "dismissed"] {
            invocation.key(self.key(name));
        }
        invocation.arg(&self.value).arg(now.timestamp_millis());
        invocation
    }
}

pub enum ReserveOutcome {
    Held(ReservedPosition),
    /// A request with the same client id was just served, and this is its page.
    Served(ServedPage),
    /// Another request of the viewer holds the lease.
    Busy,
}

pub struct ReservedPosition {
    pub position: Option<QueuePosition>,
    pub seen_log: Vec<u8>,
    /// A copy of the viewer's dismissed videos, as of their last page.
    pub dismissed: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub struct ServedPage {
    pub videos: Vec<VideoId>,
    pub next: QueuePosition,
}

pub struct PageCommit<'a> {
    pub page: &'a ServedPage,
    pub queue_expires_at: DateTime<Utc>,
    pub skip_seen_days: u32,
    /// The viewer's dismissed videos, if the copy in Redis is out of date.
    pub dismissed: Option<&'a [u8]>,
}

impl FeedPositions {
    /// Prepares a lease for one request. Nothing is written until [`reserve`](Self::reserve).
    pub fn lease(&self, viewer: &UserId, client_request_id: Option<&[u8]>) -> ViewerLease {
        let token = unique_id();
        let served_page_name = match client_request_id {
            Some(id) => format!("receipt:{:x}", Fingerprint::of_bytes(id).0),
            None => format!("receipt:{token}"),
        };
        ViewerLease {
            key_prefix: format!("{{viewer:{viewer}}}:v1:"),
            value: format!("{}:{token}", (self.clock.now() + LEASE_TTL).timestamp_millis()),
            served_page_name,
            is_retryable: client_request_id.is_some(),
        }
    }

    /// Deletes the viewer's feed state. A lease or a served page may remain, but expires within
    /// seconds.
    pub async fn erase(&self, viewer: &UserId) -> Result<()> {
        let prefix = self.lease(viewer, None).key_prefix;
        let keys = ["position", "seen", "dismissed"].map(|name| format!("{prefix}{name}"));
        self.redis.command(ERASE_TIMEOUT, redis::cmd("DEL").arg(&keys)).await
    }

    /// Reads the log of the videos that the feed has served the viewer.
    pub async fn seen_log(&self, viewer: &UserId) -> Result<Vec<u8>> {
        let key = self.lease(viewer, None).key("seen");
        self.redis.command(SHORT_TIMEOUT, redis::cmd("GET").arg(key)).await
    }

    /// Takes the lease, and reads the viewer's position and the videos to skip.
    pub async fn reserve(&self, lease: &ViewerLease) -> Result<ReserveOutcome> {
        let mut reserve = lease.invoke(&RESERVE, self.clock.now());
        reserve.arg(LEASE_TTL.num_milliseconds());
        let (outcome, json, seen_log, dismissed): (String, String, Vec<u8>, Vec<u8>) =
            self.redis.script(SHORT_TIMEOUT, &reserve).await?;
        Ok(match outcome.as_str() {
            "SERVED" => ReserveOutcome::Served(serde_json::from_str(&json)?),
            "BUSY" => ReserveOutcome::Busy,
            _ => {
                let position = serde_json::from_str(&json).ok();
                ReserveOutcome::Held(ReservedPosition { position, seen_log, dismissed })
            }
        })
    }

    /// Stores the new position and releases the lease. If the lease has expired, it changes nothing
    /// and returns `false`.
    pub async fn commit(&self, lease: &ViewerLease, commit: PageCommit<'_>) -> Result<bool> {
        let PageCommit { page, queue_expires_at, skip_seen_days, dismissed } = commit;
        let now = self.clock.now();
        let page_json =
            if lease.is_retryable { serde_json::to_string(page)? } else { String::new() };
        let served =
            if skip_seen_days > 0 { seen_entries(page.videos.iter(), now) } else { Vec::new() };

        let mut script = lease.invoke(&COMMIT, now);
        script.arg(page_json).arg((now + SERVED_PAGE_TTL).timestamp_millis());
        script.arg(SERVED_PAGE_TTL.num_milliseconds());
        script.arg(serde_json::to_string(&page.next)?);
        script.arg((queue_expires_at - now).num_milliseconds().max(1));
        script.arg(served).arg(TimeDelta::days(skip_seen_days.into()).num_milliseconds());
        script.arg(MAX_SEEN * SEEN_ENTRY_BYTES);
        script.arg(DISMISSED_TTL.num_milliseconds()).arg(dismissed);
        self.redis.script(COMMIT_TIMEOUT, &script).await
    }

    /// Releases the lease without moving the position. If this fails too, the lease expires by
    /// itself.
    pub async fn abort(&self, lease: &ViewerLease) {
        let release = release(&lease.key("lease"), &lease.value);
        if let Err(error) = self.redis.send_after_timed_out_calls(ABORT_TIMEOUT, &release).await {
            tracing::warn!(%error, "could not free a viewer's lease");
        }
    }
}
