//! `play`: what plays a video, for one who may. It reads the video and what the viewer owns as of now.

use std::sync::Arc;

use chrono::{DateTime, SubsecRound, TimeDelta, Utc};
use matinee_app::{
    cards::{Card, Cards, VideoBatch},
    gone::GoneVideos,
    visible_videos::VisibleVideos,
};
use matinee_base::{Clock, handles, metrics::Metric};
use matinee_domain::{
    CdnId, UserId, VideoId,
    catalog::{
        drama::Drama,
        video::{Hosted, Media, Subtitle, Track, Video},
        visibility::{Surface, VisibilityContext},
    },
    wallet::{
        entitlement::{Entitlement, entitlement},
        unlocks::{Unlocks, ViewerEntitlements},
    },
};
use matinee_runtime::{
    Function,
    http::{ApiBaseUrl, Body, Id, Json, Problem, Query, Reply, Routes, State, Viewer, routes},
    signed_tokens::{PlaybackAudience, SearchAccess, SignedTokens, TokenScope},
};
use matinee_store::{
    Read, interactions::history::Watches, operations::settings::SettingsStore, wallet::Ledger,
};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    cdn_selector::CdnSelector,
    playlists::{MASTER, PORTRAIT},
};

pub fn function() -> Function {
    Function::endpoint(
        "play",
        Routes::new().routes(routes!(play_video)).routes(routes!(preview_video)),
    )
}

handles! {
    struct Player {
        clock: Clock,
        settings: SettingsStore<Read>,
        visible_videos: VisibleVideos,
        cards: Cards,
        signed_tokens: SignedTokens,
        cdn_selector: CdnSelector,
        watches: Watches<Read>,
        gone: GoneVideos,
        ledger: Ledger<Read>,
    }
}

#[derive(Default, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Playback {
    /// It needs no header and no cookie. `null` for a comic.
    #[schema(required)]
    url: Option<String>,
    /// `null` for an address that does not expire.
    #[schema(required)]
    expires_at: Option<DateTime<Utc>>,
    /// The host that `url` leads to, for a playback report.
    #[serde(skip_serializing_if = "Option::is_none")]
    cdn: Option<CdnId>,
    /// The same video on another host.
    #[serde(skip_serializing_if = "Option::is_none")]
    backup_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    backup_cdn: Option<CdnId>,
    /// Cut to 9:16, for a drama's trailer or first episode in the feed.
    #[serde(skip_serializing_if = "Option::is_none")]
    feed_url: Option<String>,
    #[serde(flatten)]
    media: Media,
    /// Where the viewer left off, unless they finished it.
    #[serde(skip_serializing_if = "Option::is_none")]
    position_ms: Option<u64>,
    /// The episode after this one, with whether it is locked.
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<Card>,
}

/// Get what plays a video
#[utoipa::path(
    post, path = "/v1/videos/{id}/play", tag = "Playback", security((), ("viewer" = [])),
    params(("id" = VideoId, Path), SearchAccess), request_body = SearchAccess,
    responses((status = 200, body = Playback), (status = 402, description = "It is locked; `unlock` says what opens it"), (status = 410, description = "The viewer unlocked it, and its drama has gone offline")),
)]
async fn play_video(
    State(player): State<Arc<Player>>,
    viewer: Option<Viewer>,
    origin: ApiBaseUrl,
    Id(id): Id<VideoId>,
    Query(in_query): Query<SearchAccess>,
    Body(in_body): Body<SearchAccess>,
) -> Reply<Playback> {
    let viewer = viewer.as_ref().map(|Viewer(id)| id);
    let ticket = in_body.search_access_token.or(in_query.search_access_token);
    let surface = player.signed_tokens.surface(ticket.as_deref(), viewer, &id);
    let found = player.visible_videos.for_viewer(&id, surface, viewer, &player.cards).await?;
    let Some((video, context)) = found else {
        let own =
            player.visible_videos.on_surface(&id, Surface::Owner).await?.map(|(video, _)| video);
        let own = own.filter(|video| {
            // An episode's fate is its drama's, which is staff's to decide.
            viewer.is_some()
                && video.listing.drama_id.is_none()
                && video.content.author_id.as_ref() == viewer
                && video.hosted.stream.is_some()
        });
        if own.is_none()
            && let Some(gone) = player.gone.reason(viewer, &id).await?
        {
            return Err(gone.into());
        }
        return player.preview(own, origin, PlaybackAudience::Author).await;
    };
    let drama = context.drama_of(&video.listing);
    player.admit(viewer, &video, drama).await?;
    let is_hidden_purchase = context.creators.purchased.contains(&id);
    let audience =
        if is_hidden_purchase { PlaybackAudience::Buyer } else { PlaybackAudience::Public };
    let (position_ms, playback, next) = futures::join!(
        player.position_ms(viewer, &id),
        player.addresses(&video, drama, origin, audience),
        player.next(viewer, &video, &context, surface)
    );
    let playback = playback?;
    Metric::Plays.count();
    Ok(Json(Playback { position_ms, next, ..playback }))
}

