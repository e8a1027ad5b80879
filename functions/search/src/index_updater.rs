//! Bringing an index up to date with the catalogue's log of changes.

use matinee_base::handles;
use matinee_store::{
    PageRequest, Read, Result,
    catalog::{Catalog, CatalogChange, ChangeLogWatermark, Dramas, SortIndexes},
};

use crate::{
    broken,
    index::{Entry, SearchIndex},
};

handles! {
    pub struct IndexUpdater {
        sort_indexes: SortIndexes,
        catalog: Catalog<Read>,
        dramas: Dramas<Read>,
    }
}

pub struct UpdateLimits {
    pub page_len: usize,
    pub max_pages: usize,
    /// It stops after the page that takes it to this many.
    pub max_changes: usize,
    pub may_merge: bool,
}

pub struct UpdateProgress {
    pub changes: usize,
    pub is_behind: bool,
}

impl IndexUpdater {
    pub async fn update(
        &self,
        index: &mut SearchIndex,
        pace: &UpdateLimits,
    ) -> Result<UpdateProgress> {
        let settled = ChangeLogWatermark::now();
        let (mut page_request, mut changes) =
            (PageRequest { after: index.bookmark.settled.clone(), limit: pace.page_len }, 0);
        for _ in 0..pace.max_pages {
            let page = self.sort_indexes.changes(&page_request).await?;
            page_request.after = page.next.clone();
            let (places, changed): (Vec<_>, Vec<_>) = page
                .into_items()
                .into_iter()
                .filter(|(place, _)| !index.bookmark.applied.contains(place))
                .unzip();
            changes += changed.len();
            if !changed.is_empty() {
                index.apply(self.entries(changed).await?, pace.may_merge).map_err(broken)?;
            }

            let bookmark = &mut index.bookmark;
            bookmark.settled = bookmark.settled.take().max(Some(settled.bookmark(&page_request)));
            bookmark.applied.extend(places);
            bookmark.applied.retain(|place| Some(place) > bookmark.settled.as_ref());
            if page_request.after.is_none() || changes >= pace.max_changes {
                break;
            }
        }
        Ok(UpdateProgress { changes, is_behind: page_request.after.is_some() })
    }

    async fn entries(
        &self,
        changed: Vec<CatalogChange>,
    ) -> Result<Vec<(CatalogChange, Option<Entry>)>> {
        let (mut video_ids, mut drama_ids) = (Vec::new(), Vec::new());
        for one in &changed {
            match one {
                CatalogChange::Video(id) => video_ids.push(id.clone()),
                CatalogChange::Drama(id) => drama_ids.push(id),
            }
        }
        let (videos, dramas) =
            futures::try_join!(self.catalog.videos(&video_ids), self.dramas.each(drama_ids))?;
        let videos = videos
            .into_iter()
            .map(|video| (CatalogChange::Video(video.id.clone()), Entry::of_video(video)));
        let dramas = dramas
            .into_iter()
            .map(|drama| (CatalogChange::Drama(drama.id.clone()), Entry::of_drama(drama)));
        Ok(videos.chain(dramas).collect())
    }
}
