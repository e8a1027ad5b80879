//! The dramas and modules that some videos belong to. A video that has neither costs no read.

use std::{collections::BTreeSet, sync::Arc};

use chrono::TimeDelta;
use matinee_base::handles;
use matinee_domain::{
    DramaId,
    catalog::{drama::Drama, video::Listing, visibility::VisibilityContext},
};

use super::{Dramas, ModuleSnapshot};
use crate::{Read, Result, cached::CachedMap, documents::Document, dynamo::Consistency};

/// With a moment for the read itself to be behind, this is within the 15 seconds that a list may lag.
const DRAMA_LIFE: TimeDelta = TimeDelta::seconds(10);
const MAX_KEPT_DRAMAS: usize = 2_000;

handles! {
    pub struct VisibilityLoader {
        pub modules: ModuleSnapshot,
        pub dramas: Dramas<Read>,
        kept: CachedMap<DramaId, Arc<Drama>>,
    }
}

impl VisibilityLoader {
    /// Adds what it lacks for these videos.
    pub async fn extend(
        &self,
        context: &mut VisibilityContext,
        listings: Vec<&Listing>,
    ) -> Result<()> {
        self.add_dramas(
            context,
            listings.iter().filter_map(|listing| listing.drama_id.as_ref()).collect(),
        )
        .await?;
        if listings.iter().any(|listing| listing.module_id.is_some()) {
            context.modules = self.modules.recent().await?;
        }
        Ok(())
    }

    /// Adds those of these dramas that it lacks, and the modules if any drama in it has one.
    pub async fn add_dramas(
        &self,
        context: &mut VisibilityContext,
        mut ids: BTreeSet<&DramaId>,
    ) -> Result<()> {
        ids.retain(|id| !context.dramas.contains_key(id));
        let load = |missing: Vec<DramaId>| async move {
            let found = self
                .dramas
                .get_many(missing.iter().map(Drama::key).collect(), Consistency::Eventual);
            Ok(Vec::from_iter(
                found.await?.into_iter().map(|drama| (drama.id.clone(), Arc::new(drama))),
            ))
        };
        context
            .dramas
            .extend(self.kept.get(Vec::from_iter(ids), DRAMA_LIFE, MAX_KEPT_DRAMAS, load).await?);
        if context.dramas.values().any(|drama| drama.details.module_id.is_some()) {
            context.modules = self.modules.recent().await?;
        }
        Ok(())
    }
}
