//! The videos that the feed skips for one viewer: those seen, dismissed, or already on the page.
//!
//! Served and shown videos are each kept in a log of eight-byte entries, oldest first. An entry has 40 bits of the
//! video's fingerprint and 24 bits of the minute. With a full log, about one unseen video in 90
//! million is wrongly taken as seen.

use chrono::{DateTime, Utc};
use rustc_hash::FxHashSet;

use crate::{Fingerprint, VideoId, common::fingerprint::unpack};

/// At least this many served videos are remembered.
pub const MAX_SEEN: usize = 10_000;
pub const SEEN_ENTRY_BYTES: usize = 8;

const MINUTE_BITS: u32 = 24;
const MINUTE_MASK: u64 = (1 << MINUTE_BITS) - 1;

/// Returns the minute since 1970 in 24 bits, which wrap around every 31 years.
fn minute(at: DateTime<Utc>) -> u64 {
    at.timestamp().div_euclid(60).cast_unsigned() & MINUTE_MASK
}

/// Returns the bytes to append to a log for videos or dramas that are served or shown now.
pub fn log_entries(items: impl Iterator<Item = Fingerprint>, now: DateTime<Utc>) -> Vec<u8> {
    let entry = |item: Fingerprint| (item.0 & !MINUTE_MASK) | minute(now);
    items.map(entry).flat_map(u64::to_le_bytes).collect()
}

pub fn seen_entries<'a>(videos: impl Iterator<Item = &'a VideoId>, now: DateTime<Utc>) -> Vec<u8> {
    log_entries(videos.map(Fingerprint::from), now)
}

#[derive(Debug, Default)]
pub struct SkipList {
    seen: FxHashSet<u64>,
    dismissed: FxHashSet<u64>,
    dismissed_packed: Vec<u8>,
    /// What this page must not offer again on any lap: its own videos and dramas, and the videos
    /// that it has read and refused.
    taken: FxHashSet<u64>,
}

impl SkipList {
    /// Adds the entries of a log that are from the last `days`.
    pub fn add_seen(&mut self, log: &[u8], days: u32, now: DateTime<Utc>) {
        let window = u64::from(days) * 24 * 60;
        let now = minute(now);
        let is_recent = |entry: &u64| {
            let age = now.wrapping_sub(*entry) & MINUTE_MASK;
            // Another machine's clock may be slightly ahead, and a negative age wraps to a huge
            // one.
            age < window || (window > 0 && age > MINUTE_MASK / 2)
        };
        self.seen.reserve(log.len() / SEEN_ENTRY_BYTES);
        self.seen.extend(unpack(log).filter(is_recent).map(|entry| entry >> MINUTE_BITS));
    }

    pub fn forget_seen(&mut self) {
        self.seen.clear();
    }

    pub fn forget_taken(&mut self) {
        self.taken.clear();
    }

    /// Returns whether the video is seen, dismissed or taken.
    pub fn skips(&self, video: Fingerprint) -> bool {
        self.has_seen(video) || self.has_dismissed(video) || self.has_taken(video)
    }

    /// Sets the dismissed videos from the bytes of [`crate::RecentFingerprints::as_bytes`]. Returns
    /// whether they changed.
    pub fn set_dismissed(&mut self, packed: &[u8]) -> bool {
        let is_change = packed != self.dismissed_packed;
        if is_change {
            self.dismissed = unpack(packed).collect();
            self.dismissed_packed = packed.to_vec();
        }
        is_change
    }

    pub fn dismissed(&self) -> &[u8] {
        &self.dismissed_packed
    }

    pub fn has_seen(&self, video: Fingerprint) -> bool {
        self.seen.contains(&(video.0 >> MINUTE_BITS))
    }

    /// Notes that the page must not choose this video or drama again.
    pub fn take(&mut self, video: Fingerprint) {
        self.taken.insert(video.0);
    }

    pub fn has_taken(&self, video: Fingerprint) -> bool {
        self.taken.contains(&video.0)
    }

    pub fn has_dismissed(&self, video: Fingerprint) -> bool {
        self.dismissed.contains(&video.0)
    }
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;

    use super::*;
    use crate::testing::{noon, video_id};

    #[test]
    fn a_served_video_is_seen_for_the_set_number_of_days() {
        let log = seen_entries([video_id(1)].iter(), noon());
        let is_seen = |number, days, minutes_later| {
            let mut skips = SkipList::default();
            skips.add_seen(&log, days, noon() + TimeDelta::minutes(minutes_later));
            skips.has_seen((&video_id(number)).into())
        };
        assert!(is_seen(1, 7, 0) && is_seen(1, 7, 7 * 1440 - 1) && is_seen(1, 7, -1));
        assert!(!is_seen(1, 7, 7 * 1440) && !is_seen(1, 0, 0) && !is_seen(2, 7, 0));
    }
}
