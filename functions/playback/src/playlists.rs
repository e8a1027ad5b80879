//! `playlists`: a video's HLS playlists, with every address in them signed.
//!
//! A player sends nothing but the address, and a segment does not inherit its playlist's query. So
//! the ticket is written into each playlist's address, and a CDN's signature into each segment's.

use std::{sync::Arc, time::Duration};

use axum::{http::header, response::IntoResponse};
use matinee_app::visible_videos::VisibleVideos;
use matinee_base::handles;
use matinee_domain::{
    CdnId, VideoId,
    catalog::{
        video::{Hosted, with_addresses},
        visibility::Surface,
    },
};
use matinee_providers::cdn::Cdns;
use matinee_runtime::{
    Function,
    http::{ErrorCode, Path, Problem, Query, Routes, State, routes},
    signed_tokens::{PlaybackAudience, SignedTokens, TokenScope},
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

pub(crate) const MASTER: &str = "master";
pub(crate) const PORTRAIT: &str = "portrait";
const READ_WITHIN: Duration = Duration::from_secs(3);

handles! {
    struct Playlists {
        visible_videos: VisibleVideos,
        signed_tokens: SignedTokens,
        cdns: Cdns,
        files: Files<folder::Media, Read>,
    }
}

#[derive(Deserialize)]
struct Named {
    id: VideoId,
    name: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Signed {
    cdn: Option<String>,
    ticket: Option<String>,
}

/// Read a playlist
///
/// Players come here by the `url` that `play` gave. Build no such address yourself.
#[utoipa::path(
    get, path = "/v1/videos/{id}/hls/{name}", tag = "Playback", security(()),
    params(("id" = VideoId, Path), ("name" = String, Path), Signed),
    responses((status = 200, body = String, content_type = "application/vnd.apple.mpegurl"), (status = 403, description = "The address has expired, or is not as it was given")),
)]
async fn get_playlist(
    State(playlists): State<Arc<Playlists>>,
    Path(Named { id, name }): Path<Named>,
    Query(signed): Query<Signed>,
) -> Result<impl IntoResponse, Problem> {
    let admitted = || {
        let (cdn, ticket) =
            (playlists.cdns.get(&signed.cdn?.parse::<CdnId>().ok()?)?, signed.ticket?);
        let good_for = |audience| {
            Some((
                playlists
                    .signed_tokens
                    .valid_until(&ticket, &TokenScope::Playback(&id, &cdn.id, audience))?,
                audience,
            ))
        };
        let (expires_at, audience) = [
            PlaybackAudience::Public,
            PlaybackAudience::Buyer,
            PlaybackAudience::Author,
            PlaybackAudience::Staff,
        ]
        .into_iter()
        .find_map(good_for)?;
        Some((cdn, expires_at, audience, format!("cdn={}&ticket={ticket}", cdn.id)))
    };
    let (cdn, expires_at, audience, query) = admitted().ok_or_else(|| {
        Problem::new(
            ErrorCode::AddressInvalid,
            "The address has expired, or is not as it was given. Call play again.",
        )
    })?;
    let address = |file: &str| cdn.signed_url(file, expires_at).map_err(Problem::internal);
    let not_found = || Problem::not_found("playlist");

    let shown = async |surface| {
        playlists
            .visible_videos
            .on_surface(&id, surface)
            .await
            .map(|found| found.map(|(video, _)| video))
    };
    let video = match audience {
        // The widest scene: `play` has judged where the viewer came from, and this is for takedowns.
        PlaybackAudience::Public => shown(Surface::Search).await?,
        PlaybackAudience::Buyer => {
            playlists.visible_videos.for_buyer(&id, Surface::Search).await?.map(|(video, _)| video)
        }
        PlaybackAudience::Author => shown(Surface::Owner).await?,
        PlaybackAudience::Staff => playlists.visible_videos.catalog.video(&id).await?,
    };
    let video = video.ok_or_else(not_found)?;
    let Hosted { stream: Some(stream), tracks, .. } = &video.hosted else {
        return Err(not_found());
    };
    let name = name.strip_suffix(".m3u8").ok_or_else(not_found)?;
    let track =
        name.strip_prefix("subtitles-").and_then(|place| tracks.get(place.parse::<usize>().ok()?));
    let text = match (name, track) {
        (MASTER, _) => stream.master_playlist(&stream.renditions, tracks, &query),
        (PORTRAIT, _) if stream.feed.is_some() => {
            stream.master_playlist(stream.feed.as_slice(), tracks, &query)
        }
        (_, Some(track)) => stream.subtitle_playlist(&address(&track.file)?),
        _ => {
            let rendition = stream
                .renditions
                .iter()
                .chain(&stream.feed)
                .find(|one| one.name == name)
                .ok_or_else(not_found)?;
            let stored = playlists
                .files
                .read(&format!("{}/{}", stream.folder, rendition.playlist_file()), READ_WITHIN)
                .await?;
            with_addresses(&String::from_utf8_lossy(&stored.ok_or_else(not_found)?), |segment| {
                address(&format!("{}/{segment}", stream.folder))
            })?
        }
    };
    Ok((
        [
            (header::CONTENT_TYPE, "application/vnd.apple.mpegurl"),
            (header::CACHE_CONTROL, "private, no-store"),
        ],
        text,
    ))
}
