//! Beginning, resuming and completing a multipart upload, for a creator or an editor alike.

use std::time::Duration;

use chrono::{DateTime, SubsecRound, Utc};
use matinee_base::{handles, unique_id};
use matinee_domain::{
    Day, Invalid, UploadId, UserId,
    event::Event,
    publishing::{
        FileKind, FileType, Upload, UploadStatus, Uploader,
        public_file::{IMAGES_FOLDER, image_key},
    },
};
use matinee_runtime::http::{ErrorCode, Json, Problem, Reply, until_saved};
use matinee_store::{
    Changes, Read, Write,
    accounts::Accounts,
    files::{Files, StoredPart, folder},
    operations::settings::SettingsStore,
    public_media::PublicMedia,
    publishing::UploadQuotas,
    sqs::{Publisher, topic},
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    avatars::AvatarUploads,
    image_encoder::ImageEncoder,
    subtitle_file,
    upload_files::{SMALL_FILE_WITHIN, UploadFiles},
};

/// They end sooner if the function's own credentials do.
const ADDRESSES_LAST: Duration = Duration::from_hours(1);
/// A larger file's hash is checked by a consumer.
const VERIFIED_AT_ONCE_BYTES: u64 = 64 * 1024 * 1024;

handles! {
    pub struct UploadService {
        settings: SettingsStore<Read>,
        accounts: Accounts<Read>,
        allowances: UploadQuotas<Write>,
        upload_files: UploadFiles,
        media: Files<folder::Media, Write>,
        public: PublicMedia,
        encoder: ImageEncoder,
        pub avatars: AvatarUploads,
        queue: Publisher<topic::Uploads>,
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct BeginUploadRequest {
    size_bytes: u64,
    /// Of the whole file, in hex.
    sha256: String,
    /// The text encoding of a subtitle file that is not UTF-8 and has no byte order mark.
    #[schema(example = "gbk")]
    encoding: Option<String>,
}

#[derive(Deserialize, ToSchema)]
pub struct CompleteUploadRequest {
    /// Those whose ETags the client still has. S3 is asked for the rest.
    #[serde(default)]
    parts: Vec<UploadedPart>,
}

#[derive(Deserialize, ToSchema)]
struct UploadedPart {
    number: u16,
    etag: String,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct MissingPart {
    /// From 1.
    number: u16,
    /// Where in the file it begins.
    offset_bytes: u64,
    size_bytes: u64,
    /// `PUT` exactly its bytes here, with no token.
    url: String,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Upload)]
pub struct UploadState {
    id: UploadId,
    status: UploadStatus,
    size_bytes: u64,
    /// Those still to send.
    parts: Vec<MissingPart>,
    /// Of the parts' addresses, by the real time.
    expires_at: Option<DateTime<Utc>>,
    file_type: Option<FileType>,
    failure: Option<String>,
    /// Where an editor's image is, for a cover or a banner.
    url: Option<String>,
}

/// What a whole file turned out to be.
#[derive(Clone, Copy)]
struct Accepted {
    file_type: FileType,
    /// The type of an editor's image as it was published.
    public_type: Option<FileType>,
}

/// The key of an editor's image in the media folder, once it is stored.
fn published_key(upload: &Upload) -> Option<String> {
    let file_type = upload.public_type.or(upload.file_type)?;
    let is_editors_image =
        upload.uploader == Uploader::Staff && file_type.kind() == FileKind::Image;
    if !is_editors_image || upload.status != UploadStatus::Stored {
        return None;
    }
    Some(image_key(IMAGES_FOLDER, upload.id.as_str(), file_type))
}

impl UploadService {
    pub async fn creator(&self, viewer: UserId) -> Result<Uploader, Problem> {
        if self.accounts.load_active(&viewer).await??.account.is_guest {
            Err(Problem::sign_up_required())
        } else {
            Ok(Uploader::Creator(viewer))
        }
    }

    pub async fn own(&self, uploader: &Uploader, id: &UploadId) -> Result<Upload, Problem> {
        let upload =
            self.upload_files.uploads.get(id).await?.filter(|upload| upload.uploader == *uploader);
        upload.ok_or_else(|| Problem::not_found("upload of yours"))
    }

    pub async fn begin(
        &self,
        uploader: Uploader,
        BeginUploadRequest { size_bytes, sha256, encoding }: BeginUploadRequest,
    ) -> Reply<UploadState> {
        let encoding = encoding.as_deref().map(subtitle_file::encoding_name).transpose()?;
        let id = Upload::id_of(&uploader, size_bytes, &sha256, encoding)?;
        let settings = self.settings.recent().await?;
        let upload = until_saved(|| async {
            let (mut draft, now) =
                (self.upload_files.uploads.load(&id).await?, self.upload_files.clock.now());
            match draft.as_mut() {
                Some(failed) if failed.status == UploadStatus::Failed => {
                    self.upload_files.discard(failed).await?
                }
                Some(upload) => {
                    upload.touched_at = if upload.status == UploadStatus::Verifying {
                        upload.touched_at
                    } else {
                        now
                    };
                    return Ok(draft.save().await?.then(|| draft.into_value()).flatten());
                }
                None => {}
            }
            let mut changes = Changes::default();
            if let Uploader::Creator(creator) = &uploader {
                let (mut allowance, today) =
                    (self.allowances.load(creator).await?, Day::of(now, settings.time_zone));
                let spent =
                    allowance.get_or_insert_default().spend(size_bytes, today, &settings.uploads);
                spent.map_err(|detail| {
                    Problem::rate_limited(detail, today.end(settings.time_zone) - now)
                })?;
                changes = changes.and(&allowance);
            }
            let file = format!("{id}-{}", unique_id());
            *draft = Some(Upload {
                id: id.clone(),
                uploader: uploader.clone(),
                size_bytes,
                sha256: sha256.to_lowercase(),
                status: UploadStatus::Uploading,
                multipart_id: self.upload_files.files.begin_multipart(&file).await?,
                file,
                file_type: None,
                encoding: encoding.map(str::to_owned),
                public_type: None,
                failure: None,
                is_used: false,
                touched_at: now,
            });
            Ok(changes.and(&draft).commit().await?.then(|| draft.into_value()).flatten())
        });
        self.present(self.republish_if_raw(upload.await?).await?).await
    }

    pub async fn present(&self, upload: Upload) -> Reply<UploadState> {
        let (files, multipart, mut parts) =
            (&self.upload_files.files, (&*upload.file, &*upload.multipart_id), Vec::new());
        // One whose completion was cut short has been joined, and needs only to be completed again.
        if upload.status == UploadStatus::Uploading
            && files.version_tag(&upload.file).await?.is_none()
        {
            let (stored, mut offset_bytes) = (files.stored_parts(multipart).await?, 0);
            for (number, size_bytes) in upload.parts() {
                if find(&stored, number, size_bytes).is_none() {
                    let url =
                        files.presigned_part_url(multipart, number, size_bytes, ADDRESSES_LAST);
                    parts.push(MissingPart { number, offset_bytes, size_bytes, url });
                }
                offset_bytes += size_bytes;
            }
        }
        let image = published_key(&upload);
        let expires_at =
            (!parts.is_empty()).then(|| (Utc::now() + ADDRESSES_LAST).trunc_subsecs(0));
        let Upload { id, status, size_bytes, file_type, failure, .. } = upload;
        Ok(Json(UploadState {
            id,
            status,
            size_bytes,
            parts,
            expires_at,
            file_type,
            failure,
            url: image.map(|file| self.public.url(&file)),
        }))
    }

    pub async fn complete(
        &self,
        mut upload: Upload,
        completion: CompleteUploadRequest,
    ) -> Reply<UploadState> {
        if upload.status == UploadStatus::Uploading {
            self.join(&upload, &completion.parts).await?;
            let outcome = self.accept(&upload).await?;
            let noted = self.upload_files.update(&upload, |upload, now| match &outcome {
                Ok(accepted) => {
                    upload.status = UploadStatus::Verifying;
                    upload.file_type = Some(accepted.file_type);
                    upload.public_type = accepted.public_type;
                    upload.touched_at = now;
                }
                Err(reason) => upload.fail(reason, now),
            });
            upload = noted.await?;
        }
        if upload.size_bytes <= VERIFIED_AT_ONCE_BYTES {
            upload = self.upload_files.verify(upload).await?;
        } else if upload.status == UploadStatus::Verifying
            && let Err(error) =
                self.queue.publish(Event::UploadCompleted { upload_id: upload.id.clone() }).await
        {
            tracing::warn!(%error, "left an upload for the sweep");
        }
        match &upload.failure {
            Some(reason) => Err(Problem::new(ErrorCode::UploadRefused, reason)),
            None => self.present(upload).await,
        }
    }

    /// Finds out what a whole file is, or why it is refused, and publishes an editor's image. A
    /// creator's image is only tried here, so that a damaged one is refused before its review.
    async fn accept(&self, upload: &Upload) -> Result<Result<Accepted, String>, Problem> {
        let file_type = match self.upload_files.identify(upload).await? {
            Ok(file_type) => file_type,
            Err(reason) => return Ok(Err(reason)),
        };
        let mut accepted = Accepted { file_type, public_type: None };
        if file_type.kind() != FileKind::Image {
            return Ok(Ok(accepted));
        }
        let image = match self.encoder.for_display(self.upload_files.read(upload).await?).await {
            Ok(image) => image,
            Err(refusal) => return Ok(Err(refusal.to_string())),
        };
        if upload.uploader == Uploader::Staff {
            let key = image_key(IMAGES_FOLDER, upload.id.as_str(), image.file_type);
            self.media.write(&key, image.bytes, SMALL_FILE_WITHIN).await?;
            accepted.public_type = Some(image.file_type);
        }
        Ok(Ok(accepted))
    }

    /// The first release published an editor's image as it came. When that file is uploaded again, it
    /// is encoded as a new one would be.
    async fn republish_if_raw(&self, upload: Upload) -> Result<Upload, Problem> {
        let Some(raw_key) = published_key(&upload) else { return Ok(upload) };
        if upload.public_type.is_some() {
            return Ok(upload);
        }
        let encoded = self.encoder.for_display(self.upload_files.read(&upload).await?).await;
        let image = encoded.map_err(|refusal| Problem::new(ErrorCode::UploadRefused, refusal))?;
        let key = image_key(IMAGES_FOLDER, upload.id.as_str(), image.file_type);
        if key != raw_key {
            // The old address may be in use, and browsers go by an image's bytes and not its name.
            self.media.write(&raw_key, image.bytes.clone(), SMALL_FILE_WITHIN).await?;
        }
        let public_type = Some(image.file_type);
        self.media.write(&key, image.bytes, SMALL_FILE_WITHIN).await?;
        Ok(self.upload_files.update(&upload, |upload, _| upload.public_type = public_type).await?)
    }

    /// Makes the file of its parts, unless an earlier or a rival call has.
    async fn join(&self, upload: &Upload, sent: &[UploadedPart]) -> Result<(), Problem> {
        let (files, multipart) = (&self.upload_files.files, (&*upload.file, &*upload.multipart_id));
        let joined = async {
            let etags = etags(upload, &files.stored_parts(multipart).await?, sent)?;
            Ok(files.complete_multipart(multipart, &etags).await?)
        };
        match joined.await {
            Err(problem) if files.version_tag(&upload.file).await?.is_none() => Err(problem),
            _ => Ok(()),
        }
    }
}

fn find(stored: &[StoredPart], number: u16, size_bytes: u64) -> Option<&StoredPart> {
    stored.iter().find(|part| (part.number, part.size_bytes) == (number, size_bytes))
}

/// Every part must be there at its full length, which is how the file's size is checked.
fn etags(
    upload: &Upload,
    stored: &[StoredPart],
    sent: &[UploadedPart],
) -> Result<Vec<String>, Problem> {
    let etag = |(number, size_bytes)| {
        let missing = || {
            Problem::new(
                ErrorCode::PartsMissing,
                format!(
                    "Part {number} has not arrived. Read the upload for the missing parts' addresses."
                ),
            )
        };
        let listed = find(stored, number, size_bytes).ok_or_else(missing)?.etag.as_deref();
        let given = sent.iter().find(|part| part.number == number).map(|part| &*part.etag);
        if listed
            .zip(given)
            .is_some_and(|(listed, given)| listed.trim_matches('"') != given.trim_matches('"'))
        {
            return Err(Invalid::field(
                "parts",
                format!("has another ETag for part {number} than S3 has"),
            )
            .into());
        }
        // The local engine lists none, and takes any.
        Ok(listed.unwrap_or("\"unlisted\"").to_owned())
    };
    upload.parts().map(etag).collect()
}
