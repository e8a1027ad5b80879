//! Mixes a viewer's personal picks into a page of the feed.

use matinee_app::{candidate_filter::CandidateFilter, cards::CardLoader};
use matinee_base::handles;
use matinee_domain::VideoId;
use matinee_store::{Result, discovery::picks::PickLists};

use crate::page_scan::PageScan;

handles! {
    pub struct PicksBlender {
        lists: PickLists,
        candidate_filter: CandidateFilter,
    }
}

impl PicksBlender {
    /// Chooses up to `wanted` picks. The scan is left to fill the rest of the page, and will skip
    /// the chosen videos.
    pub async fn choose_picks(
        &self,
        page_scan: &mut PageScan<'_>,
        cards: &CardLoader,
        wanted: usize,
    ) -> Result<Vec<VideoId>> {
        if wanted == 0 {
            return Ok(Vec::new());
        }
        let Some(viewer) = page_scan.video_batch.viewer else { return Ok(Vec::new()) };
        let Some(list) = self.lists.of(viewer).await? else { return Ok(Vec::new()) };
        let picks = self
            .candidate_filter
            .choose(
                cards,
                &mut page_scan.video_batch,
                &mut page_scan.skips,
                &list.videos,
                (page_scan.surface, wanted),
            )
            .await?;
        page_scan.budget = page_scan.budget.without_slots(picks.len());
        Ok(picks)
    }
}

/// Spreads the picks evenly through the page. The queue's first video stays first, because it may
/// be pinned or new.
pub fn interleave(mut page: Vec<VideoId>, picks: Vec<VideoId>) -> Vec<VideoId> {
    let queued_count = page.len();
    let pick_count = picks.len();
    for (picks_before, pick) in picks.into_iter().enumerate() {
        let index = 1 + picks_before + picks_before * queued_count / pick_count;
        page.insert(index.min(page.len()), pick);
    }
    page
}
