//! Values that are read whole, changed in memory, and written back only if nobody else has.
//!
//! ```text
//! until_saved(|| async {
//!     let mut draft = documents.load(id).await?;      // load
//!     *draft = decide(draft.take())?;                 // decide
//!     Ok(draft.save().await?.then_some(()))           // save
//! })
//! ```
//!
//! An aggregate's module says where its documents live, which lists they are in, and what they
//! count towards. The lists and the counters then follow every write by themselves.

mod changes;
mod draft;
mod lists;
mod paged;

use std::marker::PhantomData;

use chrono::TimeDelta;
use matinee_base::{Access, ConfigError, Connections, Handle, Needs};
use matinee_domain::interactions::totals::Contribution;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

pub(crate) use self::lists::{IndexList, SortOrder, sortable_time};
pub use self::{
    changes::Changes,
    draft::Draft,
    paged::{PageRequest, Paged},
};
use crate::{
    Result, Write,
    dynamo::{Consistency, Item, Key, Readable, Table, decode},
    schema::TableType,
    until_saved,
};

pub trait Document:
    Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static
{
    type Table: TableType;
    type Id<'a>: Copy + Send + Sync;
    /// Stored in the item, so that a scan can tell what it has found.
    const KIND: &'static str;
    /// For how long after its last write it is of any use.
    const KEPT_FOR: Option<TimeDelta> = None;

    fn key(id: Self::Id<'_>) -> Key;

    /// The lists that it is in, each with the text that it is sorted by there. That text ends with
    /// an id, so no two documents tie.
    fn index_entries(&self) -> Vec<(IndexList, String)> {
        Vec::new()
    }

    /// For an index that is not one of lists.
    fn attributes(&self) -> Item {
        Item::new()
    }

    fn contribution(&self) -> Contribution {
        Contribution::new()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<V> {
    kind: String,
    /// New with each write. Unlike a version, it does not repeat after a deletion.
    write_id: String,
    value: V,
}

pub(crate) fn is<D: Document>(item: &Item) -> bool {
    item.get("kind").and_then(|kind| kind.as_s().ok()).is_some_and(|kind| kind == D::KIND)
}

pub(crate) fn value_of<D: Document>(item: Item) -> Result<D> {
    Ok(decode::<Envelope<D>>(item)?.value)
}

pub struct Documents<D: Document, A> {
    pub(crate) table: Table<D::Table, A>,
    kind: PhantomData<D>,
}

impl<D: Document, A: Access> Handle for Documents<D, A> {
    fn needs() -> Needs {
        Table::<D::Table, A>::needs()
    }

    fn open(connections: &Connections) -> std::result::Result<Self, ConfigError> {
        Ok(Self { table: Handle::open(connections)?, kind: PhantomData })
    }
}

impl<D: Document, A: Readable> Documents<D, A> {
    /// Another kind in the same table.
    pub(crate) fn sibling<Other: Document<Table = D::Table>>(&self) -> Documents<Other, A> {
        Documents { table: self.table.clone(), kind: PhantomData }
    }

    pub async fn get(&self, id: D::Id<'_>) -> Result<Option<D>> {
        Ok(self.load(id).await?.into_value())
    }

    pub async fn load(&self, id: D::Id<'_>) -> Result<Draft<D, A>> {
        let key = D::key(id);
        let found = self.table.get(key.clone(), Consistency::Strong).await?;
        Ok(Draft::new(&self.table, key, found))
    }

    /// Saving it fails if the document exists after all.
    pub fn create(&self, id: D::Id<'_>, value: D) -> Draft<D, A> {
        Draft::new(&self.table, D::key(id), None).holding(value)
    }

    /// Those that exist, in the order of `keys`.
    pub(crate) async fn get_many(
        &self,
        keys: Vec<Key>,
        consistency: Consistency,
    ) -> Result<Vec<D>> {
        let drafts = self.load_many(keys, consistency).await?;
        Ok(drafts.into_iter().filter_map(Draft::into_value).collect())
    }

    /// One draft for each key, in order. The keys differ.
    pub(crate) async fn load_many(
        &self,
        keys: Vec<Key>,
        consistency: Consistency,
    ) -> Result<Vec<Draft<D, A>>> {
        let mut found = std::collections::BTreeMap::new();
        for item in self.table.get_many(keys.clone(), consistency).await? {
            found.insert(Key::from(&item), decode(item)?);
        }
        let draft = |key| {
            let envelope = found.remove(&key);
            Draft::new(&self.table, key, envelope)
        };
        Ok(keys.into_iter().map(draft).collect())
    }
}

impl<D: Document> Documents<D, Write> {
    /// Whatever it holds, and whether or not it exists.
    pub async fn delete(&self, id: D::Id<'_>) -> Result<()> {
        until_saved(|| async {
            let mut draft = self.load(id).await?;
            *draft = None;
            Ok(draft.save().await?.then_some(()))
        })
        .await
    }
}
