//! Reads what is proposed for a video, for code that does not take part in its review.

use matinee_base::handles;
use matinee_domain::{
    catalog::video::Video,
    publishing::{FilesInUse, PendingProposal, Transcode},
};
use matinee_store::{Read, Result, publishing::TranscodeRecords};

use crate::review_cases::ReviewCases;

handles! {
    pub struct ProposalReader {
        cases: ReviewCases<Read>,
        transcodes: TranscodeRecords<Read>,
    }
}

impl ProposalReader {
    /// Returns the video's proposed version, if it has one that has not gone live.
    pub async fn pending(&self, video: &Video) -> Result<Option<PendingProposal>> {
        Ok(self.cases.of_video(&video.id).await?.pending_proposal(&video.id))
    }

    /// Says which of the video's files are live, and which are proposed.
    pub async fn files_in_use(&self, video: &Video) -> Result<FilesInUse> {
        let pending = self.pending(video).await?;
        // A video is written before its proposal is marked as published. Reading it again means that
        // a file which goes live meanwhile is seen in at least one of the two.
        let latest = self.cases.catalog.video(&video.id).await?;
        let video = latest.as_ref().unwrap_or(video);
        let mut live_source = None;
        if let Some(stream) = &video.hosted.stream {
            let transcode = self.transcodes.get(&stream.transcode_id).await?;
            live_source = transcode.map(|transcode| transcode.source);
        }
        Ok(FilesInUse::of(video, live_source, pending))
    }

    /// Whether an open review still proposes this transcode's media.
    pub async fn wants(&self, transcode: &Transcode) -> Result<bool> {
        let case = self.cases.of_video(&transcode.video_id).await?;
        let Some(pending) = case.pending_proposal(&transcode.video_id) else { return Ok(false) };
        let wanted_id = pending.changes.transcode_id(&transcode.review_id);
        Ok(pending.idle_since.is_none() && wanted_id.as_ref() == Some(&transcode.id))
    }
}
