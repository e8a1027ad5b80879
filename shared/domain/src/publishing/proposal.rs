//! The changes that a submission proposes. Viewers see none of them until they are approved.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::FileKind;
use crate::{
    Digest, Fields, Invalid, ReviewId, TranscodeId, UploadId, VideoId,
    catalog::{
        drama::DramaPatch,
        video::{Subtitle, Video, VideoPatch, VideoStatus},
    },
    patched,
};

const MAX_SUBTITLES: usize = 20;
/// This keeps a review, with its history, within DynamoDB's 400 KB for an item.
const MAX_PROPOSAL_BYTES: usize = 300_000;

/// The uploaded files that are submitted with a video.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct MediaRequest {
    /// The upload of the video file.
    pub upload_id: Option<UploadId>,
    /// The upload of the cover. Without it, a frame of the video is the cover.
    pub cover_upload_id: Option<UploadId>,
    /// These subtitle files replace all of the video's uploaded subtitles.
    pub subtitle_uploads: Option<Vec<SubtitleUpload>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SubtitleUpload {
    #[schema(example = "zh-Hans")]
    pub language: String,
    pub label: Option<String>,
    pub upload_id: UploadId,
}

impl MediaRequest {
    /// Removes the upload fields from a request's fields, and returns them.
    pub fn take_from(fields: &mut Fields) -> Result<Self, Invalid> {
        let upload_fields = ["uploadId", "coverUploadId", "subtitleUploads"]
            .into_iter()
            .filter_map(|name| fields.remove_entry(name));
        patched(&Self::default(), &upload_fields.collect())?.checked()
    }

    pub fn checked(self) -> Result<Self, Invalid> {
        let mut invalid = Invalid::default();
        let subtitles = self.subtitle_uploads.as_deref().unwrap_or_default();
        invalid.check_count("subtitleUploads", subtitles, MAX_SUBTITLES);
        for SubtitleUpload { language, label, .. } in subtitles {
            let is_tag =
                language.bytes().all(|letter| letter.is_ascii_alphanumeric() || letter == b'-');
            if !is_tag || !(2..=35).contains(&language.len()) {
                invalid.add("subtitleUploads", "a language is a tag, such as en or zh-Hans");
            }
            if let Some(label) = label {
                invalid.check_line("subtitleUploads", label, Subtitle::MAX_LABEL_CHARS);
            }
        }
        invalid.or(self)
    }

    /// Lists each upload, with the field that names it and the kind of file that it must be.
    pub fn uploads(&self) -> Vec<(&'static str, &UploadId, FileKind)> {
        let mut uploads = Vec::new();
        if let Some(id) = &self.upload_id {
            uploads.push(("uploadId", id, FileKind::Video));
        }
        if let Some(id) = &self.cover_upload_id {
            uploads.push(("coverUploadId", id, FileKind::Image));
        }
        for subtitle in self.subtitle_uploads.iter().flatten() {
            uploads.push(("subtitleUploads", &subtitle.upload_id, FileKind::Subtitles));
        }
        uploads
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum MediaSource {
    Upload(UploadId),
    /// A URL on a host that the operator allows.
    Url(String),
}

/// A submission's changes to one video, which wait for approval.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProposedVideo {
    pub video_id: VideoId,
    /// Whether the video is not yet approved, so that its status follows the review.
    pub goes_live: bool,
    /// The changed fields that wait for approval. A new video has none: it is stored with its
    /// fields, and is hidden until it is approved.
    #[serde(with = "crate::patch_as_text")]
    pub fields: VideoPatch,
    pub media: MediaRequest,
    pub source_url: Option<String>,
    /// Whether it needs a 9:16 rendition. A trailer or first episode represents its drama in the feed.
    pub wants_feed: bool,
}

impl ProposedVideo {
    /// `video` is the video as it is stored, before these changes.
    pub fn of(video: &Video, fields: VideoPatch, media: MediaRequest) -> Self {
        Self {
            video_id: video.id.clone(),
            goes_live: video.listing.status != VideoStatus::Approved,
            fields,
            media,
            source_url: None,
            wants_feed: video.content.episode_number.is_some_and(|number| number <= 1),
        }
    }

