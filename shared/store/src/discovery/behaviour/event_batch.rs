//! An item of the behaviour log. It holds one event, or all the views of one request, which then
//! take one write between them.

use std::io::{Read as _, Write as _};

use aws_sdk_dynamodb::{primitives::Blob, types::AttributeValue};
use chrono::{DateTime, TimeDelta, Utc};
use flate2::{Compression, read::DeflateDecoder, write::DeflateEncoder};
use matinee_domain::{
    UserId,
    discovery::behaviour::{Behaviour, shard_of},
    interactions::interaction::MAX_PER_REQUEST,
};
use serde::{Deserialize, Serialize};

use crate::{
    Result, StoreError,
    documents::sortable_time,
    dynamo::{Item, Key, decode, encode, number, text},
    schema::BY_SHARD,
};

pub(super) const EVENT: &str = "EVENT#";
/// The events of a request are a microsecond apart, so an entry spans less than this.
pub(super) const MAX_SPAN: TimeDelta = TimeDelta::microseconds(MAX_PER_REQUEST as i64);
/// This attribute holds one event as JSON, which decodes in a third of the time that attributes take,
/// or several as a deflated JSON array.
const CONTENT: &str = "event";

/// The item without its content, which leaves only the format to check.
#[derive(Serialize, Deserialize)]
struct FormatOnly {}

/// One entry of the log.
#[derive(Clone)]
pub struct EventBatch {
    pub(super) key: Key,
    /// The time in the key. No event of the entry is earlier, and all are of the same second.
    pub at: DateTime<Utc>,
    pub events: Vec<Behaviour>,
}

pub(crate) fn viewer_key(viewer: &UserId, sort: &str) -> Key {
    Key::new(format!("VIEWER#{viewer}"), sort)
}

/// Returns a sort key that comes just before every entry of that time.
pub(super) fn sort_key_at(at: DateTime<Utc>) -> String {
    format!("{EVENT}{}", sortable_time(at))
}

pub(super) fn sort_key_of(event: &Behaviour) -> String {
    format!("{}#{:016x}", sort_key_at(event.at), event.fingerprint().0)
}

fn damaged(cause: impl std::fmt::Display) -> StoreError {
    StoreError::Malformed(format!("an entry of the behaviour log: {cause}"))
}

impl EventBatch {
    pub fn of_event(event: Behaviour) -> Self {
        let key = viewer_key(&event.user_id, &sort_key_of(&event));
        Self { key, at: event.at, events: vec![event] }
    }

    /// Makes the entries of those events of a request that are `kept`. The keys follow from the whole
    /// request, so they are the same each time that it is delivered.
    pub fn of_request(request: &[Behaviour], kept: &[Behaviour]) -> Vec<Self> {
        let mut entries = Vec::new();
        // An entry stays within one second, so that it is never on two days.
        for of_second in request.chunk_by(|a, b| a.at.timestamp() == b.at.timestamp()) {
            let Some(first) = of_second.first() else { continue };
            let events = Vec::from_iter(of_second.iter().filter(|one| kept.contains(one)).cloned());
            if !events.is_empty() {
                let key = viewer_key(&first.user_id, &sort_key_of(first)).with_suffix("#REQUEST");
                entries.push(Self { key, at: first.at, events });
            }
        }
        entries
    }

    /// Returns the entries' events, the earliest first.
    pub fn events_of(entries: Vec<Self>) -> Vec<Behaviour> {
        let mut events = Vec::from_iter(entries.into_iter().flat_map(|entry| entry.events));
        events.sort_by_key(|event| event.at);
        events
    }

    pub(super) fn encode(&self) -> Result<Item> {
        let (first, others) = self.events.split_first().ok_or_else(|| damaged("it is empty"))?;
        let content = if others.is_empty() {
            text(serde_json::to_string(first)?)
        } else {
            let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
            encoder.write_all(&serde_json::to_vec(&self.events)?).map_err(damaged)?;
            AttributeValue::B(Blob::new(encoder.finish().map_err(damaged)?))
        };
        let mut item = encode(&FormatOnly {})?;
        item.insert(CONTENT.to_owned(), content);
        item.insert(BY_SHARD.partition.name().to_owned(), number(shard_of(&first.user_id)));
        Ok(item)
    }

    pub(super) fn decode(mut item: Item) -> Result<Self> {
        let key = Key::from(&item);
        let content = item.remove(CONTENT);
        decode::<FormatOnly>(item)?;
        let events = match content {
            Some(AttributeValue::S(json)) => vec![serde_json::from_str(&json)?],
            Some(AttributeValue::B(deflated)) => {
                let mut json = Vec::new();
                DeflateDecoder::new(deflated.as_ref()).read_to_end(&mut json).map_err(damaged)?;
                serde_json::from_slice(&json)?
            }
            _ => return Err(damaged("it has no event")),
        };
        let micros = key.sort.split('#').nth(1).and_then(|time| time.parse().ok());
        let at = micros.and_then(DateTime::from_timestamp_micros);
        Ok(Self { at: at.ok_or_else(|| damaged("its key has no time"))?, key, events })
    }
}
