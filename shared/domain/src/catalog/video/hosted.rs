//! A video's media in the stack's own bucket: its renditions, subtitles and still frame.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{TranscodeId, VideoId};

/// Short segments let a player start soon, and waste little when a viewer swipes away.
pub const SEGMENT_SECONDS: u32 = 2;
pub const MAX_DURATION_MS: u64 = 4 * 60 * 60 * 1_000;
pub const AUDIO_BITRATE: u32 = 128_000;
/// Both transcoders start their timestamps here, so subtitles can be timed without reading the stream.
pub const FIRST_TIMESTAMP_SECONDS: u32 = 10;
/// A file whose name begins with this is served without a signature. No id contains a dot, so no id
/// can make a file public.
pub const PUBLIC_PREFIX: &str = "public.";
/// The name of the still frame in a stream's folder.
pub const COVER_FILE: &str = "public.0000000.jpg";

pub const VIDEOS_FOLDER: &str = "videos";

/// The folder that holds all of a video's files.
pub fn media_folder(video: &VideoId) -> String {
    format!("{VIDEOS_FOLDER}/{video}")
}

/// The last part of a file's or a folder's path.
pub fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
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
    /// Names the playlists that are stored for the CDN to serve. A video of the first release has none
    /// until `media-sweep` has written them.
    #[serde(rename = "playlistVersion", skip_serializing_if = "Option::is_none")]
    pub playlist_version: Option<String>,
}

impl HostedMedia {
    /// Whether the file is one of the subtitles, or is in the stream's folder.
    pub fn plays_file(&self, key: &str) -> bool {
        let folder = key.rsplit_once('/').map_or("", |(folder, _)| folder);
        self.stream.as_ref().is_some_and(|stream| stream.folder == folder)
            || self.tracks.iter().any(|track| track.file == key)
    }
}

/// The part of [`HostedMedia`] that a card's playback URL is made from.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ShownMedia {
    pub stream: Option<ShownStream>,
    pub tracks: Vec<Track>,
    pub playlist_version: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ShownStream {
    pub folder: String,
    #[serde(default)]
    pub feed: Option<Rendition>,
}

impl From<HostedMedia> for ShownMedia {
    fn from(hosted: HostedMedia) -> Self {
        let stream =
            hosted.stream.map(|stream| ShownStream { folder: stream.folder, feed: stream.feed });
        Self { stream, tracks: hosted.tracks, playlist_version: hosted.playlist_version }
    }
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
    /// What the transcoder really wrote. It is absent if the segments have not been measured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub measured: Option<RenditionMeasurement>,
}

/// The bitrates are in bits per second, and include the sound and the container.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RenditionMeasurement {
    pub peak_bitrate: u64,
    pub average_bitrate: u64,
    /// The picture's codec, as RFC 6381 names it.
    #[schema(example = "avc1.64001f")]
    pub video_codec: Option<String>,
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
