//! `transcode-finish`: records the result of a MediaConvert job when its event arrives.

use std::sync::Arc;

use matinee_base::handles;
use matinee_domain::{
    TranscodeId,
    catalog::video::Rendition,
    event::{Event, Topic},
    publishing::{Transcode, TranscodeError, TranscodeOutput, TranscodeState, hls::StoredPlaylist},
};
use matinee_runtime::{Failure, Function};
use matinee_store::{
    Read, Result,
    files::{Files, folder},
    sqs::Message,
};
use matinee_transcoding::MediaConvert;
use serde::Deserialize;

use crate::{transcode_tracker::TranscodeTracker, upload_files::SMALL_FILE_TIMEOUT};

pub fn function() -> Function {
    Function::batch_consumer("transcode-finish", &[Topic::TranscoderReports], 10, consume)
}

handles! {
    struct TranscodeFinish {
        tracker: TranscodeTracker,
        files: Files<folder::Media, Read>,
    }
}

/// The `detail` of MediaConvert's event "Job State Change".
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JobEvent {
    status: String,
    error_code: Option<u64>,
    user_metadata: JobMetadata,
}

/// What `transcode` attached to the job when it started it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JobMetadata {
    transcode_id: TranscodeId,
    attempt: String,
}

async fn consume(lambda: Arc<TranscodeFinish>, messages: Vec<Message>) -> Result<(), Failure> {
    for message in messages {
        let Event::TranscoderReported { detail } = message.event else {
            return Err(Failure::unexpected_event());
        };
        let event =
            serde_json::from_value(detail).map_err(|error| Failure::Poison(error.to_string()))?;
        lambda.record(event).await?;
    }
    Ok(())
}

impl TranscodeFinish {
    async fn record(&self, event: JobEvent) -> Result<()> {
        let JobMetadata { transcode_id: id, attempt } = event.user_metadata;
        let Some(transcode) = self.tracker.transcodes.get(&id).await? else { return Ok(()) };
        if transcode.attempt.to_string() != attempt {
            return Ok(());
        }
        let TranscodeState::Running(Some(expected)) = &transcode.state else { return Ok(()) };
        let outcome = match event.status.as_str() {
            "COMPLETE" => checked_duration_ms(&self.read_playlist(&transcode, expected).await?),
            "ERROR" | "CANCELED" => Err(MediaConvert::error_for_code(event.error_code)),
            _ => return Ok(()),
        };
        self.tracker
            .update_attempt(&id, transcode.attempt, |transcode, now| match &outcome {
                Ok(duration_ms) => transcode.finish(expected.clone(), *duration_ms),
                Err(error) => transcode.record_error(error.clone(), now),
            })
            .await?;
        Ok(())
    }

    /// Reads the largest rendition's playlist, which is empty if the job did not write it where
    /// players will look.
    async fn read_playlist(
        &self,
        transcode: &Transcode,
        expected: &TranscodeOutput,
    ) -> Result<Vec<u8>> {
        let largest = expected.ladder.renditions.first();
        let name = largest.map(Rendition::playlist_file).unwrap_or_default();
        let key = format!("{}/{name}", transcode.folder());
        Ok(self.files.read(&key, SMALL_FILE_TIMEOUT).await?.unwrap_or_default())
    }
}

fn checked_duration_ms(playlist: &[u8]) -> Result<u64, TranscodeError> {
    let duration_ms = StoredPlaylist::parse(playlist).map_or(0, |playlist| playlist.duration_ms());
    if duration_ms == 0 {
        return Err(TranscodeError::transient("MediaConvert wrote no playlist"));
    }
    TranscodeError::check_duration(duration_ms)?;
    Ok(duration_ms)
}
