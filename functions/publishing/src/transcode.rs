//! `transcode`: makes one attempt at one video, or has MediaConvert make it.

use std::sync::Arc;

use matinee_domain::{
    TranscodeId,
    event::{Event, Topic},
    publishing::{Fault, FileKind, FileType, Source, Transcode},
};
use matinee_providers::transcoding::{Fetcher, Transcoder, Work};
use matinee_runtime::{Failure, Function};
use matinee_store::{
    Read, Result, handles, publishing::Reviews, settings::SettingsStore, sqs::Message,
};

use crate::{locker::Locker, transcode_log::TranscodeLog};

pub fn function() -> Function {
    Function::batch_consumer("transcode", &[Topic::Transcodes], 1, consume)
        .timeout_seconds(900)
        .memory_mb(1024)
        // MediaConvert takes a burst of ten probes, and a large import must leave Lambda to the viewers.
        .most_at_once(10)
}

handles! {
    struct Worker {
        settings: SettingsStore<Read>,
        reviews: Reviews<Read>,
        log: TranscodeLog,
        locker: Locker,
        fetcher: Fetcher,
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

    async fn attempt(&self, transcode: &Transcode) -> Result<(), Fault> {
        let Transcode { id, attempt, review_id, .. } = transcode;
        let review = self
            .reviews
            .get(review_id)
            .await
            .map_err(Fault::passing)?
            .filter(|review| review.step.is_open());
        if !review.is_some_and(|review| {
            review
                .proposal
                .parts
                .iter()
                .any(|part| part.transcode_id(review_id).as_ref() == Some(id))
        }) {
            return Err(Fault::Unplayable("The video was replaced or withdrawn.".to_owned()));
        }
        let (file, file_type) = self.input(transcode).await?;
        let work = Work { transcode, file: &file, file_type };
        match &self.transcoder {
            Transcoder::Ffmpeg(ffmpeg) => {
                let (made, duration_ms) = ffmpeg.transcode(&work).await?;
                self.log
                    .note(id, *attempt, |transcode, _| transcode.finish(made.clone(), duration_ms))
                    .await
                    .map(drop)
                    .map_err(Fault::passing)
            }
            Transcoder::MediaConvert(service) => {
                // Noted before the job exists, so that its event cannot come first.
                let expected = service.plan(&work).await?;
                let noted = self
                    .log
                    .note(id, *attempt, |transcode, now| transcode.hand_over(expected.clone(), now))
                    .await;
                if noted.map_err(Fault::passing)? {
                    service.start(&work, &expected).await
                } else {
                    Ok(())
                }
            }
        }
    }

    async fn input(&self, transcode: &Transcode) -> Result<(String, FileType), Fault> {
        match &transcode.source {
            Source::Upload(id) => {
                let upload = self.locker.uploads.get(id).await.map_err(Fault::passing)?;
                let upload = upload.ok_or_else(|| {
                    Fault::Unplayable("The upload is gone. Send it again.".to_owned())
                })?;
                let upload = self.locker.verify(upload).await.map_err(Fault::passing)?;
                let file_type = upload
                    .usable_as(FileKind::Video)
                    .map_err(|why| Fault::Unplayable(format!("The upload {why}")))?;
                Ok((upload.file, file_type))
            }
            Source::Url(url) => {
                // Each round fetches anew, as the file may have been mended.
                let folder = format!("fetched/{}", transcode.id);
                let file = format!("{folder}/{}", transcode.round);
                let settings = self.settings.recent().await.map_err(Fault::passing)?;
                let file_type = self.fetcher.fetch(url, &file, &settings.uploads).await?;
                self.delete_earlier_copies(&folder, transcode.round)
                    .await
                    .map_err(Fault::passing)?;
                Ok((file, file_type))
            }
        }
    }

    /// A fetched original is kept, but a source that fails at every import must not pile up.
    async fn delete_earlier_copies(&self, folder: &str, round: u32) -> Result<()> {
        for file in self.locker.files.names_in(folder).await? {
            let its_round = file.rsplit('/').next().and_then(|name| name.parse::<u32>().ok());
            if its_round.is_some_and(|its_round| its_round < round) {
                self.locker.files.delete(&file).await?;
            }
        }
        Ok(())
    }
}
