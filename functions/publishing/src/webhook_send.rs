//! `webhook-send`: tells the operator's servers what has happened.
//!
//! An announcement stays in the outbox while any webhook is still owed it, so the outbox's sweep is
//! what retries: after a minute, and then every ten.

use std::sync::Arc;

use futures::future::try_join_all;
use matinee_base::{Clock, handles};
use matinee_domain::{
    event::{Event, Topic},
    publishing::webhook::{Announcement, DeliveryStatus, Webhook, WebhookDelivery},
};
use matinee_providers::webhooks::WebhookClient;
use matinee_runtime::{Failure, Function};
use matinee_store::{
    Read, Result, Write,
    outbox::OutboxAcks,
    publishing::webhooks::{WebhookDeliveries, Webhooks},
    sqs::Message,
};

pub fn function() -> Function {
    Function::batch_consumer("webhook-send", &[Topic::Announcements], 10, consume)
}

handles! {
    struct Sender {
        clock: Clock,
        webhooks: Webhooks<Read>,
        deliveries: WebhookDeliveries<Write>,
        caller: WebhookClient,
        outbox_acks: OutboxAcks,
    }
}

async fn consume(sender: Arc<Sender>, messages: Vec<Message>) -> Result<(), Failure> {
    let webhooks = sender.webhooks.all().await?;
    for message in &messages {
        let Event::Announced { announcement } = &message.event else {
            return Err(Failure::unexpected_event());
        };
        let wanting = webhooks.iter().filter(|webhook| webhook.details.wants(announcement));
        let statuses = try_join_all(Vec::from_iter(
            wanting.map(|webhook| sender.deliver(webhook, announcement)),
        ))
        .await?;
        if !statuses.contains(&DeliveryStatus::Retrying) {
            sender.outbox_acks.acknowledge(message).await?;
        }
    }
    Ok(())
}

impl Sender {
    async fn deliver(
        &self,
        webhook: &Webhook,
        announcement: &Announcement,
    ) -> Result<DeliveryStatus> {
        let mut draft = self.deliveries.load((&webhook.id, announcement)).await?;
        if let Some(over) =
            draft.as_ref().filter(|delivery| delivery.status != DeliveryStatus::Retrying)
        {
            return Ok(over.status);
        }
        let failure = self
            .caller
            .call(&webhook.details.url, &webhook.secret, announcement)
            .await
            .err()
            .map(|outage| outage.cause);
        let delivery =
            WebhookDelivery::after(draft.as_ref(), announcement, failure, self.clock.now());
        let status = draft.insert(delivery).status;
        // If a copy of this message wrote first, its record is as good.
        draft.save().await?;
        Ok(status)
    }
}
