//! Stores each viewer's place in the queue and in For You. A request reserves the place, and then
//! commits a new one or aborts.

use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use matinee_base::{Clock, handles, unique_id};
use matinee_domain::{
    Fingerprint, UserId,
    feed::{MAX_SEEN, SEEN_ENTRY_BYTES, log_entries},
};
use redis::{Script, ScriptInvocation};
use serde::{Serialize, de::DeserializeOwned};
use tokio::time::{Instant, sleep};

use super::keys::{SHOWN, release, viewer_key};
use crate::{
    Result,
    redis::{Redis, SHORT_TIMEOUT, scripts},
};

const LEASE_TTL: TimeDelta = TimeDelta::seconds(15);
const LEASE_WAIT_TIMEOUT: Duration = Duration::from_secs(2);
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

/// The names of a viewer's keys in one feed.
pub struct FeedKeys {
    lease: &'static str,
    receipt: &'static str,
    position: &'static str,
    served: &'static str,
    skipped: &'static str,
}

impl FeedKeys {
    pub const QUEUE: Self = Self {
        lease: "lease",
        receipt: "receipt",
        position: "position",
        served: "seen",
        skipped: "dismissed",
    };
    pub const FOR_YOU: Self = Self {
        lease: "for-you:lease",
        receipt: "for-you:receipt",
        position: "for-you:session",
        served: "for-you:served",
        skipped: SHOWN,
    };

    /// Returns the keys that outlast a request, in the order of [`ViewerPlace`]'s fields.
    fn of_place(&self, viewer: &UserId) -> [String; 3] {
        [self.position, self.served, self.skipped].map(|name| viewer_key(viewer, name))
    }
}

/// One request's claim on a viewer's place.
pub struct ViewerLease {
    key: String,
    /// The value that is stored while the lease is held: `<deadline>:<token>`.
    value: String,
    /// The key of the record that the commit leaves. A commit that is sent twice finds it and does
    /// nothing. A client's retry finds it only if it is named after the client's request id.
    receipt_key: String,
    place_keys: [String; 3],
    is_retryable: bool,
}

impl ViewerLease {
    fn invoke<'a>(&self, script: &'a Script, now: DateTime<Utc>) -> ScriptInvocation<'a> {
        let mut invocation = script.prepare_invoke();
        invocation.key(&self.key).key(&self.receipt_key).key(&self.place_keys);
        invocation.arg(&self.value).arg(now.timestamp_millis());
        invocation
    }
}

pub enum ReserveOutcome<Position, Page> {
    Held(ViewerPlace<Position>),
    /// A request with the same client id was just served, and this is its page.
    Served(Page),
    /// Another request of the viewer has kept the lease.
    Busy,
}

pub struct ViewerPlace<Position> {
    pub position: Option<Position>,
    pub served_log: Vec<u8>,
    /// For the queue, this is a copy of what the viewer had dismissed by their last page. For For
    /// You, it is the log of shown videos.
    pub skipped: Vec<u8>,
}

pub struct PageCommit<'a, Position, Page> {
    /// What a retry of the request gets.
    pub page: &'a Page,
    pub position: &'a Position,
    pub position_ttl: TimeDelta,
    pub served: &'a [Fingerprint],
    pub served_ttl: TimeDelta,
    /// Whether what was served before this page is forgotten.
    pub clears_served_log: bool,
    /// The viewer's dismissed videos, if the queue's copy is out of date.
    pub dismissed: Option<&'a [u8]>,
}

/// The logs of what both feeds have served a viewer, and of what their app has shown.
#[derive(Default)]
pub struct ViewerLogs {
    pub served_by_queue: Vec<u8>,
    pub served_by_for_you: Vec<u8>,
    pub shown: Vec<u8>,
}

impl FeedPositions {
    /// Prepares a lease for one request. Nothing is written until [`reserve`](Self::reserve).
    pub fn lease(
        &self,
        feed: &FeedKeys,
        viewer: &UserId,
        client_request_id: Option<&[u8]>,
    ) -> ViewerLease {
        let token = unique_id();
        let receipt_name = match client_request_id {
            Some(id) => format!("{}:{:x}", feed.receipt, Fingerprint::of_bytes(id).0),
            None => format!("{}:{token}", feed.receipt),
        };
        ViewerLease {
            key: viewer_key(viewer, feed.lease),
            value: format!("{}:{token}", (self.clock.now() + LEASE_TTL).timestamp_millis()),
            receipt_key: viewer_key(viewer, &receipt_name),
            place_keys: feed.of_place(viewer),
            is_retryable: client_request_id.is_some(),
        }
    }

