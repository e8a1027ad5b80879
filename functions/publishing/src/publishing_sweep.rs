//! `publishing-sweep`: revives the reviews and transcodes that are stuck, and cleans up uploads.

use std::sync::Arc;

use matinee_app::submissions::ReviewQueue;
use matinee_base::handles;
use matinee_domain::{
    ReviewId, TranscodeId, UploadId,
    event::Event,
    publishing::{Transcode, UploadStatus},
};
use matinee_runtime::{Failure, Function};
use matinee_store::{
    Read, Result,
    publishing::Reviews,
    sqs::{Publisher, topic},
};
use serde::Serialize;

use crate::{transcode_tracker::TranscodeTracker, upload_files::UploadFiles};

pub fn function() -> Function {
    Function::job("publishing-sweep", 1, run).timeout_seconds(55)
}

/// Of each kind.
const MAX_PER_RUN: usize = 200;

handles! {
    struct Sweep {
        reviews: Reviews<Read>,
        review_queue: ReviewQueue,
        log: TranscodeTracker,
        transcoder: Publisher<topic::Transcodes>,
        upload_files: UploadFiles,
        verifier: Publisher<topic::Uploads>,
    }
}

#[derive(Serialize)]
struct Report {
    reviews: usize,
    transcodes: usize,
    uploads: usize,
}

async fn run(sweep: Arc<Sweep>) -> Result<Report, Failure> {
    let now = sweep.upload_files.clock.now();
    let (reviews, transcodes, uploads) = futures::try_join!(
        sweep.reviews.due::<ReviewId>(now, MAX_PER_RUN),
        sweep.log.transcodes.due::<TranscodeId>(now, MAX_PER_RUN),
        sweep.upload_files.uploads.due::<UploadId>(now, MAX_PER_RUN),
    )?;
    let report =
        Report { reviews: reviews.len(), transcodes: transcodes.len(), uploads: uploads.len() };
    for id in &reviews {
        sweep.review_queue.enqueue(id).await;
    }
    for transcode_id in transcodes {
        sweep.log.change(&transcode_id, Transcode::note_resent).await?;
        sweep.transcoder.publish(Event::TranscodeDue { transcode_id }).await?;
    }
    for id in uploads {
        sweep.tidy(id).await?;
    }
    Ok(report)
}

impl Sweep {
    /// If anyone else writes meanwhile, the upload is in use, and is left.
    async fn tidy(&self, upload_id: UploadId) -> Result<()> {
        let (mut draft, now) =
            (self.upload_files.uploads.load(&upload_id).await?, self.upload_files.clock.now());
        let Some(upload) =
            draft.as_mut().filter(|upload| upload.due_at().is_some_and(|at| at <= now))
        else {
            return Ok(());
        };
        if upload.status == UploadStatus::Verifying {
            upload.touched_at = now;
            draft.save().await?;
            return self.verifier.publish(Event::UploadCompleted { upload_id }).await;
        }
        // It fails before its file goes, so that nothing can come to rely on the file. It stays due.
        upload.fail("It was left unused for too long. Upload it again.", upload.touched_at);
        let abandoned = upload.clone();
        if draft.save().await? {
            self.upload_files.discard(&abandoned).await?;
            let mut draft = self.upload_files.uploads.load(&upload_id).await?;
            draft.take_if(|upload| upload.file == abandoned.file);
            draft.save().await?;
        }
        Ok(())
    }
}
