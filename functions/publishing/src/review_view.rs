//! The replies that show a review to staff.

use std::{collections::BTreeSet, time::Duration};

use chrono::{DateTime, Utc};
use matinee_base::{Clock, handles};
use matinee_domain::{
    Fields, ReviewId, UploadId, UserId, VideoId,
    catalog::video::{Rendition, Video},
    publishing::{
        AutomaticCheck, ProposedVideo, Review, ReviewClaim, ReviewHistoryEntry, ReviewTarget, Step,
        Transcode, TranscodeState, Upload, UploadStatus,
    },
};
use matinee_store::{
    Draft, Read, Result,
    catalog::{Catalog, DramaRecords},
    files::{Files, folder},
    publishing::{TranscodeRecords, UploadRecords},
};
use serde::Serialize;
use utoipa::ToSchema;

use crate::review_subject::{ReviewSubject, as_proposed};

const PREVIEW_URL_TTL: Duration = Duration::from_hours(1);

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReviewSummary {
    id: ReviewId,
    target: ReviewTarget,
    /// The title as it would be after approval.
    title: String,
    creator_id: Option<UserId>,
    revision: u64,
    step: Step,
    step_since: DateTime<Utc>,
    check: Option<AutomaticCheck>,
    claim: Option<ReviewClaim>,
    /// Why the review was rejected, or why it failed.
    reason: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Review)]
pub struct ReviewDocument {
    #[serde(flatten)]
    summary: ReviewSummary,
    /// The drama's fields as they would be after approval. It is `null` for a video's review.
    #[schema(value_type = Option<matinee_domain::catalog::drama::DramaDetails>)]
    drama: Option<Fields>,
    videos: Vec<ReviewedVideo>,
    /// The review's last 40 steps, the oldest first.
    history: Vec<ReviewHistoryEntry>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ReviewedVideo {
    id: VideoId,
    /// The video's fields as they would be after approval.
    #[schema(value_type = matinee_domain::catalog::video::Content)]
    proposed: Fields,
    /// The names of the fields whose changes wait for approval.
    changed: Vec<String>,
    /// A URL of the submitted file, which for an upload works for an hour. It is `null` if the media
    /// does not change, or its hash is not yet checked.
    source_url: Option<String>,
    cover_source_url: Option<String>,
    subtitle_source_urls: Vec<String>,
    transcode: Option<TranscodeView>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct TranscodeView {
    /// One of `QUEUED`, `RUNNING`, `DONE` and `FAILED`.
    status: &'static str,
    attempts: u32,
    renditions: Vec<Rendition>,
    failure: Option<String>,
    /// The most recent error that was not the fault of the file.
    last_fault: Option<String>,
}

impl From<Transcode> for TranscodeView {
    fn from(Transcode { state, attempt, last_fault, .. }: Transcode) -> Self {
        let (status, renditions, failure) = match state {
            TranscodeState::Queued => ("QUEUED", Vec::new(), None),
            TranscodeState::Running(_) => ("RUNNING", Vec::new(), None),
            TranscodeState::Done(stream) => ("DONE", stream.renditions, None),
            TranscodeState::Failed(reason) => ("FAILED", Vec::new(), Some(reason)),
        };
        Self { status, attempts: attempt, renditions, failure, last_fault }
    }
}

handles! {
    pub struct ReviewPresenter {
        clock: Clock,
        pub catalog: Catalog<Read>,
        pub dramas: DramaRecords<Read>,
        transcodes: TranscodeRecords<Read>,
        uploads: UploadRecords<Read>,
        files: Files<folder::Uploads, Read>,
    }
}

impl ReviewPresenter {
    pub async fn summary(&self, review: &Review) -> Result<ReviewSummary> {
        Ok(ReviewSummary {
            id: review.id.clone(),
            target: review.target,
            title: self.proposed_title(review).await?,
            creator_id: review.submitter.creator_id().cloned(),
            revision: review.revision,
            step: review.step,
            step_since: review.step_since,
            check: review.check.clone(),
            claim: review.active_claim(self.clock.now()).cloned(),
            reason: review.reason.clone(),
        })
    }

    /// Returns the proposed title, or the current one if the review does not change it.
    async fn proposed_title(&self, review: &Review) -> Result<String> {
        let proposed_title = match review.target {
            ReviewTarget::Drama => review.proposal.fields.title.value(),
            ReviewTarget::Video => {
                review.proposal.parts.first().and_then(|video| video.fields.title.value())
            }
        };
        if let Some(title) = proposed_title {
            return Ok(title.clone());
        }
        let current = match review.target {
            ReviewTarget::Drama => {
                self.dramas.get(&(&review.id).into()).await?.map(|drama| drama.details.title)
            }
            ReviewTarget::Video => {
                self.catalog.video(&(&review.id).into()).await?.map(|video| video.content.title)
            }
        };
        Ok(current.unwrap_or_default())
    }

    pub async fn document(&self, review: Review) -> Result<ReviewDocument> {
        let mut upload_ids = BTreeSet::new();
        for proposed in &review.proposal.parts {
            for (_, id, _) in proposed.media.uploads() {
                upload_ids.insert(id);
            }
        }
        let (summary, subject, transcodes, uploads) = futures::try_join!(
            self.summary(&review),
            ReviewSubject::load(&review, &self.catalog, &self.dramas),
            self.transcodes.load_for_review(&review),
            self.uploads.each(upload_ids),
        )?;
        let transcodes = Vec::from_iter(transcodes.into_iter().filter_map(Draft::into_value));
        let mut videos = Vec::new();
        for (proposed, video) in subject.videos(&review) {
            videos.push(self.reviewed_video(proposed, video, &uploads, &transcodes));
        }
        let drama = subject.drama.map(|drama| as_proposed(&drama.details, &review.proposal.fields));
        Ok(ReviewDocument { summary, drama, videos, history: review.history })
    }

    fn reviewed_video(
        &self,
        proposed: &ProposedVideo,
        video: &Video,
        uploads: &[Upload],
        transcodes: &[Transcode],
    ) -> ReviewedVideo {
        let media = &proposed.media;
        let preview_url = |id: &UploadId| self.preview_url(uploads, id);
        let subtitles = media.subtitle_uploads.iter().flatten();
        let transcode = transcodes.iter().find(|transcode| transcode.video_id == video.id);
        ReviewedVideo {
            id: video.id.clone(),
            proposed: as_proposed(&video.content, &proposed.fields),
            changed: proposed.fields.field_names(),
            source_url: media
                .upload_id
                .as_ref()
                .and_then(preview_url)
                .or(proposed.source_url.clone()),
            cover_source_url: media.cover_upload_id.as_ref().and_then(preview_url),
            subtitle_source_urls: subtitles
                .filter_map(|subtitle| preview_url(&subtitle.upload_id))
                .collect(),
            transcode: transcode.cloned().map(TranscodeView::from),
        }
    }

    fn preview_url(&self, uploads: &[Upload], id: &UploadId) -> Option<String> {
        let upload = uploads.iter().find(|upload| upload.id == *id)?;
        // Until its hash is checked, another file could still take this one's place.
        if upload.status != UploadStatus::Stored {
            return None;
        }
        Some(self.files.presigned_url(&upload.file, PREVIEW_URL_TTL))
    }
}
