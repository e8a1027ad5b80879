//! Batches of unconditional writes, which cost half as much as a transaction.

use std::collections::BTreeMap;

use aws_sdk_dynamodb::types::{DeleteRequest, PutRequest, WriteRequest};
use futures::{StreamExt, TryStreamExt, stream};

use super::{Item, Key, Table, Write, failed, write::stored};
use crate::{Result, backoff::Backoff};

const MAX_WRITES_PER_CALL: usize = 25;
const PARALLEL_CALLS: usize = 8;

impl<T> Table<T, Write> {
    /// Puts each item, or deletes it if it is `None`. If this fails, some of the writes may have
    /// been made.
    pub async fn write_all(&self, writes: Vec<(Key, Option<Item>)>) -> Result<()> {
        // DynamoDB rejects a call that names a key twice.
        let mut writes = BTreeMap::from_iter(writes).into_iter().peekable();
        let mut calls = Vec::new();
        while writes.peek().is_some() {
            calls.push(self.write_batch(writes.by_ref().take(MAX_WRITES_PER_CALL).collect()));
        }
        stream::iter(calls).buffer_unordered(PARALLEL_CALLS).try_collect().await
    }

    async fn write_batch(&self, writes: Vec<(Key, Option<Item>)>) -> Result<()> {
        let mut requests = writes.into_iter().map(request).collect::<Result<Vec<_>>>()?;
        let mut backoff = Backoff::brief();
        loop {
            let sent = requests.len();
            let reply = self
                .client
                .batch_write_item()
                .request_items(&*self.name, requests)
                .send()
                .await
                .map_err(failed)?;
            requests =
                reply.unprocessed_items.unwrap_or_default().into_values().flatten().collect();
            if requests.is_empty() {
                return Ok(());
            }
            if requests.len() < sent {
                backoff.reset();
            }
            backoff.wait().await?;
        }
    }
}

fn request((key, item): (Key, Option<Item>)) -> Result<WriteRequest> {
    let request = WriteRequest::builder();
    let request = match item {
        Some(item) => {
            request.put_request(PutRequest::builder().set_item(Some(stored(key, item))).build()?)
        }
        None => request.delete_request(DeleteRequest::builder().set_key(Some(key.into())).build()?),
    };
    Ok(request.build())
}
