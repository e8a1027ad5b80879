//! Builds cards. A card is a video as one viewer sees it in a list, with their likes and locks.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use matinee_base::{Clock, handles};
use matinee_domain::{
    DramaId, ModuleId, UserId, VideoId,
    catalog::{
        drama::Drama,
        video::{Access, Content, ShownMedia, ShownVideo, VideoKind},
        visibility::Surface,
    },
    interactions::{counts::Counts, recent_reactions::ReactionFlags},
    playback::CardPlayback,
    wallet::{
        entitlement::{Entitlement, Unlock, effective_pricing, entitlement},
        unlocks::{Unlocks, ViewerEntitlements},
    },
    without_unsafe_bidi,
};
use matinee_store::{
    PageRequest, Paged, Result, catalog::video_batch::VideoLoader, wallet::EntitlementsReader,
};
use serde::Serialize;
use utoipa::ToSchema;

pub use matinee_store::catalog::video_batch::VideoBatch;

/// A video as one viewer sees it in a list.
#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Card {
    pub id: VideoId,
    pub kind: VideoKind,
    #[serde(flatten)]
    pub content: Content,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub module_id: Option<ModuleId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drama_id: Option<DramaId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drama: Option<DramaBrief>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pin_rank: Option<i64>,
    pub approved_at: Option<DateTime<Utc>>,
    #[serde(flatten)]
    pub counts: Counts,
    pub liked: bool,
    pub collected: bool,
    pub locked: bool,
    /// The ways to unlock the video. It is present only when the video is locked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unlock: Option<Unlock>,
    /// Whether the viewer can open the video now with a free view.
    pub can_use_free_trial: bool,
    /// Whether to show the free view badge. It equals `canUseFreeTrial`, unless
    /// `freeTrial.badgeEnabled` is off.
    pub show_free_trial_badge: bool,
    /// How many free views the viewer has left. It is 0 on the card of a free video.
    pub free_trial_remaining: u32,
    /// A URL that plays with no further call. It is present with `include=playback`, for a hosted
    /// video that is not locked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub playback: Option<CardPlayback>,
    #[serde(skip)]
    pub hosted: ShownMedia,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DramaBrief {
    pub id: DramaId,
    pub title: String,
    pub episode_count: usize,
}

impl Card {
    fn new(
        video: ShownVideo,
        drama: Option<&Drama>,
        entitlements: &ViewerEntitlements<'_>,
        reactions: ReactionFlags,
        now: DateTime<Utc>,
    ) -> Self {
        let ShownVideo { id, listing, mut content, hosted, baseline, tally, .. } = video;
        let video_access = entitlements.access(&id);
        let pricing = drama.map(|drama| &drama.details);
        let entitlement = entitlement(listing.kind, &content, pricing, video_access);
        let (access, coin_price) = effective_pricing(&content, pricing);
        content.access = Some(access);
        content.coin_price = coin_price;
        if let Some(Drama { details, .. }) = drama {
            content.cover_url = content.cover_url.or_else(|| details.cover_url.clone());
        }
        // A creator's text may have been stored before it was cleaned on the way in.
        if content.author_id.is_some() {
            content.title = without_unsafe_bidi(content.title);
            content.description = without_unsafe_bidi(content.description);
            content.tags = content.tags.into_iter().map(without_unsafe_bidi).collect();
        }
        if entitlement != Entitlement::Free {
            content.play_url = None;
        }
        let unlock = match entitlement {
            Entitlement::Locked(unlock) => Some(unlock),
            Entitlement::Free | Entitlement::Granted => None,
        };
        let can_use_free_trial = unlock.is_some_and(|unlock| unlock.free_trial);
        Self {
            id,
            kind: listing.kind,
            content,
            module_id: listing.module_id,
            drama_id: listing.drama_id,
            drama: drama.map(|drama| DramaBrief {
                id: drama.id.clone(),
                title: drama.details.title.clone(),
                episode_count: drama.episode_count(now),
            }),
            pin_rank: listing.pin_rank,
            approved_at: listing.approved_at,
            counts: tally.shown(baseline),
            liked: reactions.liked,
            collected: reactions.collected,
            locked: unlock.is_some(),
            unlock,
            can_use_free_trial,
            show_free_trial_badge: can_use_free_trial && entitlements.shows_badge,
            free_trial_remaining: if access == Access::Free {
                0
            } else {
                entitlements.free_views_left
            },
            playback: None,
            hosted,
        }
    }
}

handles! {
    /// A list loads its candidate videos into a [`VideoBatch`], chooses among them, and then calls
    /// [`CardLoader::present`] to turn its choice into cards.
    pub struct CardLoader {
        clock: Clock,
        pub loader: VideoLoader,
        pub entitlements: EntitlementsReader,
    }
}

impl CardLoader {
    /// Loads the videos into the batch. If the batch shows purchases, it also finds which of the
    /// hidden videos the viewer has bought.
    pub async fn load(&self, video_batch: &mut VideoBatch<'_>, ids: &[VideoId]) -> Result<()> {
        self.loader.load(video_batch, ids).await?;
        if !video_batch.shows_purchases {
            return Ok(());
        }
        let mut hidden = Vec::new();
        for video in ids.iter().filter_map(|id| video_batch.video(id)) {
            let creators = &video_batch.context.creators;
            if creators.is_hidden(video.content.author_id.as_ref())
                && !creators.purchased.contains(&video.id)
            {
                let scopes = Unlocks::scopes_of(&video.id, &video.listing, &video.former_scopes);
                hidden.push((&video.id, scopes));
            }
        }
        let purchased = self.purchased_among(video_batch.viewer, hidden).await?;
        video_batch.context.creators.purchased.extend(purchased);
        Ok(())
    }

