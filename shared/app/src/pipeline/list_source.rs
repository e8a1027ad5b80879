//! The source that offers a list of videos in its order.

use matinee_domain::{Fingerprint, VideoId, discovery::ranking::CandidateSource, feed::SkipList};
use matinee_store::Result;
use rand::{SeedableRng, rngs::SmallRng, seq::SliceRandom};

use super::{
    draft::PageDraft,
    source::{MAX_READ_LEN, Source},
};

/// This many reads cross a thousand hidden videos, such as those of one blocked creator.
const MAX_READS: usize = 12;

pub struct ListSource {
    remaining: std::vec::IntoIter<VideoId>,
    reason: CandidateSource,
    offers_dismissed: bool,
    reads: usize,
}

impl ListSource {
    pub fn new(ids: Vec<VideoId>, reason: CandidateSource) -> Self {
        Self { remaining: ids.into_iter(), reason, offers_dismissed: false, reads: 0 }
    }

    /// Offers the videos in a random order, which is the same for the same seed.
    pub fn shuffled(ids: &[VideoId], seed: u64) -> Self {
        let mut ids = ids.to_vec();
        ids.shuffle(&mut SmallRng::seed_from_u64(seed));
        Self::new(ids, CandidateSource::Exploration)
    }

    /// Also offers what the viewer has dismissed, which is better than an empty feed.
    pub fn with_dismissed(self) -> Self {
        Self { offers_dismissed: true, ..self }
    }

    fn offers(&self, id: &VideoId, skips: &SkipList) -> bool {
        let video = Fingerprint::from(id);
        let is_dismissed = !self.offers_dismissed && skips.has_dismissed(video);
        !is_dismissed && !skips.has_seen(video) && !skips.has_taken(video)
    }
}

impl Source for ListSource {
    async fn propose(&mut self, page: &PageDraft<'_>) -> Result<Vec<VideoId>> {
        // The first read expects every video to pass, and each later one allows for more to fail.
        let wanted = match self.reads {
            0 => page.room(),
            1 => MAX_READ_LEN.min(4 * page.room()),
            MAX_READS.. => 0,
            _ => MAX_READ_LEN,
        };
        self.reads += 1;
        let mut ids = Vec::new();
        while ids.len() < wanted
            && let Some(id) = self.remaining.next()
        {
            if self.offers(&id, &page.skips) {
                ids.push(id);
            }
        }
        Ok(ids)
    }

    fn choose(&mut self, page: &mut PageDraft<'_>, proposed: &[VideoId]) {
        for id in proposed {
            // The read may have been the first to tell what the viewer has dismissed.
            if self.offers(id, &page.skips) {
                page.offer(id, self.reason);
            }
        }
    }
}
