use std::ops::{Deref, DerefMut};

use chrono::Utc;
use matinee_base::unique_id;

use super::{Document, Envelope};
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
    now: Option<D>,
}

impl<D: Document, A> Deref for Draft<D, A> {
    type Target = Option<D>;

    fn deref(&self) -> &Option<D> {
        &self.now
    }
}

impl<D: Document> DerefMut for Draft<D, Write> {
    fn deref_mut(&mut self) -> &mut Option<D> {
        &mut self.now
    }
}

impl<D: Document, A> Draft<D, A> {
    pub(super) fn new(table: &Table<D::Table, A>, key: Key, found: Option<Envelope<D>>) -> Self {
        let (seen_write_id, before) = found.map(|found| (found.write_id, found.value)).unzip();
        Self { table: table.clone(), key, seen_write_id, now: before.clone(), before }
    }

    pub(super) fn holding(self, value: D) -> Self {
        Self { now: Some(value), ..self }
    }

    pub fn into_value(self) -> Option<D> {
        self.now
    }

    /// As it is stored.
    pub fn before(&self) -> Option<&D> {
        self.before.as_ref()
    }

    pub fn is_changed(&self) -> bool {
        self.now != self.before
    }

    pub(super) fn swap(&self) -> Result<ConditionalWrite> {
        let (key, seen) = (self.key.clone(), self.seen_write_id.clone());
        let value = match &self.now {
            _ if !self.is_changed() => return Ok(ConditionalWrite::check(key, seen)),
            None => return Ok(ConditionalWrite::delete(key, seen)),
            Some(value) => value,
        };
        let write_id = unique_id();
        let envelope = Envelope { kind: D::KIND.to_owned(), write_id: write_id.clone(), value };
        let mut item = self.table.with_media_keys(encode(&envelope)?);
        item.extend(
            value.index_entries().into_iter().flat_map(|(list, place)| list.attributes(place)),
        );
        item.extend(value.attributes());
        if let Some(kept_for) = D::KEPT_FOR {
            item.insert(TTL_ATTRIBUTE.to_owned(), number((Utc::now() + kept_for).timestamp()));
        }
        Ok(ConditionalWrite::put(key, seen, item, write_id))
    }
}

impl<D: Document> Draft<D, Write> {
    /// Writes it by itself, at half a transaction's price. Returns `false` if someone else wrote
    /// first. A change that moves a counter needs the outbox, and is refused here.
    pub async fn save(&self) -> Result<bool> {
        if self.before.as_ref().map(D::contribution).unwrap_or_default()
            != self.now.as_ref().map(D::contribution).unwrap_or_default()
        {
            return Err(StoreError::Malformed(format!("{} needs the outbox", D::KIND)));
        }
        if self.is_changed() { self.table.swap(self.swap()?).await } else { Ok(true) }
    }
}
