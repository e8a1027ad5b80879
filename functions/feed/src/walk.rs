//! One request's walk along the ring: the pure [`Scan`], supplied with chunks and videos.

use std::time::Duration;

use chrono::{DateTime, Utc};
use matinee_app::cards::{Cards, Shelf};
use matinee_domain::{
    feed::{Bounds, Manifest, MissingChunk, Position, Scan, Skips},
    visibility::Scene,
};
use matinee_store::{
    Result, StoreError,
    feed::{FeedQueue, Receipt},
};

/// Well inside the lease, and leaves the function time to abort.
const WALK_WITHIN: Duration = Duration::from_secs(4);
/// One blocked or disabled creator can hold a long run of the queue. Up to this many reads that
/// meet such videos are not charged to the scan's bounds, so the page is still full.
const MAX_EXTRA_READS: usize = 12;

pub struct Walk<'a> {
    pub queue: Manifest,
    pub from: Option<Position>,
    pub bounds: Bounds,
    pub scene: Scene,
    pub skips: Skips,
    pub shelf: Shelf<'a>,
    pub now: DateTime<Utc>,
}

impl Walk<'_> {
    /// The page, whose videos are then on the shelf; `None` if Redis has lost the queue.
    pub async fn run(&mut self, queues: &FeedQueue, cards: &Cards) -> Result<Option<Receipt>> {
        if self.from.is_some_and(|from| from.version.revision > self.queue.version.revision) {
            // Another process has seen a switch that this one has not.
            let Some(latest) = queues.latest().await? else { return Ok(None) };
            self.queue = latest;
        }
        let page = tokio::time::timeout(WALK_WITHIN, self.fill(queues, cards)).await;
        page.unwrap_or(Err(StoreError::TimedOut { store: "the catalogue" }))
    }

    async fn fill(&mut self, queues: &FeedQueue, cards: &Cards) -> Result<Option<Receipt>> {
        let Self { queue, from, bounds, scene, skips, shelf, now } = self;
        let start = || Scan::new(queue.size, Position::offset_in(*from, queue), *bounds);
        let (mut scan, mut chunks) = (start(), queues.chunks(queue.version));
        let mut extra_reads = 0;
        loop {
            let batch = match scan.propose(&chunks, skips) {
                Ok(batch) if batch.is_empty() => break,
                Ok(batch) => batch,
                Err(MissingChunk(number)) => {
                    let Some(more) = queues.load(queue, number).await? else { return Ok(None) };
                    chunks = more;
                    continue;
                }
            };
            cards.stock(shelf, &batch).await?;

            // The first read brings the viewer's marks. If they dismissed something since Redis's
            // copy was made, start over: what is on the shelf is not read again.
            if shelf.marks().is_some_and(|marks| skips.set_dismissed(marks.dismissed.as_bytes())) {
                scan = start();
                continue;
            }
            scan.settle(|id| shelf.shows(id, *scene, *now));
            let met_excluded_creator = batch.iter().any(|id| shelf.excludes_creator_of(id));
            if met_excluded_creator && extra_reads < MAX_EXTRA_READS {
                extra_reads += 1;
                scan.allow_another_read();
            }
        }
        let (videos, offset) = scan.finish();
        Ok(Some(Receipt { videos, next: Position { version: queue.version, offset } }))
    }
}
