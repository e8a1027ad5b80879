//! `play`: checks that a viewer may play a video, and returns its expiring URLs.
//!
//! It reads the video and the viewer's purchases afresh, so a takedown or a refund applies at once.

use std::sync::Arc;

use chrono::{DateTime, SubsecRound, TimeDelta, Utc};
use matinee_app::{
    cards::{Card, CardLoader, VideoBatch},
    gone::GoneVideos,
    visible_videos::VisibleVideos,
};
use matinee_base::{Clock, handles, metrics::Metric};
use matinee_domain::{
    CdnId, UserId, VideoId,
    catalog::{
        drama::Drama,
        video::{Media, Subtitle, Track, Video},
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
    signed_tokens::{PlaybackAudience, ScopedTokenSigner, SearchAccess, TokenScope},
};
use matinee_store::{
    Read, interactions::history::WatchRecords, operations::settings::SettingsStore, wallet::Ledger,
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
    struct Play {
        clock: Clock,
        settings: SettingsStore<Read>,
        visible_videos: VisibleVideos,
        cards: CardLoader,
        signed_tokens: ScopedTokenSigner,
        cdn_selector: CdnSelector,
        watches: WatchRecords<Read>,
        gone: GoneVideos,
        ledger: Ledger<Read>,
    }
}

#[derive(Default, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Playback {
    /// The URL to play, which needs no header and no cookie. It is `null` for a comic.
    #[schema(required)]
    url: Option<String>,
    /// When the URLs expire. It is `null` if they do not.
    #[schema(required)]
    expires_at: Option<DateTime<Utc>>,
    /// The CDN that serves `url`. Name it in a playback report.
    #[serde(skip_serializing_if = "Option::is_none")]
    cdn: Option<CdnId>,
    /// A URL of the same video on another CDN.
    #[serde(skip_serializing_if = "Option::is_none")]
    backup_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    backup_cdn: Option<CdnId>,
    /// A URL of the 9:16 crop that the feed plays. Only a trailer or a first episode has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    feed_url: Option<String>,
    #[serde(flatten)]
    media: Media,
    /// Where the viewer stopped watching. It is absent if they finished the video.
    #[serde(skip_serializing_if = "Option::is_none")]
    position_ms: Option<u64>,
    /// The next episode's card, which says whether it is locked.
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<Card>,
}

/// Get the URLs that play a video
#[utoipa::path(
    post, path = "/v1/videos/{id}/play", tag = "Playback", security((), ("viewer" = [])),
    params(("id" = VideoId, Path), SearchAccess), request_body = SearchAccess,
    responses((status = 200, body = Playback), (status = 402, description = "It is locked; `unlock` says what opens it"), (status = 410, description = "The viewer unlocked it, and its drama has gone offline")),
)]
async fn play_video(
    State(play): State<Arc<Play>>,
    viewer: Option<Viewer>,
    base_url: ApiBaseUrl,
    Id(id): Id<VideoId>,
    Query(in_query): Query<SearchAccess>,
    Body(in_body): Body<SearchAccess>,
) -> Reply<Playback> {
    let viewer = viewer.as_ref().map(|Viewer(id)| id);
    let search_token = in_body.search_access_token.or(in_query.search_access_token);
    let surface = play.signed_tokens.surface(search_token.as_deref(), viewer, &id);
    let found = play.visible_videos.for_viewer(&id, surface, viewer, &play.cards).await?;
    let Some((video, context)) = found else {
        return play.play_hidden(&id, viewer, base_url).await;
    };
    let drama = context.drama_of(&video.listing);
    play.check_entitlement(viewer, &video, drama).await?;
    let is_hidden_purchase = context.creators.purchased.contains(&id);
    let audience =
        if is_hidden_purchase { PlaybackAudience::Buyer } else { PlaybackAudience::Public };
    let (position_ms, playback, next) = futures::join!(
        play.position_ms(viewer, &id),
        play.playback(&video, drama, base_url, audience),
        play.next_episode(viewer, &video, &context, surface)
    );
    let playback = playback?;
    Metric::Plays.count();
    Ok(Json(Playback { position_ms, next, ..playback }))
}

/// Get the URLs that play a video, whatever its price or status
#[utoipa::path(
    post, path = "/v1/admin/videos/{id}/play", tag = "Videos", security(("staff" = ["editor", "reviewer"])),
    params(("id" = VideoId, Path)), responses((status = 200, body = Playback)),
)]
async fn preview_video(
    State(play): State<Arc<Play>>,
    base_url: ApiBaseUrl,
    Id(id): Id<VideoId>,
) -> Reply<Playback> {
    let video = play.visible_videos.catalog.video(&id).await?;
    let video = video.ok_or_else(|| Problem::not_found("video"))?;
    Ok(Json(play.playback(&video, None, base_url, PlaybackAudience::Staff).await?))
}

/// An author may play their own transcoded video while others cannot see it. An episode is excluded,
/// because staff decide who sees a drama.
fn is_playable_by_author(video: &Video, viewer: &UserId) -> bool {
    video.content.author_id.as_ref() == Some(viewer)
        && video.listing.drama_id.is_none()
        && video.hosted.stream.is_some()
}

