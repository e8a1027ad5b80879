//! Loads the dramas and modules that decide whether videos are shown. A video that belongs to
//! neither costs no read.

use std::{collections::BTreeSet, sync::Arc};

use chrono::TimeDelta;
use matinee_base::handles;
use matinee_domain::{
    DramaId,
    catalog::{drama::Drama, video::Listing, visibility::VisibilityContext},
};

use super::{DramaRecords, ModuleCache};
use crate::{Read, Result, cached::CachedMap, documents::Document, dynamo::Consistency};

/// A list may lag by 15 seconds. This leaves some of them for the read itself to be stale.
const DRAMA_TTL: TimeDelta = TimeDelta::seconds(10);
const MAX_CACHED_DRAMAS: usize = 2_000;

handles! {
    pub struct VisibilityLoader {
        pub modules: ModuleCache,
        pub dramas: DramaRecords<Read>,
        drama_cache: CachedMap<DramaId, Arc<Drama>>,
    }
}

impl VisibilityLoader {
    /// Adds the dramas and modules of these videos to the context.
    pub async fn extend(
        &self,
        context: &mut VisibilityContext,
        listings: Vec<&Listing>,
    ) -> Result<()> {
        let drama_ids = listings.iter().filter_map(|listing| listing.drama_id.as_ref()).collect();
        self.add_dramas(context, drama_ids).await?;
        if listings.iter().any(|listing| listing.module_id.is_some()) {
            context.modules = self.modules.recent().await?;
        }
        Ok(())
    }

    /// Adds these dramas to the context. It also adds the modules, if any drama belongs to one.
    pub async fn add_dramas(
        &self,
        context: &mut VisibilityContext,
        mut ids: BTreeSet<&DramaId>,
    ) -> Result<()> {
        ids.retain(|id| !context.dramas.contains_key(id));
        let load = |missing: Vec<DramaId>| async move {
            let keys = missing.iter().map(Drama::key).collect();
            let found = self.dramas.get_many(keys, Consistency::Eventual).await?;
            Ok(Vec::from_iter(found.into_iter().map(|drama| (drama.id.clone(), Arc::new(drama)))))
        };
        let ids = Vec::from_iter(ids);
        let dramas = self.drama_cache.get(ids, DRAMA_TTL, MAX_CACHED_DRAMAS, load).await?;
        context.dramas.extend(dramas);
        if context.dramas.values().any(|drama| drama.details.module_id.is_some()) {
            context.modules = self.modules.recent().await?;
        }
        Ok(())
    }
}
