//! `discovery-handover`: erases a deleted account's behaviour, in the log and in the archive.
//!
//! A merged guest's events stay under the guest's id, which is linked to their heir. They shape the
//! heir's picks, and are erased with the heir.

use std::sync::Arc;

use matinee_base::handles;
use matinee_domain::{
    UserId,
    event::{Event, Topic},
};
use matinee_runtime::{Failure, Function};
use matinee_store::{
    PageRequest, Read, Result, Write,
    accounts::Accounts,
    discovery::{behaviour::BehaviourLog, picks::PickLists},
    outbox::OutboxAcks,
    sqs::{Message, Publisher, topic},
};

pub fn function() -> Function {
    Function::batch_consumer("discovery-handover", &[Topic::Closures], 1, consume)
        .timeout_seconds(900)
}

handles! {
    struct DiscoveryHandover {
        accounts: Accounts<Read>,
        log: BehaviourLog<Write>,
        lists: PickLists,
        archive: Publisher<topic::Archive>,
        outbox_acks: OutboxAcks,
    }
}

async fn consume(
    area: Arc<DiscoveryHandover>,
    messages: Vec<Message>,
) -> std::result::Result<(), Failure> {
    for message in &messages {
        let Event::AccountClosed { user_id, heir_id } = &message.event else {
            return Err(Failure::unexpected_event());
        };
        area.lists.erase(user_id).await?;
        match heir_id {
            Some(heir) => area.merge(user_id, heir).await?,
            None => area.erase_with_guests(user_id).await?,
        }
        area.outbox_acks.acknowledge(message).await?;
    }
    Ok(())
}

impl DiscoveryHandover {
    async fn merge(&self, guest: &UserId, heir: &UserId) -> Result<()> {
        // In this order, the heir's erasure either finds the link or is seen here.
        self.log.link(heir, guest).await?;
        self.lists.erase(heir).await?;
        if self.accounts.load_merge_target(Some(heir)).await?.is_none() {
            self.erase_with_guests(heir).await?;
        }
        Ok(())
    }

    async fn erase_with_guests(&self, user: &UserId) -> Result<()> {
        let page_request = PageRequest::first(100);
        while let guests = self.log.merged_guests(user, &page_request).await?.into_items()
            && !guests.is_empty()
        {
            for guest in &guests {
                self.erase(guest).await?;
                self.log.unlink(user, guest).await?;
            }
        }
        self.erase(user).await
    }

    async fn erase(&self, user: &UserId) -> Result<()> {
        self.log.erase(user).await?;
        self.archive.publish(Event::ArchiveErasureDue { user_id: user.clone() }).await
    }
}
