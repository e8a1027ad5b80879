//! Uploaded files: what they really are, and whether they are what was declared.

use std::time::Duration;

use aws_lc_rs::digest::{Context, SHA256};
use chrono::{DateTime, Utc};
use futures::TryStreamExt;
use matinee_base::{Clock, handles};
use matinee_domain::publishing::{FileKind, FileType, Upload, UploadStatus};
use matinee_store::{
    Result, StoreError, Write,
    files::{Files, folder},
    publishing::Uploads,
    until_saved,
};

use crate::subtitle_file;

/// For an image or subtitles.
pub const SMALL_FILE_WITHIN: Duration = Duration::from_secs(10);

fn gone() -> StoreError {
    StoreError::Failed { store: "S3", cause: "an uploaded file is gone".to_owned() }
}

handles! {
    pub struct UploadFiles {
        pub clock: Clock,
        pub uploads: Uploads<Write>,
        pub files: Files<folder::Uploads, Write>,
    }
}

impl UploadFiles {
    /// For an image or subtitles.
    pub async fn read(&self, upload: &Upload) -> Result<Vec<u8>> {
        self.files.read(&upload.file, SMALL_FILE_WITHIN).await?.ok_or_else(gone)
    }

    /// The file as WebVTT, or why it is refused.
    pub async fn subtitles(&self, upload: &Upload) -> Result<Result<String, String>> {
        Ok(subtitle_file::read(&self.read(upload).await?, upload.encoding.as_deref()))
    }

    pub async fn discard(&self, upload: &Upload) -> Result<()> {
        self.files.discard((&upload.file, &upload.multipart_id)).await
    }

    /// Its type, or why it is of no use.
    pub async fn identify(&self, upload: &Upload) -> Result<Result<FileType, String>> {
        let head = self
            .files
            .head(&upload.file, FileType::HEAD_BYTES.min(upload.size_bytes as usize))
            .await?;
        let file_type = FileType::of(&head.ok_or_else(gone)?);
        if file_type.is_none() && upload.size_bytes <= FileKind::Subtitles.max_bytes() {
            return Ok(self.subtitles(upload).await?.map(|_| FileType::Subtitles));
        }
        Ok(match file_type.map(|file_type| (file_type, file_type.kind())) {
            None => Err(FileType::UNKNOWN.to_owned()),
            Some((_, kind)) if upload.size_bytes > kind.max_bytes() => {
                Err(format!("The limit for {} is {} MB.", kind.in_words(), kind.max_bytes() >> 20))
            }
            Some((file_type, _)) => Ok(file_type),
        })
    }

    /// Hashes one that is waiting for it. Only then does its hash stand for the file.
    pub async fn verify(&self, upload: Upload) -> Result<Upload> {
        if upload.status != UploadStatus::Verifying {
            return Ok(upload);
        }
        let (mut chunks, mut hash) =
            (self.files.chunks(&upload.file).await?.ok_or_else(gone)?, Context::new(&SHA256));
        while let Some(chunk) = chunks.try_next().await? {
            hash.update(&chunk);
        }
        let is_as_declared = hex::encode(hash.finish()) == upload.sha256;
        self.update(&upload, |upload, now| match is_as_declared {
            true => (upload.status, upload.touched_at) = (UploadStatus::Stored, now),
            false => upload.fail("The file that arrived does not have the SHA-256 that was declared. Upload it again.", now),
        })
        .await
    }

    /// Changes it if it is still the same try at the same status, and returns it as it then is.
    pub async fn update(
        &self,
        seen: &Upload,
        change: impl Fn(&mut Upload, DateTime<Utc>),
    ) -> Result<Upload> {
        until_saved(|| async {
            let mut draft = self.uploads.load(&seen.id).await?;
            let upload = draft.as_mut().ok_or_else(gone)?;
            if (&upload.file, upload.status) == (&seen.file, seen.status) {
                change(upload, self.clock.now());
            }
            Ok(draft.save().await?.then(|| draft.into_value()).flatten())
        })
        .await
    }
}
