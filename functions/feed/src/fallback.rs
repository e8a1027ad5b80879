//! Serves the feed when there is no queue to read. The page is a random choice of recent videos,
//! and needs no Redis.

use matinee_app::cards::{Card, CardLoader, VideoBatch};
use matinee_base::{Clock, handles};
use matinee_domain::{Fingerprint, VideoId};
use matinee_store::{Read, Result, catalog::Catalog, operations::settings::SettingsStore};
use rand::{SeedableRng, rngs::SmallRng, seq::IndexedRandom};

use crate::ring::FeedRequest;

/// The first read loads one page of videos. If some of them are hidden, the rest of the pool is
/// read in batches of this size, because one blocked creator can own many of the videos.
const REFILL_LEN: usize = 100;

handles! {
    pub struct FallbackFeed {
        clock: Clock,
        settings: SettingsStore<Read>,
        catalog: Catalog<Read>,
        cards: CardLoader,
    }
}

impl FallbackFeed {
    pub async fn page(&self, request: &FeedRequest<'_>) -> Result<Vec<Card>> {
        let now = self.clock.now();
        let (settings, pool) =
            futures::try_join!(self.settings.recent(), self.catalog.candidate_pool(now))?;
        let surface = settings.feed.surface();
        // The request ID seeds the shuffle, so a retry gets the same videos although nothing is
        // stored.
        let seed = match request.request_id {
            Some(id) => Fingerprint::of_bytes(id).0,
            None => rand::random(),
        };
        let shuffled = pool.sample(&mut SmallRng::seed_from_u64(seed), pool.len());
        let shuffled: Vec<VideoId> = shuffled.cloned().collect();

        let mut video_batch = VideoBatch::new(request.viewer);
        let mut chosen = Vec::new();
        let mut dismissed = Vec::new();
        let (first, rest) = shuffled.split_at(request.limit.min(shuffled.len()));
        for batch in std::iter::once(first).chain(rest.chunks(REFILL_LEN)) {
            self.cards.load(&mut video_batch, batch).await?;
            for id in batch.iter().filter(|id| video_batch.shows(id, surface, now)) {
                let reactions = video_batch.recent_reactions();
                let is_dismissed = reactions.and_then(|recent| recent.dismissed.holds(id.into()));
                if is_dismissed == Some(true) {
                    dismissed.push(id.clone());
                } else {
                    chosen.push(id.clone());
                }
            }
            if chosen.len() >= request.limit {
                break;
            }
        }
        // Dismissed videos are better than an empty feed.
        let mut page = if chosen.is_empty() { dismissed } else { chosen };
        page.truncate(request.limit);
        Ok(self.cards.present(video_batch, &page, surface).await)
    }
}
