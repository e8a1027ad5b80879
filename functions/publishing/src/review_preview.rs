//! Lets a reviewer watch a submitted file that a browser cannot play.
//!
//! A preview is the transcode that an approval would start, so approving afterwards costs no second
//! one. It is made only on request, because most files need none and many are rejected.

use matinee_app::playback::CardPlaybacks;
use matinee_base::{Clock, handles};
use matinee_domain::{
    VideoId,
    event::Event,
    publishing::{ReviewCase, ReviewError, Step, Transcode, TranscodeState},
};
use matinee_runtime::http::{Problem, until_saved};
use matinee_store::{
    Attempt, Write,
    publishing::TranscodeRecords,
    sqs::{EventPublisher, topic},
};
use serde::Serialize;
use utoipa::ToSchema;

use crate::review_view::TranscodeView;

#[derive(Serialize, ToSchema)]
pub struct ReviewPreview {
    #[serde(flatten)]
    transcode: TranscodeView,
    /// The URL of an HLS playlist, once `status` is `DONE`.
    #[schema(required)]
    url: Option<String>,
}

handles! {
    pub struct ReviewPreviews {
        clock: Clock,
        transcodes: TranscodeRecords<Write>,
        transcode_queue: EventPublisher<topic::Transcodes>,
        playbacks: CardPlaybacks,
    }
}

impl ReviewPreviews {
    /// Starts the video's transcode if it has not started, and says how far it has come.
    pub async fn request(
        &self,
        case: &ReviewCase,
        video_id: &VideoId,
        api_url: &str,
    ) -> Result<ReviewPreview, Problem> {
        // A failed review still waits for a person, and its other episodes have been transcoded.
        let step = case.review.step;
        if !step.is_open() && step != Step::Failed {
            return Err(ReviewError::WrongStep(step).into());
        }
        let now = self.clock.now();
        let covered = case.covered_videos().into_iter().find(|one| one.video.id == *video_id);
        let wanted = covered.and_then(|one| Transcode::of(&case.review, &one.changes, now));
        let wanted = wanted.ok_or_else(|| Problem::not_found("submitted file"))?;
        let transcode = until_saved(|| self.try_to_start(&wanted)).await?;
        let mut url = None;
        if let TranscodeState::Done(stream) = &transcode.state {
            url = Some(self.playbacks.preview(video_id, stream, api_url).await?);
        }
        Ok(ReviewPreview { transcode: transcode.into(), url })
    }

    async fn try_to_start(&self, wanted: &Transcode) -> Result<Attempt<Transcode>, Problem> {
        let mut draft = self.transcodes.load(&wanted.id).await?;
        let transcode = draft.get_or_insert_with(|| wanted.clone());
        transcode.retry_in_round(wanted.round, self.clock.now());
        let transcode = transcode.clone();
        if !draft.is_changed() {
            return Ok(Attempt::Done(transcode));
        }
        if !draft.save().await? {
            return Ok(Attempt::Retry);
        }
        self.transcode_queue
            .publish(Event::TranscodeDue { transcode_id: wanted.id.clone() })
            .await?;
        Ok(Attempt::Done(transcode))
    }
}
