//! `transcode-finish`: hears from MediaConvert that a job has ended.

use std::sync::Arc;

use matinee_base::handles;
use matinee_domain::{
    TranscodeId,
    catalog::video::{Rendition, duration_ms_of},
    event::{Event, Topic},
    publishing::{Transcode, TranscodeError, TranscodeOutput, TranscodeState},
};
use matinee_runtime::{Failure, Function};
use matinee_store::{
    Read, Result,
    files::{Files, folder},
    sqs::Message,
};
use matinee_transcoding::MediaConvert;
use serde::Deserialize;

use crate::{transcode_tracker::TranscodeTracker, upload_files::SMALL_FILE_WITHIN};

pub fn function() -> Function {
    Function::batch_consumer("transcode-finish", &[Topic::TranscoderReports], 10, consume)
}

handles! {
    struct Finisher {
        log: TranscodeTracker,
        files: Files<folder::Media, Read>,
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JobState {
    status: String,
    error_code: Option<u64>,
    user_metadata: Metadata,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    transcode_id: TranscodeId,
    attempt: String,
}

async fn consume(finisher: Arc<Finisher>, messages: Vec<Message>) -> Result<(), Failure> {
    for message in messages {
        let Event::TranscoderReported { detail } = message.event else {
            return Err(Failure::unexpected_event());
        };
        finisher
            .hear(
                serde_json::from_value(detail)
                    .map_err(|error| Failure::Poison(error.to_string()))?,
            )
            .await?;
    }
    Ok(())
}

impl Finisher {
    async fn hear(&self, JobState { status, error_code, user_metadata }: JobState) -> Result<()> {
        let Metadata { transcode_id: id, attempt } = user_metadata;
        let transcode = self
            .log
            .transcodes
            .get(&id)
            .await?
            .filter(|transcode| transcode.attempt.to_string() == attempt);
        let Some(transcode @ Transcode { state: TranscodeState::Running(Some(expected)), .. }) =
            &transcode
        else {
            return Ok(());
        };
        let outcome = match &*status {
            "COMPLETE" => self.duration_ms(transcode, expected).await?,
            "ERROR" | "CANCELED" => Err(MediaConvert::fault_of(error_code)),
            _ => return Ok(()),
        };
        let noted = self.log.note(&id, transcode.attempt, |transcode, now| match &outcome {
            Ok(duration_ms) => transcode.finish(expected.clone(), *duration_ms),
            Err(fault) => transcode.note_fault(fault.clone(), now),
        });
        noted.await.map(drop)
    }

    /// From the playlist, which also shows that the files are where players will look.
    async fn duration_ms(
        &self,
        transcode: &Transcode,
        expected: &TranscodeOutput,
    ) -> Result<Result<u64, TranscodeError>> {
        let name =
            expected.ladder.renditions.first().map(Rendition::playlist_file).unwrap_or_default();
        let playlist =
            self.files.read(&format!("{}/{name}", transcode.folder()), SMALL_FILE_WITHIN).await?;
        Ok(match duration_ms_of(&String::from_utf8_lossy(&playlist.unwrap_or_default())) {
            0 => Err(TranscodeError::transient("MediaConvert wrote no playlist")),
            duration_ms => TranscodeError::check_duration(duration_ms).map(|()| duration_ms),
        })
    }
}
