//! Turns a page of drama ids into the dramas that a viewer may see.

use std::{collections::BTreeSet, sync::Arc};

use matinee_app::resume::ResumeReader;
use matinee_base::{Clock, handles};
use matinee_domain::{
    DramaId, UserId,
    catalog::{
        drama::Drama,
        visibility::{Surface, VisibilityContext},
    },
    wallet::unlocks::Unlocks,
};
use matinee_store::{
    PageRequest, Paged, Read, Result,
    catalog::{Catalog, VisibilityLoader},
    community::CreatorFilters,
    wallet::EntitlementsReader,
};

use crate::drama_view::DramaView;

/// Whether a list keeps the hidden dramas that its viewer has bought.
#[derive(Clone, Copy, PartialEq)]
enum Purchases {
    Kept,
    Ignored,
}

handles! {
    pub struct DramaLoader {
        pub clock: Clock,
        pub visibility_loader: VisibilityLoader,
        catalog: Catalog<Read>,
        creators: CreatorFilters,
        entitlements: EntitlementsReader,
        resume: ResumeReader,
    }
}

impl DramaLoader {
    /// Returns the page's dramas that are live. The caller must check their creators, which loading
    /// a card does.
    pub async fn shown(&self, ids: Paged<DramaId>) -> Result<Paged<Arc<Drama>>> {
        let mut context = VisibilityContext::default();
        let now = self.clock.now();
        self.visibility_loader.add_dramas(&mut context, BTreeSet::from_iter(ids.items())).await?;
        let dramas = ids.filter_map(|id| context.dramas.get(&id).cloned());
        Ok(dramas.filter(|drama| context.shows_drama(drama, Surface::Browse, now)))
    }

    /// Returns the page's dramas that are live, and whose creator is neither hidden nor blocked by
    /// the viewer.
    pub async fn shown_to(
        &self,
        viewer: Option<&UserId>,
        ids: Paged<DramaId>,
    ) -> Result<Paged<Arc<Drama>>> {
        self.filter_by_creator(viewer, ids, Purchases::Ignored).await
    }

    /// Does as `shown_to` for a viewer's own lists, but keeps a hidden drama if the viewer has
    /// bought any of it.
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
        let source_ids =
            Vec::from_iter(dramas.items().flat_map(|drama| drama.videos_naming_creator()));
        let sources = self.catalog.list_fields_of(source_ids).await?;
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
                if drama.roster().iter().any(|entry| entitlements.access(&entry.id).has_unlocked) {
                    excluded.remove(&drama.id);
                }
            }
        }
        Ok(dramas.filter(|drama| !excluded.contains(&drama.id)))
    }

    /// Returns a page of a list of ids, and reads on to replace the dramas that are left out.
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
        Ok(self.views(viewer, page).await)
    }

    /// Shows each drama with where the viewer would resume it.
    pub async fn views(
        &self,
        viewer: Option<&UserId>,
        page: Paged<Arc<Drama>>,
    ) -> Paged<DramaView> {
        let dramas: Vec<&Drama> = page.items().map(Arc::as_ref).collect();
        let points = self.resume.in_dramas(viewer, &dramas).await;
        let now = self.clock.now();
        page.map(|drama| DramaView::for_viewer(&drama, points.get(&drama.id), now))
    }
}
