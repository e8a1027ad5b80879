//! Conditional writes and transactions. The SDK retries neither a conflict nor a cancelled
//! transaction, so that is done here.

use std::collections::HashMap;

use aws_sdk_dynamodb::{
    operation::transact_write_items::TransactWriteItemsError as TransactError,
    types::{self, AttributeValue, ReturnValue, TransactWriteItem},
};
use matinee_base::unique_id;

use super::{
    Item, Key, Table, Write, conditional::send_with_conflict_retries, failed, number, text,
};
use crate::{FORMAT, Result, StoreError, backoff::Backoff};

/// An update of one item. Every attribute is named by a placeholder, so DynamoDB's reserved words
/// are safe to use.
pub(crate) struct Update {
    key: Key,
    sets: Vec<String>,
    adds: Vec<String>,
    removes: Vec<String>,
    condition: Option<String>,
    names: HashMap<String, String>,
    values: HashMap<String, AttributeValue>,
}

impl Update {
    pub fn of(key: Key) -> Self {
        Self {
            key,
            sets: Vec::new(),
            adds: Vec::new(),
            removes: Vec::new(),
            condition: None,
            names: HashMap::new(),
            values: HashMap::new(),
        }
    }

    /// `path` may name an entry of a map, as `findings.count-audit` does.
    pub fn set(mut self, path: &str, value: AttributeValue) -> Self {
        let clause = format!("{} = {}", self.name(path), self.value(value));
        self.sets.push(clause);
        self
    }

    pub fn set_all(self, item: Item) -> Self {
        item.into_iter().fold(self, |update, (name, value)| update.set(&name, value))
    }

    /// Sets the format version. An update that may create its item needs this.
    pub fn with_format(self) -> Self {
        self.set("format", number(FORMAT))
    }

    /// Adds to a number. Outside a transaction, a retried call may add twice.
    pub fn add(mut self, attribute: &str, amount: impl Into<i128>) -> Self {
        let clause = format!("{} {}", self.name(attribute), self.value(number(amount.into())));
        self.adds.push(clause);
        self
    }

    pub fn remove(mut self, attribute: &str) -> Self {
        let name = self.name(attribute);
        self.removes.push(name);
        self
    }

    pub fn if_exists(self) -> Self {
        self.when("attribute_exists(pk)".to_owned())
    }

    /// Sets `attribute` to `value`, but only if the item exists and the attribute is absent or
    /// lower.
    pub fn if_raising(mut self, attribute: &str, value: i64) -> Self {
        let name = self.name(attribute);
        let limit = self.value(number(value));
        self.set(attribute, number(value)).when(format!(
            "attribute_exists(pk) AND (attribute_not_exists({name}) OR {name} < {limit})"
        ))
    }

    /// Adds one to `attribute`, only if that leaves it within `limit`.
    pub fn if_counting_up_to(mut self, attribute: &str, limit: u32) -> Self {
        let name = self.name(attribute);
        let limit = self.value(number(limit));
        self.add(attribute, 1).when(format!("attribute_not_exists({name}) OR {name} < {limit}"))
    }

    /// Applies the update only if the item is at `version`, and moves it to the next. Version 0
    /// means that the item does not exist.
    ///
    /// The update also stores a random `writeId`. If the reply is lost and the SDK sends it again,
    /// the repeat finds its own id and succeeds.
    pub fn if_at_version(self, version: u64) -> Self {
        let mut update = self.once_at_version(version);
        let write_id = text(unique_id());
        let is_repeat = format!("{} = {}", update.name("writeId"), update.value(write_id.clone()));
        let condition = format!("{} OR {is_repeat}", update.condition.take().unwrap_or_default());
        update.set("writeId", write_id).when(condition)
    }

    /// Works like `if_at_version`, but a repeat fails. A transaction that adds to a counter needs
    /// this.
    pub fn once_at_version(mut self, version: u64) -> Self {
        let expected = match version {
            0 => "attribute_not_exists(pk)".to_owned(),
            _ => format!("{} = {}", self.name("version"), self.value(number(version))),
        };
        self.set("version", number(version + 1)).when(expected)
    }

    /// Applies the update only if the item is at `version`, and leaves it there.
    pub fn if_still_at_version(mut self, version: u64) -> Self {
        let condition = format!("{} = {}", self.name("version"), self.value(number(version)));
        self.when(condition)
    }

    fn when(self, condition: String) -> Self {
        Self { condition: Some(condition), ..self }
    }

    fn name(&mut self, path: &str) -> String {
        let placeholders = path.split('.').map(|name| {
            let placeholder = format!("#n{}", self.names.len());
            self.names.insert(placeholder.clone(), name.to_owned());
            placeholder
        });
        placeholders.collect::<Vec<_>>().join(".")
    }

    fn value(&mut self, value: AttributeValue) -> String {
        let placeholder = format!(":v{}", self.values.len());
        self.values.insert(placeholder.clone(), value);
        placeholder
    }

