//! Reads by key, queries and scans.

use std::collections::HashMap;

use aws_sdk_dynamodb::{
    operation::query::builders::QueryFluentBuilder,
    types::{AttributeValue, KeysAndAttributes},
};
use futures::{Stream, StreamExt, TryStreamExt, stream};
use serde::de::DeserializeOwned;

use super::{Item, Key, Read, Scan, Table, Write, decode, failed, schema};
use crate::{Result, backoff::Backoff, public_media::PublicMedia};

const MAX_KEYS_PER_READ: usize = 100;
const PARALLEL_READS: usize = 4;
const SCAN_SEGMENTS: i32 = 8;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Consistency {
    /// An eventually consistent read costs half as much, and is usually less than a second behind.
    Eventual,
    Strong,
}

/// The kinds of access that include reading by key.
pub trait Readable: matinee_base::Access {}
impl Readable for Read {}
impl Readable for Write {}

impl<T, A: Readable> Table<T, A> {
    pub async fn get<I: DeserializeOwned>(
        &self,
        key: Key,
        consistency: Consistency,
    ) -> Result<Option<I>> {
        let request = self.client.get_item().table_name(&*self.name).set_key(Some(key.into()));
        let reply = request.consistent_read(consistency == Consistency::Strong).send().await;
        reply.map_err(failed)?.item.map(|item| decode(self.with_media_addresses(item))).transpose()
    }

    /// Returns the items that exist, in any order.
    pub async fn get_many(&self, keys: Vec<Key>, consistency: Consistency) -> Result<Vec<Item>> {
        read_across([self.keys(keys)], consistency).await
    }

    /// Names this table's keys for [`read_across`].
    pub fn keys(&self, keys: Vec<Key>) -> TableKeys<'_> {
        TableKeys {
            client: &self.client,
            name: &self.name,
            media: self.media.as_ref(),
            keys,
            attributes: &[],
        }
    }

    /// Starts a query for the items of one partition.
    pub fn partition(&self, key: impl ToString) -> QueryFluentBuilder {
        (self.client.query().table_name(&*self.name))
            .key_condition_expression("pk = :partition")
            .expression_attribute_values(":partition", super::text(key))
    }

    /// Starts a query for the items whose keys begin with `prefix`.
    pub fn prefix(&self, prefix: &Key) -> QueryFluentBuilder {
        (self.partition(&prefix.partition))
            .key_condition_expression("pk = :partition AND begins_with(sk, :prefix)")
            .expression_attribute_values(":prefix", super::text(&prefix.sort))
    }

    /// Starts a query for one partition of an index. `range` is a condition on its sort key, which
    /// it calls `#sort`.
    pub fn index(
        &self,
        index: &schema::Index,
        partition: AttributeValue,
        range: Option<&str>,
    ) -> QueryFluentBuilder {
        let query = (self.client.query().table_name(&*self.name).index_name(index.name))
            .expression_attribute_names("#partition", index.partition.name())
            .expression_attribute_values(":partition", partition);
        match range {
            None => query.key_condition_expression("#partition = :partition"),
            Some(range) => query
                .key_condition_expression(format!("#partition = :partition AND {range}"))
                .expression_attribute_names("#sort", index.sort.name()),
        }
    }
}

impl<T> Table<T, Scan> {
    /// Looks at the next `len` items of the table, and returns the documents of these kinds among
    /// them, or every item if no kind is given. Also returns the key to continue from.
    pub async fn scan_page(
        &self,
        kinds: &[&str],
        after: Option<Key>,
        len: i32,
    ) -> Result<(Vec<Item>, Option<Key>)> {
        let mut scan =
            (self.client.scan().table_name(&*self.name).consistent_read(true).limit(len))
                .set_exclusive_start_key(after.map(Item::from));
        if !kinds.is_empty() {
            let names = Vec::from_iter(kinds.iter().map(|kind| format!(":{kind}")));
            let values = std::iter::zip(names.clone(), kinds.iter().map(super::text));
            scan = (scan.filter_expression(format!("#kind IN ({})", names.join(", "))))
                .expression_attribute_names("#kind", "kind")
                .set_expression_attribute_values(Some(values.collect()));
        }
        let page = scan.send().await.map_err(failed)?;
        let items = page.items.into_iter().flatten().map(|item| self.with_media_addresses(item));
        Ok((items.collect(), page.last_evaluated_key.as_ref().map(Key::from)))
    }

    /// Reads every item of the table, a page at a time, from several segments in parallel.
    pub fn scan(&self) -> impl Stream<Item = Result<Vec<Item>>> + Send + use<T> {
        stream::select_all((0..SCAN_SEGMENTS).map(|segment| {
            let scan = self.client.scan().table_name(&*self.name).consistent_read(true);
            let scan = scan.segment(segment).total_segments(SCAN_SEGMENTS);
            stream::try_unfold(scan.into_paginator().send(), async |mut pages| {
                let page = pages.try_next().await.map_err(failed)?;
                Ok(page.map(|page| (page.items.unwrap_or_default(), pages)))
            })
            .boxed()
        }))
    }
}

