//! `picks-compute`: makes the lists of a batch of viewers.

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

use crate::picker::Picker;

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
        picker: Picker,
        lists: PickLists,
    }
}

async fn consume(
    area: Arc<PicksCompute>,
    messages: Vec<Message>,
) -> std::result::Result<(), Failure> {
    let wanted = area.settings.recent().await?.picks.model;
    for message in &messages {
        let Event::PicksWanted { viewer_ids, is_nightly } = &message.event else {
            return Err(Failure::unexpected_event());
        };
        let model = if *is_nightly {
            area.picker.latest_model().await?
        } else {
            area.picker.recent_model().await
        };
        let work = Vec::from_iter(
            viewer_ids.iter().map(|viewer| area.compute(viewer, &model, wanted, *is_nightly)),
        );
        match stream::iter(work).buffer_unordered(PARALLEL_VIEWERS).try_collect::<()>().await {
            // The viewer's next event asks again.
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
        if !is_nightly
            && self
                .lists
                .of(viewer)
                .await?
                .is_some_and(|list| list.is_fresh(wanted, self.clock.now()))
        {
            return Ok(());
        }
        match self
            .picker
            .list(model, &self.picker.events_of(viewer).await?, wanted, is_nightly)
            .await?
        {
            Some(list) => self.lists.set(viewer, &list).await,
            None => Ok(()),
        }
    }
}
