//! The source that reads the feed's queue as a ring. The domain's [`QueueScan`] decides what to
//! offer, and this module loads the chunks that it asks for.

use std::sync::Arc;

use matinee_domain::{
    VideoId,
    discovery::ranking::CandidateSource,
    feed::{Chunks, MissingChunk, QueueManifest, QueuePosition, QueueScan, ScanBudget, SkipList},
};
use matinee_store::{Result, feed::FeedQueue};

use super::{draft::PageDraft, source::Source};

/// One blocked or disabled creator can hold a long run of the queue. Up to this many reads that
/// meet such videos are not charged to the scan's bounds, so the page is still full.
const MAX_EXTRA_READS: usize = 12;

pub struct QueueSource<'a> {
    queues: &'a FeedQueue,
    queue: QueueManifest,
    chunks: Arc<Chunks>,
    start: usize,
    budget: ScanBudget,
    scan: QueueScan,
    extra_reads: usize,
    is_queue_lost: bool,
}

impl<'a> QueueSource<'a> {
    pub fn new(
        queues: &'a FeedQueue,
        queue: QueueManifest,
        from: Option<QueuePosition>,
        budget: ScanBudget,
    ) -> Self {
        let start = QueuePosition::offset_in(from, &queue);
        Self {
            queues,
            chunks: queues.cached_chunks(queue.version),
            scan: QueueScan::new(queue.size, start, budget),
            queue,
            start,
            budget,
            extra_reads: 0,
            is_queue_lost: false,
        }
    }

    /// Returns where the next page starts, or `None` if Redis has lost the queue.
    pub fn next_position(&self) -> Option<QueuePosition> {
        if self.is_queue_lost {
            return None;
        }
        Some(QueuePosition { version: self.queue.version, offset: self.scan.next_offset() })
    }
}

impl Source for QueueSource<'_> {
    async fn propose(&mut self, page: &PageDraft<'_>) -> Result<Vec<VideoId>> {
        loop {
            let number = match self.scan.propose(&self.chunks, &page.skips) {
                Ok(ids) => return Ok(ids),
                Err(MissingChunk(number)) => number,
            };
            let Some(chunks) = self.queues.load_chunks(&self.queue, number).await? else {
                self.is_queue_lost = true;
                return Ok(Vec::new());
            };
            self.chunks = chunks;
        }
    }

    fn choose(&mut self, page: &mut PageDraft<'_>, proposed: &[VideoId]) {
        // If the viewer has dismissed a video since Redis's copy was made, the scan starts again.
        // The videos that it has read are not read a second time.
        if page.has_new_dismissals {
            self.scan = QueueScan::new(self.queue.size, self.start, self.budget);
            return;
        }
        self.scan.accept(|id| page.offer(id, CandidateSource::Queue));
        let met_excluded_creator = proposed.iter().any(|id| page.videos().excludes_creator_of(id));
        if met_excluded_creator && self.extra_reads < MAX_EXTRA_READS {
            self.extra_reads += 1;
            self.scan.allow_another_read();
        }
    }
}

/// Returns the first `len` videos of the queue that are not skipped, or `None` if Redis has lost
/// it. Its work is bounded because the logs behind `skips` are.
pub async fn unseen_in_queue(
    queues: &FeedQueue,
    queue: &QueueManifest,
    skips: &SkipList,
    len: usize,
) -> Result<Option<Vec<VideoId>>> {
    let mut unseen = Vec::new();
    for number in 0..queue.chunk_count() {
        let Some(chunk) = queues.chunk(queue, number).await? else { return Ok(None) };
        for id in chunk.iter() {
            if unseen.len() == len {
                return Ok(Some(unseen));
            }
            if !skips.skips(id.into()) {
                unseen.push(id.clone());
            }
        }
    }
    Ok(Some(unseen))
}
