//! Reads a page of the queue for a viewer, in three steps: reserve the viewer's position in Redis,
//! check the next videos against the catalogue, and commit the new position.
//!
//! With warm caches that is three round trips. Any other read runs concurrently with one of them.

use std::time::Duration;

use matinee_app::cards::{Card, CardLoader, VideoBatch};
use matinee_base::{Clock, handles};
use matinee_domain::{
    UserId,
    catalog::visibility::Surface,
    feed::{QueueManifest, QueuePosition, ScanBudget, SkipList},
    settings::FeedSettings,
};
use matinee_store::{
    Read, StoreError,
    feed::{
        FeedPositions, FeedQueue, PageCommit, ReserveOutcome, ReservedPosition, ServedPage,
        ViewerLease,
    },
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

const LEASE_WAIT_TIMEOUT: Duration = Duration::from_secs(2);

pub struct FeedRequest<'a> {
    pub viewer: Option<&'a UserId>,
    pub limit: usize,
    pub cursor: Option<QueuePosition>,
    /// The client's own id for the request.
    pub request_id: Option<&'a [u8]>,
}

pub enum RingPage {
    Page(Vec<Card>, QueuePosition),
    /// The position has moved on, but every video within the scan's bounds was gone.
    Empty(QueuePosition),
    /// There is no queue, serving is off, or Redis failed before anything was reserved.
    NoQueue,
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
        cards: CardLoader,
        blender: PicksBlender,
    }
}

impl RingReader {
    pub async fn read(&self, request: &FeedRequest<'_>) -> Result<RingPage, RingError> {
        // While serving is off, Redis is left alone.
        let was_off = self.settings.last_read().is_some_and(|last| !last.feed.serve_enabled);
        if was_off && !self.settings.recent().await?.feed.serve_enabled {
            return Ok(RingPage::NoQueue);
        }
        let Some(viewer) = request.viewer else { return Ok(self.read_by_cursor(request).await?) };

        let lease = self.positions.lease(viewer, request.request_id);
        let ring_page = self.read_with_lease(request, &lease).await;
        if matches!(ring_page, Ok(RingPage::NoQueue) | Err(RingError::Store(_))) {
            // Even a reserve that failed may have taken the lease.
            self.positions.abort(&lease).await;
        }
        ring_page
    }

    async fn read_by_cursor(&self, request: &FeedRequest<'_>) -> Result<RingPage, StoreError> {
        let (settings, queue) = join!(self.settings.recent(), self.queues.current());
        let settings = &settings?.feed;
        let Some(mut page_scan) = self.new_scan(request, settings, queue) else {
            return Ok(RingPage::NoQueue);
        };
        // Nothing is reserved, so the fallback feed can still answer after any failure.
        Ok(match ok_or_warn(page_scan.run(&self.queues, &self.cards).await).flatten() {
            Some(page) => self.present(page_scan.video_batch, &page).await,
            None => RingPage::NoQueue,
        })
    }

    async fn read_with_lease(
        &self,
        request: &FeedRequest<'_>,
        lease: &ViewerLease,
    ) -> Result<RingPage, RingError> {
        let (settings, queue, reserved) =
            join!(self.settings.recent(), self.queues.current(), self.positions.reserve(lease));
        let settings = &settings?.feed;
        let Some(mut page_scan) = self.new_scan(request, settings, queue) else {
            return Ok(RingPage::NoQueue);
        };

        match ok_or_warn(self.wait_for_lease(lease, reserved).await) {
            Some(ReserveOutcome::Held(reservation)) => {
                self.scan_and_commit(request, lease, reservation, settings, page_scan).await
            }
            Some(ReserveOutcome::Served(page)) => {
                self.cards.load(&mut page_scan.video_batch, &page.videos).await?;
                Ok(self.present(page_scan.video_batch, &page).await)
            }
            Some(ReserveOutcome::Busy) => Err(RingError::Busy),
            None => Ok(RingPage::NoQueue),
        }
    }

    /// Returns a scan that starts at the request's cursor and skips nothing, or `None` if there is
    /// no queue to serve.
    fn new_scan<'a>(
        &self,
        request: &FeedRequest<'a>,
        settings: &FeedSettings,
        queue: Result<Option<QueueManifest>, StoreError>,
    ) -> Option<PageScan<'a>> {
        let now = self.clock.now();
        let queue = ok_or_warn(queue).flatten()?;
        if !settings.serve_enabled || !queue.is_live(now) {
            return None;
        }
        let budget = ScanBudget::new(request.limit, settings);
        let video_batch = VideoBatch::new(request.viewer);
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

    /// Tries to reserve again for as long as another request holds the lease, up to a timeout.
    async fn wait_for_lease(
        &self,
        lease: &ViewerLease,
        mut reserved: Result<ReserveOutcome, StoreError>,
    ) -> Result<ReserveOutcome, StoreError> {
        let began = Instant::now();
        let mut longest_pause_ms = 5;
        while matches!(reserved, Ok(ReserveOutcome::Busy)) && began.elapsed() < LEASE_WAIT_TIMEOUT {
            longest_pause_ms = (longest_pause_ms * 2).min(60);
            sleep(Duration::from_millis(rand::random_range(2..=longest_pause_ms))).await;
            reserved = self.positions.reserve(lease).await;
        }
        reserved
    }

    async fn scan_and_commit(
        &self,
        request: &FeedRequest<'_>,
        lease: &ViewerLease,
        ReservedPosition { position, seen_log, dismissed }: ReservedPosition,
        settings: &FeedSettings,
        mut page_scan: PageScan<'_>,
    ) -> Result<RingPage, RingError> {
        let skip_seen_days = settings.days_to_remember_served();
        page_scan.from = position;
        page_scan.skips = SkipList::new(&seen_log, skip_seen_days, page_scan.now);
        page_scan.skips.set_dismissed(&dismissed);
        let wanted = (settings.personal_per_page as usize).min(request.limit - 1);
        let picks =
            ok_or_warn(self.blender.choose_picks(&mut page_scan, &self.cards, wanted).await)
                .unwrap_or_default();
        let Some(mut page) = page_scan.run(&self.queues, &self.cards).await? else {
            return Ok(RingPage::NoQueue);
        };
        page.videos = interleave(page.videos, picks);

        let latest_dismissed = page_scan.skips.dismissed();
        let has_new_dismissals = latest_dismissed != dismissed;
        let commit = PageCommit {
            page: &page,
            queue_expires_at: page_scan.queue.expires_at(),
            skip_seen_days,
            dismissed: has_new_dismissals.then_some(latest_dismissed),
        };
        let (is_committed, ring_page) =
            join!(self.positions.commit(lease, commit), self.present(page_scan.video_batch, &page));
        if is_committed? { Ok(ring_page) } else { Err(RingError::LeaseExpired) }
    }

    async fn present(&self, video_batch: VideoBatch<'_>, page: &ServedPage) -> RingPage {
        if page.videos.is_empty() {
            return RingPage::Empty(page.next);
        }
        let cards = self.cards.present(video_batch, &page.videos, Surface::Browse).await;
        RingPage::Page(cards, page.next)
    }
}

/// Logs an error and returns `None`, for a read that the feed can do without.
fn ok_or_warn<T>(outcome: Result<T, StoreError>) -> Option<T> {
    outcome.inspect_err(|error| tracing::warn!(%error, "falling back")).ok()
}
