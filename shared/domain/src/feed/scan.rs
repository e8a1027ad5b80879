//! The walk along the ring that fills one page.
//!
//! The scan proposes a batch of ids, the caller checks them against the catalogue, and the scan
//! proposes more until the page is full or a bound is met.
//!
//! Seen videos are skipped on a viewer's first lap of a version. Once that lap is done, everything
//! in the version has been served or passed over, so later laps serve the ring again.

use std::{collections::HashMap, sync::Arc};

use rustc_hash::FxHashSet;

use super::{CHUNK_LEN, SkipList};
use crate::{Fingerprint, VideoId, settings::FeedSettings};

/// The most that one catalogue read takes.
const MAX_BATCH_LEN: usize = 100;

/// The pieces of one queue that are at hand, by their number.
pub type Chunks = HashMap<usize, Arc<[VideoId]>>;

/// The scan needs this chunk. Nothing is lost: supply it and ask again.
#[derive(Debug, PartialEq)]
pub struct MissingChunk(pub usize);

/// What is left for a page to use.
#[derive(Clone, Copy, Debug)]
pub struct ScanBudget {
    slots: usize,
    checks: usize,
    batches: usize,
}

impl ScanBudget {
    pub fn new(limit: usize, settings: &FeedSettings) -> Self {
        Self {
            slots: limit,
            checks: limit * settings.scan_multiplier as usize,
            batches: settings.max_batches as usize,
        }
    }

    /// For a page that has these cards already.
    pub fn less(self, cards: usize) -> Self {
        Self { slots: self.slots.saturating_sub(cards), ..self }
    }
}

#[derive(Debug)]
pub struct Scan {
    size: usize,
    start: usize,
    left: ScanBudget,
    /// The next offset to look at.
    next: usize,
    /// One past the last offset that was checked.
    scanned: usize,
    /// Places on the ring already proposed, so that no page holds a video twice.
    proposed: FxHashSet<usize>,
    batch: Vec<(usize, VideoId)>,
    skips_dismissed: bool,
    page: Vec<VideoId>,
}

impl Scan {
    pub fn new(size: usize, offset: usize, budget: ScanBudget) -> Self {
        let start = on_first_or_later_lap(offset, size);
        Self {
            size,
            start,
            left: budget,
            next: start,
            scanned: start,
            proposed: FxHashSet::default(),
            batch: Vec::new(),
            skips_dismissed: true,
            page: Vec::new(),
        }
    }

    /// The next videos to check against the catalogue; none when the scan is over.
    pub fn propose(
        &mut self,
        chunks: &Chunks,
        skips: &SkipList,
    ) -> Result<Vec<VideoId>, MissingChunk> {
        let wanted = self.batch_len();
        self.walk(wanted, chunks, skips)?;
        if wanted > 0 && self.batch.is_empty() && self.page.is_empty() && self.skips_dismissed {
            // Everything that can be served was dismissed, and the feed must not be empty.
            self.skips_dismissed = false;
            self.next = self.start;
            self.walk(wanted, chunks, skips)?;
        }
        Ok(self.batch.iter().map(|(_, video)| video.clone()).collect())
    }

    /// Takes the verdict on the proposed videos. What comes after a full page stays unscanned.
    pub fn settle(&mut self, is_servable: impl Fn(&VideoId) -> bool) {
        self.left.batches = self.left.batches.saturating_sub(1);
        self.left.checks -= self.batch.len();
        for (offset, video) in std::mem::take(&mut self.batch) {
            if self.left.slots == 0 {
                break;
            }
            self.scanned = offset + 1;
            if is_servable(&video) {
                self.left.slots -= 1;
                self.page.push(video);
            }
        }
    }

    /// Lets the scan make one more full read than its bounds allowed.
    pub fn allow_another_read(&mut self) {
        self.left.batches += 1;
        self.left.checks += MAX_BATCH_LEN;
    }

    /// The page, and the offset at which the next one starts.
    pub fn finish(self) -> (Vec<VideoId>, usize) {
        (self.page, on_first_or_later_lap(self.scanned, self.size))
    }

    /// The first read asks for exactly a page. After a gap, each read takes its share of the
    /// checks that are left, so a run of dead videos is crossed within the allowed reads.
    fn batch_len(&self) -> usize {
        let ScanBudget { slots, checks, batches } = self.left;
        if slots == 0 || batches == 0 {
            return 0;
        }
        let share = if self.scanned == self.start { 0 } else { checks.div_ceil(batches) };
        slots.max(share).min(checks).min(MAX_BATCH_LEN)
    }