    /// Where the new video file comes from. It is `None` if the media does not change.
    pub fn source(&self) -> Option<MediaSource> {
        if let Some(id) = &self.media.upload_id {
            return Some(MediaSource::Upload(id.clone()));
        }
        self.source_url.clone().map(MediaSource::Url)
    }

    /// The id is derived from the media. So correcting a title does not transcode the video again,
    /// and a result for other media is never mistaken for this one's.
    pub fn transcode_id(&self, review: &ReviewId) -> Option<TranscodeId> {
        let identity = serde_json::json!([review, self.video_id, self.source()?, self.wants_feed]);
        Some(Digest::of(&identity.to_string()).id())
    }

    /// Keeps whatever `earlier` proposed that this does not replace.
    fn merged_onto(mut self, earlier: Self) -> Self {
        self.fields = std::mem::take(&mut self.fields).merged_onto(earlier.fields);
        if self.source().is_none() {
            self.media.upload_id = earlier.media.upload_id;
            self.source_url = earlier.source_url;
        }
        self.media.cover_upload_id = self.media.cover_upload_id.or(earlier.media.cover_upload_id);
        self.media.subtitle_uploads =
            self.media.subtitle_uploads.or(earlier.media.subtitle_uploads);
        self
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReviewProposal {
    /// Whether the drama is not yet approved, so that its status follows the review.
    pub goes_live: bool,
    /// The drama's changed fields that wait for approval.
    #[serde(with = "crate::patch_as_text")]
    pub fields: DramaPatch,
    /// The one video, or the drama's episodes.
    pub parts: Vec<ProposedVideo>,
}

impl From<ProposedVideo> for ReviewProposal {
    fn from(video: ProposedVideo) -> Self {
        Self { parts: vec![video], ..Self::default() }
    }
}

impl ReviewProposal {
    pub fn video(&self, id: &VideoId) -> Option<&ProposedVideo> {
        self.parts.iter().find(|video| video.video_id == *id)
    }

    /// Copies the media of a withdrawn proposal. A video that was taken down before its media was
    /// published would otherwise come back with nothing to play.
    pub fn take_media_of(&mut self, withdrawn: &Self) {
        for video in &mut self.parts {
            if let Some(earlier) = withdrawn.video(&video.video_id)
                && earlier.goes_live
            {
                video.media = earlier.media.clone();
                video.source_url = earlier.source_url.clone();
            }
        }
    }

    /// The part of a rejected or failed proposal that carries over into `next`.
    ///
    /// Changes to something live are dropped, because it can stay as it was. Something that has never
    /// been live has nothing else to show, so its changes are kept. A live drama's rejected episode
    /// comes back only if `next` names it.
    pub(super) fn kept_after_rejection(&self, next: &Self) -> Self {
        let mut kept = self.clone();
        kept.parts.retain(|video| {
            video.goes_live && (self.goes_live || next.video(&video.video_id).is_some())
        });
        if !self.goes_live {
            kept.fields = DramaPatch::default();
        }
        kept
    }

    /// Keeps whatever `earlier` proposed that this does not replace.
    pub(super) fn merged_onto(mut self, earlier: Self) -> Result<Self, Invalid> {
        self.fields = std::mem::take(&mut self.fields).merged_onto(earlier.fields);
        let mut videos = earlier.parts;
        for video in self.parts {
            match videos.iter_mut().find(|earlier| earlier.video_id == video.video_id) {
                Some(earlier) => *earlier = video.merged_onto(earlier.clone()),
                None => videos.push(video),
            }
        }
        self.parts = videos;
        if serde_json::json!(self).to_string().len() > MAX_PROPOSAL_BYTES {
            let message = "are too many to wait for review together; send fewer";
            return Err(Invalid::field("episodes", message));
        }
        Ok(self)
    }
}
