//! `conversion-handover`: gives a merged guest's impressions and episodes to their heir, or erases them.
//!
//! A deleted viewer stays in the sums, which name nobody. A merged one counts as one with their heir.

use std::sync::Arc;

use matinee_app::handover::{AccountClosure, HandoverRunner, HandoverStep};
use matinee_base::handles;
use matinee_domain::{
    conversion::{FunnelProgress, ReportDelta},
    event::Topic,
};
use matinee_runtime::{Failure, Function};
use matinee_store::{
    Changes, PageRequest, Result, Write,
    conversion::{FunnelProgressRecords, ImpressionRecords, ReportSums},
    sqs::Message,
};

pub fn function() -> Function {
    Function::batch_consumer("conversion-handover", &[Topic::Closures], 1, consume)
        .timeout_seconds(900)
}

handles! {
    struct ConversionHandover {
        handovers: HandoverRunner,
        impressions: ImpressionRecords<Write>,
        reaches: FunnelProgressRecords<Write>,
        report_sums: ReportSums<Write>,
    }
}

async fn consume(area: Arc<ConversionHandover>, messages: Vec<Message>) -> Result<(), Failure> {
    for message in &messages {
        area.handovers.repeat(message, |closure| area.move_impressions(closure)).await?;
        area.handovers.repeat(message, |closure| area.move_reach(closure)).await?;
        area.handovers.finish(message).await?;
    }
    Ok(())
}

fn nothing_left() -> HandoverStep {
    HandoverStep { changes: Changes::default(), is_last: true }
}

impl ConversionHandover {
    async fn move_impressions(
        &self,
        AccountClosure { user, heir }: AccountClosure,
    ) -> Result<HandoverStep> {
        let Some(mut own) =
            self.impressions.of_viewer(&user, &PageRequest::first(1)).await?.into_items().pop()
        else {
            return Ok(nothing_left());
        };
        let mut changes = Changes::default();
        if let Some((seen, heir)) = own.take().zip(heir) {
            let mut theirs = self.impressions.load((&heir, &seen.guide_id)).await?;
            theirs.get_or_insert_with(|| seen.clone()).merge_guest(&seen);
            changes = changes.and(&theirs);
        }
        Ok(HandoverStep { changes: changes.and(&own), is_last: false })
    }

    async fn move_reach(
        &self,
        AccountClosure { user, heir }: AccountClosure,
    ) -> Result<HandoverStep> {
        let Some(mut own) =
            self.reaches.of_viewer(&user, &PageRequest::first(1)).await?.into_items().pop()
        else {
            return Ok(nothing_left());
        };
        let mut changes = Changes::default();
        if let Some((mut rest, heir)) = own.take().zip(heir) {
            let (some, mut theirs) =
                (rest.take_batch(), self.reaches.load((&heir, &rest.drama_id)).await?);
            theirs.get_or_insert_with(|| some.clone()).merge(&some);
            *own = Some(rest).filter(|rest| !rest.is_empty());
            let delta = [&own, &theirs].into_iter().fold(ReportDelta::default(), |delta, draft| {
                delta.change(draft.before(), draft.as_ref(), FunnelProgress::delta)
            });
            changes = self.report_sums.stage(changes.and(&theirs), delta);
        }
        Ok(HandoverStep { changes: changes.and(&own), is_last: false })
    }
}
