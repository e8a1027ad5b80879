//! `picks-compute`: makes the lists of picks for a batch of viewers.

use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use matinee_base::{Clock, handles};
use matinee_domain::{
    UserId,
    event::{Event, Topic},
    settings::PicksModel,
};
use matinee_recommender::Model;
use matinee_runtime::{Failure, Function};
use matinee_store::{
    Read, Result, discovery::picks::PickLists, operations::settings::SettingsStore, sqs::Message,
};

use crate::picker::PicksGenerator;

pub fn function() -> Function {
    Function::batch_consumer("picks-compute", &[Topic::Picks], 5, consume)
        .timeout_seconds(300)
        .memory_mb(1769)
}

const PARALLEL_VIEWERS: usize = 8;

handles! {
    struct PicksCompute {
        clock: Clock,
        settings: SettingsStore<Read>,
        picker: PicksGenerator,
        lists: PickLists,
    }
}

async fn consume(
    lambda: Arc<PicksCompute>,
    messages: Vec<Message>,
) -> std::result::Result<(), Failure> {
    let wanted = lambda.settings.recent().await?.picks.model;
    for message in &messages {
        let Event::PicksWanted { viewer_ids, is_nightly } = &message.event else {
            return Err(Failure::unexpected_event());
        };
        let model = if *is_nightly {
            lambda.picker.latest_model().await?
        } else {
            lambda.picker.recent_model().await
        };
        let work = Vec::from_iter(
            viewer_ids.iter().map(|viewer| lambda.compute(viewer, &model, wanted, *is_nightly)),
        );
        match stream::iter(work).buffer_unordered(PARALLEL_VIEWERS).try_collect::<()>().await {
            // No retry is needed, because the viewer's next event asks for the list again.
            Err(error) if !is_nightly => {
                tracing::warn!(%error, "left a viewer's picks as they were")
            }
            outcome => outcome?,
        }
    }
    Ok(())
}

impl PicksCompute {
    async fn compute(
        &self,
        viewer: &UserId,
        model: &Model,
        wanted: PicksModel,
        is_nightly: bool,
    ) -> Result<()> {
        if !is_nightly {
            let stored = self.lists.of(viewer).await?;
            if stored.is_some_and(|list| list.is_fresh(wanted, self.clock.now())) {
                return Ok(());
            }
        }
        let events = self.picker.events_of(viewer).await?;
        if let Some(list) = self.picker.generate_list(model, &events, wanted, is_nightly).await? {
            self.lists.set(viewer, &list).await?;
        }
        Ok(())
    }
}
