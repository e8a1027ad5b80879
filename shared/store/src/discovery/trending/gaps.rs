//! A gap is a minute whose events Redis may lack. Gaps are kept in DynamoDB, under the shard of the
//! log that holds their events, until `trending-refresh` has counted those events from the log.

use std::ops::Range;

use chrono::{DateTime, DurationRound, TimeDelta, Utc};
use matinee_base::{Clock, handles};
use matinee_domain::discovery::behaviour::{Behaviour, shard_of};
use serde::{Deserialize, Serialize};

use crate::{
    PageRequest, Paged, Result, Write,
    documents::{SortOrder, sortable_time},
    dynamo::{Key, Table, decode, encode},
    schema::BehaviourTable,
};

/// The log has a queue of its own, so it may get an event this much later than trending did.
const LOG_LAG: TimeDelta = TimeDelta::minutes(15);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TrendingGap {
    /// This field is not named `shard`, because that attribute would put the item in the log's
    /// index.
    log_shard: u32,
    minute: DateTime<Utc>,
    /// This time is part of the key, so removing this gap does not remove a later failure of the
    /// same minute.
    noted_at: DateTime<Utc>,
}

impl TrendingGap {
    pub fn period(&self) -> Range<DateTime<Utc>> {
        self.minute..self.minute + TimeDelta::minutes(1)
    }

    /// Returns whether the log can be expected to hold all of the gap's events by now.
    pub fn is_logged_by(&self, now: DateTime<Utc>) -> bool {
        self.noted_at + LOG_LAG <= now
    }

    fn key(&self) -> Key {
        let sort_key = format!("{}#{}", sortable_time(self.minute), sortable_time(self.noted_at));
        gaps_of(self.log_shard).with_suffix(sort_key)
    }
}

fn gaps_of(shard: u32) -> Key {
    Key::new(format!("TRENDING_GAPS#{shard}"), "MINUTE#")
}

fn minute_of(at: DateTime<Utc>) -> DateTime<Utc> {
    at.duration_trunc(TimeDelta::minutes(1)).unwrap_or(at)
}

handles! {
    pub struct TrendingGapStore {
        clock: Clock,
        table: Table<BehaviourTable, Write>,
    }
}

impl TrendingGapStore {
    /// Records the minutes of these events as gaps. The events must have the user id that they are
    /// logged under.
    pub async fn note(&self, events: &[Behaviour]) -> Result<()> {
        let noted_at = minute_of(self.clock.now());
        let mut puts = Vec::new();
        for event in events {
            let log_shard = shard_of(&event.user_id);
            let gap = TrendingGap { log_shard, minute: minute_of(event.at), noted_at };
            puts.push((gap.key(), Some(encode(&gap)?)));
        }
        self.table.write_all(puts).await
    }

    /// Records gaps for those of these newly logged events that came late, because a refill may
    /// already have passed their time.
    pub async fn note_late(&self, events: &[Behaviour]) -> Result<()> {
        let late_before = self.clock.now() - LOG_LAG / 2;
        let late = Vec::from_iter(events.iter().filter(|event| event.at < late_before).cloned());
        self.note(&late).await
    }

    /// Returns a shard's gaps, the earliest first.
    pub async fn of_shard(
        &self,
        shard: u32,
        page_request: &PageRequest,
    ) -> Result<Paged<TrendingGap>> {
        self.table.range(gaps_of(shard), SortOrder::Ascending, page_request).await?.try_map(decode)
    }

    pub async fn remove(&self, gap: &TrendingGap) -> Result<()> {
        self.table.delete(gap.key()).await
    }
}
