//! Modules, and each process's snapshot of them.

use std::sync::Arc;

use chrono::TimeDelta;
use matinee_base::handles;
use matinee_domain::{
    ModuleId,
    catalog::module::{MAX_MODULES, Module, Modules},
};

use crate::{
    Documents, Read, Readable, Result, cached::Cached, documents::Document, dynamo::Key,
    schema::CatalogTable,
};

const SNAPSHOT_TTL: TimeDelta = TimeDelta::seconds(15);

pub type ModuleRecords<A> = Documents<Module, A>;

fn prefix() -> Key {
    Key::new("MODULES", "MODULE#")
}

impl Document for Module {
    type Table = CatalogTable;
    type Id<'a> = &'a ModuleId;
    const KIND: &'static str = "module";

    fn key(id: &ModuleId) -> Key {
        prefix().with_suffix(id)
    }
}

impl<A: Readable> ModuleRecords<A> {
    /// Returns every module, in order of their ids.
    pub async fn all(&self) -> Result<Vec<Module>> {
        self.all_with_prefix(prefix(), MAX_MODULES).await
    }
}

handles! {
    pub struct ModuleCache {
        records: ModuleRecords<Read>,
        cache: Cached<Arc<Modules>>,
    }
}

impl ModuleCache {
    /// Returns the modules as they were at most 15 seconds ago.
    pub async fn recent(&self) -> Result<Arc<Modules>> {
        self.cache
            .get(SNAPSHOT_TTL, async {
                Ok(Arc::new(Modules::from_iter(self.records.all().await?)))
            })
            .await
    }
}
