//! The forms of URL that carry a playback token.

use chrono::{DateTime, SubsecRound, TimeDelta, Utc};
use matinee_base::{Clock, handles};
use matinee_domain::{
    VideoId,
    catalog::video::base_name,
    playback::{EDGE_FOLDER, edge_playlist_key},
    settings::PlaybackSettings,
};
use matinee_store::public_media::PublicMedia;

use super::token::{PlaybackToken, PlaybackTokenKey};

/// The name of the playlist that lists every rendition.
pub const MASTER_PLAYLIST: &str = "master";
/// The name of the playlist that lists only the 9:16 crop.
pub const PORTRAIT_PLAYLIST: &str = "portrait";

handles! {
    pub struct PlaybackSigner {
        clock: Clock,
        key: PlaybackTokenKey,
        public: PublicMedia,
    }
}

impl PlaybackSigner {
    /// The time that is `lifetime` from now, in the whole seconds that a URL can hold.
    pub fn expiry_after(&self, lifetime: TimeDelta) -> DateTime<Utc> {
        (self.clock.now() + lifetime).trunc_subsecs(0)
    }

    /// When a check that was made just now stops being trusted.
    pub fn checked_until(&self, settings: &PlaybackSettings) -> DateTime<Utc> {
        self.expiry_after(settings.takedown_delay())
    }

    pub fn sign(&self, token: PlaybackToken) -> PlaybackUrls<'_> {
        PlaybackUrls { text: self.key.sign(&token), token, public: &self.public }
    }

    pub fn verify(&self, text: &str, video: &VideoId) -> Option<PlaybackToken> {
        self.key.verify(text, video, self.clock.now())
    }
}

/// Makes the URLs of one signed token. A `key` is a file's key in the bucket's `media` folder.
pub struct PlaybackUrls<'a> {
    pub token: PlaybackToken,
    text: String,
    public: &'a PublicMedia,
}

impl PlaybackUrls<'_> {
    /// The query that opens the video's playlists at the API.
    pub fn query(&self) -> String {
        format!("cdn={}&ticket={}", self.token.cdn, self.text)
    }

    pub fn api_playlist(&self, name: &str) -> String {
        let PlaybackToken { api_url, video, .. } = &self.token;
        format!("{api_url}/v1/videos/{video}/hls/{name}.m3u8?{}", self.query())
    }

    /// The API checks the token afresh at this URL, and redirects to the file.
    pub fn api_file(&self, key: &str) -> String {
        let PlaybackToken { api_url, video, .. } = &self.token;
        let name = base_name(key);
        format!("{api_url}/v1/videos/{video}/files/{name}?ticket={}", self.text)
    }

    /// The playlist at the stack's own CDN, or at the API if there is no `version` of it stored.
    pub fn playlist(&self, name: &str, stream_folder: &str, version: Option<&str>) -> String {
        match version {
            Some(version) => self.edge_file(&edge_playlist_key(stream_folder, name, version)),
            None => self.api_playlist(name),
        }
    }

    /// The token is in the path, so the files that a playlist names inherit it.
    pub fn edge_file(&self, key: &str) -> String {
        self.public.url(&format!("{EDGE_FOLDER}/{}/{key}", self.text))
    }

    /// The token is in the query, so an app that caches segments by their paths can reuse them.
    pub fn edge_file_with_query(&self, key: &str) -> String {
        self.public.url(&format!("{EDGE_FOLDER}/{key}?ticket={}", self.text))
    }
}
