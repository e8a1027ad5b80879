//! The lists of filter words. They can be megabytes, so a process checks only a small edition
//! record, and reads them and builds its matcher when that has changed.

use std::{collections::BTreeSet, sync::Arc};

use chrono::TimeDelta;
use matinee_base::handles;
use matinee_domain::{
    FilterListId,
    community::{FilterList, MAX_FILTER_LISTS, WordFilter},
};
use serde::{Deserialize, Serialize};

use crate::{
    Changes, Documents, Draft, PageRequest, Paged, Read, Readable, Result, Write,
    cached::Cached,
    documents::{Document, SortOrder},
    dynamo::Key,
    schema::CommunityTable,
};

const CHECK_EVERY: TimeDelta = TimeDelta::seconds(5);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Edition {
    number: u64,
    lists: BTreeSet<FilterListId>,
}

impl Document for Edition {
    type Table = CommunityTable;
    type Id<'a> = ();
    const KIND: &'static str = "filterEdition";

    fn key((): ()) -> Key {
        Key::new("FILTER", "EDITION")
    }
}

impl Document for FilterList {
    type Table = CommunityTable;
    type Id<'a> = &'a FilterListId;
    const KIND: &'static str = "filterList";

    fn key(id: &FilterListId) -> Key {
        Key::new("FILTER", "LIST#").with_suffix(id)
    }
}

impl<A: Readable> Documents<FilterList, A> {
    pub async fn all(&self, page_request: &PageRequest) -> Result<Paged<FilterList>> {
        let page =
            self.range(Key::new("FILTER", "LIST#"), SortOrder::Ascending, page_request).await?;
        Ok(page.filter_map(Draft::into_value))
    }
}

handles! {
    pub struct WordFilters {
        editions: Documents<Edition, Read>,
        lists: Documents<FilterList, Read>,
        cache: Cached<(u64, Arc<WordFilter>)>,
    }
}

impl WordFilters {
    /// The filter as of the last five seconds.
    pub async fn recent(&self) -> Result<Arc<WordFilter>> {
        let load = async {
            let number = self.editions.get(()).await?.unwrap_or_default().number;
            if let Some(same) = self.cache.last().filter(|(known, _)| *known == number) {
                return Ok(same);
            }
            let lists = self.lists.all(&PageRequest::first(MAX_FILTER_LISTS)).await?.into_items();
            Ok((number, Arc::new(WordFilter::new(&lists)?)))
        };
        Ok(self.cache.get(CHECK_EVERY, load).await?.1)
    }
}

handles! {
    pub struct FilterEditor {
        editions: Documents<Edition, Write>,
        pub lists: Documents<FilterList, Write>,
    }
}

impl FilterEditor {
    /// `Some(false)` if someone else wrote first, and `None` if that would be one list too many.
    pub async fn save(&self, id: &FilterListId, list: &Draft<FilterList>) -> Result<Option<bool>> {
        let mut draft = self.editions.load(()).await?;
        let edition = draft.get_or_insert_default();
        edition.number += 1;
        edition.lists.remove(id);
        edition.lists.extend(list.as_ref().map(|list| list.id.clone()));
        if edition.lists.len() > MAX_FILTER_LISTS {
            return Ok(None);
        }
        Changes::of(list).and(&draft).commit().await.map(Some)
    }
}