    /// Returns the videos that the viewer has unlocked. Each comes with the scopes that may hold
    /// its unlock.
    pub(crate) async fn purchased_among(
        &self,
        viewer: Option<&UserId>,
        videos: Vec<(&VideoId, Vec<String>)>,
    ) -> Result<Vec<VideoId>> {
        let Some(viewer) = viewer else { return Ok(Vec::new()) };
        if videos.is_empty() {
            return Ok(Vec::new());
        }
        let scopes: Vec<String> = videos.iter().flat_map(|(_, scopes)| scopes.clone()).collect();
        let entitlements = self.entitlements.of(viewer, scopes).await?;
        let ids = videos.into_iter().map(|(id, _)| id);
        Ok(ids.filter(|id| entitlements.access(id).has_unlocked).cloned().collect())
    }

    /// Turns a list of ids into a page of cards. It reads further when videos are left out.
    pub async fn browse<Ids>(
        &self,
        viewer: Option<&UserId>,
        surface: Surface,
        page_request: PageRequest,
        ids: impl Fn(PageRequest) -> Ids,
    ) -> Result<Paged<Card>>
    where
        Ids: Future<Output = Result<Paged<VideoId>>>,
    {
        Paged::read_until_full(page_request, |page_request| async {
            let page = ids(page_request).await?;
            let page = self.attach_cards(VideoBatch::new(viewer), surface, page, |id| id).await?;
            Ok(page.map(|(_, card)| card))
        })
        .await
    }

    /// Pairs each entry of a page with its video's card, and drops the entries that are not shown.
    pub async fn attach_cards<T>(
        &self,
        mut video_batch: VideoBatch<'_>,
        surface: Surface,
        page: Paged<T>,
        video_of: fn(&T) -> &VideoId,
    ) -> Result<Paged<(T, Card)>> {
        let ids = Vec::from_iter(page.items().map(video_of).cloned());
        self.load(&mut video_batch, &ids).await?;
        let cards = self.present(video_batch, &ids, surface).await.into_iter();
        let mut cards = HashMap::<_, _>::from_iter(cards.map(|card| (card.id.clone(), card)));
        Ok(page.filter_map(|entry| cards.remove(video_of(&entry)).map(|card| (entry, card))))
    }

    /// Returns the cards of the given videos, in order. It leaves out any that are not loaded or
    /// not shown.
    pub async fn present(
        &self,
        mut video_batch: VideoBatch<'_>,
        ids: &[VideoId],
        surface: Surface,
    ) -> Vec<Card> {
        let (recent_reactions, entitlements) = futures::join!(
            self.recent_reactions(&video_batch, ids),
            self.entitlements(&video_batch, ids)
        );
        let now = self.clock.now();
        let mut cards = Vec::with_capacity(ids.len());
        for id in ids {
            if !video_batch.shows(id, surface, now) {
                continue;
            }
            let Some(video) = video_batch.take(id) else { continue };
            let drama = video_batch.context.drama_of(&video.listing);
            let reactions = recent_reactions.get(id).copied().unwrap_or_default();
            cards.push(Card::new(video, drama, &entitlements, reactions, now));
        }
        cards
    }

    /// Reads what the viewer owns, once for the whole page, and not at all if every video is free. If
    /// the read fails, their videos are shown as locked but still play.
    /// viewer owns is drawn as locked, and still plays.
    async fn entitlements<'a>(
        &self,
        video_batch: &VideoBatch<'a>,
        ids: &[VideoId],
    ) -> ViewerEntitlements<'a> {
        let Some(viewer) = video_batch.viewer else { return ViewerEntitlements::not_loaded(None) };
        let mut scopes = Vec::new();
        for id in ids {
            let Some(video) = video_batch.video(id) else { continue };
            let pricing = video_batch.context.drama_of(&video.listing).map(|drama| &drama.details);
            let (access, _) = effective_pricing(&video.content, pricing);
            if access != Access::Free {
                scopes.extend(Unlocks::scopes_of(id, &video.listing, &video.former_scopes));
            }
        }
        if scopes.is_empty() {
            return ViewerEntitlements::not_loaded(Some(viewer));
        }
        self.entitlements.of(viewer, scopes).await.unwrap_or_else(|error| {
            tracing::warn!(%error, "could not read what a viewer owns");
            ViewerEntitlements::not_loaded(video_batch.viewer)
        })
    }

    /// Returns the viewer's likes and collects of these videos. It costs a read only for a viewer
    /// who has more than the recent reactions hold. If that read fails, an old like is not shown,
    /// which is better than failing the page.
    async fn recent_reactions(
        &self,
        video_batch: &VideoBatch<'_>,
        ids: &[VideoId],
    ) -> HashMap<VideoId, ReactionFlags> {
        let mut known = HashMap::new();
        let Some(viewer) = video_batch.viewer else { return known };
        let Some(recent_reactions) = video_batch.recent_reactions() else { return known };
        let mut unknown = Vec::new();
        for id in ids {
            match recent_reactions.of(id) {
                Some(flags) if flags.liked || flags.collected => {
                    known.insert(id.clone(), flags);
                }
                Some(_) => {}
                None => unknown.push(id),
            }
        }
        match self.loader.look_up_reactions(viewer, &unknown).await {
            Ok(looked_up) => known.extend(looked_up),
            Err(error) => tracing::warn!(%error, "could not read a viewer's older likes"),
        }
        known
    }
}
