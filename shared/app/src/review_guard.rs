//! Connects staff's own edits of the catalogue with the reviews that they affect.

use std::collections::BTreeSet;

use matinee_base::handles;
use matinee_domain::{
    DramaId, Invalid, ReviewId,
    catalog::{
        drama::Drama,
        video::{Video, VideoStatus},
    },
    publishing::{ProposalState, Step},
};
use matinee_store::{OperationError, Read, Result};

use crate::{review_cases::ReviewCases, review_writer::ReviewQueue};

handles! {
    pub struct ReviewGuard {
        cases: ReviewCases<Read>,
        review_queue: ReviewQueue,
    }
}

impl ReviewGuard {
    /// Returns the status that an edit of a video may store. It reads nothing unless the edit
    /// restores or approves the video.
    pub async fn video_status(
        &self,
        before: &Video,
        after: &Video,
    ) -> Result<VideoStatus, OperationError<Invalid>> {
        let was = before.listing.status;
        let asked = after.listing.status;
        let approves = asked == VideoStatus::Approved && was != VideoStatus::Approved;
        if !approves && !restores(was, asked) {
            return Ok(asked);
        }
        let case = self.cases.of_video(&before.id).await?;
        case.allowed_status(before, after).map_err(OperationError::Refused)
    }

    /// Returns the status that an edit of a drama may store.
    pub async fn drama_status(&self, before: &Drama, asked: VideoStatus) -> Result<VideoStatus> {
        if !restores(before.details.status, asked) {
            return Ok(asked);
        }
        let review = self.cases.reviews.get(&ReviewId::from(&before.id)).await?;
        Ok(review.map_or(asked, |review| review.restored_drama_status(before, asked)))
    }

    /// Queues the reviews that may have to follow an edit of these videos and dramas. A failure is
    /// only logged, because `catalog-follow` does the same for every edit within a minute.
    pub async fn notify(&self, videos: &[&Video], dramas: &[&DramaId]) {
        if let Err(error) = self.try_to_notify(videos, dramas).await {
            tracing::warn!(%error, "left a review for catalog-follow");
        }
    }

    /// Queues the reviews that are open, and those that a restore may open again.
    pub async fn try_to_notify(&self, videos: &[&Video], dramas: &[&DramaId]) -> Result<()> {
        let mut candidates = BTreeSet::from_iter(dramas.iter().map(|id| ReviewId::from(*id)));
        let mut video_ids = BTreeSet::new();
        for video in videos {
            video_ids.insert(video.id.clone());
            candidates.insert(ReviewId::from(&video.id));
            candidates.extend(video.listing.drama_id.as_ref().map(ReviewId::from));
        }
        let video_ids = Vec::from_iter(video_ids);
        let (reviews, proposals) = futures::try_join!(
            self.cases.reviews.each(&candidates),
            self.cases.proposals.load_each(&video_ids),
        )?;

        let mut affected = BTreeSet::new();
        for review in reviews {
            if review.step.is_open() || review.step == Step::Withdrawn {
                affected.insert(review.id);
            }
        }
        // An episode that was taken out of its drama's review may have no review of its own yet.
        for proposal in proposals.iter().filter_map(|draft| draft.as_ref()) {
            if proposal.state == ProposalState::Withdrawn {
                affected.insert(ReviewId::from(&proposal.changes.video_id));
            }
        }
        self.review_queue.try_to_enqueue(Vec::from_iter(affected)).await
    }
}

fn restores(was: VideoStatus, asked: VideoStatus) -> bool {
    was == VideoStatus::Removed && matches!(asked, VideoStatus::Approved | VideoStatus::Pending)
}
