//! A review as staff see it.

use std::time::Duration;

use chrono::{DateTime, Utc};
use matinee_base::{Clock, handles};
use matinee_domain::{
    Fields, ReviewId, UploadId, UserId, VideoId,
    catalog::video::{Rendition, Video},
    publishing::{
        AutomaticCheck, ProposedVideo, Review, ReviewClaim, ReviewHistoryEntry, ReviewTarget, Step,
        Submitter, Transcode, TranscodeState, Upload, UploadStatus,
    },
};
use matinee_store::{
    Read, Result,
    catalog::{Catalog, Dramas},
    files::{Files, folder},
    publishing::{Transcodes, Uploads},
};
use serde::Serialize;
use utoipa::ToSchema;

use crate::review_subject::{ReviewSubject, as_proposed};

const PREVIEWS_LAST: Duration = Duration::from_hours(1);

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReviewSummary {
    id: ReviewId,
    target: ReviewTarget,
    /// As it is proposed.
    title: String,
    creator_id: Option<UserId>,
    revision: u64,
    step: Step,
    step_since: DateTime<Utc>,
    check: Option<AutomaticCheck>,
    claim: Option<ReviewClaim>,
    /// Why it was rejected, or failed.
    reason: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Review)]
pub struct ReviewDocument {
    #[serde(flatten)]
    summary: ReviewSummary,
    /// A drama's fields as they would be.
    #[schema(value_type = Option<matinee_domain::catalog::drama::DramaDetails>)]
    drama: Option<Fields>,
    videos: Vec<ReviewedVideo>,
    /// The last 40 steps, the earliest first.
    history: Vec<ReviewHistoryEntry>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ReviewedVideo {
    id: VideoId,
    /// Its fields as they would be.
    #[schema(value_type = matinee_domain::catalog::video::Content)]
    proposed: Fields,
    /// The names of those that wait for approval.
    changed: Vec<String>,
    /// The file as it was sent, for an hour. `null` if the media stays as it is.
    source_url: Option<String>,
    cover_source_url: Option<String>,
    subtitle_source_urls: Vec<String>,
    transcode: Option<TranscodeView>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct TranscodeView {
    /// `QUEUED`, `RUNNING`, `DONE` or `FAILED`.
    status: &'static str,
    attempts: u32,
    renditions: Vec<Rendition>,
    failure: Option<String>,
    /// What last went wrong on our side.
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
    pub struct Presenter {
        clock: Clock,
        pub catalog: Catalog<Read>,
        pub dramas: Dramas<Read>,
        transcodes: Transcodes<Read>,
        uploads: Uploads<Read>,
        files: Files<folder::Uploads, Read>,
    }
}

impl Presenter {
    pub async fn summary(&self, review: &Review) -> Result<ReviewSummary> {
        let (current, fields) = match review.target {
            ReviewTarget::Drama => (
                self.dramas.get(&(&review.id).into()).await?.map(|drama| drama.details.title),
                Some(&review.proposal.fields),
            ),
            ReviewTarget::Video => (
                self.catalog.video(&(&review.id).into()).await?.map(|video| video.content.title),
                review.proposal.parts.first().map(|part| &part.fields),
            ),
        };
        let proposed = fields.and_then(|fields| fields.get("title")?.as_str()).map(str::to_owned);
        Ok(ReviewSummary {
            id: review.id.clone(),
            target: review.target,
            title: proposed.or(current).unwrap_or_default(),
            creator_id: if let Submitter::Creator(id) = &review.submitter {
                Some(id.clone())
            } else {
                None
            },
            revision: review.revision,
            step: review.step,
            step_since: review.step_since,
            check: review.check.clone(),
            claim: review.claim_at(self.clock.now()).cloned(),
            reason: review.reason.clone(),
        })
    }

    pub async fn document(&self, review: Review) -> Result<ReviewDocument> {
        let named = review
            .proposal
            .parts
            .iter()
            .flat_map(|part| part.media.uploads())
            .map(|(_, id, _)| id)
            .collect();
        let (summary, subject, transcodes, uploads) = futures::try_join!(
            self.summary(&review),
            ReviewSubject::of(&review, &self.catalog, &self.dramas),
            self.transcodes.of(&review),
            self.uploads.each(named),
        )?;
        let transcodes =
            Vec::from_iter(transcodes.into_iter().filter_map(|draft| draft.into_value()));
        let videos = subject
            .parts(&review)
            .map(|(part, video)| self.video(part, video, &uploads, &transcodes))
            .collect();
        let drama = subject
            .drama
            .as_ref()
            .map(|drama| as_proposed(&drama.details, &review.proposal.fields));
        Ok(ReviewDocument { summary, drama, videos, history: review.history })
    }

    fn video(
        &self,
        part: &ProposedVideo,
        video: &Video,
        uploads: &[Upload],
        transcodes: &[Transcode],
    ) -> ReviewedVideo {
        let preview = |id: &UploadId| {
            // Until its hash is checked, another file could still take its place.
            uploads
                .iter()
                .find(|upload| upload.id == *id && upload.status == UploadStatus::Stored)
                .map(|upload| self.files.presigned_url(&upload.file, PREVIEWS_LAST))
        };
        ReviewedVideo {
            id: video.id.clone(),
            proposed: as_proposed(&video.content, &part.fields),
            changed: part.fields.keys().cloned().collect(),
            source_url: part.media.upload_id.as_ref().and_then(preview).or(part.source_url.clone()),
            cover_source_url: part.media.cover_upload_id.as_ref().and_then(preview),
            subtitle_source_urls: part
                .media
                .subtitle_uploads
                .iter()
                .flatten()
                .filter_map(|one| preview(&one.upload_id))
                .collect(),
            transcode: transcodes
                .iter()
                .find(|one| one.video_id == video.id)
                .cloned()
                .map(Into::into),
        }
    }
}
