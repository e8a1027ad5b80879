//! Decides whether a video or a drama may be shown. Every route that lists, shows or plays one uses
//! these functions, so that no route can disagree with another.

use std::{collections::HashMap, sync::Arc};

use chrono::{DateTime, Utc};

pub use super::surface::Surface;
use crate::{
    DramaId, ModuleId, VideoId,
    catalog::{
        creators::CreatorFilter,
        drama::Drama,
        module::Modules,
        video::{Content, Listing, ShownVideo, VideoKind, VideoStatus, Visibility},
    },
};

impl Listing {
    /// Returns whether the video is approved and public, even if its `onlineAt` is still ahead.
    pub fn is_published(&self) -> bool {
        self.status == VideoStatus::Approved && self.visibility == Visibility::Public
    }

    /// Returns whether the video is published and its `onlineAt` has passed.
    pub(crate) fn is_live(&self, now: DateTime<Utc>) -> bool {
        self.is_published() && self.online_at.is_none_or(|online_at| online_at <= now)
    }

    /// Returns whether the video's own fields allow it in the feed. Episodes are never candidates,
    /// because their drama has one entry for all of them.
    pub fn is_feed_candidate(&self, now: DateTime<Utc>) -> bool {
        self.is_live(now) && self.kind == VideoKind::Short && self.recommendable
    }
}

/// The data outside a video that decides whether it is shown: its module, its drama and its
/// creator.
#[derive(Clone, Default)]
pub struct VisibilityContext {
    pub modules: Arc<Modules>,
    pub dramas: HashMap<DramaId, Arc<Drama>>,
    pub creators: CreatorFilter,
}

impl VisibilityContext {
    pub fn drama_of(&self, listing: &Listing) -> Option<&Drama> {
        self.dramas.get(listing.drama_id.as_ref()?).map(Arc::as_ref)
    }

    /// For a trailer that names no author, returns the episode whose author counts as the
    /// trailer's.
    pub fn author_source(&self, listing: &Listing, content: &Content) -> Option<&VideoId> {
        if content.author_id.is_some() || content.episode_number != Some(0) {
            return None;
        }
        self.drama_of(listing)?.first_episode()
    }

    /// Applies the whole visibility rule: the video, its drama, its module and its creator.
    pub fn shows_video(&self, video: &ShownVideo, surface: Surface, now: DateTime<Utc>) -> bool {
        self.shows_ignoring_creator(&video.id, &video.listing, surface, now)
            && self.creators.shows(&video.id, video.content.author_id.as_ref())
    }

    /// Applies the visibility rule without looking at the creator. Builds of the feed and of picks
    /// use this, so that they need not run again when an account is enabled. A video must also pass
    /// `creators` before it reaches a viewer.
    pub fn shows_ignoring_creator(
        &self,
        id: &VideoId,
        listing: &Listing,
        surface: Surface,
        now: DateTime<Utc>,
    ) -> bool {
        if surface == Surface::Owner {
            return listing.status != VideoStatus::Removed;
        }
        let fits_surface = match (&listing.drama_id, surface) {
            (None, Surface::Feed { .. }) => listing.is_feed_candidate(now),
            (None, Surface::Recommended) => listing.recommendable,
            (None, _) => true,
            // Viewers can see an episode only once it is on its drama's roster.
            (Some(_), _) => self.drama_of(listing).is_some_and(|drama| {
                drama.has_episode(id) && self.shows_drama(drama, surface, now)
            }),
        };
        fits_surface
            && listing.is_live(now)
            && self.module_admits(listing.module_id.as_ref(), surface, now)
    }

    pub fn shows_drama(&self, drama: &Drama, surface: Surface, now: DateTime<Utc>) -> bool {
        let details = &drama.details;
        let fits_surface = match surface {
            Surface::Feed { includes_dramas } => includes_dramas && details.recommendable,
            Surface::Recommended => details.recommendable,
            _ => true,
        };
        fits_surface
            && details.is_live(now)
            && self.module_admits(details.module_id.as_ref(), surface, now)
    }

    /// Returns whether the module allows its videos on the surface. An unknown module allows all.
    fn module_admits(&self, id: Option<&ModuleId>, surface: Surface, now: DateTime<Utc>) -> bool {
        id.and_then(|id| self.modules.get(id)).is_none_or(|module| module.admits(surface, now))
    }
}
