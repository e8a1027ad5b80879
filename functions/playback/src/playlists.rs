//! `playlists`: serves a video's HLS playlists, with every URL in them signed.
//!
//! A player sends no header, and a segment's URL does not inherit its playlist's query. So the signed
//! token is written into each playlist's URL, and a CDN's signature into each segment's.

use std::{sync::Arc, time::Duration};

use axum::{http::header, response::IntoResponse};
use chrono::{DateTime, Utc};
use matinee_app::visible_videos::VisibleVideos;
use matinee_base::handles;
use matinee_domain::{
    CdnId, VideoId,
    catalog::{
        video::{HostedMedia, Stream, Video},
        visibility::Surface,
    },
    publishing::hls::{self, StoredPlaylist},
};
use matinee_providers::cdn::{Cdn, Cdns};
use matinee_runtime::{
    Function,
    http::{ErrorCode, Path, Problem, Query, Routes, State, routes},
    signed_tokens::{PlaybackAudience, ScopedTokenSigner, TokenScope},
};
use matinee_store::{
    Read,
    files::{Files, folder},
};
use serde::Deserialize;
use utoipa::IntoParams;

pub fn function() -> Function {
    Function::endpoint("playlists", Routes::new().routes(routes!(get_playlist)))
}

/// The name of the playlist that lists every rendition.
pub(crate) const MASTER: &str = "master";
/// The name of the playlist that lists only the 9:16 crop.
pub(crate) const PORTRAIT: &str = "portrait";
const READ_TIMEOUT: Duration = Duration::from_secs(3);

handles! {
    struct Playlists {
        visible_videos: VisibleVideos,
        signed_tokens: ScopedTokenSigner,
        cdns: Cdns,
        files: Files<folder::Media, Read>,
    }
}

#[derive(Deserialize)]
struct PlaylistPath {
    id: VideoId,
    name: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct PlaylistQuery {
    /// The CDN that the playlist's segments come from.
    cdn: Option<String>,
    /// The signed token that `play` issued for this video and CDN.
    ticket: Option<String>,
}

/// What a valid token allows.
struct Access<'a> {
    cdn: &'a Cdn,
    audience: PlaybackAudience,
    expires_at: DateTime<Utc>,
    /// The query that gives the same access to the video's other playlists.
    query: String,
}

impl Access<'_> {
    fn signed_url(&self, file: &str) -> Result<String, Problem> {
        self.cdn.signed_url(file, self.expires_at).map_err(Problem::internal)
    }
}

/// Read a playlist
///
/// A player reaches this route through the `url` that `play` returned. Do not build such a URL yourself.
#[utoipa::path(
    get, path = "/v1/videos/{id}/hls/{name}", tag = "Playback", security(()),
    params(("id" = VideoId, Path), ("name" = String, Path), PlaylistQuery),
    responses((status = 200, body = String, content_type = "application/vnd.apple.mpegurl"), (status = 403, description = "The address has expired, or is not as it was given")),
)]
async fn get_playlist(
    State(playlists): State<Arc<Playlists>>,
    Path(PlaylistPath { id, name }): Path<PlaylistPath>,
    Query(query): Query<PlaylistQuery>,
) -> Result<impl IntoResponse, Problem> {
    let Some(access) = playlists.verify(&id, query) else {
        let detail = "The address has expired, or is not as it was given. Call play again.";
        return Err(Problem::new(ErrorCode::AddressInvalid, detail));
    };
    let video = playlists.load_video(&id, access.audience).await?.ok_or_else(not_found)?;
    let name = name.strip_suffix(".m3u8").ok_or_else(not_found)?;
    let text = playlists.render(&video.hosted, name, &access).await?;
    let headers = [
        (header::CONTENT_TYPE, "application/vnd.apple.mpegurl"),
        (header::CACHE_CONTROL, "private, no-store"),
    ];
    Ok((headers, text))
}

fn not_found() -> Problem {
    Problem::not_found("playlist")
}

impl Playlists {
    /// A token does not say which audience it was issued for, so each is tried.
    fn verify(&self, id: &VideoId, query: PlaylistQuery) -> Option<Access<'_>> {
        let cdn_id: CdnId = query.cdn?.parse().ok()?;
        let cdn = self.cdns.get(&cdn_id)?;
        let token = query.ticket?;
        for audience in [
            PlaybackAudience::Public,
            PlaybackAudience::Buyer,
            PlaybackAudience::Author,
            PlaybackAudience::Staff,
        ] {
            let scope = TokenScope::Playback(id, &cdn_id, audience);
            if let Some(expires_at) = self.signed_tokens.valid_until(&token, &scope) {
                let query = format!("cdn={cdn_id}&ticket={token}");
                return Some(Access { cdn, audience, expires_at, query });
            }
        }
        None
    }

    /// Returns the video if the audience may still see it, so that a takedown stops its playlists.
    async fn load_video(
        &self,
        id: &VideoId,
        audience: PlaybackAudience,
    ) -> Result<Option<Video>, Problem> {
        let videos = &self.visible_videos;
        // `play` has already checked where the viewer came from, so the widest surface is used.
        let found = match audience {
            PlaybackAudience::Public => videos.on_surface(id, Surface::Search).await?,
            PlaybackAudience::Buyer => videos.for_buyer(id, Surface::Search).await?,
            PlaybackAudience::Author => videos.on_surface(id, Surface::Owner).await?,
            PlaybackAudience::Staff => return Ok(videos.catalog.video(id).await?),
        };
        Ok(found.map(|(video, _)| video))
    }

    async fn render(
        &self,
        hosted: &HostedMedia,
        name: &str,
        access: &Access<'_>,
    ) -> Result<String, Problem> {
        let stream = hosted.stream.as_ref().ok_or_else(not_found)?;
        let tracks = &hosted.tracks;
        if name == MASTER {
            return Ok(hls::master_playlist(stream, &stream.renditions, tracks, &access.query));
        }
        if name == PORTRAIT && stream.feed.is_some() {
            return Ok(hls::master_playlist(stream, stream.feed.as_slice(), tracks, &access.query));
        }
        if let Some(index) = name.strip_prefix("subtitles-") {
            let index: usize = index.parse().map_err(|_| not_found())?;
            let track = tracks.get(index).ok_or_else(not_found)?;
            return Ok(hls::subtitle_playlist(stream, access.signed_url(&track.file)?));
        }
        self.render_rendition(stream, name, access).await
    }

    async fn render_rendition(
        &self,
        stream: &Stream,
        name: &str,
        access: &Access<'_>,
    ) -> Result<String, Problem> {
        let mut renditions = stream.renditions.iter().chain(&stream.feed);
        let rendition =
            renditions.find(|rendition| rendition.name == name).ok_or_else(not_found)?;
        let key = format!("{}/{}", stream.folder, rendition.playlist_file());
        let file = self.files.read(&key, READ_TIMEOUT).await?.ok_or_else(not_found)?;
        let playlist = StoredPlaylist::parse(&file)
            .ok_or_else(|| Problem::internal(format!("{key} is not a playlist")))?;
        playlist.with_urls(|segment| access.signed_url(&format!("{}/{segment}", stream.folder)))
    }
}
