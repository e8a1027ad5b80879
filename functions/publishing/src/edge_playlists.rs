//! Stores a video's master and subtitle playlists, so that the CDN can serve them.
//!
//! They name their files by relative URLs, which inherit the token in the playlist's own path. Their
//! names hold a hash of what they list, so a CDN never has a stale one.

use matinee_app::playback::{MASTER_PLAYLIST, PORTRAIT_PLAYLIST};
use matinee_base::handles;
use matinee_domain::{
    Fingerprint,
    catalog::video::{HostedMedia, Rendition, Stream, Track, base_name},
    playback::{edge_playlist_file, edge_playlist_key},
    publishing::hls::{self, Variants},
};
use matinee_store::{
    Result, Write,
    files::{Files, folder},
};

use crate::upload_files::SMALL_FILE_TIMEOUT;

handles! {
    pub struct EdgePlaylists {
        media: Files<folder::Media, Write>,
    }
}

impl EdgePlaylists {
    /// Writes the playlists, unless they are stored already, and records their version in `hosted`.
    pub async fn write(&self, hosted: &mut HostedMedia) -> Result<()> {
        let Some(stream) = &hosted.stream else {
            hosted.playlist_version = None;
            return Ok(());
        };
        let contents = serde_json::json!([stream, hosted.tracks]).to_string();
        let version = format!("{:016x}", Fingerprint::of(&contents).0);
        if hosted.playlist_version.as_ref() == Some(&version) {
            return Ok(());
        }
        for (name, text) in playlists(stream, &hosted.tracks, &version) {
            let key = edge_playlist_key(&stream.folder, &name, &version);
            self.media.write(&key, text.into(), SMALL_FILE_TIMEOUT).await?;
        }
        hosted.playlist_version = Some(version);
        Ok(())
    }
}

/// Returns each playlist's name and text.
fn playlists(stream: &Stream, tracks: &[Track], version: &str) -> Vec<(String, String)> {
    let master = |variants: Variants| {
        let track_url = |index| edge_playlist_file(&subtitles_name(index), version);
        hls::master_playlist(stream, variants, tracks, Rendition::playlist_file, track_url)
    };
    let mut playlists = vec![(MASTER_PLAYLIST.to_owned(), master(Variants::All))];
    if stream.feed.is_some() {
        playlists.push((PORTRAIT_PLAYLIST.to_owned(), master(Variants::Portrait)));
    }
    for (index, track) in tracks.iter().enumerate() {
        let url = format!("../{}", base_name(&track.file));
        playlists.push((subtitles_name(index), hls::subtitle_playlist(stream, url)));
    }
    playlists
}

fn subtitles_name(index: usize) -> String {
    format!("subtitles-{index}")
}
