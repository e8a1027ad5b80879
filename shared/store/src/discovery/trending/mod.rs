//! The trending ranking in Redis. Contenders are spread over shards, each with its own ranking, and a
//! reader merges their tops. Every key lives a day longer than the window.
//!
//! | Key, after `{trend:<shard>}:v1:` | Holds |
//! |---|---|
//! | `activity:<fingerprint>` | what has been counted of one viewer and one video |
//! | `<subject>:counts` | each metric in each hour, their totals, and a revision |
//! | `<subject>:viewers`, `…:<hour>` | HyperLogLogs of the window and of each hour |
//! | `entries` | each contender with its metrics |
//! | `board:<fingerprint>` | the contenders by standing: all of them, or a category's |
//!
//! Beside them are `{rate:<fingerprint>}:v1:<minute>`, what one viewer or address has sent, and
//! `{trend}:v1:state`, which says how far the ranking has refilled and never expires.

mod gaps;
mod gate;
mod rankings;
mod snapshot;

use std::{collections::BTreeMap, time::Duration};

use chrono::TimeDelta;
use futures::future::try_join_all;
use matinee_base::{Clock, handles};
use matinee_domain::{
    Fingerprint, UserId,
    discovery::{
        behaviour::Behaviour,
        trending::{Hour, Metrics, TrendingItem, ViewerActivity, hour_of},
    },
    interactions::totals::Subject,
    settings::{Settings, TrendingSettings},
};
use serde::{Deserialize, Serialize};
use serde_json::json;

pub use self::{
    gaps::{Gap, Gaps},
    gate::{Admitted, Gate},
    rankings::Rankings,
    snapshot::Snapshots,
};
use crate::{
    Result,
    redis::{Redis, SHORT_TIMEOUT, scripts},
    until_saved,
};

pub const SHARDS: u32 = 16;
/// A list holds the best 500, of which a shard has about 31.
const READ_PER_SHARD: usize = 64;
const PATIENT: Duration = Duration::from_secs(1);

scripts! {
    COUNT = "count.lua";
    EXPIRE = "expire.lua";
    MEASURE = "measure.lua";
    PLACE = "place.lua";
    TOP = "top.lua";
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub contender: TrendingItem,
    pub metrics: Metrics,
}

impl Entry {
    fn rank_key(&self, settings: &TrendingSettings) -> f64 {
        self.contender.rank_key(&self.metrics, &settings.weights)
    }
}

handles! {
    pub struct Trending {
        clock: Clock,
        redis: Redis,
    }
}

fn key(shard: u32, name: &str) -> String {
    format!("{{trend:{shard}}}:v1:{name}")
}

fn board(shard: u32, category: Option<&String>) -> String {
    key(shard, &format!("board:{:x}", Fingerprint::of(&json!(category).to_string()).0))
}

fn life_ms(settings: &TrendingSettings) -> i64 {
    (settings.window() + TimeDelta::days(1)).num_milliseconds()
}

struct Keys {
    shard: u32,
    subject: String,
}

impl Keys {
    fn of(subject: &Subject) -> Self {
        let subject = subject.to_string();
        Self { shard: Fingerprint::of(&subject).shard(SHARDS), subject }
    }

    fn own(&self) -> [String; 2] {
        ["counts", "viewers"].map(|name| key(self.shard, &format!("{}:{name}", self.subject)))
    }

    fn viewers_in(&self, hour: Hour) -> String {
        key(self.shard, &format!("{}:viewers:{hour}", self.subject))
    }
}

