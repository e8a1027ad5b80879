//! Reads and writes the HLS playlists of a transcoded video.

use m3u8_rs::{
    AlternativeMedia, AlternativeMediaType, MasterPlaylist, MediaPlaylist, MediaPlaylistType,
    MediaSegment, Resolution, VariantStream,
};

use crate::catalog::video::{AUDIO_BITRATE, Rendition, Stream, Track};

const HLS_VERSION: usize = 3;
const SUBTITLE_GROUP: &str = "subtitles";
const AAC_CODEC: &str = "mp4a.40.2";
/// The language of subtitles whose language nobody gave.
pub const UNKNOWN_LANGUAGE: &str = "und";

/// The renditions that a master playlist lists.
#[derive(Clone, Copy)]
pub enum Variants {
    All,
    /// Only the 9:16 crop.
    Portrait,
}

/// Lists the renditions and the subtitle `tracks`. `track_url` is given a track's index.
pub fn master_playlist(
    stream: &Stream,
    variants: Variants,
    tracks: &[Track],
    rendition_url: impl Fn(&Rendition) -> String,
    track_url: impl Fn(usize) -> String,
) -> String {
    let renditions = match variants {
        Variants::All => stream.renditions.as_slice(),
        Variants::Portrait => stream.feed.as_slice(),
    };
    let subtitles = if tracks.is_empty() { None } else { Some(SUBTITLE_GROUP.to_owned()) };
    let mut playlist = MasterPlaylist {
        version: Some(HLS_VERSION),
        independent_segments: true,
        alternatives: subtitle_entries(tracks, track_url),
        ..MasterPlaylist::default()
    };
    // A player starts with the first variant, so the smallest comes first.
    for rendition in renditions.iter().rev() {
        playlist.variants.push(VariantStream {
            uri: rendition_url(rendition),
            subtitles: subtitles.clone(),
            ..describe(rendition, stream.has_audio)
        });
    }
    to_text(|text| playlist.write_to(text))
}

fn describe(rendition: &Rendition, has_audio: bool) -> VariantStream {
    let resolution = Resolution { width: rendition.width.into(), height: rendition.height.into() };
    let mut variant = VariantStream { resolution: Some(resolution), ..VariantStream::default() };
    let Some(measured) = &rendition.measured else {
        let audio_bitrate = if has_audio { AUDIO_BITRATE } else { 0 };
        // The container adds about a tenth.
        variant.bandwidth = u64::from(rendition.bitrate + audio_bitrate) / 10 * 11;
        return variant;
    };
    variant.bandwidth = measured.peak_bitrate;
    variant.average_bandwidth = Some(measured.average_bitrate);
    if let Some(video_codec) = &measured.video_codec {
        let codecs =
            if has_audio { format!("{video_codec},{AAC_CODEC}") } else { video_codec.clone() };
        variant.codecs = Some(codecs);
    }
    variant
}

fn subtitle_entries(tracks: &[Track], url: impl Fn(usize) -> String) -> Vec<AlternativeMedia> {
    let mut entries: Vec<AlternativeMedia> = Vec::new();
    for (index, Track { language, label, .. }) in tracks.iter().enumerate() {
        let default_name =
            if language == UNKNOWN_LANGUAGE { "Subtitles" } else { language.as_str() };
        // HLS cannot escape a quote in a name, and requires the names in a group to differ.
        let mut name = label.as_deref().unwrap_or(default_name).replace('"', "'");
        if entries.iter().any(|entry| entry.name == name) {
            name = format!("{name} {}", index + 1);
        }
        entries.push(AlternativeMedia {
            media_type: AlternativeMediaType::Subtitles,
            uri: Some(url(index)),
            group_id: SUBTITLE_GROUP.to_owned(),
            language: Some(language.clone()),
            name,
            autoselect: true,
            ..AlternativeMedia::default()
        });
    }
    entries
}

/// A playlist whose only segment is the whole subtitle file at `url`.
pub fn subtitle_playlist(stream: &Stream, url: String) -> String {
    let duration = stream.duration_ms as f32 / 1_000.0;
    let playlist = MediaPlaylist {
        version: Some(HLS_VERSION),
        target_duration: stream.duration_ms.div_ceil(1_000),
        playlist_type: Some(MediaPlaylistType::Vod),
        segments: vec![MediaSegment { uri: url, duration, ..MediaSegment::default() }],
        end_list: true,
        ..MediaPlaylist::default()
    };
    to_text(|text| playlist.write_to(text))
}

/// A rendition's playlist as the transcoder wrote it, which refers to files by their names.
pub struct StoredPlaylist(MediaPlaylist);

impl StoredPlaylist {
    pub fn parse(file: &[u8]) -> Option<Self> {
        m3u8_rs::parse_media_playlist_res(file).ok().map(Self)
    }

    /// Adds up the segments. This is right even if the source file misstated its own length.
    pub fn duration_ms(&self) -> u64 {
        let seconds: f64 = self.0.segments.iter().map(|segment| f64::from(segment.duration)).sum();
        (seconds * 1_000.0).round() as u64
    }

    /// Lists each segment's file name and its length in seconds.
    pub fn segments(&self) -> impl Iterator<Item = (&str, f64)> {
        self.0.segments.iter().map(|segment| (segment.uri.as_str(), f64::from(segment.duration)))
    }

    pub fn target_seconds(&self) -> f64 {
        self.0.target_duration as f64
    }

    /// Writes the playlist with each file's name replaced by its URL, in tags as well as segments.
    pub fn with_urls<E>(mut self, url_of: impl Fn(&str) -> Result<String, E>) -> Result<String, E> {
        for segment in &mut self.0.segments {
            segment.uri = url_of(&segment.uri)?;
            if let Some(map) = &mut segment.map {
                map.uri = url_of(&map.uri)?;
            }
            if let Some(key) = &mut segment.key
                && let Some(name) = &key.uri
            {
                key.uri = Some(url_of(name)?);
            }
        }
        Ok(to_text(|text| self.0.write_to(text)))
    }
}

fn to_text(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> String {
    let mut text = Vec::new();
    // Writing to a vector cannot fail.
    let _ = write(&mut text);
    String::from_utf8_lossy(&text).into_owned()
}

#[cfg(test)]
mod tests {
    use super::StoredPlaylist;

    #[test]
    fn every_file_that_a_playlist_names_gets_a_url() {
        let stored = "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXT-X-MAP:URI=\"init.mp4\"\n\
            #EXTINF:2.002000,\na.ts\n#EXTINF:1.5,\nb.ts\n#EXT-X-ENDLIST\n";
        for stored in [stored.to_owned(), stored.replace('\n', "\r\n")] {
            let playlist = StoredPlaylist::parse(stored.as_bytes()).unwrap();
            assert_eq!(playlist.duration_ms(), 3_502);
            let signed = playlist.with_urls(|name| Ok::<_, ()>(format!("/{name}?signed"))).unwrap();
            for line in ["#EXT-X-MAP:URI=\"/init.mp4?signed\"", "/a.ts?signed", "/b.ts?signed"] {
                assert!(signed.lines().any(|written| written == line), "{signed}");
            }
            assert!(signed.ends_with("#EXT-X-ENDLIST\n"));
        }
    }
}
