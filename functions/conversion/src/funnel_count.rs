//! `funnel-count`: counts the viewers who reach and who unlock each episode.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use matinee_base::handles;
use matinee_domain::{
    UserId,
    conversion::{FunnelProgress, ReportDelta},
    discovery::behaviour::Behaviour,
    event::{Event, Topic},
};
use matinee_runtime::{Failure, Function};
use matinee_store::{
    Changes, Read, Result, Write,
    accounts::Accounts,
    catalog::Catalog,
    conversion::{FunnelProgressRecords, ReportSums},
    outbox::OutboxAcks,
    sqs::Message,
    until_saved,
};

pub fn function() -> Function {
    Function::batch_consumer("funnel-count", &[Topic::Interactions, Topic::Unlocks], 100, consume)
        .timeout_seconds(60)
}

handles! {
    struct FunnelCount {
        accounts: Accounts<Read>,
        catalog: Catalog<Read>,
        reaches: FunnelProgressRecords<Write>,
        report_sums: ReportSums<Write>,
        outbox_acks: OutboxAcks,
    }
}

/// The messages are all of one viewer.
async fn consume(funnel: Arc<FunnelCount>, messages: Vec<Message>) -> Result<(), Failure> {
    let mut viewings = Vec::new();
    for message in &messages {
        match &message.event {
            Event::Interacted { viewer_id, interactions, .. } => viewings.extend(
                Behaviour::of_request(viewer_id, interactions)
                    .into_iter()
                    .filter(Behaviour::is_viewing),
            ),
            Event::EpisodesUnlocked { viewer_id, drama_id, numbers } => {
                funnel
                    .count(
                        viewer_id,
                        FunnelProgress::new(drama_id.clone(), BTreeSet::new(), numbers.clone()),
                    )
                    .await?;
                funnel.outbox_acks.acknowledge(message).await?;
            }
            _ => return Err(Failure::unexpected_event()),
        }
    }
    let Some(Behaviour { user_id: viewer, .. }) = viewings.first() else { return Ok(()) };
    let mut reached = BTreeMap::<_, BTreeSet<_>>::new();
    for outline in funnel
        .catalog
        .summaries(viewings.iter().map(|viewing| &viewing.video_id).collect())
        .await?
        .into_values()
    {
        if let Some((drama, number)) = outline.listing.drama_id.zip(outline.episode_number) {
            reached.entry(drama).or_default().insert(number);
        }
    }
    for (drama, numbers) in reached {
        funnel.count(viewer, FunnelProgress::new(drama, numbers, BTreeSet::new())).await?;
    }
    Ok(())
}

impl FunnelCount {
    async fn count(&self, viewer: &UserId, mut more: FunnelProgress) -> Result<()> {
        while !more.is_empty() {
            let some = more.take_batch();
            until_saved(|| self.attempt(viewer, &some)).await?;
        }
        Ok(())
    }

    async fn attempt(&self, viewer: &UserId, some: &FunnelProgress) -> Result<Option<()>> {
        let Some(recipient) = self.accounts.recipient(viewer).await? else { return Ok(Some(())) };
        let mut draft = self.reaches.load((&recipient.id, &some.drama_id)).await?;
        draft.get_or_insert_with(|| some.clone()).merge(some);
        let delta =
            ReportDelta::default().change(draft.before(), draft.as_ref(), FunnelProgress::delta);
        Ok(self
            .report_sums
            .stage(Changes::of(&draft).and(&recipient.guard), delta)
            .commit()
            .await?
            .then_some(()))
    }
}