impl Trending {
    /// Counts one viewer's events of one video, whatever of them was counted before. The ranking
    /// shows it after the next [`place`](Self::place).
    pub async fn count(
        &self,
        subject: &Subject,
        viewer: &UserId,
        events: &[&Behaviour],
        duration_ms: Option<u64>,
        settings: &Settings,
    ) -> Result<()> {
        let (keys, first_hour) =
            (Keys::of(subject), settings.trending.first_hour(self.clock.now()));
        let events = Vec::from_iter(events.iter().filter(|event| hour_of(event.at) >= first_hour));
        let Some(video) = events.first().map(|event| &event.video_id) else { return Ok(()) };
        let pair = key(
            keys.shard,
            &format!("attention:{:x}", Fingerprint::of(&format!("{viewer} {video}")).0),
        );
        until_saved(|| async {
            let before: Option<String> =
                self.redis.command(PATIENT, redis::cmd("GET").arg(&pair)).await?;
            let mut activity: ViewerActivity = before
                .as_ref()
                .and_then(|json| serde_json::from_str(json).ok())
                .unwrap_or_default();
            activity.forget_before(first_hour);
            let mut hours = BTreeMap::<Hour, Metrics>::new();
            for event in &events {
                if let Some((hour, change)) = activity.count(event, duration_ms, settings) {
                    *hours.entry(hour).or_default() += change;
                }
                if event.is_viewing() {
                    hours.entry(hour_of(event.at)).or_default().viewers = 1;
                }
            }
            if hours.is_empty() && before.as_deref() == Some(&serde_json::to_string(&activity)?) {
                return Ok(Some(()));
            }
            let mut count = COUNT.key(&pair);
            count
                .key(&keys.own())
                .key(Vec::from_iter(hours.keys().map(|hour| keys.viewers_in(*hour))));
            count
                .arg(before.unwrap_or_default())
                .arg(serde_json::to_string(&activity)?)
                .arg(viewer.as_str());
            count
                .arg(life_ms(&settings.trending))
                .arg(serde_json::to_string(&Vec::from_iter(hours))?);
            Ok(self.redis.script::<bool>(PATIENT, &count).await?.then_some(()))
        })
        .await
    }

    /// Takes out the hours that have left the window.
    pub async fn move_window(&self, subject: &Subject, settings: &TrendingSettings) -> Result<()> {
        let (keys, now) = (Keys::of(subject), self.clock.now());
        let hours = settings.first_hour(now)..=hour_of(now) + 1;
        let mut expire = EXPIRE.key(&keys.own());
        expire
            .key(Vec::from_iter(hours.clone().map(|hour| keys.viewers_in(hour))))
            .arg(hours.start())
            .arg(life_ms(settings));
        self.redis.script(PATIENT, &expire).await
    }

    /// Puts a contender in its rankings by its metrics. With `None`, or with nothing in the window, it
    /// is taken out. Returns whether it is in.
    pub async fn place(
        &self,
        subject: &Subject,
        contender: Option<&TrendingItem>,
        settings: &TrendingSettings,
    ) -> Result<bool> {
        let keys = Keys::of(subject);
        let (entries, mut measure) = (key(keys.shard, "entries"), MEASURE.key(&keys.own()));
        measure.key(&entries).arg(&keys.subject);
        let (revision, totals, viewers, was): (String, String, i64, String) =
            self.redis.script(PATIENT, &measure).await?;
        let metrics = Metrics { viewers, ..serde_json::from_str(&totals)? };
        let entry = contender
            .filter(|_| metrics != Metrics::default())
            .map(|contender| Entry { contender: contender.clone(), metrics });

        let boards = |entry: Option<&Entry>| {
            let categories = entry.into_iter().flat_map(|entry| {
                [None].into_iter().chain(entry.contender.categories.iter().map(Some))
            });
            Vec::from_iter(categories.map(|category| board(keys.shard, category)))
        };
        let (joined, mut left) =
            (boards(entry.as_ref()), boards(serde_json::from_str(&was).ok().as_ref()));
        left.retain(|board| !joined.contains(board));
        let mut place = PLACE.key(&keys.own()[0]);
        place
            .key(&entries)
            .key(&joined)
            .key(left)
            .arg(&keys.subject)
            .arg(revision)
            .arg(joined.len())
            .arg(life_ms(settings));
        if let Some(entry) = &entry {
            place
                .arg(serde_json::to_string(entry)?)
                .arg(entry.contender.rank_key(&metrics, &settings.weights));
        }
        self.redis.script::<()>(PATIENT, &place).await.map(|()| entry.is_some())
    }

    /// Every entry of one shard.
    pub async fn entries(&self, shard: u32) -> Result<Vec<Entry>> {
        let entries: Vec<String> =
            self.redis.command(5 * PATIENT, redis::cmd("HVALS").arg(key(shard, "entries"))).await?;
        Ok(entries.iter().filter_map(|json| serde_json::from_str(json).ok()).collect())
    }

    /// The best of each shard, in no order.
    async fn top(&self, category: Option<&String>) -> Result<Vec<Entry>> {
        let shards = try_join_all((0..SHARDS).map(|shard| self.top_of(shard, category))).await?;
        Ok(shards.concat().iter().filter_map(|json| serde_json::from_str(json).ok()).collect())
    }

    async fn top_of(&self, shard: u32, category: Option<&String>) -> Result<Vec<String>> {
        let mut top = TOP.key(board(shard, category));
        self.redis.script(SHORT_TIMEOUT, top.key(key(shard, "entries")).arg(READ_PER_SHARD)).await
    }
}
