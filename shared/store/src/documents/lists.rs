//! Pages of documents. A page is one query, however long the list behind it.

use aws_sdk_dynamodb::{operation::query::builders::QueryFluentBuilder, types::AttributeValue};
use chrono::{DateTime, Utc};
use futures::TryStreamExt;

use super::{Document, Documents, Draft, Paged, Span};
use crate::{
    Result,
    dynamo::{Item, Key, Page, Readable, Table, decode, text},
    schema::{Index, SORT_KEY},
};

/// A document is in at most one list of each index.
pub struct List {
    index: &'static Index,
    name: String,
}

impl List {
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
pub(crate) enum Order {
    Rising,
    Falling,
}

/// A time as text that sorts as times do.
pub(crate) fn sortable(at: DateTime<Utc>) -> String {
    format!("{:018}", at.timestamp_micros().max(0))
}

impl<T, A: Readable> Table<T, A> {
    /// A list may lag a write, usually by under a second.
    pub(crate) async fn list(&self, list: List, order: Order, span: &Span) -> Result<Paged<Item>> {
        let range = if order == Order::Rising { "#sort > :after" } else { "#sort < :after" };
        let mut query = self.index(list.index, text(list.name), span.after.as_ref().map(|_| range));
        if let Some(after) = &span.after {
            query = query.expression_attribute_values(":after", text(after));
        }
        page(query, order, span.limit, (list.index.sort.name(), 0)).await
    }

    /// The items whose keys begin with `prefix`. This never lags.
    pub(crate) async fn range(
        &self,
        prefix: Key,
        order: Order,
        span: &Span,
    ) -> Result<Paged<Item>> {
        let start = |after| prefix.clone().followed_by(after).into();
        let query = (self.prefix(&prefix).consistent_read(true))
            .set_exclusive_start_key(span.after.as_ref().map(start));
        page(query, order, span.limit, (SORT_KEY, prefix.sort.len())).await
    }
}

/// An item's place is its attribute `sort`, less the first `prefix_len` bytes.
async fn page(
    query: QueryFluentBuilder,
    order: Order,
    limit: usize,
    (sort, prefix_len): (&str, usize),
) -> Result<Paged<Item>> {
    // One more than is wanted, so that the last page knows that it is the last.
    let query = query.scan_index_forward(order == Order::Rising).limit(limit as i32 + 1);
    let (mut pages, mut items) = (Page::all(query), Vec::<Item>::new());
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
    pub(crate) async fn list(&self, list: List, order: Order, span: &Span) -> Result<Paged<D>> {
        Ok(self.drafts(self.table.list(list, order, span).await?)?.filter_map(Draft::into_value))
    }

    pub(crate) async fn range(
        &self,
        prefix: Key,
        order: Order,
        span: &Span,
    ) -> Result<Paged<Draft<D, A>>> {
        self.drafts(self.table.range(prefix, order, span).await?)
    }

    /// All of a kind that has at most `most`, by key. Writers who race can take the count a little
    /// past that, and none is left out.
    pub(crate) async fn all_under(&self, prefix: Key, most: usize) -> Result<Vec<D>> {
        let page = self.range(prefix, Order::Rising, &Span::first(2 * most)).await?;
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
