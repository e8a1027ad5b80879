//! Reads and writes the HLS playlists of a transcoded video.

use m3u8_rs::{
    AlternativeMedia, AlternativeMediaType, MasterPlaylist, MediaPlaylist, MediaPlaylistType,
    MediaSegment, Resolution, VariantStream,
};

use crate::catalog::video::{AUDIO_BITRATE, Rendition, Stream, Track};

const HLS_VERSION: usize = 3;
const SUBTITLE_GROUP: &str = "subtitles";

/// Lists `renditions` and subtitle `tracks`. `query` is added to the URL of each of their playlists.
pub fn master_playlist(
    stream: &Stream,
    renditions: &[Rendition],
    tracks: &[Track],
    query: &str,
) -> String {
    let audio_bitrate = if stream.has_audio { AUDIO_BITRATE } else { 0 };
    let subtitles = if tracks.is_empty() { None } else { Some(SUBTITLE_GROUP.to_owned()) };
    let mut variants = Vec::new();
    // A player starts with the first variant, so the smallest comes first.
    for rendition in renditions.iter().rev() {
        variants.push(VariantStream {
            uri: format!("{}.m3u8?{query}", rendition.name),
            // The container adds about a tenth.
            bandwidth: u64::from(rendition.bitrate + audio_bitrate) / 10 * 11,
            resolution: Some(Resolution {
                width: rendition.width.into(),
                height: rendition.height.into(),
            }),
            subtitles: subtitles.clone(),
            ..VariantStream::default()
        });
    }
    let playlist = MasterPlaylist {
        version: Some(HLS_VERSION),
        independent_segments: true,
        variants,
        alternatives: subtitle_entries(tracks, query),
        ..MasterPlaylist::default()
    };
    to_text(|text| playlist.write_to(text))
}

fn subtitle_entries(tracks: &[Track], query: &str) -> Vec<AlternativeMedia> {
    let mut entries: Vec<AlternativeMedia> = Vec::new();
    for (index, Track { language, label, .. }) in tracks.iter().enumerate() {
        // HLS cannot escape a quote in a name, and requires the names in a group to differ.
        let mut name = label.as_ref().unwrap_or(language).replace('"', "'");
        if entries.iter().any(|entry| entry.name == name) {
            name = format!("{name} {}", index + 1);
        }
        entries.push(AlternativeMedia {
            media_type: AlternativeMediaType::Subtitles,
            uri: Some(format!("subtitles-{index}.m3u8?{query}")),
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