pub(crate) struct QueryPage {
    pub items: Vec<Item>,
    /// How many items matched. It is set even if the query asked only for a count.
    pub count: usize,
}

impl QueryPage {
    pub async fn first(query: QueryFluentBuilder) -> Result<Self> {
        query.send().await.map(Self::from).map_err(failed)
    }

    /// Reads every page of the query. A page may be empty, so only the end of the stream means that
    /// the query is done.
    pub fn all(query: QueryFluentBuilder) -> impl Stream<Item = Result<Self>> + Send + Unpin {
        stream::try_unfold(query.into_paginator().send(), async |mut pages| {
            let page = pages.try_next().await.map_err(failed)?;
            Ok(page.map(|page| (page.into(), pages)))
        })
        .boxed()
    }
}

impl From<aws_sdk_dynamodb::operation::query::QueryOutput> for QueryPage {
    fn from(output: aws_sdk_dynamodb::operation::query::QueryOutput) -> Self {
        Self {
            count: output.count.try_into().unwrap_or(0),
            items: output.items.unwrap_or_default(),
        }
    }
}

pub(crate) struct TableKeys<'a> {
    client: &'a aws_sdk_dynamodb::Client,
    name: &'a str,
    media: Option<&'a PublicMedia>,
    keys: Vec<Key>,
    /// The attributes to read. An empty list means all of them.
    attributes: &'static [&'static str],
}

impl TableKeys<'_> {
    /// Reads only these attributes. That costs the same read units but less time, because decoding
    /// attributes is most of a read's work.
    pub fn only(self, attributes: &'static [&'static str]) -> Self {
        Self { attributes, ..self }
    }

    fn request(&self, keys: Vec<Item>, consistency: Consistency) -> Result<KeysAndAttributes> {
        let mut request = KeysAndAttributes::builder().set_keys(Some(keys));
        if !self.attributes.is_empty() {
            // An attribute may be a path into a map, such as `hosted.stream`.
            let paths = self.attributes.iter().map(|path| format!("#{}", path.replace('.', ".#")));
            request = request.projection_expression(Vec::from_iter(paths).join(","));
            for name in self.attributes.iter().flat_map(|path| path.split('.')) {
                request = request.expression_attribute_names(format!("#{name}"), name);
            }
        }
        Ok(request.consistent_read(consistency == Consistency::Strong).build()?)
    }
}

/// Reads keys of several tables, with one call for every 100 keys.
pub(crate) async fn read_across<const TABLES: usize>(
    mut tables: [TableKeys<'_>; TABLES],
    consistency: Consistency,
) -> Result<Vec<Item>> {
    for TableKeys { keys, .. } in &mut tables {
        // DynamoDB rejects a request that names a key twice.
        keys.sort_unstable();
        keys.dedup();
    }
    let mut reads = Vec::new();
    while let Some(client) =
        tables.iter().find(|table| !table.keys.is_empty()).map(|table| table.client)
    {
        let mut request = HashMap::new();
        let mut room = MAX_KEYS_PER_READ;
        for table in &mut tables {
            let keys =
                Vec::from_iter(table.keys.drain(..room.min(table.keys.len())).map(Item::from));
            if !keys.is_empty() {
                room -= keys.len();
                request.insert(table.name.to_owned(), table.request(keys, consistency)?);
            }
        }
        reads.push(read_batch(client, request));
    }
    let mut items: Vec<Item> =
        stream::iter(reads).buffer_unordered(PARALLEL_READS).try_concat().await?;
    if let Some(media) = tables.iter().find_map(|table| table.media) {
        for item in &mut items {
            media.keys_to_urls(item);
        }
    }
    Ok(items)
}

/// DynamoDB leaves keys unread when it throttles, and also when the reply reaches its size limit.
async fn read_batch(
    client: &aws_sdk_dynamodb::Client,
    mut request: HashMap<String, KeysAndAttributes>,
) -> Result<Vec<Item>> {
    let mut items = Vec::new();
    let mut backoff = Backoff::brief();
    loop {
        let asked = count_keys(&request);
        let reply = client.batch_get_item().set_request_items(Some(request)).send().await;
        let reply = reply.map_err(failed)?;
        items.extend(reply.responses.unwrap_or_default().into_values().flatten());
        request = reply.unprocessed_keys.unwrap_or_default();
        if request.is_empty() {
            return Ok(items);
        }
        if count_keys(&request) < asked {
            backoff.reset();
        }
        backoff.wait().await?;
    }
}

fn count_keys(request: &HashMap<String, KeysAndAttributes>) -> usize {
    request.values().map(|table| table.keys().len()).sum()
}
