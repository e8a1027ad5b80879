//! Explains to staff why the feed leaves a video out. The decision itself is made in `visibility`.

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    VideoId,
    catalog::{
        video::{Listing, VideoKind, VideoStatus, Visibility},
        visibility::{Surface, VisibilityContext},
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[schema(as = FeedObstacle)]
pub enum Obstacle {
    NotApproved,
    Private,
    NotOnlineYet,
    /// The video is neither a short nor an episode, and the feed holds only those.
    NotAShort,
    /// The video or its drama has `recommendable` off.
    NotRecommendable,
    /// The video's module has `excludeRecommend` on.
    ModuleExcluded,
    /// The video's module is not active, and has `searchOnlyWhenInactive` on.
    ModuleInactive,
    /// The video's drama is not approved and online.
    DramaNotLive,
    /// The settings keep dramas out of the feed.
    DramasSwitchedOff,
    /// The drama is represented in the feed by its trailer or by another episode.
    NotTheLead,
}

impl Obstacle {
    /// Returns every reason why a build would leave the video out. It is empty if a build would
    /// take it.
    pub fn find_all(
        id: &VideoId,
        listing: &Listing,
        context: &VisibilityContext,
        surface: Surface,
        now: DateTime<Utc>,
    ) -> Vec<Self> {
        let drama = context.drama_of(listing);
        let is_episode = listing.drama_id.is_some();
        let module_ids =
            [listing.module_id.as_ref(), drama.and_then(|drama| drama.details.module_id.as_ref())];
        let modules = Vec::from_iter(
            module_ids.into_iter().flatten().filter_map(|id| context.modules.get(id)),
        );
        let checks = [
            (Self::NotApproved, listing.status != VideoStatus::Approved),
            (Self::Private, listing.visibility != Visibility::Public),
            (Self::NotOnlineYet, listing.online_at.is_some_and(|at| now < at)),
            (Self::NotAShort, !is_episode && listing.kind != VideoKind::Short),
            (
                Self::NotRecommendable,
                !drama.map_or(listing.recommendable, |drama| drama.details.recommendable),
            ),
            (Self::ModuleExcluded, modules.iter().any(|module| module.details.exclude_recommend)),
            (
                Self::ModuleInactive,
                modules.iter().any(|module| !module.admits(Surface::Browse, now)),
            ),
            (
                Self::DramaNotLive,
                is_episode && drama.is_none_or(|drama| !drama.details.is_live(now)),
            ),
            (
                Self::DramasSwitchedOff,
                is_episode && surface != Surface::Feed { includes_dramas: true },
            ),
            (Self::NotTheLead, drama.is_some_and(|drama| drama.lead_video_at(now) != Some(id))),
        ];
        checks.into_iter().filter_map(|(obstacle, applies)| applies.then_some(obstacle)).collect()
    }
}
