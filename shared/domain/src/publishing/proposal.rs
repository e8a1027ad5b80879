//! What is sent for review. Nothing of it reaches viewers before it is approved.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::FileKind;
use crate::{
    Digest, Fields, Invalid, ReviewId, TranscodeId, UploadId, VideoId,
    catalog::video::{Subtitle, Video, VideoStatus},
    patched,
};

const MAX_SUBTITLES: usize = 20;
/// With its history, a review stays within DynamoDB's 400 KB.
const MAX_PROPOSAL_BYTES: usize = 300_000;

/// The files that come with a video. Each is the id of an upload.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct MediaRequest {
    pub upload_id: Option<UploadId>,
    /// Without one, a frame of the video is the cover.
    pub cover_upload_id: Option<UploadId>,
    /// These replace the uploaded subtitles that the video has.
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
    /// Takes its own fields out of a request.
    pub fn take_from(fields: &mut Fields) -> Result<Self, Invalid> {
        let own = ["uploadId", "coverUploadId", "subtitleUploads"]
            .into_iter()
            .filter_map(|name| fields.remove_entry(name));
        patched(&Self::default(), &own.collect())?.checked()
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
            label.iter().for_each(|label| {
                invalid.check_line("subtitleUploads", label, Subtitle::MAX_LABEL_CHARS)
            });
        }
        invalid.or(self)
    }

    /// Each with its field, and what it must be.
    pub fn uploads(&self) -> Vec<(&'static str, &UploadId, FileKind)> {
        let subtitles = self.subtitle_uploads.iter().flatten();
        (self.upload_id.iter().map(|id| ("uploadId", id, FileKind::Video)))
            .chain(self.cover_upload_id.iter().map(|id| ("coverUploadId", id, FileKind::Image)))
            .chain(subtitles.map(|one| ("subtitleUploads", &one.upload_id, FileKind::Subtitles)))
            .collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum MediaSource {
    Upload(UploadId),
    /// On a host that the operator allows.
    Url(String),
}

/// What is proposed for one video.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProposedVideo {
    pub video_id: VideoId,
    /// It is not approved, and its status follows the review.
    pub goes_live: bool,
    /// These wait for approval. A video that is new was written with its own.
    #[serde(with = "as_text")]
    pub fields: Fields,
    pub media: MediaRequest,
    pub source_url: Option<String>,
    /// A drama's trailer and first episode stand for it in the feed.
    pub wants_feed: bool,
}

impl ProposedVideo {
    /// `video` is as it is stored.
    pub fn of(video: &Video, fields: Fields, media: MediaRequest) -> Self {
        Self {
            video_id: video.id.clone(),
            goes_live: video.listing.status != VideoStatus::Approved,
            fields,
            media,
            source_url: None,
            wants_feed: video.content.episode_number.is_some_and(|number| number <= 1),
        }
    }

    pub fn source(&self) -> Option<MediaSource> {
        self.media
            .upload_id
            .clone()
            .map(MediaSource::Upload)
            .or(self.source_url.clone().map(MediaSource::Url))
    }

    /// The same media has the same transcode, so a mended title does not transcode it again, and a
    /// result for other media is never this part's.
    pub fn transcode_id(&self, review: &ReviewId) -> Option<TranscodeId> {
        let identity = serde_json::json!([review, self.video_id, self.source()?, self.wants_feed]);
        Some(Digest::of(&identity.to_string()).id())
    }

    fn over(mut self, earlier: Self) -> Self {
        self.fields = earlier.fields.into_iter().chain(self.fields).collect();
        if self.source().is_none() {
            (self.media.upload_id, self.source_url) = (earlier.media.upload_id, earlier.source_url);
        }
        self.media.cover_upload_id = self.media.cover_upload_id.or(earlier.media.cover_upload_id);
        self.media.subtitle_uploads =
            self.media.subtitle_uploads.or(earlier.media.subtitle_uploads);
        self
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Proposal {
    /// The first two are a drama's, as a part's are a video's.
    pub goes_live: bool,
    #[serde(with = "as_text")]
    pub fields: Fields,
    pub parts: Vec<ProposedVideo>,
}

impl From<ProposedVideo> for Proposal {
    fn from(part: ProposedVideo) -> Self {
        Self { parts: vec![part], ..Self::default() }
    }
}

impl Proposal {
    /// For what comes back after a takedown that came before its media was published.
    pub fn take_media_of(&mut self, withdrawn: &Self) {
        for part in &mut self.parts {
            if let Some(earlier) = withdrawn
                .parts
                .iter()
                .find(|earlier| earlier.goes_live && earlier.video_id == part.video_id)
            {
                (part.media, part.source_url) = (earlier.media.clone(), earlier.source_url.clone());
            }
        }
    }

    /// This on top of one that has not gone live. Of a rejected one, only what has never been live is
    /// kept: it has nothing else to show, while a live video simply stays as it was.
    pub(super) fn over(mut self, mut earlier: Self, was_rejected: bool) -> Result<Self, Invalid> {
        if was_rejected {
            // A drama's rejected episode comes back only when it is sent again.
            let is_named =
                |part: &ProposedVideo| self.parts.iter().any(|own| own.video_id == part.video_id);
            earlier.parts.retain(|part| part.goes_live && (earlier.goes_live || is_named(part)));
            earlier.fields.retain(|_, _| earlier.goes_live);
        }
        self.fields = earlier.fields.into_iter().chain(self.fields).collect();
        for part in self.parts {
            match earlier.parts.iter_mut().find(|earlier| earlier.video_id == part.video_id) {
                Some(earlier) => *earlier = part.over(earlier.clone()),
                None => earlier.parts.push(part),
            }
        }
        self.parts = earlier.parts;
        if serde_json::json!(self).to_string().len() > MAX_PROPOSAL_BYTES {
            return Err(Invalid::field(
                "episodes",
                "are too many to wait for review together; send fewer",
            ));
        }
        Ok(self)
    }
}

/// Staff's JSON is stored as text, because DynamoDB refuses some numbers that JSON allows.
mod as_text {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    use super::{Fields, Value};

    pub fn serialize<S: Serializer>(fields: &Fields, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&Value::Object(fields.clone()).to_string())
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Fields, D::Error> {
        serde_json::from_str(&String::deserialize(deserializer)?).map_err(Error::custom)
    }
}
