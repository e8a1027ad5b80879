//! One video's way through the transcoder.

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::{Ladder, MediaSource, ProposedVideo, Review};
use crate::{
    ReviewId, TranscodeId, VideoId,
    catalog::video::{Stream, media_folder},
};

const MAX_TRIES: u32 = 3;
/// Longer than a function can run.
const WORKER_LEASE: TimeDelta = TimeDelta::minutes(16);
/// For a service that has its own queue, and reports when it is done.
const SERVICE_LEASE: TimeDelta = TimeDelta::hours(6);
const RETRY_AFTER: TimeDelta = TimeDelta::minutes(1);
const MAX_DURATION_MS: u64 = 4 * 60 * 60 * 1_000;

/// Why a try came to nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TranscodeError {
    /// It is the file's, in words for its creator.
    #[error("{0}")]
    Unplayable(String),
    /// It is ours, and may pass. Its text is for staff.
    #[error("{0}")]
    Transient(String),
}

impl TranscodeError {
    pub fn no_picture() -> Self {
        Self::Unplayable(
            "The file has no picture. Upload a video, not a sound recording.".to_owned(),
        )
    }

    pub fn damaged() -> Self {
        Self::Unplayable(
            "The file is damaged, or in a format that cannot be read. Export it again as MP4."
                .to_owned(),
        )
    }

    pub fn transient(cause: impl ToString) -> Self {
        Self::Transient(cause.to_string())
    }

    pub fn check_duration(duration_ms: u64) -> Result<(), Self> {
        if duration_ms > MAX_DURATION_MS {
            return Err(Self::Unplayable(
                "The video is longer than the limit of four hours.".to_owned(),
            ));
        }
        Ok(())
    }
}

/// What a transcoder makes of a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TranscodeOutput {
    pub ladder: Ladder,
    pub has_audio: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TranscodeState {
    Queued,
    /// With what is expected, once a service has been asked for it.
    Running(Option<TranscodeOutput>),
    Done(Stream),
    Failed(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Transcode {
    pub id: TranscodeId,
    pub review_id: ReviewId,
    pub video_id: VideoId,
    pub source: MediaSource,
    pub wants_feed: bool,
    pub state: TranscodeState,
    /// The review's, when it last asked for this.
    pub round: u32,
    /// Never repeats. Each attempt writes to a folder of its own, and only the latest is listened to.
    pub attempt: u32,
    tries: u32,
    /// What went wrong on our side, the last time that anything did.
    pub last_fault: Option<String>,
    pub due_at: Option<DateTime<Utc>>,
}

impl Transcode {
    /// `None` if the part brings no media.
    pub fn of(review: &Review, part: &ProposedVideo, now: DateTime<Utc>) -> Option<Self> {
        Some(Self {
            id: part.transcode_id(&review.id)?,
            review_id: review.id.clone(),
            video_id: part.video_id.clone(),
            source: part.source()?,
            wants_feed: part.wants_feed,
            state: TranscodeState::Queued,
            round: review.round,
            attempt: 0,
            tries: 0,
            last_fault: None,
            due_at: Some(now + WORKER_LEASE),
        })
    }

    pub fn folder(&self) -> String {
        format!("{}/{}-{}", media_folder(&self.video_id), self.id, self.attempt)
    }

    /// One that failed gets new tries in a later round.
    pub fn ask_again(&mut self, round: u32, now: DateTime<Utc>) {
        if matches!(self.state, TranscodeState::Failed(_)) && self.round < round {
            (self.state, self.round, self.tries, self.due_at) =
                (TranscodeState::Queued, round, 0, Some(now + WORKER_LEASE));
        }
    }

    /// So that one in a long queue is not sent again at every sweep.
    pub fn note_resent(&mut self, now: DateTime<Utc>) {
        if self.state == TranscodeState::Queued {
            self.due_at = Some(now + WORKER_LEASE);
        }
    }

    /// Whether the caller now has it. One that is running is taken over only when its time is up.
    pub fn begin(&mut self, now: DateTime<Utc>) -> bool {
        if matches!(self.state, TranscodeState::Running(_)) && self.due_at <= Some(now) {
            self.note_fault(
                TranscodeError::transient("the transcoder did not report in time"),
                now,
            );
        }
        if self.state != TranscodeState::Queued {
            return false;
        }
        (self.attempt, self.tries) = (self.attempt + 1, self.tries + 1);
        (self.state, self.due_at) = (TranscodeState::Running(None), Some(now + WORKER_LEASE));
        true
    }

    /// Only its first try has come to nothing.
    pub fn deserves_prompt_retry(&self) -> bool {
        self.state == TranscodeState::Queued && self.tries == 1
    }

    pub fn is_running(&self, attempt: u32) -> bool {
        self.attempt == attempt && matches!(self.state, TranscodeState::Running(_))
    }

    pub fn hand_over(&mut self, expected: TranscodeOutput, now: DateTime<Utc>) {
        (self.state, self.due_at) =
            (TranscodeState::Running(Some(expected)), Some(now + SERVICE_LEASE));
    }

    pub fn finish(
        &mut self,
        TranscodeOutput { ladder, has_audio }: TranscodeOutput,
        duration_ms: u64,
    ) {
        let Ladder { renditions, feed } = ladder;
        let stream = Stream {
            transcode_id: self.id.clone(),
            folder: self.folder(),
            duration_ms,
            has_audio,
            renditions,
            feed,
        };
        (self.state, self.due_at) = (TranscodeState::Done(stream), None);
    }

    pub fn note_fault(&mut self, fault: TranscodeError, now: DateTime<Utc>) {
        (self.state, self.due_at) = match fault {
            TranscodeError::Unplayable(reason) => (TranscodeState::Failed(reason), None),
            TranscodeError::Transient(cause) => {
                self.last_fault = Some(cause.chars().take(500).collect());
                if self.tries < MAX_TRIES {
                    (TranscodeState::Queued, Some(now + RETRY_AFTER))
                } else {
                    let reason = "The video could not be processed, through no fault of the file. Staff can try again.";
                    (TranscodeState::Failed(reason.to_owned()), None)
                }
            }
        };
    }
}
