//! Fills one page of the feed by scanning the queue from a viewer's position.
//!
//! The scan proposes a batch of ids, and the caller checks them against the catalogue. This repeats
//! until the page is full or the budget is used up.
//!
//! Seen videos are skipped only on a viewer's first lap of a queue version. After that lap every
//! video has been served or skipped, so later laps serve them all again.

use std::{collections::HashMap, sync::Arc};

use rustc_hash::FxHashSet;

use super::{CHUNK_LEN, SkipList};
use crate::{Fingerprint, VideoId, settings::FeedSettings};

/// One read of the catalogue takes at most this many videos.
const MAX_BATCH_LEN: usize = 100;

/// The chunks of a queue that are in memory, by chunk number.
pub type Chunks = HashMap<usize, Arc<[VideoId]>>;

/// The scan needs the chunk with this number. Load it and call again; the scan keeps its progress.
#[derive(Debug, PartialEq)]
pub struct MissingChunk(pub usize);

/// How much more work a page may do.
#[derive(Clone, Copy, Debug)]
pub struct ScanBudget {
    /// How many more videos the page needs.
    slots: usize,
    /// How many more videos may be checked against the catalogue.
    checks: usize,
    /// How many more reads of the catalogue may be made.
    batches: usize,
}

impl ScanBudget {
    /// Returns the budget of a page of `limit` cards, `slots` of which are still empty.
    pub fn new(slots: usize, limit: usize, settings: &FeedSettings) -> Self {
        Self {
            slots,
            checks: limit * settings.scan_multiplier as usize,
            batches: settings.max_batches as usize,
        }
    }
}

#[derive(Debug)]
pub struct QueueScan {
    size: usize,
    start: usize,
    remaining: ScanBudget,
    /// The next offset to look at.
    next: usize,
    /// One past the last offset that was checked.
    scanned: usize,
    /// The queue indexes that were already proposed, so that no page has a video twice.
    proposed: FxHashSet<usize>,
    batch: Vec<(usize, VideoId)>,
    skips_dismissed: bool,
    has_accepted_any: bool,
}

impl QueueScan {
    pub fn new(size: usize, offset: usize, budget: ScanBudget) -> Self {
        let start = normalize_offset(offset, size);
        Self {
            size,
            start,
            remaining: budget,
            next: start,
            scanned: start,
            proposed: FxHashSet::default(),
            batch: Vec::new(),
            skips_dismissed: true,
            has_accepted_any: false,
        }
    }

    /// Returns the next videos to check against the catalogue. It is empty when the scan is over.
    pub fn propose(
        &mut self,
        chunks: &Chunks,
        skips: &SkipList,
    ) -> Result<Vec<VideoId>, MissingChunk> {
        let wanted = self.batch_len();
        self.fill_batch(wanted, chunks, skips)?;
        let found_nothing = wanted > 0 && self.batch.is_empty() && !self.has_accepted_any;
        if found_nothing && self.skips_dismissed {
            // The viewer has dismissed everything that is left, but the feed must not be empty.
            self.skips_dismissed = false;
            self.next = self.start;
            self.fill_batch(wanted, chunks, skips)?;
        }
        Ok(self.batch.iter().map(|(_, video)| video.clone()).collect())
    }

    /// Offers each proposed video to `add_to_page`, which returns whether it took it. Once the page
    /// is full, the rest stay unscanned, so the next page starts with them.
    pub fn accept(&mut self, mut add_to_page: impl FnMut(&VideoId) -> bool) {
        self.remaining.batches = self.remaining.batches.saturating_sub(1);
        self.remaining.checks -= self.batch.len();
        for (offset, video) in std::mem::take(&mut self.batch) {
            if self.remaining.slots == 0 {
                break;
            }
            self.scanned = offset + 1;
            if add_to_page(&video) {
                self.remaining.slots -= 1;
                self.has_accepted_any = true;
            }
        }
    }

    /// Adds one full read to the budget.
    pub fn allow_another_read(&mut self) {
        self.remaining.batches += 1;
        self.remaining.checks += MAX_BATCH_LEN;
    }

    /// Returns the offset at which the next page starts.
    pub fn next_offset(&self) -> usize {
        normalize_offset(self.scanned, self.size)
    }

    /// Returns how many videos to propose. The first read asks for exactly one page. Each later
    /// read takes an equal share of the remaining checks, so that a long run of removed videos can
    /// be crossed within the allowed reads.
    fn batch_len(&self) -> usize {
        let ScanBudget { slots, checks, batches } = self.remaining;
        if slots == 0 || batches == 0 {
            return 0;
        }
        let share = if self.scanned == self.start { 0 } else { checks.div_ceil(batches) };
        slots.max(share).min(checks).min(MAX_BATCH_LEN)
    }

    fn fill_batch(
        &mut self,
        wanted: usize,
        chunks: &Chunks,
        skips: &SkipList,
    ) -> Result<(), MissingChunk> {
        let end = self.start.max(self.size) + self.size;
        while self.batch.len() < wanted && self.next < end {
            let index = self.next % self.size;
            let chunk = index / CHUNK_LEN;
            let video = chunks
                .get(&chunk)
                .and_then(|videos| videos.get(index % CHUNK_LEN))
                .ok_or(MissingChunk(chunk))?;
            let fingerprint = Fingerprint::from(video);
            let is_first_lap = self.next < self.size;
            let is_seen = is_first_lap && skips.has_seen(fingerprint);
            let is_dismissed = self.skips_dismissed && skips.has_dismissed(fingerprint);
            let is_skipped = is_seen || is_dismissed || skips.has_taken(fingerprint);
            if !is_skipped && self.proposed.insert(index) {
                self.batch.push((self.next, video.clone()));
            }
            self.next += 1;
        }
        Ok(())
    }
}

