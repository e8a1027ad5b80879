//! Pages of documents. A page is one query, however long the list behind it.

use aws_sdk_dynamodb::{operation::query::builders::QueryFluentBuilder, types::AttributeValue};
use chrono::{DateTime, Utc};
use futures::TryStreamExt;

use super::{Document, Documents, Draft, PageRequest, Paged};
use crate::{
    Result,
    dynamo::{Item, Key, QueryPage, Readable, Table, decode, text},
    schema::{Index, SORT_KEY},
};

/// A document is in at most one list of each index.
pub struct IndexList {
    index: &'static Index,
    name: String,
}

impl IndexList {
    pub(crate) fn new(index: &'static Index, name: String) -> Self {
        Self { index, name }
    }

    /// What puts an item in this list.
    pub(crate) fn attributes(self, place: String) -> [(String, AttributeValue); 2] {
        let Index { partition, sort, .. } = self.index;
        [(partition.name().to_owned(), text(self.name)), (sort.name().to_owned(), text(place))]
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SortOrder {
    Ascending,
    Descending,
}

/// A time as text that sorts as times do.
pub(crate) fn sortable_time(at: DateTime<Utc>) -> String {
    format!("{:018}", at.timestamp_micros().max(0))
}

impl<T, A: Readable> Table<T, A> {
    /// A list may lag a write, usually by under a second.
    pub(crate) async fn list(
        &self,
        list: IndexList,
        order: SortOrder,
        page_request: &PageRequest,
    ) -> Result<Paged<Item>> {
        let range = if order == SortOrder::Ascending { "#sort > :after" } else { "#sort < :after" };
        let mut query =
            self.index(list.index, text(list.name), page_request.after.as_ref().map(|_| range));
        if let Some(after) = &page_request.after {
            query = query.expression_attribute_values(":after", text(after));
        }
        page(query, order, page_request.limit, (list.index.sort.name(), 0)).await
    }

    /// The items whose keys begin with `prefix`. This never lags.
    pub(crate) async fn range(
        &self,
        prefix: Key,
        order: SortOrder,
        page_request: &PageRequest,
    ) -> Result<Paged<Item>> {
        let start = |after| prefix.clone().with_suffix(after).into();
        let query = (self.prefix(&prefix).consistent_read(true))
            .set_exclusive_start_key(page_request.after.as_ref().map(start));
        page(query, order, page_request.limit, (SORT_KEY, prefix.sort.len())).await
    }
}

/// An item's place is its attribute `sort`, less the first `prefix_len` bytes.
async fn page(
    query: QueryFluentBuilder,
    order: SortOrder,
    limit: usize,
    (sort, prefix_len): (&str, usize),
) -> Result<Paged<Item>> {
    // One more than is wanted, so that the last page knows that it is the last.
    let query = query.scan_index_forward(order == SortOrder::Ascending).limit(limit as i32 + 1);
    let (mut pages, mut items) = (QueryPage::all(query), Vec::<Item>::new());
    while items.len() <= limit
        && let Some(page) = pages.try_next().await?
    {
        items.extend(page.items);
    }
    let entries = items.into_iter().map(|item| {
        let place = item.get(sort).and_then(|place| place.as_s().ok()?.get(prefix_len..));
        (place.unwrap_or_default().to_owned(), item)
    });
    Ok(Paged::of(entries.collect(), limit))
}

impl<D: Document, A: Readable> Documents<D, A> {
    pub(crate) async fn list(
        &self,
        list: IndexList,
        order: SortOrder,
        page_request: &PageRequest,
    ) -> Result<Paged<D>> {
        Ok(self
            .drafts(self.table.list(list, order, page_request).await?)?
            .filter_map(Draft::into_value))
    }

    pub(crate) async fn range(
        &self,
        prefix: Key,
        order: SortOrder,
        page_request: &PageRequest,
    ) -> Result<Paged<Draft<D, A>>> {
        self.drafts(self.table.range(prefix, order, page_request).await?)
    }

    /// All of a kind that has at most `most`, by key. Writers who race can take the count a little
    /// past that, and none is left out.
    pub(crate) async fn all_with_prefix(&self, prefix: Key, most: usize) -> Result<Vec<D>> {
        let page = self.range(prefix, SortOrder::Ascending, &PageRequest::first(2 * most)).await?;
        Ok(page.filter_map(Draft::into_value).into_items())
    }

    fn drafts(&self, Paged { entries, next }: Paged<Item>) -> Result<Paged<Draft<D, A>>> {
        let entries = entries.into_iter().map(|(place, item)| {
            let item = self.table.with_media_addresses(item);
            Ok((place, Draft::new(&self.table, Key::from(&item), Some(decode(item)?))))
        });
        Ok(Paged { entries: entries.collect::<Result<_>>()?, next })
    }
}
