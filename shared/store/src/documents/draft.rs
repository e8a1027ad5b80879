//! A document that is being changed, with the state in which it was read.

use std::ops::{Deref, DerefMut};

use chrono::Utc;
use matinee_base::unique_id;

use super::document::{Document, Envelope};
use crate::{
    Result, StoreError, Write,
    dynamo::{ConditionalWrite, Key, Table, encode, number},
    schema::TTL_ATTRIBUTE,
};

/// A document, or its absence, as it was read. Change it as an `Option`, then save it.
pub struct Draft<D: Document, A = Write> {
    pub(super) table: Table<D::Table, A>,
    key: Key,
    seen_write_id: Option<String>,
    before: Option<D>,
    current: Option<D>,
}

impl<D: Document, A> Deref for Draft<D, A> {
    type Target = Option<D>;

    fn deref(&self) -> &Option<D> {
        &self.current
    }
}

impl<D: Document> DerefMut for Draft<D, Write> {
    fn deref_mut(&mut self) -> &mut Option<D> {
        &mut self.current
    }
}

impl<D: Document, A> Draft<D, A> {
    pub(super) fn new(table: &Table<D::Table, A>, key: Key, found: Option<Envelope<D>>) -> Self {
        let (seen_write_id, before) = found.map(|found| (found.write_id, found.value)).unzip();
        Self { table: table.clone(), key, seen_write_id, current: before.clone(), before }
    }

    pub(super) fn with_value(self, value: D) -> Self {
        Self { current: Some(value), ..self }
    }

    pub fn into_value(self) -> Option<D> {
        self.current
    }

    /// Returns the document as it was read.
    pub fn before(&self) -> Option<&D> {
        self.before.as_ref()
    }

    pub fn is_changed(&self) -> bool {
        self.current != self.before
    }

    pub(super) fn to_write(&self) -> Result<ConditionalWrite> {
        let key = self.key.clone();
        let seen = self.seen_write_id.clone();
        if !self.is_changed() {
            return Ok(ConditionalWrite::check(key, seen));
        }
        let Some(value) = &self.current else { return Ok(ConditionalWrite::delete(key, seen)) };
        let write_id = unique_id();
        let envelope = Envelope { kind: D::KIND.to_owned(), write_id: write_id.clone(), value };
        let mut item = self.table.with_media_keys(encode(&envelope)?);
        item.extend(
            value
                .index_entries()
                .into_iter()
                .flat_map(|(list, sort_key)| list.attributes(sort_key)),
        );
        item.extend(value.attributes());
        if let Some(kept_for) = D::KEPT_FOR {
            item.insert(TTL_ATTRIBUTE.to_owned(), number((Utc::now() + kept_for).timestamp()));
        }
        Ok(ConditionalWrite::put(key, seen, item, write_id))
    }
}

impl<D: Document> Draft<D, Write> {
    /// Saves this document alone, which costs half as much as a transaction. Returns `false` if
    /// someone else wrote first. A change to a counter must go through the outbox, and is an error
    /// here.
    pub async fn save(&self) -> Result<bool> {
        let counted_before = self.before.as_ref().map(D::contribution).unwrap_or_default();
        let counted_now = self.current.as_ref().map(D::contribution).unwrap_or_default();
        if counted_before != counted_now {
            return Err(StoreError::Malformed(format!("{} needs the outbox", D::KIND)));
        }
        if !self.is_changed() {
            return Ok(true);
        }
        self.table.write_conditionally(self.to_write()?).await
    }
}
