//! A drama, as viewers and staff see it.

use std::{collections::BTreeSet, sync::Arc};

use chrono::{DateTime, Utc};
use matinee_base::{Clock, handles};
use matinee_domain::{
    DramaId, UserId,
    catalog::{
        drama::{Drama, DramaDetails, DramaReaction},
        visibility::{Surface, VisibilityContext},
    },
    interactions::totals::Counter,
    wallet::unlocks::Unlocks,
};
use matinee_store::{
    PageRequest, Paged, Read, Result,
    catalog::{Catalog, VisibilityLoader},
    community::CreatorFilters,
    wallet::EntitlementsReader,
};
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Drama)]
pub struct DramaView {
    pub id: DramaId,
    #[serde(flatten)]
    details: DramaDetails,
    /// Those that are out, the trailer aside.
    episode_count: usize,
    /// When it was last listed, or last got a new episode.
    latest_published_at: Option<DateTime<Utc>>,
    /// A viewer counts once a day for each episode.
    play_count: u64,
    like_count: u64,
    collect_count: u64,
    follow_count: u64,
    /// This and the next are of its episodes.
    comment_count: u64,
    share_count: u64,
    /// From 1 to 10.
    rating: Option<f64>,
    rating_count: u64,
}

impl DramaView {
    pub fn of(drama: &Drama, now: DateTime<Utc>) -> Self {
        Self {
            id: drama.id.clone(),
            details: drama.details.clone(),
            episode_count: drama.episode_count(now),
            latest_published_at: drama.latest_published_at(now),
            play_count: drama.count(Counter::Plays),
            like_count: drama.count(Counter::Likes),
            collect_count: drama.count(Counter::Collects),
            follow_count: drama.count(Counter::Followers),
            comment_count: drama.count(Counter::Comments),
            share_count: drama.count(Counter::Shares),
            rating: drama.rating(),
            rating_count: drama.count(Counter::Ratings),
        }
    }
}

/// The reader's own standing with a drama.
#[derive(Default, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = DramaMarks)]
pub struct Marks {
    liked: bool,
    collected: bool,
    followed: bool,
    my_rating: Option<u8>,
}

impl From<DramaReaction> for Marks {
    fn from(drama_reaction: DramaReaction) -> Self {
        Self {
            liked: drama_reaction.liked_at.is_some(),
            collected: drama_reaction.collected_at.is_some(),
            followed: drama_reaction.followed_at.is_some(),
            my_rating: drama_reaction.rating,
        }
    }
}

/// Whether a list keeps the hidden dramas that its viewer has bought.
#[derive(Clone, Copy, PartialEq)]
enum Purchases {
    Kept,
    Ignored,
}

handles! {
    pub struct DramaShelves {
        pub clock: Clock,
        pub visibility_loader: VisibilityLoader,
        catalog: Catalog<Read>,
        creators: CreatorFilters,
        entitlements: EntitlementsReader,
    }
}

impl DramaShelves {
    /// Those of a page that are live. The caller judges their creators, usually by a card.
    pub async fn shown(&self, ids: Paged<DramaId>) -> Result<Paged<Arc<Drama>>> {
        let (mut context, now) = (VisibilityContext::default(), self.clock.now());
        self.visibility_loader.add_dramas(&mut context, BTreeSet::from_iter(ids.items())).await?;
        let dramas = ids.filter_map(|id| context.dramas.get(&id).cloned());
        Ok(dramas.filter(|drama| context.shows_drama(drama, Surface::Browse, now)))
    }

    /// Those of a page that are live, and whose creator is neither hidden nor blocked by the viewer.
    pub async fn shown_to(
        &self,
        viewer: Option<&UserId>,
        ids: Paged<DramaId>,
    ) -> Result<Paged<Arc<Drama>>> {
        self.filter_by_creator(viewer, ids, Purchases::Ignored).await
    }

    /// The same for a viewer's own lists, which keep a hidden drama if they have bought any of it.
    pub async fn shown_in_library(
        &self,
        viewer: &UserId,
        ids: Paged<DramaId>,
    ) -> Result<Paged<Arc<Drama>>> {
        self.filter_by_creator(Some(viewer), ids, Purchases::Kept).await
    }

    async fn filter_by_creator(
        &self,
        viewer: Option<&UserId>,
        ids: Paged<DramaId>,
        purchases: Purchases,
    ) -> Result<Paged<Arc<Drama>>> {
        let (dramas, creators) = futures::try_join!(self.shown(ids), self.creators.recent(viewer))?;
        if creators.is_empty() {
            return Ok(dramas);
        }
        let source_ids = Vec::from_iter(dramas.items().flat_map(|drama| drama.creator_sources()));
        let sources = self.catalog.shown(source_ids).await?;
        let mut excluded = BTreeSet::new();
        let mut hidden = Vec::new();
        for drama in dramas.items() {
            let creator = drama.creator(&sources);
            if creators.is_blocked(creator) {
                excluded.insert(drama.id.clone());
            } else if creators.is_hidden(creator) {
                excluded.insert(drama.id.clone());
                hidden.push(Arc::clone(drama));
            }
        }
        if let Some(viewer) = viewer
            && purchases == Purchases::Kept
            && !hidden.is_empty()
        {
            let scopes = Vec::from_iter(hidden.iter().map(|one| Unlocks::scope_of_drama(&one.id)));
            let entitlements = self.entitlements.of(viewer, scopes).await?;
            for drama in hidden {
                if drama.roster().iter().any(|slot| entitlements.access(&slot.id).has_unlocked) {
                    excluded.remove(&drama.id);
                }
            }
        }
        Ok(dramas.filter(|drama| !excluded.contains(&drama.id)))
    }

    /// A page of a list of ids, refilled where dramas are left out.
    pub async fn browse<Ids>(
        &self,
        viewer: Option<&UserId>,
        page_request: PageRequest,
        ids: impl Fn(PageRequest) -> Ids,
    ) -> Result<Paged<DramaView>>
    where
        Ids: Future<Output = Result<Paged<DramaId>>>,
    {
        let page = Paged::read_until_full(page_request, |page_request| async {
            self.shown_to(viewer, ids(page_request).await?).await
        })
        .await?;
        Ok(page.map(|drama| DramaView::of(&drama, self.clock.now())))
    }
}
