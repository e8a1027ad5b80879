//! A viewer's picks, among the videos of a page.

use matinee_app::{candidate_filter::CandidateFilter, cards::Cards};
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
    /// Takes up to `wanted` picks, and leaves the walk the rest of the page and none of them.
    pub async fn take(
        &self,
        page_scan: &mut PageScan<'_>,
        cards: &Cards,
        wanted: usize,
    ) -> Result<Vec<VideoId>> {
        let Some(viewer) = page_scan.video_batch.viewer.filter(|_| wanted > 0) else {
            return Ok(Vec::new());
        };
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

/// Evenly, and after the first of the queue's, which may be pinned or new.
pub fn interleave(mut page: Vec<VideoId>, picks: Vec<VideoId>) -> Vec<VideoId> {
    let (queued, count) = (page.len(), picks.len());
    for (before, pick) in picks.into_iter().enumerate() {
        page.insert((before + 1 + before * queued / count).min(page.len()), pick);
    }
    page
}
