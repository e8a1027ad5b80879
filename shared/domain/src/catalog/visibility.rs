//! The one visibility rule. Every route that lists, shows or plays a video or a drama asks here.

use std::{collections::HashMap, sync::Arc};

use chrono::{DateTime, Utc};

use crate::{
    DramaId, ModuleId, VideoId,
    catalog::{
        creators::CreatorFilter,
        drama::Drama,
        module::Modules,
        video::{Content, Listing, ShownVideo, VideoKind, VideoStatus, Visibility},
    },
};

/// Where something would be shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surface {
    /// Any list or page that is not named below.
    Browse,
    /// The home page's newest.
    Latest,
    Feed {
        includes_dramas: bool,
    },
    /// Trending, picks and similar videos.
    Recommended,
    /// A search result, and what its token opens.
    Search,
    /// Its author's own list.
    Owner,
}

impl Listing {
    /// Approved and public, whether or not its time has come.
    pub fn is_published(&self) -> bool {
        self.status == VideoStatus::Approved && self.visibility == Visibility::Public
    }

    pub(crate) fn is_live(&self, now: DateTime<Utc>) -> bool {
        self.is_published() && self.online_at.is_none_or(|online_at| online_at <= now)
    }

    /// As far as the video itself has a say. A drama stands in the feed for its episodes.
    pub fn is_feed_candidate(&self, now: DateTime<Utc>) -> bool {
        self.is_live(now) && self.kind == VideoKind::Short && self.recommendable
    }
}

/// What, beside a video itself, decides whether it is shown.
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

    /// The episode whose author counts as this video's, if the video is a trailer that names none.
    pub fn author_source(&self, listing: &Listing, content: &Content) -> Option<&VideoId> {
        if content.author_id.is_some() || content.episode_number != Some(0) {
            return None;
        }
        self.drama_of(listing)?.first_episode()
    }

    /// The whole rule: the video, its drama and module, and its creator.
    pub fn shows_video(&self, video: &ShownVideo, surface: Surface, now: DateTime<Utc>) -> bool {
        self.shows(&video.id, &video.listing, surface, now)
            && self.creators.shows(&video.id, video.content.author_id.as_ref())
    }

    /// The rule without the creator. Builds use it, so that they need not run again when an account
    /// is enabled. Whatever reaches a viewer must pass `creators` too.
    pub fn shows(
        &self,
        id: &VideoId,
        listing: &Listing,
        surface: Surface,
        now: DateTime<Utc>,
    ) -> bool {
        if surface == Surface::Owner {
            return listing.status != VideoStatus::Removed;
        }
        let belongs = match (&listing.drama_id, surface) {
            (None, Surface::Feed { .. }) => listing.is_feed_candidate(now),
            (None, Surface::Recommended) => listing.recommendable,
            (None, _) => true,
            // An episode exists for viewers from the write that puts it on its drama's roster.
            (Some(_), _) => self
                .drama_of(listing)
                .is_some_and(|drama| drama.has(id) && self.shows_drama(drama, surface, now)),
        };
        belongs
            && listing.is_live(now)
            && self.module_admits(listing.module_id.as_ref(), surface, now)
    }

    pub fn shows_drama(
        &self,
        Drama { details, .. }: &Drama,
        surface: Surface,
        now: DateTime<Utc>,
    ) -> bool {
        let suits = match surface {
            Surface::Feed { includes_dramas } => includes_dramas && details.recommendable,
            Surface::Recommended => details.recommendable,
            _ => true,
        };
        suits
            && details.is_live(now)
            && self.module_admits(details.module_id.as_ref(), surface, now)
    }

    /// A module that nobody has defined restricts nothing.
    fn module_admits(&self, id: Option<&ModuleId>, surface: Surface, now: DateTime<Utc>) -> bool {
        id.and_then(|id| self.modules.get(id)).is_none_or(|module| module.admits(surface, now))
    }
}