    fn expression(&self) -> String {
        let sections = [("SET", &self.sets), ("ADD", &self.adds), ("REMOVE", &self.removes)];
        let sections = sections.into_iter().filter(|(_, clauses)| !clauses.is_empty());
        let sections = sections.map(|(verb, clauses)| format!("{verb} {}", clauses.join(", ")));
        sections.collect::<Vec<_>>().join(" ")
    }
}

pub(crate) enum TransactionOutcome {
    Committed,
    /// Nothing was written, because the conditions of the actions at these indexes failed.
    Refused(Vec<usize>),
}

impl<T> Table<T, Write> {
    /// Returns whether the condition held.
    pub async fn update(&self, update: Update) -> Result<bool> {
        Ok(self.send_update(update, ReturnValue::None).await?.is_some())
    }

    /// Returns the updated item, or `None` if the condition failed.
    pub async fn update_and_read(&self, update: Update) -> Result<Option<Item>> {
        self.send_update(update, ReturnValue::AllNew).await
    }

    async fn send_update(&self, update: Update, returning: ReturnValue) -> Result<Option<Item>> {
        let request = (self.client.update_item().table_name(&*self.name))
            .update_expression(update.expression())
            .set_key(Some(update.key.into()))
            .set_condition_expression(update.condition)
            .set_expression_attribute_names(Some(update.names))
            .set_expression_attribute_values(Some(update.values))
            .return_values(returning);
        let reply = send_with_conflict_retries(|| request.clone().send()).await?;
        Ok(reply.map(|reply| reply.attributes.unwrap_or_default()))
    }

    pub fn update_action(&self, update: Update) -> Result<TransactWriteItem> {
        let action = (types::Update::builder().table_name(&*self.name))
            .update_expression(update.expression())
            .set_key(Some(update.key.into()))
            .set_condition_expression(update.condition)
            .set_expression_attribute_names(Some(update.names))
            .set_expression_attribute_values(Some(update.values));
        Ok(TransactWriteItem::builder().update(action.build()?).build())
    }

    pub fn put_action(&self, key: Key, item: Item) -> Result<TransactWriteItem> {
        Ok(TransactWriteItem::builder().put(self.put(key, item).build()?).build())
    }

    /// Makes an action that creates the item, and fails its transaction if the item exists.
    pub fn create_action(&self, key: Key, item: Item) -> Result<TransactWriteItem> {
        let action = self.put(key, item).condition_expression("attribute_not_exists(pk)");
        Ok(TransactWriteItem::builder().put(action.build()?).build())
    }

    fn put(&self, key: Key, item: Item) -> types::builders::PutBuilder {
        types::Put::builder().table_name(&*self.name).set_item(Some(stored(key, item)))
    }

    pub fn delete_action(&self, key: Key) -> Result<TransactWriteItem> {
        let action = types::Delete::builder().table_name(&*self.name).set_key(Some(key.into()));
        Ok(TransactWriteItem::builder().delete(action.build()?).build())
    }

    /// Makes an action that deletes the item, and fails its transaction if the item is already
    /// gone.
    pub fn delete_existing_action(&self, key: Key) -> Result<TransactWriteItem> {
        let action = types::Delete::builder().table_name(&*self.name).set_key(Some(key.into()));
        let action = action.condition_expression("attribute_exists(pk)");
        Ok(TransactWriteItem::builder().delete(action.build()?).build())
    }
}

pub(super) fn stored(key: Key, mut item: Item) -> Item {
    item.extend(Item::from(key));
    item.insert("format".to_owned(), number(FORMAT));
    item
}

/// Runs a transaction of at most 100 actions. Each must be on a different item, of any table.
pub(crate) async fn transact(
    client: &aws_sdk_dynamodb::Client,
    actions: Vec<TransactWriteItem>,
    mut backoff: Backoff,
) -> Result<TransactionOutcome> {
    let request = client.transact_write_items().set_transact_items(Some(actions));
    loop {
        let Err(error) = request.clone().send().await else {
            return Ok(TransactionOutcome::Committed);
        };
        let Some(TransactError::TransactionCanceledException(cancelled)) = error.as_service_error()
        else {
            return Err(failed(error));
        };
        let indexes_with = |code| -> Vec<usize> {
            let reasons = cancelled.cancellation_reasons().iter().enumerate();
            reasons
                .filter(|(_, reason)| reason.code() == Some(code))
                .map(|(index, _)| index)
                .collect()
        };
        if !indexes_with("ValidationError").is_empty() {
            return Err(StoreError::Malformed(cancelled.to_string()));
        }
        let refused = indexes_with("ConditionalCheckFailed");
        if !refused.is_empty() {
            return Ok(TransactionOutcome::Refused(refused));
        }
        backoff.wait().await?;
    }
}
