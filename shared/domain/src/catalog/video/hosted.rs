//! Media in the stack's own bucket, and the HLS playlists that lead to it.

use std::fmt::Write;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{TranscodeId, VideoId};

/// A viewer who swipes away has fetched little, and a player starts soon.
pub const SEGMENT_SECONDS: u32 = 2;
pub const AUDIO_BITRATE: u32 = 128_000;
/// Every transcoder starts its clock here, so that subtitles can be written before the stream is.
pub const FIRST_TIMESTAMP_SECONDS: u32 = 10;
/// A file whose name begins so is served without a signature. No id holds a dot.
pub const PUBLIC_PREFIX: &str = "public.";
/// As MediaConvert names its first still.
pub const COVER_FILE: &str = "public.0000000.jpg";

/// Everything of a video is under it, so one wildcard purges it.
pub fn media_folder(video: &VideoId) -> String {
    format!("videos/{video}")
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Hosted {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stream: Option<Stream>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tracks: Vec<Track>,
    /// The address of the frame that was taken from the stream, which is the cover unless another is given.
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
    pub feed: Option<Rendition>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Rendition {
    #[schema(example = "720p")]
    pub name: String,
    pub width: u32,
    pub height: u32,
    /// The most bits a second of its picture.
    pub bitrate: u32,
}

impl Rendition {
    /// Its stored playlist, in the stream's folder.
    pub fn playlist_file(&self) -> String {
        format!("hls-{}.m3u8", self.name)
    }
}

/// Subtitles in one language.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Track {
    pub language: String,
    pub label: Option<String>,
    pub file: String,
}

impl Stream {
    /// Offers the renditions and the subtitles. `query` follows each address.
    pub fn master_playlist(
        &self,
        renditions: &[Rendition],
        tracks: &[Track],
        query: &str,
    ) -> String {
        let mut text = "#EXTM3U\n#EXT-X-VERSION:3\n#EXT-X-INDEPENDENT-SEGMENTS\n".to_owned();
        let mut names = Vec::new();
        for (place, Track { language, label, .. }) in tracks.iter().enumerate() {
            // A quoted attribute has no way to hold a quote, and the names in a group must differ.
            let mut name = label.as_ref().unwrap_or(language).replace('"', "'");
            if names.contains(&name) {
                name = format!("{name} {}", place + 1);
            }
            let _ = writeln!(
                text,
                r#"#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="subtitles",NAME="{name}",LANGUAGE="{language}",AUTOSELECT=YES,URI="subtitles-{place}.m3u8?{query}""#
            );
            names.push(name);
        }
        let group = if tracks.is_empty() { "" } else { r#",SUBTITLES="subtitles""# };
        // A player starts with the first, so the lightest leads.
        for Rendition { name, width, height, bitrate } in renditions.iter().rev() {
            // A tenth more is the container's.
            let bandwidth = (bitrate + if self.has_audio { AUDIO_BITRATE } else { 0 }) / 10 * 11;
            let _ = writeln!(
                text,
                "#EXT-X-STREAM-INF:BANDWIDTH={bandwidth},RESOLUTION={width}x{height}{group}\n{name}.m3u8?{query}"
            );
        }
        text
    }

    /// The whole file is its one segment.
    pub fn subtitle_playlist(&self, address: &str) -> String {
        let (seconds, whole) =
            (self.duration_ms as f64 / 1_000.0, self.duration_ms.div_ceil(1_000));
        format!(
            "#EXTM3U\n#EXT-X-VERSION:3\n#EXT-X-TARGETDURATION:{whole}\n#EXT-X-PLAYLIST-TYPE:VOD\n#EXTINF:{seconds:.3},\n{address}\n#EXT-X-ENDLIST\n"
        )
    }
}

/// A stored playlist, with an address in place of each segment's name.
pub fn with_addresses<E>(
    playlist: &str,
    address_of: impl Fn(&str) -> Result<String, E>,
) -> Result<String, E> {
    let lines = playlist.lines().map(str::trim).filter(|line| !line.is_empty());
    lines
        .map(|line| {
            Ok(if line.starts_with('#') { line.to_owned() } else { address_of(line)? } + "\n")
        })
        .collect()
}

/// What its segments add up to, which is true even of a file that did not know its own length.
pub fn duration_ms_of(playlist: &str) -> u64 {
    let seconds = playlist
        .lines()
        .filter_map(|line| line.strip_prefix("#EXTINF:")?.split(',').next()?.parse::<f64>().ok());
    (seconds.sum::<f64>() * 1_000.0).round() as u64
}
