//! `upload-verify`: checks the hash of a file that is too large to hash within a request.

use std::sync::Arc;

use matinee_domain::event::{Event, Topic};
use matinee_runtime::{Failure, Function};
use matinee_store::sqs::Message;

use crate::upload_files::UploadFiles;

pub fn function() -> Function {
    Function::batch_consumer("upload-verify", &[Topic::Uploads], 1, consume)
        .timeout_seconds(600)
        .memory_mb(1769)
}

async fn consume(upload_files: Arc<UploadFiles>, messages: Vec<Message>) -> Result<(), Failure> {
    for message in messages {
        let Event::UploadCompleted { upload_id } = message.event else {
            return Err(Failure::unexpected_event());
        };
        if let Some(upload) = upload_files.uploads.get(&upload_id).await? {
            upload_files.verify(upload).await?;
        }
    }
    Ok(())
}
