//! The archive holds old events in S3 as gzipped JSON Lines, with one file for each UTC day and
//! shard.
//!
//! A file is a set of lines, and a write adds to what it holds. So any step can be done again after a
//! crash without doubling a row. Only one writer may work on a shard at a time.

use std::{
    collections::{BTreeSet, HashSet},
    io::{self, BufRead, BufReader, Write as _},
    time::{Duration, Instant},
};

use chrono::{NaiveDate, SecondsFormat};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use matinee_base::handles;
use matinee_domain::{
    UserId,
    discovery::behaviour::{Behaviour, shard_of},
};
use serde_json::json;

use super::log::viewer_key;
use crate::{
    PageRequest, Paged, Read, Result, StoreError, Write,
    documents::SortOrder,
    dynamo::{Item, Key, Table},
    files::{Files, folder},
    schema::BehaviourTable,
};

const ARCHIVED: &str = "ARCHIVED#";
const TRANSFER_TIMEOUT: Duration = Duration::from_mins(2);
/// A page of one viewer's events reads this many files at most, and begins none after this time.
const FILES_PER_PAGE: usize = 30;
const PAGE_TIMEOUT: Duration = Duration::from_secs(8);

handles! {
    pub struct ArchiveWriter {
        table: Table<BehaviourTable, Write>,
        files: Files<folder::Archive, Write>,
    }
}

fn mark(viewer: &UserId, day: NaiveDate) -> Key {
    viewer_key(viewer, ARCHIVED).with_suffix(day)
}

fn name(day: NaiveDate, shard: u32) -> String {
    format!("behaviour/dt={day}/part-{shard:02}.json.gz")
}

/// Every line has every field, and its time has one width, so that readers infer one schema.
fn line(event: &Behaviour) -> String {
    let mut fields = json!(event);
    fields["at"] = event.at.to_rfc3339_opts(SecondsFormat::Micros, true).into();
    fields.sort_all_objects();
    fields.to_string()
}

fn damaged(error: io::Error) -> StoreError {
    StoreError::Malformed(format!("a file of the archive: {error}"))
}

/// Returns the text that is in each of this viewer's lines and in no other. It cannot occur inside
/// a value, where a quote would be escaped.
fn user_field(viewer: &UserId) -> String {
    format!(r#""userId":"{viewer}""#)
}

/// Keeps the earliest line of each `eventId`. An earlier release logged every copy.
fn drop_copies(lines: &mut BTreeSet<String>) {
    let mut seen = HashSet::new();
    // A line begins with its time, so the set is in order of time.
    lines.retain(|line| {
        let event = serde_json::from_str::<Behaviour>(line).ok();
        event.and_then(|event| event.idempotency_key()).is_none_or(|key| seen.insert(key))
    });
}

impl ArchiveWriter {
    /// Records whether these viewers may be in the day's files. An erasure and an export find the
    /// files by these marks.
    pub async fn set_marks(
        &self,
        viewers: &BTreeSet<&UserId>,
        day: NaiveDate,
        is_marked: bool,
    ) -> Result<()> {
        self.table
            .write_all(Vec::from_iter(
                viewers.iter().map(|viewer| (mark(viewer, day), is_marked.then(Item::new))),
            ))
            .await
    }

    /// Returns up to `limit` of the days that are marked for a viewer.
    pub async fn days_of(&self, viewer: &UserId, limit: usize) -> Result<Vec<NaiveDate>> {
        Ok(self
            .table
            .range(viewer_key(viewer, ARCHIVED), SortOrder::Ascending, &PageRequest::first(limit))
            .await?
            .ids()
            .into_items())
    }

    /// Adds the events to a file, and removes the erased viewers' events from it.
    pub async fn rewrite_file(
        &self,
        day: NaiveDate,
        shard: u32,
        events: &[Behaviour],
        erased: &BTreeSet<&UserId>,
    ) -> Result<()> {
        debug_assert!(
            events
                .iter()
                .all(|event| event.at.date_naive() == day && shard_of(&event.user_id) == shard)
        );
        let name = name(day, shard);
        let mut lines = BTreeSet::from_iter(events.iter().map(line));
        if let Some(compressed) = self.files.read(&name, TRANSFER_TIMEOUT).await? {
            for line in BufReader::new(GzDecoder::new(compressed.as_slice())).lines() {
                lines.insert(line.map_err(damaged)?);
            }
        }
        drop_copies(&mut lines);
        let erased_fields = Vec::from_iter(erased.iter().copied().map(user_field));
        lines.retain(|line| !erased_fields.iter().any(|field| line.contains(field)));
        if lines.is_empty() {
            return self.files.delete(&name).await;
        }
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        for line in &lines {
            writeln!(encoder, "{line}").map_err(damaged)?;
        }
        self.files.write(&name, encoder.finish().map_err(damaged)?, TRANSFER_TIMEOUT).await
    }
}

handles! {
    pub struct ArchiveReader {
        table: Table<BehaviourTable, Read>,
        files: Files<folder::Archive, Read>,
    }
}

impl ArchiveReader {
    /// Returns a page of one viewer's events, the earliest first. A page may be short or empty
    /// without being the last.
    ///
    /// The cursor is the last finished day, a space, and how many events of the next day have been
    /// returned.
    pub async fn page_of(
        &self,
        viewer: &UserId,
        page_request: &PageRequest,
    ) -> Result<Paged<Behaviour>> {
        let cursor = page_request.after.as_deref().and_then(|cursor| cursor.split_once(' '));
        let (done, skip) = cursor.unwrap_or_default();
        let mut done = done.to_owned();
        let mut skip: usize = skip.parse().unwrap_or(0);

        let after = (!done.is_empty()).then(|| done.clone());
        let days = PageRequest { after, limit: FILES_PER_PAGE };
        let marks =
            self.table.range(viewer_key(viewer, ARCHIVED), SortOrder::Ascending, &days).await?;
        let has_more_days = marks.next.is_some();
        let days: Vec<NaiveDate> = marks.ids().into_items();

        let began = Instant::now();
        let mut page = Paged::default();
        for day in days {
            if began.elapsed() > PAGE_TIMEOUT {
                page.next = Some(format!("{done} 0"));
                return Ok(page);
            }
            let events = self.events_of(viewer, day).await?;
            for (index, event) in events.into_iter().enumerate().skip(skip) {
                if page.entries.len() >= page_request.limit {
                    page.next = Some(format!("{done} {index}"));
                    return Ok(page);
                }
                page.entries.push((String::new(), event));
            }
            done = day.to_string();
            skip = 0;
        }
        page.next = has_more_days.then(|| format!("{done} 0"));
        Ok(page)
    }

    async fn events_of(&self, viewer: &UserId, day: NaiveDate) -> Result<Vec<Behaviour>> {
        let name = name(day, shard_of(viewer));
        let Some(compressed) = self.files.read(&name, PAGE_TIMEOUT).await? else {
            return Ok(Vec::new());
        };
        let field = user_field(viewer);
        let mut events = Vec::new();
        for line in BufReader::new(GzDecoder::new(compressed.as_slice())).lines() {
            let line = line.map_err(damaged)?;
            if line.contains(&field) {
                events.push(serde_json::from_str(&line)?);
            }
        }
        Ok(events)
    }
}
