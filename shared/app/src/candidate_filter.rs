//! Chooses, from a list of recommended videos, those that a viewer may see and has not seen yet.

use matinee_base::{Clock, handles};
use matinee_domain::{Fingerprint, UserId, VideoId, catalog::visibility::Surface, feed::SkipList};
use matinee_store::{Read, Result, interactions::history::WatchRecords};

use crate::cards::{CardLoader, VideoBatch};

const MAX_READS: usize = 3;
const MAX_READ_LEN: usize = 99;

handles! {
    pub struct CandidateFilter {
        clock: Clock,
        watches: WatchRecords<Read>,
    }
}

impl CandidateFilter {
    /// Returns the first `wanted` candidates that pass. They are left loaded in `video_batch`, and
    /// marked as taken in `skips`. One read is enough, unless more than half of the first
    /// candidates fail.
    pub async fn choose(
        &self,
        cards: &CardLoader,
        video_batch: &mut VideoBatch<'_>,
        skips: &mut SkipList,
        candidates: &[VideoId],
        (surface, wanted): (Surface, usize),
    ) -> Result<Vec<VideoId>> {
        let mut unseen = candidates.to_vec();
        unseen.retain(|id| !skips.has_seen(id.into()) && !skips.has_taken(id.into()));
        let first_len = unseen.len().min(2 * wanted).min(MAX_READ_LEN);
        let (first, rest) = unseen.split_at(first_len);
        let batches = std::iter::once(first).chain(rest.chunks(MAX_READ_LEN));

        let mut chosen = Vec::new();
        for batch in batches.take(MAX_READS) {
            if chosen.len() == wanted || batch.is_empty() {
                break;
            }
            let watched = self.watched_among(video_batch.viewer, batch);
            let ((), watched) = futures::try_join!(cards.load(video_batch, batch), watched)?;
            for id in batch {
                if chosen.len() == wanted {
                    break;
                }
                if watched.contains(id) || !self.is_suitable(video_batch, id, surface) {
                    continue;
                }
                let entry = page_entry(video_batch, id);
                if !skips.has_taken(entry) {
                    skips.take(entry);
                    skips.take(id.into());
                    chosen.push(id.clone());
                }
            }
        }
        Ok(chosen)
    }

    async fn watched_among(
        &self,
        viewer: Option<&UserId>,
        ids: &[VideoId],
    ) -> Result<Vec<VideoId>> {
        let Some(viewer) = viewer else { return Ok(Vec::new()) };
        self.watches.watched_among(viewer, ids).await
    }

    fn is_suitable(&self, video_batch: &VideoBatch<'_>, id: &VideoId, surface: Surface) -> bool {
        let now = self.clock.now();
        if !video_batch.shows(id, surface, now) || has_reacted(video_batch, id) {
            return false;
        }
        let drama =
            video_batch.video(id).and_then(|video| video_batch.context.drama_of(&video.listing));
        match (drama, surface) {
            // The feed's queue already has each drama's lead video. Any other episode would show the
            // drama twice.
            (Some(drama), Surface::Feed { .. }) => drama.lead_video_at(now) == Some(id),
            _ => true,
        }
    }
}

/// Returns whether the viewer has dismissed, liked or collected the video.
fn has_reacted(video_batch: &VideoBatch<'_>, id: &VideoId) -> bool {
    let Some(reactions) = video_batch.recent_reactions() else { return false };
    let is_dismissed = reactions.dismissed.holds(id.into()) == Some(true);
    is_dismissed || reactions.of(id).is_some_and(|flags| flags.liked || flags.collected)
}

/// Returns what the video counts as on a page. All episodes of a drama count as the same entry, so
/// that a page has each drama at most once.
fn page_entry(video_batch: &VideoBatch<'_>, id: &VideoId) -> Fingerprint {
    match video_batch.video(id).and_then(|video| video.listing.drama_id.as_ref()) {
        Some(drama_id) => Fingerprint::of(&format!("drama {drama_id}")),
        None => id.into(),
    }
}
