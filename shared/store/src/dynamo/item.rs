//! Items and their keys.

use std::collections::HashMap;

use aws_sdk_dynamodb::types::AttributeValue;
use serde::{Serialize, de::DeserializeOwned};

use super::schema::{PARTITION_KEY, SORT_KEY};
use crate::{FORMAT, Result, StoreError};

pub(crate) type Item = HashMap<String, AttributeValue>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub partition: String,
    pub sort: String,
}

impl Key {
    pub fn new(partition: impl Into<String>, sort: impl Into<String>) -> Self {
        Self { partition: partition.into(), sort: sort.into() }
    }

    /// Appends to the sort key.
    pub fn with_suffix(self, rest: impl std::fmt::Display) -> Self {
        Self { sort: format!("{}{rest}", self.sort), ..self }
    }

    /// Returns the partition key and the sort key of an item that was read.
    pub fn of(item: &Item) -> (&str, &str) {
        let part = |name| item.get(name).and_then(|key| key.as_s().ok()).map_or("", String::as_str);
        (part(PARTITION_KEY), part(SORT_KEY))
    }
}

impl From<&Item> for Key {
    fn from(item: &Item) -> Self {
        let (partition, sort) = Self::of(item);
        Self::new(partition, sort)
    }
}

impl From<Key> for Item {
    fn from(key: Key) -> Self {
        [(PARTITION_KEY.to_owned(), text(key.partition)), (SORT_KEY.to_owned(), text(key.sort))]
            .into()
    }
}

pub(crate) fn text(value: impl ToString) -> AttributeValue {
    AttributeValue::S(value.to_string())
}

pub(crate) fn number(value: impl ToString) -> AttributeValue {
    AttributeValue::N(value.to_string())
}

/// Turns the value's fields into attributes, and adds the format version.
pub(crate) fn encode(value: &impl Serialize) -> Result<Item> {
    let mut item: Item = serde_dynamo::to_item(value)?;
    item.insert("format".to_owned(), number(FORMAT));
    Ok(item)
}

/// Decodes an item. One of a newer format is refused, because this release could misread or damage
/// it.
pub(crate) fn decode<T: DeserializeOwned>(item: Item) -> Result<T> {
    let format = item.get("format").and_then(|format| format.as_n().ok()?.parse::<u32>().ok());
    if format.is_none_or(|format| format > FORMAT) {
        let (partition, sort) = Key::of(&item);
        return Err(StoreError::Malformed(format!(
            "the item {partition} {sort} has format {format:?}, and this release reads {FORMAT}"
        )));
    }
    Ok(serde_dynamo::from_item(item)?)
}

pub(crate) fn decode_all<T: DeserializeOwned>(items: Vec<Item>) -> Result<Vec<T>> {
    items.into_iter().map(decode).collect()
}