    /// Deletes the viewer's feed state. A lease or a served page may remain, but expires within
    /// seconds.
    pub async fn erase(&self, viewer: &UserId) -> Result<()> {
        let mut delete = redis::cmd("DEL");
        delete.arg(&FeedKeys::QUEUE.of_place(viewer)).arg(&FeedKeys::FOR_YOU.of_place(viewer));
        self.redis.command(ERASE_TIMEOUT, &delete).await
    }

    pub async fn logs(&self, viewer: &UserId) -> Result<ViewerLogs> {
        let names = [FeedKeys::QUEUE.served, FeedKeys::FOR_YOU.served, SHOWN];
        let [served_by_queue, served_by_for_you, shown] =
            self.read(&names.map(|name| viewer_key(viewer, name))).await?;
        Ok(ViewerLogs { served_by_queue, served_by_for_you, shown })
    }

    /// Reads the viewer's place without taking the lease.
    pub async fn peek<Position: DeserializeOwned>(
        &self,
        feed: &FeedKeys,
        viewer: &UserId,
    ) -> Result<ViewerPlace<Position>> {
        let [position, served_log, skipped] = self.read(&feed.of_place(viewer)).await?;
        Ok(ViewerPlace { position: serde_json::from_slice(&position).ok(), served_log, skipped })
    }

    async fn read(&self, keys: &[String; 3]) -> Result<[Vec<u8>; 3]> {
        let mut read = redis::cmd("MGET");
        read.arg(keys);
        let (first, second, third): (Vec<u8>, Vec<u8>, Vec<u8>) =
            self.redis.command(SHORT_TIMEOUT, &read).await?;
        Ok([first, second, third])
    }

    /// Takes the lease, and reads the viewer's place. While another request holds the lease, it
    /// tries again for up to two seconds.
    pub async fn reserve<Position: DeserializeOwned, Page: DeserializeOwned>(
        &self,
        lease: &ViewerLease,
    ) -> Result<ReserveOutcome<Position, Page>> {
        let began = Instant::now();
        let mut longest_pause_ms = 5;
        loop {
            let mut reserve = lease.invoke(&RESERVE, self.clock.now());
            reserve.arg(LEASE_TTL.num_milliseconds());
            let (outcome, json, served_log, skipped): (String, String, Vec<u8>, Vec<u8>) =
                self.redis.script(SHORT_TIMEOUT, &reserve).await?;
            if outcome == "SERVED" {
                return Ok(ReserveOutcome::Served(serde_json::from_str(&json)?));
            }
            if outcome != "BUSY" {
                let position = serde_json::from_str(&json).ok();
                return Ok(ReserveOutcome::Held(ViewerPlace { position, served_log, skipped }));
            }
            if began.elapsed() >= LEASE_WAIT_TIMEOUT {
                return Ok(ReserveOutcome::Busy);
            }
            longest_pause_ms = (longest_pause_ms * 2).min(60);
            let pause_ms = rand::random_range(2..=longest_pause_ms);
            sleep(Duration::from_millis(pause_ms)).await;
        }
    }

    /// Stores the new place and releases the lease. If the lease has expired, it changes nothing
    /// and returns `false`.
    pub async fn commit<Position: Serialize, Page: Serialize>(
        &self,
        lease: &ViewerLease,
        commit: PageCommit<'_, Position, Page>,
    ) -> Result<bool> {
        let now = self.clock.now();
        let page_json =
            if lease.is_retryable { serde_json::to_string(commit.page)? } else { String::new() };

        let mut script = lease.invoke(&COMMIT, now);
        script.arg(page_json).arg((now + SERVED_PAGE_TTL).timestamp_millis());
        script.arg(SERVED_PAGE_TTL.num_milliseconds());
        script.arg(serde_json::to_string(commit.position)?);
        script.arg(commit.position_ttl.num_milliseconds().max(1));
        script.arg(commit.clears_served_log);
        script.arg(log_entries(commit.served.iter().copied(), now));
        script.arg(commit.served_ttl.num_milliseconds()).arg(MAX_SEEN * SEEN_ENTRY_BYTES);
        script.arg(DISMISSED_TTL.num_milliseconds()).arg(commit.dismissed);
        self.redis.script(COMMIT_TIMEOUT, &script).await
    }

    /// Releases the lease without moving the place. If this fails too, the lease expires by itself.
    pub async fn abort(&self, lease: &ViewerLease) {
        let release = release(&lease.key, &lease.value);
        if let Err(error) = self.redis.send_after_timed_out_calls(ABORT_TIMEOUT, &release).await {
            tracing::warn!(%error, "could not free a viewer's lease");
        }
    }
}
