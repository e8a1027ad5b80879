//! A video's media in the stack's own bucket: its renditions, subtitles and still frame.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{TranscodeId, VideoId};

/// Short segments let a player start soon, and waste little when a viewer swipes away.
pub const SEGMENT_SECONDS: u32 = 2;
pub const AUDIO_BITRATE: u32 = 128_000;
/// Both transcoders start their timestamps here, so subtitles can be timed without reading the stream.
pub const FIRST_TIMESTAMP_SECONDS: u32 = 10;
/// A file whose name begins with this is served without a signature. No id contains a dot, so no id
/// can make a file public.
pub const PUBLIC_PREFIX: &str = "public.";
/// The name of the still frame. MediaConvert chooses it, and ffmpeg is given the same.
pub const COVER_FILE: &str = "public.0000000.jpg";

/// The folder that holds all of a video's files.
pub fn media_folder(video: &VideoId) -> String {
    format!("videos/{video}")
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HostedMedia {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stream: Option<Stream>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tracks: Vec<Track>,
    /// The URL of a frame from the stream. It is the cover, unless another is chosen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub still: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stream {
    pub transcode_id: TranscodeId,
    pub folder: String,
    pub duration_ms: u64,
    pub has_audio: bool,
    pub renditions: Vec<Rendition>,
    /// The 9:16 crop that the feed plays.
    pub feed: Option<Rendition>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Rendition {
    #[schema(example = "720p")]
    pub name: String,
    pub width: u32,
    pub height: u32,
    /// The highest bitrate of the picture, in bits per second.
    pub bitrate: u32,
}

impl Rendition {
    /// The name of the rendition's playlist in the stream's folder.
    pub fn playlist_file(&self) -> String {
        format!("hls-{}.m3u8", self.name)
    }
}

/// An uploaded subtitle file in one language.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Track {
    pub language: String,
    pub label: Option<String>,
    pub file: String,
}