/// Keeps an offset below twice the queue's size. All laps after the first behave the same.
fn normalize_offset(offset: usize, size: usize) -> usize {
    if offset < size { offset } else { size + offset.checked_rem(size).unwrap_or(0) }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;
    use crate::{
        feed::seen_entries,
        testing::{noon, seeded, video_id},
    };

    #[derive(Debug, Default)]
    struct Ring {
        size: usize,
        removed: BTreeSet<usize>,
        seen: BTreeSet<usize>,
        dismissed: BTreeSet<usize>,
    }

    struct Read {
        page: Vec<usize>,
        offset: usize,
        batch_lens: Vec<usize>,
    }

    impl Ring {
        /// Reads one page, starting with no chunks in memory.
        fn read(&self, offset: usize, budget: ScanBudget) -> Read {
            let number = |video: &VideoId| video.as_str()[1..].parse::<usize>().unwrap();
            let ids = |set: &BTreeSet<usize>| set.iter().copied().map(video_id).collect::<Vec<_>>();
            let mut skips = SkipList::default();
            skips.add_seen(&seen_entries(ids(&self.seen).iter(), noon()), 7, noon());
            let pack = |video| Fingerprint::from(&video).0.to_le_bytes();
            skips.set_dismissed(
                &ids(&self.dismissed).into_iter().flat_map(pack).collect::<Vec<_>>(),
            );

            let mut chunks = Chunks::new();
            let mut batch_lens = Vec::new();
            let mut page = Vec::new();
            let mut scan = QueueScan::new(self.size, offset, budget);
            loop {
                match scan.propose(&chunks, &skips) {
                    Ok(batch) if batch.is_empty() => break,
                    Ok(batch) => {
                        batch_lens.push(batch.len());
                        scan.accept(|video| {
                            let is_servable = !self.removed.contains(&number(video));
                            if is_servable {
                                page.push(number(video));
                            }
                            is_servable
                        });
                    }
                    Err(MissingChunk(chunk)) => {
                        let indexes = chunk * CHUNK_LEN..self.size.min((chunk + 1) * CHUNK_LEN);
                        assert!(chunks.insert(chunk, indexes.map(video_id).collect()).is_none());
                    }
                }
            }
            Read { page, offset: scan.next_offset(), batch_lens }
        }
    }

    fn large_budget(limit: usize) -> ScanBudget {
        ScanBudget { slots: limit, checks: 1_000, batches: 20 }
    }

    fn ring() -> impl Strategy<Value = Ring> {
        (1..60_usize).prop_flat_map(|size| {
            let some = || prop::collection::btree_set(0..size, 0..=size);
            (some(), some(), some()).prop_map(move |(removed, seen, dismissed)| Ring {
                size,
                removed,
                seen,
                dismissed,
            })
        })
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_page_keeps_its_bounds_and_holds_no_video_twice(
            ring in ring(),
            offset in 0..200_usize,
            (slots, multiplier, batches) in (1..30_usize, 1..4_usize, 1..4_usize),
        ) {
            let checks = slots * multiplier;
            let read = ring.read(offset, ScanBudget { slots, checks, batches });
            prop_assert!(read.page.len() <= slots && read.batch_lens.len() <= batches);
            prop_assert!(read.batch_lens.iter().sum::<usize>() <= checks.min(ring.size));
            prop_assert_eq!(read.page.iter().collect::<BTreeSet<_>>().len(), read.page.len());
            prop_assert!(read.page.iter().all(|video| !ring.removed.contains(video)));
        }

        #[test]
        fn paging_serves_all_that_is_new_in_order_and_never_runs_dry(ring in ring(), limit in 1..25_usize) {
            prop_assume!(ring.removed.len() < ring.size);
            let wanted = |video: &usize| !ring.removed.contains(video) && !ring.dismissed.contains(video);
            let new: Vec<_> =
                (0..ring.size).filter(wanted).filter(|video| !ring.seen.contains(video)).collect();

            let mut served = Vec::new();
            let mut offset = 0;
            while served.len() < 2 * ring.size {
                let read = ring.read(offset, large_budget(limit));
                prop_assert!(!read.page.is_empty());
                served.extend(read.page);
                offset = read.offset;
            }
            prop_assert_eq!(&served[..new.len()], &new[..]);
            prop_assert!(served.iter().all(wanted) || !(0..ring.size).any(|video| wanted(&video)));
        }
    }

    #[test]
    fn the_ring_wraps_within_a_page() {
        let read = Ring { size: 5, ..Ring::default() }.read(3, large_budget(4));
        assert_eq!((read.page, read.offset), (vec![3, 4, 0, 1], 7));
    }

    #[test]
    fn the_position_stops_at_the_last_video_needed() {
        let read =
            Ring { size: 500, removed: [1].into(), ..Ring::default() }.read(0, large_budget(3));
        assert!(read.batch_lens[1] > 1);
        assert_eq!((read.page, read.offset), (vec![0, 2, 3], 4));
    }

    #[test]
    fn seen_videos_cost_no_checks() {
        let ring = Ring { size: 6_000, seen: (0..5_000).collect(), ..Ring::default() };
        let read = ring.read(0, ScanBudget { slots: 20, checks: 20, batches: 1 });
        assert_eq!((read.page, read.batch_lens), ((5_000..5_020).collect(), vec![20]));
    }
}
