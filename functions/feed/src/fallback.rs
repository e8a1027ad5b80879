//! The feed when there is no ring to read: a random choice of recent videos, without Redis.

use matinee_app::cards::{Card, Cards, Shelf};
use matinee_domain::{Fingerprint, VideoId};
use matinee_store::{Clock, Read, Result, catalog::Catalog, handles, settings::SettingsStore};
use rand::{SeedableRng, rngs::SmallRng, seq::IndexedRandom};

use crate::ring::Ask;

/// The first read takes one page. After a gap, which may be all of one creator's videos, the rest
/// of the pool is read this many at a time.
const REFILL_LEN: usize = 100;

handles! {
    pub struct RandomSet {
        clock: Clock,
        settings: SettingsStore<Read>,
        catalog: Catalog<Read>,
        cards: Cards,
    }
}

impl RandomSet {
    pub async fn page(&self, ask: &Ask<'_>) -> Result<Vec<Card>> {
        let now = self.clock.now();
        let (settings, pool) =
            futures::try_join!(self.settings.recent(), self.catalog.candidate_pool(now))?;
        let scene = settings.feed.scene();
        // A retry draws the same videos, although nothing was stored.
        let seed = ask.request_id.map_or_else(rand::random, |id| Fingerprint::of_bytes(id).0);
        let draw = pool.sample(&mut SmallRng::seed_from_u64(seed), pool.len());
        let draw: Vec<VideoId> = draw.cloned().collect();

        let mut shelf = Shelf::new(ask.viewer);
        let (mut wanted, mut dismissed) = (Vec::new(), Vec::new());
        let (first, rest) = draw.split_at(ask.limit.min(draw.len()));
        for batch in std::iter::once(first).chain(rest.chunks(REFILL_LEN)) {
            self.cards.stock(&mut shelf, batch).await?;
            for id in batch.iter().filter(|id| shelf.shows(id, scene, now)) {
                let mark = shelf.marks().and_then(|marks| marks.dismissed.holds(id.into()));
                if mark == Some(true) { &mut dismissed } else { &mut wanted }.push(id.clone());
            }
            if wanted.len() >= ask.limit {
                break;
            }
        }
        let mut page = if wanted.is_empty() { dismissed } else { wanted };
        page.truncate(ask.limit);
        Ok(self.cards.present(shelf, &page, scene).await)
    }
}
