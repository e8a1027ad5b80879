//! Choosing from a list of picks what a viewer can see and has not seen.

use matinee_base::{Clock, handles};
use matinee_domain::{
    Fingerprint, VideoId, catalog::visibility::Surface, feed::SkipList,
    interactions::recent_reactions::ReactionFlags,
};
use matinee_store::{Read, Result, interactions::history::Watches};

use crate::cards::{Cards, VideoBatch};

const MAX_READS: usize = 3;
const MAX_READ_LEN: usize = 99;

handles! {
    pub struct CandidateFilter {
        clock: Clock,
        watches: Watches<Read>,
    }
}

impl CandidateFilter {
    /// The first `wanted` candidates that pass, which are then on the shelf and taken in `skips`.
    /// That is one read, unless over half of the first are gone.
    pub async fn choose(
        &self,
        cards: &Cards,
        video_batch: &mut VideoBatch<'_>,
        skips: &mut SkipList,
        candidates: &[VideoId],
        (surface, wanted): (Surface, usize),
    ) -> Result<Vec<VideoId>> {
        let is_open =
            |id: &&VideoId| !skips.has_seen((*id).into()) && !skips.has_taken((*id).into());
        let (open, mut chosen) =
            (Vec::from_iter(candidates.iter().filter(is_open).cloned()), Vec::new());
        let (first, rest) = open.split_at(open.len().min(2 * wanted).min(MAX_READ_LEN));
        for batch in [first].into_iter().chain(rest.chunks(MAX_READ_LEN)).take(MAX_READS) {
            if chosen.len() == wanted || batch.is_empty() {
                break;
            }
            let viewer = video_batch.viewer;
            let watched = async {
                if let Some(viewer) = viewer {
                    self.watches.watched_among(viewer, batch).await
                } else {
                    Ok(Vec::new())
                }
            };
            let ((), watched) = futures::try_join!(cards.load(video_batch, batch), watched)?;
            for id in batch
                .iter()
                .filter(|id| !watched.contains(id) && self.suits(video_batch, id, surface))
            {
                // No two lists may each bring an episode of one drama.
                let drama = video_batch.video(id).and_then(|video| video.listing.drama_id.as_ref());
                let entry =
                    drama.map_or(id.into(), |drama| Fingerprint::of(&format!("drama {drama}")));
                if chosen.len() < wanted && !skips.has_taken(entry) {
                    [entry, id.into()].into_iter().for_each(|taken| skips.take(taken));
                    chosen.push(id.clone());
                }
            }
        }
        Ok(chosen)
    }

    fn suits(&self, video_batch: &VideoBatch<'_>, id: &VideoId, surface: Surface) -> bool {
        let now = self.clock.now();
        let is_marked = video_batch.recent_reactions().is_some_and(|recent_reactions| {
            recent_reactions.dismissed.holds(id.into()) == Some(true)
                || recent_reactions.of(id).is_some_and(|marked| marked != ReactionFlags::default())
        });
        // The feed's queue holds a drama's lead, and would repeat the drama after any other episode.
        let drama =
            video_batch.video(id).and_then(|video| video_batch.context.drama_of(&video.listing));
        let is_entry = !matches!(surface, Surface::Feed { .. })
            || drama.is_none_or(|drama| drama.lead_video_at(now) == Some(id));
        video_batch.shows(id, surface, now) && is_entry && !is_marked
    }
}
