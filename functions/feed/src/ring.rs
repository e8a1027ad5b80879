//! Reading a page of the ring: reserve, check against the catalogue, commit.
//!
//! Warm, that is three round trips. Whatever else must be read travels beside one of them.

use std::time::Duration;

use matinee_app::cards::{Card, Cards, VideoBatch};
use matinee_base::{Clock, handles};
use matinee_domain::{
    UserId,
    catalog::visibility::Surface,
    feed::{Manifest, Position, ScanBudget, SkipList},
    settings::FeedSettings,
};
use matinee_store::{
    Read, StoreError,
    feed::{Commit, FeedPositions, FeedQueue, Lease, Reservation, ReserveOutcome, ServedPage},
    operations::settings::SettingsStore,
};
use tokio::{
    join,
    time::{Instant, sleep},
};

use crate::{
    blend::{PicksBlender, interleave},
    page_scan::PageScan,
};

const WAIT_FOR_LEASE: Duration = Duration::from_secs(2);

pub struct FeedRequest<'a> {
    pub viewer: Option<&'a UserId>,
    pub limit: usize,
    pub cursor: Option<Position>,
    /// The client's own id for the request.
    pub request_id: Option<&'a [u8]>,
}

pub enum RingPage {
    Page(Vec<Card>, Position),
    /// The position has moved on, but every video within the scan's bounds was gone.
    Empty(Position),
    /// There is no queue, serving is off, or Redis failed before anything was reserved.
    NoRing,
}

pub enum RingError {
    /// Another request of the viewer kept the lease.
    Busy,
    LeaseExpired,
    Store(StoreError),
}

impl From<StoreError> for RingError {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

handles! {
    pub struct RingReader {
        clock: Clock,
        settings: SettingsStore<Read>,
        queues: FeedQueue,
        positions: FeedPositions,
        cards: Cards,
        blend: PicksBlender,
    }
}

impl RingReader {
    pub async fn read(&self, request: &FeedRequest<'_>) -> Result<RingPage, RingError> {
        // While serving is off, Redis is left alone.
        let was_off = self.settings.last_read().is_some_and(|last| !last.feed.serve_enabled);
        if was_off && !self.settings.recent().await?.feed.serve_enabled {
            return Ok(RingPage::NoRing);
        }
        let Some(viewer) = request.viewer else { return Ok(self.read_by_cursor(request).await?) };

        let lease = self.positions.lease(viewer, request.request_id);
        let reading = self.read_with_lease(request, &lease).await;
        if matches!(reading, Ok(RingPage::NoRing) | Err(RingError::Store(_))) {
            // Even a reserve that failed may have taken the lease.
            self.positions.abort(&lease).await;
        }
        reading
    }

    async fn read_by_cursor(&self, request: &FeedRequest<'_>) -> Result<RingPage, StoreError> {
        let (settings, queue) = join!(self.settings.recent(), self.queues.current());
        let settings = &settings?.feed;
        let Some(mut page_scan) = self.plan(request, settings, queue) else {
            return Ok(RingPage::NoRing);
        };
        // Nothing is reserved, so the random set may still answer after any failure.
        Ok(match or_fall_back(page_scan.run(&self.queues, &self.cards).await).flatten() {
            Some(page) => self.present(page_scan.video_batch, &page).await,
            None => RingPage::NoRing,
        })
    }

    async fn read_with_lease(
        &self,
        request: &FeedRequest<'_>,
        lease: &Lease,
    ) -> Result<RingPage, RingError> {
        let (settings, queue, reserved) =
            join!(self.settings.recent(), self.queues.current(), self.positions.reserve(lease));
        let settings = &settings?.feed;
        let Some(mut page_scan) = self.plan(request, settings, queue) else {
            return Ok(RingPage::NoRing);
        };

        match or_fall_back(self.wait_for_lease(lease, reserved).await) {
            Some(ReserveOutcome::Held(held)) => {
                self.scan_and_commit(request, lease, held, settings, page_scan).await
            }
            Some(ReserveOutcome::Served(page)) => {
                self.cards.load(&mut page_scan.video_batch, &page.videos).await?;
                Ok(self.present(page_scan.video_batch, &page).await)
            }
            Some(ReserveOutcome::Busy) => Err(RingError::Busy),
            None => Ok(RingPage::NoRing),
        }
    }

    /// A walk from the cursor that skips nothing, if there is a queue to serve.
    fn plan<'a>(
        &self,
        request: &FeedRequest<'a>,
        settings: &FeedSettings,
        queue: Result<Option<Manifest>, StoreError>,
    ) -> Option<PageScan<'a>> {
        let now = self.clock.now();
        let queue =
            or_fall_back(queue)?.filter(|queue| settings.serve_enabled && queue.is_live(now))?;
        let (budget, video_batch) =
            (ScanBudget::new(request.limit, settings), VideoBatch::new(request.viewer));
        Some(PageScan {
            queue,
            from: request.cursor,
            budget,
            surface: settings.surface(),
            skips: SkipList::default(),
            video_batch,
            now,
        })
    }

    /// Asks again while another request holds the lease.
    async fn wait_for_lease(
        &self,
        lease: &Lease,
        mut reserved: Result<ReserveOutcome, StoreError>,
    ) -> Result<ReserveOutcome, StoreError> {
        let (began, mut longest_pause_ms) = (Instant::now(), 5);
        while matches!(reserved, Ok(ReserveOutcome::Busy)) && began.elapsed() < WAIT_FOR_LEASE {
            longest_pause_ms = (longest_pause_ms * 2).min(60);
            sleep(Duration::from_millis(rand::random_range(2..=longest_pause_ms))).await;
            reserved = self.positions.reserve(lease).await;
        }
        reserved
    }

    async fn scan_and_commit(
        &self,
        request: &FeedRequest<'_>,
        lease: &Lease,
        Reservation { position, seen_log, dismissed }: Reservation,
        settings: &FeedSettings,
        mut page_scan: PageScan<'_>,
    ) -> Result<RingPage, RingError> {
        let skip_seen_days = settings.remembered_days();
        page_scan.from = position;
        page_scan.skips = SkipList::new(&seen_log, skip_seen_days, page_scan.now);
        page_scan.skips.set_dismissed(&dismissed);
        let wanted = (settings.personal_per_page as usize).min(request.limit - 1);
        let picks = or_fall_back(self.blend.take(&mut page_scan, &self.cards, wanted).await)
            .unwrap_or_default();
        let Some(mut page) = page_scan.run(&self.queues, &self.cards).await? else {
            return Ok(RingPage::NoRing);
        };
        page.videos = interleave(page.videos, picks);

        let commit = Commit {
            page: &page,
            queue_expires_at: page_scan.queue.expires_at(),
            skip_seen_days,
            dismissed: Some(page_scan.skips.dismissed()).filter(|latest| *latest != dismissed),
        };
        let (is_committed, reading) =
            join!(self.positions.commit(lease, commit), self.present(page_scan.video_batch, &page));
        if is_committed? { Ok(reading) } else { Err(RingError::LeaseExpired) }
    }

    async fn present(&self, video_batch: VideoBatch<'_>, page: &ServedPage) -> RingPage {
        if page.videos.is_empty() {
            return RingPage::Empty(page.next);
        }
        RingPage::Page(
            self.cards.present(video_batch, &page.videos, Surface::Browse).await,
            page.next,
        )
    }
}

fn or_fall_back<T>(outcome: Result<T, StoreError>) -> Option<T> {
    outcome.inspect_err(|error| tracing::warn!(%error, "falling back")).ok()
}
