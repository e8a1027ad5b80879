//! Collects the videos that one request would unlock, and adds up their price.

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};
use matinee_domain::{
    Coins, UserId, VideoId,
    catalog::{
        drama::Drama,
        video::ShownVideo,
        visibility::{Surface, VisibilityContext},
    },
    event::Event,
    wallet::{
        Wallet,
        entitlement::{Entitlement, Unlock, ViewerHoldings, entitlement},
        unlocks::Unlocks,
    },
};
use matinee_store::Draft;

/// A video that only a search finds is for sale too. Playing it still needs the search's token.
pub const SOLD_IN: [Surface; 2] = [Surface::Browse, Surface::Search];

pub struct UnlockBasket {
    pub context: VisibilityContext,
    pub scope: String,
    pub owned: Draft<Unlocks>,
    /// What the viewer unlocked in the scopes that these videos have moved out of.
    pub owned_elsewhere: BTreeSet<VideoId>,
    /// The videos to buy, each with its price.
    pub videos: Vec<(VideoId, Coins)>,
    pub price: Coins,
}

impl UnlockBasket {
    pub fn new(
        mut context: VisibilityContext,
        drama: Option<Drama>,
        scope: String,
        owned: Draft<Unlocks>,
    ) -> Self {
        if let Some(drama) = drama {
            context.dramas.insert(drama.id.clone(), drama.into());
        }
        Self {
            context,
            scope,
            owned,
            owned_elsewhere: BTreeSet::new(),
            videos: Vec::new(),
            price: Coins(0),
        }
    }

    /// Returns the event that counts this purchase in the drama's funnel, if it buys any episode.
    pub fn funnel_event(&self, viewer: &UserId) -> Option<Event> {
        if self.videos.is_empty() {
            return None;
        }
        let drama = self.context.dramas.values().next()?;
        let bought =
            drama.roster().iter().filter(|entry| self.videos.iter().any(|(id, _)| *id == entry.id));
        Some(Event::EpisodesUnlocked {
            viewer_id: viewer.clone(),
            drama_id: drama.id.clone(),
            numbers: bought.map(|entry| entry.number).collect(),
        })
    }

    /// Adds the video only if coins would unlock it, so nobody pays for what they can already play.
    /// Returns `None` if the video is not visible.
    pub fn add(
        &mut self,
        video: &ShownVideo,
        wallet: &Wallet,
        now: DateTime<Utc>,
    ) -> Option<Entitlement> {
        if !SOLD_IN.iter().any(|surface| self.context.shows_video(video, *surface, now)) {
            return None;
        }
        let ShownVideo { id, listing, content, .. } = video;
        let is_owned = self.owned.as_ref().is_some_and(|owned| owned.videos.contains(id));
        let access = ViewerHoldings {
            viewer: Some(&wallet.user_id),
            is_vip: wallet.vip.until(now).is_some(),
            has_unlocked: is_owned || self.owned_elsewhere.contains(id),
            ..ViewerHoldings::default()
        };
        let pricing = self.context.drama_of(listing).map(|drama| &drama.details);
        let entitlement = entitlement(listing.kind, content, pricing, access);
        if let Entitlement::Locked(Unlock { coin_price: Some(price), .. }) = entitlement {
            self.videos.push((id.clone(), price));
            self.price.0 = self.price.0.saturating_add(price.0);
        }
        Some(entitlement)
    }
}