    fn walk(
        &mut self,
        wanted: usize,
        chunks: &Chunks,
        skips: &SkipList,
    ) -> Result<(), MissingChunk> {
        let end = self.start.max(self.size) + self.size;
        while self.batch.len() < wanted && self.next < end {
            let place = self.next % self.size;
            let chunk = place / CHUNK_LEN;
            let video = chunks
                .get(&chunk)
                .and_then(|videos| videos.get(place % CHUNK_LEN))
                .ok_or(MissingChunk(chunk))?;
            let fingerprint = Fingerprint::from(video);
            let is_skipped = (self.next < self.size && skips.has_seen(fingerprint))
                || skips.has_taken(fingerprint)
                || (self.skips_dismissed && skips.has_dismissed(fingerprint));
            if !is_skipped && self.proposed.insert(place) {
                self.batch.push((self.next, video.clone()));
            }
            self.next += 1;
        }
        Ok(())
    }
}

/// Laps after the first are all alike, so an offset never needs to reach twice the size.
fn on_first_or_later_lap(offset: usize, size: usize) -> usize {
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
        dead: BTreeSet<usize>,
        seen: BTreeSet<usize>,
        dismissed: BTreeSet<usize>,
    }

    struct Read {
        page: Vec<usize>,
        offset: usize,
        batch_lens: Vec<usize>,
    }

    impl Ring {
        /// Reads one page, starting with no chunk at hand.
        fn read(&self, offset: usize, budget: ScanBudget) -> Read {
            let number = |video: &VideoId| video.as_str()[1..].parse::<usize>().unwrap();
            let ids = |set: &BTreeSet<usize>| set.iter().copied().map(video_id).collect::<Vec<_>>();
            let mut skips = SkipList::new(&seen_entries(ids(&self.seen).iter(), noon()), 7, noon());
            let pack = |video| Fingerprint::from(&video).0.to_le_bytes();
            skips.set_dismissed(
                &ids(&self.dismissed).into_iter().flat_map(pack).collect::<Vec<_>>(),
            );

            let (mut chunks, mut batch_lens) = (Chunks::new(), Vec::new());
            let mut scan = Scan::new(self.size, offset, budget);
            loop {
                match scan.propose(&chunks, &skips) {
                    Ok(batch) if batch.is_empty() => break,
                    Ok(batch) => {
                        batch_lens.push(batch.len());
                        scan.settle(|video| !self.dead.contains(&number(video)));
                    }
                    Err(MissingChunk(chunk)) => {
                        let places = chunk * CHUNK_LEN..self.size.min((chunk + 1) * CHUNK_LEN);
                        assert!(chunks.insert(chunk, places.map(video_id).collect()).is_none());
                    }
                }
            }
            let (page, offset) = scan.finish();
            Read { page: page.iter().map(number).collect(), offset, batch_lens }
        }
    }

    fn roomy(limit: usize) -> ScanBudget {
        ScanBudget { slots: limit, checks: 1_000, batches: 20 }
    }

    fn ring() -> impl Strategy<Value = Ring> {
        (1..60_usize).prop_flat_map(|size| {
            let some = || prop::collection::btree_set(0..size, 0..=size);
            (some(), some(), some()).prop_map(move |(dead, seen, dismissed)| Ring {
                size,
                dead,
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
            prop_assert!(read.page.iter().all(|video| !ring.dead.contains(video)));
        }

        #[test]
        fn paging_serves_all_that_is_new_in_order_and_never_runs_dry(ring in ring(), limit in 1..25_usize) {
            prop_assume!(ring.dead.len() < ring.size);
            let wanted = |video: &usize| !ring.dead.contains(video) && !ring.dismissed.contains(video);
            let new: Vec<_> =
                (0..ring.size).filter(wanted).filter(|video| !ring.seen.contains(video)).collect();

            let (mut served, mut offset) = (Vec::new(), 0);
            while served.len() < 2 * ring.size {
                let read = ring.read(offset, roomy(limit));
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
        let read = Ring { size: 5, ..Ring::default() }.read(3, roomy(4));
        assert_eq!((read.page, read.offset), (vec![3, 4, 0, 1], 7));
    }

    #[test]
    fn the_position_stops_at_the_last_video_needed() {
        let read = Ring { size: 500, dead: [1].into(), ..Ring::default() }.read(0, roomy(3));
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
