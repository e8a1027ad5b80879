//! Scans the queue for one request. The domain's [`QueueScan`] decides what goes on the page, and this
//! module loads the chunks and videos that it asks for.

use std::time::Duration;

use chrono::{DateTime, Utc};
use matinee_app::cards::{CardLoader, VideoBatch};
use matinee_domain::{
    catalog::visibility::Surface,
    feed::{MissingChunk, QueueManifest, QueuePosition, QueueScan, ScanBudget, SkipList},
};
use matinee_store::{
    Result, StoreError,
    feed::{FeedQueue, ServedPage},
};

/// The timeout is well inside the viewer's lease, and leaves the Lambda time to release the lease.
const SCAN_TIMEOUT: Duration = Duration::from_secs(4);
/// One blocked or disabled creator can hold a long run of the queue. Up to this many reads that
/// meet such videos are not charged to the scan's bounds, so the page is still full.
const MAX_EXTRA_READS: usize = 12;

pub struct PageScan<'a> {
    pub queue: QueueManifest,
    pub from: Option<QueuePosition>,
    pub budget: ScanBudget,
    pub surface: Surface,
    pub skips: SkipList,
    pub video_batch: VideoBatch<'a>,
    pub now: DateTime<Utc>,
}

impl PageScan<'_> {
    /// Returns the page, or `None` if Redis has lost the queue. Afterwards the page's videos are in
    /// `video_batch`.
    pub async fn run(
        &mut self,
        queues: &FeedQueue,
        cards: &CardLoader,
    ) -> Result<Option<ServedPage>> {
        if self.from.is_some_and(|from| from.version.revision > self.queue.version.revision) {
            // Another process has seen a switch that this one has not.
            let Some(latest) = queues.latest().await? else { return Ok(None) };
            self.queue = latest;
        }
        let page = tokio::time::timeout(SCAN_TIMEOUT, self.fill(queues, cards)).await;
        page.unwrap_or(Err(StoreError::TimedOut { store: "the catalogue" }))
    }

    async fn fill(&mut self, queues: &FeedQueue, cards: &CardLoader) -> Result<Option<ServedPage>> {
        let Self { queue, from, budget, surface, skips, video_batch, now } = self;
        let start = || QueueScan::new(queue.size, QueuePosition::offset_in(*from, queue), *budget);
        let mut scan = start();
        let mut chunks = queues.cached_chunks(queue.version);
        let mut extra_reads = 0;
        loop {
            let batch = match scan.propose(&chunks, skips) {
                Ok(batch) if batch.is_empty() => break,
                Ok(batch) => batch,
                Err(MissingChunk(number)) => {
                    let Some(more) = queues.load_chunks(queue, number).await? else {
                        return Ok(None);
                    };
                    chunks = more;
                    continue;
                }
            };
            cards.load(video_batch, &batch).await?;

            // The first read also loads the viewer's recent reactions. If the viewer has dismissed
            // a video since Redis's copy was made, the scan starts again. The videos that are
            // already in the batch are not read a second time.
            if let Some(reactions) = video_batch.recent_reactions()
                && skips.set_dismissed(reactions.dismissed.as_bytes())
            {
                scan = start();
                continue;
            }
            scan.accept(|id| video_batch.shows(id, *surface, *now));
            let met_excluded_creator = batch.iter().any(|id| video_batch.excludes_creator_of(id));
            if met_excluded_creator && extra_reads < MAX_EXTRA_READS {
                extra_reads += 1;
                scan.allow_another_read();
            }
        }
        let (videos, offset) = scan.finish();
        Ok(Some(ServedPage { videos, next: QueuePosition { version: queue.version, offset } }))
    }
}
