//! Saving several documents in one transaction.

use aws_sdk_dynamodb::types::TransactWriteItem;
use matinee_domain::{
    event::Event,
    interactions::totals::{Contribution, difference},
};

use super::{Document, Draft};
use crate::{
    Result, StoreError, Write,
    backoff::Backoff,
    dynamo::{Table, TransactionOutcome, transact},
};

/// A set of drafts that are saved together or not at all, and only if none was written since it was
/// read.
///
/// A draft that was not changed is still checked. That is how a write can depend on an account
/// being open.
#[derive(Default)]
pub struct Changes {
    /// This is `None` until a changed draft is added.
    client: Option<aws_sdk_dynamodb::Client>,
    actions: Vec<Result<TransactWriteItem>>,
    before: Contribution,
    after: Contribution,
    events: Vec<Event>,
}

impl Changes {
    pub fn of<D: Document, A>(draft: &Draft<D, A>) -> Self {
        Self::default().and(draft)
    }

    pub fn and<D: Document, A>(mut self, draft: &Draft<D, A>) -> Self {
        self.actions.push(draft.to_write().and_then(|write| draft.table.conditional_action(write)));
        if !draft.is_changed() {
            return self;
        }
        self.client = Some(draft.table.client().clone());
        self.before.extend(draft.before().into_iter().flat_map(D::contribution));
        self.after.extend(draft.iter().flat_map(D::contribution));
        self
    }

    /// Adds a write of an item that is not a document. One of the drafts must protect it from
    /// concurrent writes.
    pub(crate) fn and_action<T>(
        mut self,
        table: &Table<T, Write>,
        action: Result<TransactWriteItem>,
    ) -> Self {
        self.client = Some(table.client().clone());
        self.actions.push(action);
        self
    }

    pub fn and_all<'a, D: Document, A: 'a>(
        self,
        drafts: impl IntoIterator<Item = &'a Draft<D, A>>,
    ) -> Self {
        drafts.into_iter().fold(self, Self::and)
    }

    /// Adds the draft only if it was changed, for a write that does not otherwise depend on it.
    pub fn and_if_changed<D: Document, A>(self, draft: &Draft<D, A>) -> Self {
        if draft.is_changed() { self.and(draft) } else { self }
    }

    pub fn with_event(mut self, event: Event) -> Self {
        self.events.push(event);
        self
    }

    /// Returns `false` if someone else wrote first. Changes that have events, or that change a
    /// counter, must be committed by an [`Outbox`](crate::outbox::Outbox).
    pub async fn commit(self) -> Result<bool> {
        self.commit_with(Backoff::brief()).await
    }

    /// Commits without retrying a conflict, and returns `false` for one. This is for a caller that
    /// counts its own retries.
    pub async fn commit_without_retry(self) -> Result<bool> {
        match self.commit_with(Backoff::none()).await {
            Err(StoreError::Contended) => Ok(false),
            outcome => outcome,
        }
    }

    async fn commit_with(self, backoff: Backoff) -> Result<bool> {
        let Some(client) = self.client.clone() else { return Ok(true) };
        let (actions, events) = self.into_parts()?;
        if !events.is_empty() {
            return Err(StoreError::Malformed("these changes need the outbox".to_owned()));
        }
        Ok(matches!(transact(&client, actions, backoff).await?, TransactionOutcome::Committed))
    }

    /// Whether nothing has been changed.
    pub fn is_empty(&self) -> bool {
        self.client.is_none()
    }

    pub(crate) fn into_parts(mut self) -> Result<(Vec<TransactWriteItem>, Vec<Event>)> {
        let moved = difference(self.before, self.after).into_iter();
        self.events.extend(moved.map(|(subject, change)| Event::CountsChanged { subject, change }));
        Ok((self.actions.into_iter().collect::<Result<_>>()?, self.events))
    }
}
