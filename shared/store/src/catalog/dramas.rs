//! Dramas, the register of their ids, and what they are browsed by.

use chrono::{DateTime, Utc};
use futures::{Stream, TryStreamExt, stream};
use matinee_domain::{
    DramaId, Fingerprint,
    catalog::drama::{Categories, Drama, Facet, TagHeats},
};
use serde::{Deserialize, Serialize};

use super::{SHARDS, sort_indexes};
use crate::{
    Changes, Documents, Draft, PageRequest, Paged, Readable, Result, StoreError, Write,
    documents::{Document, IndexList, SortOrder},
    dynamo::{Consistency, Item, Key, number, text},
    schema::CatalogTable,
};

pub type Dramas<A> = Documents<Drama, A>;
pub type CategoryTree<A> = Documents<Categories, A>;
pub type HotTags<A> = Documents<TagHeats, A>;

impl Document for Drama {
    type Table = CatalogTable;
    type Id<'a> = &'a DramaId;
    const KIND: &'static str = "drama";

    fn key(id: &DramaId) -> Key {
        Key::new(format!("DRAMA#{id}"), "DRAMA")
    }

    fn index_entries(&self) -> Vec<(IndexList, String)> {
        sort_indexes::of_drama(self)
    }

    /// Its lead is among the feed's candidates.
    fn attributes(&self) -> Item {
        let Some((since, lead)) = self.candidate_since.zip(self.lead.as_ref()) else {
            return Item::new();
        };
        let attributes = [
            ("videoShard", number(Fingerprint::of(self.id.as_str()).shard(SHARDS))),
            ("candidateSinceMs", number(since.timestamp_millis())),
            ("leadId", text(lead)),
        ];
        attributes.map(|(name, value)| (name.to_owned(), value)).into()
    }
}

impl Document for Categories {
    type Table = CatalogTable;
    type Id<'a> = ();
    const KIND: &'static str = "categories";

    fn key((): ()) -> Key {
        Key::new("CATEGORIES", "CATEGORIES")
    }
}

impl Document for TagHeats {
    type Table = CatalogTable;
    type Id<'a> = ();
    const KIND: &'static str = "tagHeats";

    fn key((): ()) -> Key {
        Key::new("TAGS", "TAGS")
    }
}

/// How many dramas there are. They are never deleted, so it tells whether a list of them is whole.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Census {
    pub count: u64,
}

impl Document for Census {
    type Table = CatalogTable;
    type Id<'a> = ();
    const KIND: &'static str = "dramaCensus";

    fn key((): ()) -> Key {
        Key::new("DRAMAS", "CENSUS")
    }
}

fn register() -> Key {
    Key::new("DRAMAS", "ID#")
}

/// By number, so that a new facet overwrites an old one, and a recast drama fits one transaction.
fn facet_key(id: &DramaId, number: usize) -> Key {
    Key::new(Drama::key(id).partition, format!("FACET#{number}"))
}

/// The facets that a drama is listed under, and its place in each.
fn listing(drama: Option<&Drama>) -> (Vec<Facet>, String) {
    let drama = drama.filter(|drama| drama.details.is_published());
    drama.map(|drama| (drama.facets(), sort_indexes::by_publication(drama))).unwrap_or_default()
}

impl<A: Readable> Dramas<A> {
    /// Those that exist, by id.
    pub async fn each(&self, mut ids: Vec<&DramaId>) -> Result<Vec<Drama>> {
        ids.sort_unstable();
        ids.dedup();
        self.get_many(ids.into_iter().map(Drama::key).collect(), Consistency::Strong).await
    }

    /// A page of every drama, by id. It never lags.
    pub async fn all(&self, page_request: &PageRequest) -> Result<Paged<Drama>> {
        let ids: Paged<DramaId> =
            self.table.range(register(), SortOrder::Ascending, page_request).await?.ids();
        let dramas = self.each(Vec::from_iter(ids.items())).await?;
        Ok(ids.resolve_ids(dramas, |drama| &drama.id))
    }

    pub fn stream_all(&self) -> impl Stream<Item = Result<Drama>> + Send + Unpin {
        let pages =
            stream::try_unfold(Some(PageRequest::first(100)), move |page_request| async move {
                let Some(page_request) = page_request else { return Ok::<_, StoreError>(None) };
                let page = self.all(&page_request).await?;
                let next = page
                    .next
                    .clone()
                    .map(|after| PageRequest { after: Some(after), ..page_request });
                Ok(Some((stream::iter(page.into_items().into_iter().map(Ok)), next)))
            });
        Box::pin(pages.try_flatten())
    }
}

impl Dramas<Write> {
    /// Settles the drama, and adds it to `changes` with all that follows from it.
    pub async fn stage(
        &self,
        mut changes: Changes,
        draft: &mut Draft<Drama>,
        now: DateTime<Utc>,
    ) -> Result<Changes> {
        draft.iter_mut().for_each(|drama| drama.refresh_list_fields(now));
        let (is_changed, (old_facets, old_place)) = (draft.is_changed(), listing(draft.before()));
        let is_new = draft.before().is_none();
        let Some(drama) = draft.as_mut().filter(|_| is_changed) else {
            return Ok(changes.and(draft));
        };
        drama.logged_at = Utc::now();

        let (facets, place) = listing(Some(drama));
        for number in 0..facets.len().max(old_facets.len()) {
            let key = facet_key(&drama.id, number);
            let action = match facets.get(number) {
                same if same == old_facets.get(number) && place == old_place => continue,
                Some(facet) => self.table.put_action(
                    key,
                    sort_indexes::dramas(Some(facet)).attributes(place.clone()).into(),
                ),
                None => self.table.delete_action(key),
            };
            changes = changes.and_action(&self.table, action);
        }
        if is_new {
            let mut census = self.sibling::<Census>().load(()).await?;
            census.get_or_insert_default().count += 1;
            let entry = self.table.put_action(register().with_suffix(&drama.id), Item::new());
            changes = changes.and(&census).and_action(&self.table, entry);
        }
        Ok(changes.and(draft))
    }

    /// Returns `false` if someone else wrote first.
    pub async fn save(&self, draft: &mut Draft<Drama>, now: DateTime<Utc>) -> Result<bool> {
        self.stage(Changes::default(), draft, now).await?.commit().await
    }
}
