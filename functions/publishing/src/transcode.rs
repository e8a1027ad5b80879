//! `transcode`: makes one attempt at one video, or has MediaConvert make it.

use std::sync::Arc;

use matinee_base::handles;
use matinee_domain::{
    TranscodeId,
    event::{Event, Topic},
    publishing::{FileKind, FileType, MediaSource, Transcode, TranscodeError},
};
use matinee_runtime::{Failure, Function};
use matinee_store::{
    Read, Result, operations::settings::SettingsStore, publishing::Reviews, sqs::Message,
};
use matinee_transcoding::{SourceFetcher, TranscodeInput, Transcoder};

use crate::{transcode_tracker::TranscodeTracker, upload_files::UploadFiles};

pub fn function() -> Function {
    Function::batch_consumer("transcode", &[Topic::Transcodes], 1, consume)
        .timeout_seconds(900)
        .memory_mb(1024)
        // MediaConvert takes a burst of ten probes, and a large import must leave Lambda to the viewers.
        .max_concurrency(10)
}

handles! {
    struct Worker {
        settings: SettingsStore<Read>,
        reviews: Reviews<Read>,
        log: TranscodeTracker,
        upload_files: UploadFiles,
        fetcher: SourceFetcher,
        transcoder: Transcoder,
    }
}

async fn consume(worker: Arc<Worker>, messages: Vec<Message>) -> Result<(), Failure> {
    for message in messages {
        let Event::TranscodeDue { transcode_id } = message.event else {
            return Err(Failure::unexpected_event());
        };
        worker.run(&transcode_id).await?;
    }
    Ok(())
}

impl Worker {
    async fn run(&self, id: &TranscodeId) -> Result<()> {
        let Some((true, transcode)) = self.log.change(id, Transcode::begin).await? else {
            return Ok(());
        };
        if let Err(fault) = self.attempt(&transcode).await {
            tracing::warn!(video = %transcode.video_id, %fault, "a transcode came to nothing");
            self.log
                .note(id, transcode.attempt, |transcode, now| {
                    transcode.note_fault(fault.clone(), now)
                })
                .await?;
        }
        Ok(())
    }

    async fn attempt(&self, transcode: &Transcode) -> Result<(), TranscodeError> {
        let Transcode { id, attempt, review_id, .. } = transcode;
        let review = self
            .reviews
            .get(review_id)
            .await
            .map_err(TranscodeError::transient)?
            .filter(|review| review.step.is_open());
        if !review.is_some_and(|review| {
            review
                .proposal
                .parts
                .iter()
                .any(|part| part.transcode_id(review_id).as_ref() == Some(id))
        }) {
            return Err(TranscodeError::Unplayable(
                "The video was replaced or withdrawn.".to_owned(),
            ));
        }
        let (file, file_type) = self.input(transcode).await?;
        let work = TranscodeInput { transcode, file: &file, file_type };
        match &self.transcoder {
            Transcoder::Ffmpeg(ffmpeg) => {
                let (made, duration_ms) = ffmpeg.transcode(&work).await?;
                self.log
                    .note(id, *attempt, |transcode, _| transcode.finish(made.clone(), duration_ms))
                    .await
                    .map(drop)
                    .map_err(TranscodeError::transient)
            }
            Transcoder::MediaConvert(service) => {
                // Noted before the job exists, so that its event cannot come first.
                let expected = service.plan(&work).await?;
                let noted = self
                    .log
                    .note(id, *attempt, |transcode, now| transcode.hand_over(expected.clone(), now))
                    .await;
                if noted.map_err(TranscodeError::transient)? {
                    service.start(&work, &expected).await
                } else {
                    Ok(())
                }
            }
        }
    }

    async fn input(&self, transcode: &Transcode) -> Result<(String, FileType), TranscodeError> {
        match &transcode.source {
            MediaSource::Upload(id) => {
                let upload =
                    self.upload_files.uploads.get(id).await.map_err(TranscodeError::transient)?;
                let upload = upload.ok_or_else(|| {
                    TranscodeError::Unplayable("The upload is gone. Send it again.".to_owned())
                })?;
                let upload =
                    self.upload_files.verify(upload).await.map_err(TranscodeError::transient)?;
                let file_type = upload
                    .usable_as(FileKind::Video)
                    .map_err(|why| TranscodeError::Unplayable(format!("The upload {why}")))?;
                Ok((upload.file, file_type))
            }
            MediaSource::Url(url) => {
                // Each round fetches anew, as the file may have been mended.
                let folder = format!("fetched/{}", transcode.id);
                let file = format!("{folder}/{}", transcode.round);
                let settings = self.settings.recent().await.map_err(TranscodeError::transient)?;
                let file_type = self.fetcher.fetch(url, &file, &settings.uploads).await?;
                self.delete_earlier_copies(&folder, transcode.round)
                    .await
                    .map_err(TranscodeError::transient)?;
                Ok((file, file_type))
            }
        }
    }

    /// A fetched original is kept, but a source that fails at every import must not pile up.
    async fn delete_earlier_copies(&self, folder: &str, round: u32) -> Result<()> {
        for file in self.upload_files.files.names_in(folder).await? {
            let its_round = file.rsplit('/').next().and_then(|name| name.parse::<u32>().ok());
            if its_round.is_some_and(|its_round| its_round < round) {
                self.upload_files.files.delete(&file).await?;
            }
        }
        Ok(())
    }
}
