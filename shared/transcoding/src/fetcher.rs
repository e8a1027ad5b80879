//! Copying a video from a host that the operator has allowed into the bucket.

use std::time::Duration;

use matinee_base::handles;
use matinee_domain::{
    publishing::{FileKind, FileType, MAX_UPLOAD_BYTES, PART_BYTES, TranscodeError},
    settings::UploadSettings,
};
use matinee_providers::HttpClient;
use matinee_store::{
    Write,
    files::{Files, folder},
};
use reqwest::{Response, StatusCode};

const MAX_REDIRECTS: usize = 3;
const FETCH_WITHIN: Duration = Duration::from_mins(10);

handles! {
    pub struct SourceFetcher {
        files: Files<folder::Uploads, Write>,
        http: HttpClient,
    }
}

fn too_large() -> TranscodeError {
    TranscodeError::Unplayable("The source is over the limit of 5 GB.".to_owned())
}

/// Without the address, which may hold a signature.
fn unreachable(error: reqwest::Error) -> TranscodeError {
    TranscodeError::transient(format!("the source failed: {:?}", error.without_url()))
}

impl SourceFetcher {
    pub async fn fetch(
        &self,
        address: &str,
        file: &str,
        settings: &UploadSettings,
    ) -> Result<FileType, TranscodeError> {
        if let Some(head) =
            self.files.head(file, FileType::HEAD_BYTES).await.map_err(TranscodeError::transient)?
        {
            return video_type(&head);
        }
        let response = self.open(address, settings).await?;
        let multipart_id =
            self.files.begin_multipart(file).await.map_err(TranscodeError::transient)?;
        let copied = self.copy(response, (file, &multipart_id)).await;
        if copied.is_err() {
            // The bucket's own rule is behind this.
            let _ = self.files.discard((file, &multipart_id)).await;
        }
        copied
    }

    /// Each redirect must lead to an allowed host too.
    async fn open(
        &self,
        address: &str,
        settings: &UploadSettings,
    ) -> Result<Response, TranscodeError> {
        let mut address = address.to_owned();
        for _ in 0..=MAX_REDIRECTS {
            let url = settings
                .source(&address)
                .map_err(|why| TranscodeError::Unplayable(format!("The source {why}.")))?;
            let request = self.http.client(url.as_str()).map_err(unreachable)?.get(url.clone());
            let response = request.timeout(FETCH_WITHIN).send().await.map_err(unreachable)?;
            let location =
                response.headers().get("location").and_then(|to| url.join(to.to_str().ok()?).ok());
            match (response.status(), location) {
                (StatusCode::OK, _) if response.content_length() > Some(MAX_UPLOAD_BYTES) => {
                    return Err(too_large());
                }
                (StatusCode::OK, _) => return Ok(response),
                (status, Some(location)) if status.is_redirection() => address = location.into(),
                (status, _)
                    if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS =>
                {
                    return Err(TranscodeError::transient(format!("the source answered {status}")));
                }
                (status, _) => {
                    return Err(TranscodeError::Unplayable(format!(
                        "The source answered {status}."
                    )));
                }
            }
        }
        Err(TranscodeError::Unplayable("The source redirects too often.".to_owned()))
    }

    async fn copy(
        &self,
        mut response: Response,
        multipart: (&str, &str),
    ) -> Result<FileType, TranscodeError> {
        let (mut etags, mut file_type) = (Vec::new(), None);
        for number in 1..=(MAX_UPLOAD_BYTES / PART_BYTES + 1) as u16 {
            let mut part = Vec::new();
            while (part.len() as u64) < PART_BYTES
                && let Some(chunk) = response.chunk().await.map_err(unreachable)?
            {
                part.extend(chunk);
            }
            let known = *file_type.insert(file_type.map_or_else(|| video_type(&part), Ok)?);
            if part.is_empty() {
                return self
                    .files
                    .complete_multipart(multipart, &etags)
                    .await
                    .map(|()| known)
                    .map_err(TranscodeError::transient);
            }
            etags.push(
                self.files
                    .write_part(multipart, number, part)
                    .await
                    .map_err(TranscodeError::transient)?,
            );
        }
        Err(too_large())
    }
}

fn video_type(head: &[u8]) -> Result<FileType, TranscodeError> {
    let file_type = FileType::of(head).filter(|file_type| file_type.kind() == FileKind::Video);
    file_type.ok_or_else(|| {
        TranscodeError::Unplayable(
            "The source is not a video file. A page or a playlist will not do.".to_owned(),
        )
    })
}
