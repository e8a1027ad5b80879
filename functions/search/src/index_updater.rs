//! Brings an index up to date with the catalogue's log of changes.

use matinee_base::handles;
use matinee_store::{
    PageRequest, Read, Result,
    catalog::{Catalog, CatalogChange, ChangeLogWatermark, DramaRecords, SortIndexes},
};

use crate::index::{Entry, SearchIndex, index_error};

handles! {
    pub struct IndexUpdater {
        sort_indexes: SortIndexes,
        catalog: Catalog<Read>,
        dramas: DramaRecords<Read>,
    }
}

pub struct UpdateLimits {
    pub page_len: usize,
    pub max_pages: usize,
    /// An update stops after the page that brings it to this many changes.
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
        limits: &UpdateLimits,
    ) -> Result<UpdateProgress> {
        let watermark = ChangeLogWatermark::now();
        let mut page_request =
            PageRequest { after: index.bookmark.settled.clone(), limit: limits.page_len };
        let mut changes = 0;
        for _ in 0..limits.max_pages {
            let page = self.sort_indexes.changes(&page_request).await?;
            page_request.after = page.next.clone();
            let (sort_keys, changed): (Vec<_>, Vec<_>) = page
                .into_items()
                .into_iter()
                .filter(|(sort_key, _)| !index.bookmark.applied.contains(sort_key))
                .unzip();
            changes += changed.len();
            if !changed.is_empty() {
                index.apply(self.entries(changed).await?, limits.may_merge).map_err(index_error)?;
            }

            let bookmark = &mut index.bookmark;
            bookmark.settled = bookmark.settled.take().max(Some(watermark.bookmark(&page_request)));
            bookmark.applied.extend(sort_keys);
            bookmark.applied.retain(|sort_key| Some(sort_key) > bookmark.settled.as_ref());
            if page_request.after.is_none() || changes >= limits.max_changes {
                break;
            }
        }
        Ok(UpdateProgress { changes, is_behind: page_request.after.is_some() })
    }

    async fn entries(
        &self,
        changed: Vec<CatalogChange>,
    ) -> Result<Vec<(CatalogChange, Option<Entry>)>> {
        let mut video_ids = Vec::new();
        let mut drama_ids = Vec::new();
        for change in &changed {
            match change {
                CatalogChange::Video(id) => video_ids.push(id.clone()),
                CatalogChange::Drama(id) => drama_ids.push(id),
            }
        }
        let (videos, dramas) =
            futures::try_join!(self.catalog.videos(&video_ids), self.dramas.each(drama_ids))?;
        let videos = videos
            .into_iter()
            .map(|video| (CatalogChange::Video(video.id.clone()), Entry::from_video(video)));
        let dramas = dramas
            .into_iter()
            .map(|drama| (CatalogChange::Drama(drama.id.clone()), Entry::from_drama(drama)));
        Ok(videos.chain(dramas).collect())
    }
}