impl Play {
    /// Answers for a video that the public cannot see.
    async fn play_hidden(
        &self,
        id: &VideoId,
        viewer: Option<&UserId>,
        base_url: ApiBaseUrl,
    ) -> Reply<Playback> {
        if let Some((video, _)) = self.visible_videos.on_surface(id, Surface::Owner).await?
            && viewer.is_some_and(|viewer| is_playable_by_author(&video, viewer))
        {
            return Ok(Json(
                self.playback(&video, None, base_url, PlaybackAudience::Author).await?,
            ));
        }
        match self.gone.reason(viewer, id).await? {
            Some(reason) => Err(reason.into()),
            None => Err(Problem::not_found("video")),
        }
    }

    /// The viewer's purchases are read only if the video is not free.
    async fn check_entitlement(
        &self,
        viewer: Option<&UserId>,
        video: &Video,
        drama: Option<&Drama>,
    ) -> Result<(), Problem> {
        let Video { id, listing, content, .. } = video;
        let pricing = drama.map(|drama| &drama.details);
        let judge = |entitlements: ViewerEntitlements<'_>| {
            entitlement(listing.kind, content, pricing, entitlements.access(id))
        };
        let Entitlement::Locked(unlock) = judge(ViewerEntitlements::not_loaded(viewer)) else {
            return Ok(());
        };
        let Some(viewer) = viewer else { return Err(Problem::video_locked(unlock)) };

        let scopes = Unlocks::scopes_of(id, listing, &video.former_scopes);
        let Entitlement::Locked(unlock) = judge(self.cards.entitlements.of(viewer, scopes).await?)
        else {
            return Ok(());
        };
        // The viewer may have bought the video while it was in a drama that it no longer records.
        if video.may_have_moved() {
            let scopes = self.ledger.scopes_holding(viewer, std::slice::from_ref(id)).await?;
            if !scopes.is_empty()
                && judge(self.cards.entitlements.of(viewer, scopes).await?) == Entitlement::Granted
            {
                return Ok(());
            }
        }
        Err(Problem::video_locked(unlock))
    }

    /// Builds the reply, with signed URLs for whatever is in the stack's own bucket.
    async fn playback(
        &self,
        video: &Video,
        drama: Option<&Drama>,
        ApiBaseUrl(base_url): ApiBaseUrl,
        audience: PlaybackAudience,
    ) -> Result<Playback, Problem> {
        let id = &video.id;
        let hosted = &video.hosted;
        let mut playback = Playback {
            url: video.content.play_url.clone(),
            media: video.media.clone(),
            ..Playback::default()
        };
        if hosted.stream.is_none() && hosted.tracks.is_empty() {
            return Ok(playback);
        }
        let settings = self.settings.recent().await?;
        let duration_ms = hosted.stream.as_ref().map_or(0, |stream| stream.duration_ms as i64);
        let ttl = TimeDelta::minutes(settings.playback.address_minutes.into())
            + TimeDelta::milliseconds(duration_ms);
        let expires_at = (self.clock.now() + ttl).trunc_subsecs(0);
        let cdns = self.cdn_selector.count_play_and_rank(video, drama, &settings.playback).await;
        let primary = cdns.first().ok_or_else(|| Problem::internal("there is no CDN"))?;

        for Track { language, label, file } in hosted.tracks.iter().cloned() {
            let url = primary.signed_url(&file, expires_at).map_err(Problem::internal)?;
            playback.media.subtitles.push(Subtitle { language, label, url });
        }
        let Some(stream) = &hosted.stream else { return Ok(playback) };
        let playlist_url = |name: &str, cdn: &CdnId| {
            let scope = TokenScope::Playback(id, cdn, audience);
            let token = self.signed_tokens.issue_until(&scope, expires_at);
            format!("{base_url}/v1/videos/{id}/hls/{name}.m3u8?cdn={cdn}&ticket={token}")
        };
        playback.url = Some(playlist_url(MASTER, &primary.id));
        playback.expires_at = Some(expires_at);
        playback.cdn = Some(primary.id.clone());
        if let Some(backup) = cdns.get(1) {
            playback.backup_url = Some(playlist_url(MASTER, &backup.id));
            playback.backup_cdn = Some(backup.id.clone());
        }
        if stream.feed.is_some() {
            playback.feed_url = Some(playlist_url(PORTRAIT, &primary.id));
        }
        Ok(playback)
    }

    /// The position is only a hint, so a failure to read it does not stop the play.
    async fn position_ms(&self, viewer: Option<&UserId>, video: &VideoId) -> Option<u64> {
        match self.watches.get((viewer?, video)).await {
            Ok(Some(watch)) if watch.can_be_continued() => Some(watch.position_ms()),
            Ok(_) => None,
            Err(error) => {
                tracing::warn!(%error, "could not read a position");
                None
            }
        }
    }

    /// The next episode is only a hint, so a failure to read it does not stop the play.
    async fn next_episode(
        &self,
        viewer: Option<&UserId>,
        video: &Video,
        context: &VisibilityContext,
        surface: Surface,
    ) -> Option<Card> {
        let drama = context.drama_of(&video.listing)?;
        let (next, _) = drama
            .released_episodes(self.clock.now())
            .find(|(entry, _)| Some(entry.number) > video.content.episode_number)?;
        let ids = [next.id.clone()];
        let mut video_batch = VideoBatch::with_purchases(viewer);
        video_batch.context = context.clone();
        if let Err(error) = self.cards.load(&mut video_batch, &ids).await {
            tracing::warn!(%error, "could not read the next episode");
            return None;
        }
        self.cards.present(video_batch, &ids, surface).await.pop()
    }
}
