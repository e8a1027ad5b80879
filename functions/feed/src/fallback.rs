//! Serves a feed that has nothing else to serve. The page is a random choice of recent videos, and
//! needs no Redis.

use matinee_app::pipeline::{ListSource, PageDraft};
use matinee_base::metrics::Metric;
use matinee_domain::Fingerprint;
use matinee_store::Result;

use crate::reader::{FeedReader, FeedRequest};

impl FeedReader {
    pub async fn fill_fallback(
        &self,
        page: &mut PageDraft<'_>,
        request: &FeedRequest<'_>,
    ) -> Result<()> {
        Metric::Fallbacks.count();
        // The request ID seeds the shuffle, so a retry gets the same videos although nothing is
        // stored.
        let seed = match request.request_id {
            Some(id) => Fingerprint::of_bytes(id).0,
            None => rand::random(),
        };
        self.fill_at_random(page, seed).await?;
        if page.is_empty() {
            self.fill_with_anything(page, seed).await?;
        }
        Ok(())
    }

    /// Adds recent videos that the page does not skip.
    pub async fn fill_at_random(&self, page: &mut PageDraft<'_>, seed: u64) -> Result<()> {
        let pool = self.catalog.candidate_pool(page.now).await?;
        self.pipeline.fill(page, &mut ListSource::shuffled(&pool, seed)).await
    }

    /// Adds recent videos that the viewer has seen, or else dismissed, because a feed is never empty.
    pub async fn fill_with_anything(&self, page: &mut PageDraft<'_>, seed: u64) -> Result<()> {
        page.allow_repeats();
        self.fill_at_random(page, seed).await?;
        if page.is_empty() {
            let pool = self.catalog.candidate_pool(page.now).await?;
            let mut source = ListSource::shuffled(&pool, seed).with_dismissed();
            self.pipeline.fill(page, &mut source).await?;
        }
        Ok(())
    }
}
