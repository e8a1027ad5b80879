//! The feed when there is no ring to read: a random choice of recent videos, without Redis.

use matinee_app::cards::{Card, Cards, VideoBatch};
use matinee_base::{Clock, handles};
use matinee_domain::{Fingerprint, VideoId};
use matinee_store::{Read, Result, catalog::Catalog, operations::settings::SettingsStore};
use rand::{SeedableRng, rngs::SmallRng, seq::IndexedRandom};

use crate::ring::FeedRequest;

/// The first read takes one page. After a gap, which may be all of one creator's videos, the rest
/// of the pool is read this many at a time.
const REFILL_LEN: usize = 100;

handles! {
    pub struct FallbackFeed {
        clock: Clock,
        settings: SettingsStore<Read>,
        catalog: Catalog<Read>,
        cards: Cards,
    }
}

impl FallbackFeed {
    pub async fn page(&self, request: &FeedRequest<'_>) -> Result<Vec<Card>> {
        let now = self.clock.now();
        let (settings, pool) =
            futures::try_join!(self.settings.recent(), self.catalog.candidate_pool(now))?;
        let surface = settings.feed.surface();
        // A retry draws the same videos, although nothing was stored.
        let seed = request.request_id.map_or_else(rand::random, |id| Fingerprint::of_bytes(id).0);
        let draw = pool.sample(&mut SmallRng::seed_from_u64(seed), pool.len());
        let draw: Vec<VideoId> = draw.cloned().collect();

        let mut video_batch = VideoBatch::new(request.viewer);
        let (mut wanted, mut dismissed) = (Vec::new(), Vec::new());
        let (first, rest) = draw.split_at(request.limit.min(draw.len()));
        for batch in std::iter::once(first).chain(rest.chunks(REFILL_LEN)) {
            self.cards.load(&mut video_batch, batch).await?;
            for id in batch.iter().filter(|id| video_batch.shows(id, surface, now)) {
                let mark = video_batch
                    .recent_reactions()
                    .and_then(|recent_reactions| recent_reactions.dismissed.holds(id.into()));
                if mark == Some(true) { &mut dismissed } else { &mut wanted }.push(id.clone());
            }
            if wanted.len() >= request.limit {
                break;
            }
        }
        let mut page = if wanted.is_empty() { dismissed } else { wanted };
        page.truncate(request.limit);
        Ok(self.cards.present(video_batch, &page, surface).await)
    }
}