/// Get what plays a video, whatever its price or status
#[utoipa::path(
    post, path = "/v1/admin/videos/{id}/play", tag = "Videos", security(("staff" = ["editor", "reviewer"])),
    params(("id" = VideoId, Path)), responses((status = 200, body = Playback)),
)]
async fn preview_video(
    State(player): State<Arc<Player>>,
    origin: ApiBaseUrl,
    Id(id): Id<VideoId>,
) -> Reply<Playback> {
    player
        .preview(player.visible_videos.catalog.video(&id).await?, origin, PlaybackAudience::Staff)
        .await
}

impl Player {
    async fn preview(
        &self,
        video: Option<Video>,
        origin: ApiBaseUrl,
        audience: PlaybackAudience,
    ) -> Reply<Playback> {
        let video = video.ok_or_else(|| Problem::not_found("video"))?;
        self.addresses(&video, None, origin, audience).await.map(Json)
    }

    async fn admit(
        &self,
        viewer: Option<&UserId>,
        video: &Video,
        drama: Option<&Drama>,
    ) -> Result<(), Problem> {
        let (Video { id, listing, content, .. }, pricing) =
            (video, drama.map(|drama| &drama.details));
        let judge = |entitlements: ViewerEntitlements<'_>| {
            entitlement(listing.kind, content, pricing, entitlements.access(id))
        };
        let verdict = match (judge(ViewerEntitlements::not_loaded(viewer)), viewer) {
            (Entitlement::Locked(_), Some(viewer)) => {
                let scopes = Unlocks::scopes_of(id, listing, &video.former_scopes);
                judge(self.cards.entitlements.of(viewer, scopes).await?)
            }
            (verdict, _) => verdict,
        };
        let Entitlement::Locked(unlock) = verdict else { return Ok(()) };
        if let Some(viewer) = viewer
            && video.may_have_moved()
        {
            let scopes = self.ledger.scopes_holding(viewer, std::slice::from_ref(id)).await?;
            if !scopes.is_empty()
                && judge(self.cards.entitlements.of(viewer, scopes).await?) == Entitlement::Granted
            {
                return Ok(());
            }
        }
        Err(Problem::locked(unlock))
    }

    async fn addresses(
        &self,
        video: &Video,
        drama: Option<&Drama>,
        ApiBaseUrl(origin): ApiBaseUrl,
        audience: PlaybackAudience,
    ) -> Result<Playback, Problem> {
        let (id, Hosted { stream, tracks, .. }) = (&video.id, &video.hosted);
        let mut playback = Playback {
            url: video.content.play_url.clone(),
            media: video.media.clone(),
            ..Playback::default()
        };
        if stream.is_none() && tracks.is_empty() {
            return Ok(playback);
        }
        let settings = self.settings.recent().await?;
        let length =
            TimeDelta::milliseconds(stream.as_ref().map_or(0, |stream| stream.duration_ms as i64));
        let expires_at = (self.clock.now()
            + TimeDelta::minutes(settings.playback.address_minutes.into())
            + length)
            .trunc_subsecs(0);
        let hosts = self.cdn_selector.hosts(video, drama, &settings.playback).await;
        let (first, backup) =
            (*hosts.first().ok_or_else(|| Problem::internal("there is no CDN"))?, hosts.get(1));

        for Track { language, label, file } in tracks.iter().cloned() {
            let url = first.signed_url(&file, expires_at).map_err(Problem::internal)?;
            playback.media.subtitles.push(Subtitle { language, label, url });
        }
        let Some(stream) = stream else { return Ok(playback) };
        let address = |name: &str, cdn: &CdnId| {
            let ticket = self
                .signed_tokens
                .issue_until(&TokenScope::Playback(id, cdn, audience), expires_at);
            format!("{origin}/v1/videos/{id}/hls/{name}.m3u8?cdn={cdn}&ticket={ticket}")
        };
        Ok(Playback {
            url: Some(address(MASTER, &first.id)),
            expires_at: Some(expires_at),
            cdn: Some(first.id.clone()),
            backup_url: backup.map(|cdn| address(MASTER, &cdn.id)),
            backup_cdn: backup.map(|cdn| cdn.id.clone()),
            feed_url: stream.feed.as_ref().map(|_| address(PORTRAIT, &first.id)),
            ..playback
        })
    }

    /// This and the next are only hints, so a failure to read one does not stop the play.
    async fn position_ms(&self, viewer: Option<&UserId>, video: &VideoId) -> Option<u64> {
        let watch = self.watches.get((viewer?, video)).await;
        let watch = watch
            .inspect_err(|error| tracing::warn!(%error, "could not read a position"))
            .ok()??;
        watch.can_be_continued().then(|| watch.position_ms())
    }

    async fn next(
        &self,
        viewer: Option<&UserId>,
        video: &Video,
        context: &VisibilityContext,
        surface: Surface,
    ) -> Option<Card> {
        let mut released = context.drama_of(&video.listing)?.released(self.clock.now());
        let ids = [released
            .find(|(slot, _)| Some(slot.number) > video.content.episode_number)?
            .0
            .id
            .clone()];
        let mut video_batch = VideoBatch::with_purchases(viewer);
        video_batch.context = context.clone();
        self.cards
            .load(&mut video_batch, &ids)
            .await
            .inspect_err(|error| tracing::warn!(%error, "could not read the next episode"))
            .ok()?;
        self.cards.present(video_batch, &ids, surface).await.pop()
    }
}
