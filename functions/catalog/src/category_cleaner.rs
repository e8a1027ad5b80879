//! Takes deleted categories off the dramas that still name them.
//!
//! Deleting a category cleans the dramas that are listed under it. Those that are not published
//! are in no such list, so `drama-digest` cleans them when it next reads every drama.

use matinee_base::{Clock, handles};
use matinee_domain::DramaId;
use matinee_store::{
    Attempt, Read, Result, StoreError, Write,
    catalog::{CategoryRecords, DramaRecords},
    until_saved,
};

handles! {
    pub struct CategoryCleaner {
        clock: Clock,
        dramas: DramaRecords<Write>,
        pub categories: CategoryRecords<Read>,
    }
}

impl CategoryCleaner {
    pub async fn clean(&self, id: &DramaId) -> Result<()> {
        until_saved(|| async {
            // The categories are read second, so that a new one on the drama is never missing.
            let mut draft = self.dramas.load(id).await?;
            let categories = self.categories.get(()).await?.unwrap_or_default();
            if let Some(drama) = draft.as_mut() {
                drama.drop_deleted_categories(&categories);
            }
            let is_saved = self.dramas.save(&mut draft, self.clock.now()).await?;
            Ok::<_, StoreError>(Attempt::if_saved(is_saved, ()))
        })
        .await
    }
}
