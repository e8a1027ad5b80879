//! Large files, which are uploaded in parts and read as streams.

use std::time::Duration;

use futures::{Stream, stream};
use instant_xml::FromXml;
use reqwest::StatusCode;
use rusty_s3::{
    S3Action,
    actions::{CompleteMultipartUploadResponse, CreateMultipartUpload},
};

use super::{
    Files, SHORT_TIMEOUT, SIGNATURE_TTL, failed, folder::Folder, path, s3_error, send,
    send_for_text, send_with_retries,
};
use crate::{Readable, Result, Write};

const S3_NAMESPACE: &str = "http://s3.amazonaws.com/doc/2006-03-01/";
const TRANSFER_TIMEOUT: Duration = Duration::from_mins(14);
const PART_TIMEOUT: Duration = Duration::from_secs(10);
/// S3 may take this long to join the parts.
const COMPLETE_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(FromXml)]
#[xml(rename = "ListPartsResult", ns(S3_NAMESPACE))]
struct PartList {
    parts: Vec<StoredPart>,
}

#[derive(FromXml)]
#[xml(rename = "Part", ns(S3_NAMESPACE))]
pub struct StoredPart {
    #[xml(rename = "PartNumber")]
    pub number: u16,
    #[xml(rename = "Size")]
    pub size_bytes: u64,
    /// The local S3 does not list ETags.
    #[xml(rename = "ETag")]
    pub etag: Option<String>,
}

/// A multipart upload: the file's name, and S3's id for the upload.
pub type MultipartUploadRef<'a> = (&'a str, &'a str);

impl<F: Folder, A: Readable> Files<F, A> {
    /// Reads the file as a stream. Returns `None` if there is no such file.
    pub async fn chunks(
        &self,
        name: &str,
    ) -> Result<Option<impl Stream<Item = Result<Vec<u8>>> + Unpin + use<F, A>>> {
        let response = send(self.client.get(self.signed_get(name)), TRANSFER_TIMEOUT).await?;
        Ok(response.map(|response| {
            Box::pin(stream::try_unfold(response, |mut response| async {
                Ok(response.chunk().await.map_err(failed)?.map(|chunk| (chunk.into(), response)))
            }))
        }))
    }

    /// Reads up to `len` bytes from `offset`. Returns `None` if the file does not reach that far.
    pub async fn part(&self, name: &str, offset: u64, len: u64) -> Result<Option<Vec<u8>>> {
        let last = offset.saturating_add(len).saturating_sub(1);
        let request = self.client.get(self.signed_get(name));
        let request = request.header("range", format!("bytes={offset}-{last}"));
        let response = send_with_retries(request.timeout(PART_TIMEOUT)).await.map_err(failed)?;
        if [StatusCode::NOT_FOUND, StatusCode::RANGE_NOT_SATISFIABLE].contains(&response.status()) {
            return Ok(None);
        }
        let response = response.error_for_status().map_err(failed)?;
        Ok(Some(response.bytes().await.map_err(failed)?.into()))
    }

    /// Reads the first `len` bytes of the file.
    pub async fn head(&self, name: &str, len: usize) -> Result<Option<Vec<u8>>> {
        self.part(name, 0, len as u64).await
    }
}

impl<F: Folder> Files<F, Write> {
    /// Begins a multipart upload, and returns S3's id for it.
    pub async fn begin_multipart(&self, name: &str) -> Result<String> {
        let url = self
            .bucket
            .create_multipart_upload(Some(&self.credentials), &path::<F>(name))
            .sign(SIGNATURE_TTL);
        let reply =
            send_for_text(self.client.post(url).header("content-length", 0), SHORT_TIMEOUT).await?;
        Ok(CreateMultipartUpload::parse_response(&reply).map_err(s3_error)?.upload_id().to_owned())
    }

    /// Returns the URL to which a client uploads a part. The signature covers the part's length, so
    /// nobody can store more than they declared.
    pub fn presigned_part_url(
        &self,
        (name, id): MultipartUploadRef<'_>,
        number: u16,
        size_bytes: u64,
        ttl: Duration,
    ) -> String {
        let path = path::<F>(name);
        let mut action = self.public_bucket.upload_part(Some(&self.credentials), &path, number, id);
        action.headers_mut().insert("content-length", size_bytes.to_string());
        action.sign(ttl).into()
    }

    /// Uploads a part, and returns its ETag.
    pub async fn write_part(
        &self,
        (name, id): MultipartUploadRef<'_>,
        number: u16,
        content: Vec<u8>,
    ) -> Result<String> {
        let url = self
            .bucket
            .upload_part(Some(&self.credentials), &path::<F>(name), number, id)
            .sign(SIGNATURE_TTL);
        let response = send(self.client.put(url).body(content), TRANSFER_TIMEOUT).await?;
        let etag = response
            .and_then(|response| Some(response.headers().get("etag")?.to_str().ok()?.to_owned()));
        etag.ok_or_else(|| s3_error("the part was not taken"))
    }

    /// Lists up to 1,000 parts. There are none once the upload is completed or aborted.
    pub async fn stored_parts(
        &self,
        (name, id): MultipartUploadRef<'_>,
    ) -> Result<Vec<StoredPart>> {
        let url = self
            .bucket
            .list_parts(Some(&self.credentials), &path::<F>(name), id)
            .sign(SIGNATURE_TTL);
        let Some(response) = send(self.client.get(url), SHORT_TIMEOUT).await? else {
            return Ok(Vec::new());
        };
        Ok(instant_xml::from_str::<PartList>(&response.text().await.map_err(failed)?)
            .map_err(s3_error)?
            .parts)
    }

    /// Joins the parts. `etags` must be in order, from part 1.
    pub async fn complete_multipart(
        &self,
        (name, id): MultipartUploadRef<'_>,
        etags: &[String],
    ) -> Result<()> {
        let (url, body) = {
            let path = path::<F>(name);
            let action = self.bucket.complete_multipart_upload(
                Some(&self.credentials),
                &path,
                id,
                etags.iter().map(String::as_str),
            );
            (action.sign(SIGNATURE_TTL), action.body())
        };
        // S3 answers 200 before it has finished, and reports a failure in the body.
        let reply = send_for_text(self.client.post(url).body(body), COMPLETE_TIMEOUT).await?;
        CompleteMultipartUploadResponse::parse(&reply).map(drop).map_err(s3_error)
    }

    /// Aborts the upload if it is unfinished, and deletes the file if it exists.
    pub async fn discard(&self, (name, id): MultipartUploadRef<'_>) -> Result<()> {
        if !self.stored_parts((name, id)).await?.is_empty() {
            let url = self
                .bucket
                .abort_multipart_upload(Some(&self.credentials), &path::<F>(name), id)
                .sign(SIGNATURE_TTL);
            send(self.client.delete(url), SHORT_TIMEOUT).await?;
        }
        self.delete(name).await
    }
}
