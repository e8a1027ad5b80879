//! How an area moves a closed account's data to its heir, or erases it.
//!
//! The work is a row of transactions, each of which takes something out of the closed account. So
//! what is left there is the only state, and a run that is cut off anywhere is simply run again: the
//! outbox keeps sending the event until the area has finished.

use matinee_base::handles;
use matinee_domain::{UserId, event::Event};
use matinee_store::{
    Changes, Read, Result, StoreError,
    accounts::Accounts,
    outbox::{Outbox, OutboxAcks},
    sqs::{Message, topic},
    until_saved,
};

pub struct AccountClosure {
    pub user: UserId,
    /// `None` to erase.
    pub heir: Option<UserId>,
}

pub struct HandoverStep {
    pub changes: Changes,
    /// Whether nothing of this kind is left after these changes.
    pub is_last: bool,
}

handles! {
    pub struct HandoverRunner {
        accounts: Accounts<Read>,
        outbox: Outbox<topic::Counts>,
        outbox_acks: OutboxAcks,
    }
}

impl HandoverRunner {
    /// Commits what `step` proposes until it has proposed its last.
    pub async fn repeat<Step>(
        &self,
        message: &Message,
        step: impl Fn(AccountClosure) -> Step,
    ) -> Result<()>
    where
        Step: Future<Output = Result<HandoverStep>>,
    {
        let Event::AccountClosed { user_id, heir_id } = &message.event else {
            return Err(StoreError::Malformed("not the closing of an account".to_owned()));
        };
        let attempt = || async {
            let heir = self.accounts.load_merge_target(heir_id.as_ref()).await?;
            let closure = AccountClosure {
                user: user_id.clone(),
                heir: heir.as_ref().map(|heir| heir.id.clone()),
            };
            let HandoverStep { changes, is_last } = step(closure).await?;
            // Nothing may reach an heir after their own erasure has begun.
            let changes = changes.and_all(heir.iter().map(|heir| &heir.guard));
            Ok::<_, StoreError>(self.outbox.commit(changes).await?.then_some(is_last))
        };
        while !until_saved(attempt).await? {}
        Ok(())
    }

    pub async fn finish(&self, message: &Message) -> Result<()> {
        self.outbox_acks.acknowledge(message).await
    }
}
