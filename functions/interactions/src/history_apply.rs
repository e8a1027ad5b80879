//! `history-apply`: keeps each viewer's history and positions, and clears them when asked.

use std::{iter::zip, sync::Arc};

use chrono::{DateTime, Utc};
use matinee_base::handles;
use matinee_domain::{
    UserId, VideoId,
    event::{Event, Topic},
    interactions::{history::Watch, interaction::StampedInteraction},
};
use matinee_runtime::{Failure, Function};
use matinee_store::{
    Changes, PageRequest, Read, Result, Write,
    accounts::Accounts,
    catalog::Catalog,
    interactions::history::{Histories, Watches},
    operations::settings::SettingsStore,
    sqs::Message,
    until_saved,
};

use crate::ENTRIES_PER_TRANSACTION;

pub fn function() -> Function {
    Function::ordered_consumer("history-apply", &[Topic::Interactions, Topic::History], consume)
        .timeout_seconds(120)
}

handles! {
    struct HistoryApply {
        settings: SettingsStore<Read>,
        catalog: Catalog<Read>,
        accounts: Accounts<Read>,
        watches: Watches<Write>,
        histories: Histories<Write>,
    }
}

async fn consume(apply: Arc<HistoryApply>, message: Message) -> std::result::Result<(), Failure> {
    match message.event {
        Event::Interacted { viewer_id, mut interactions, .. } => {
            interactions.retain(|one| Watch::records(one.interaction.action));
            for some in interactions.chunks(ENTRIES_PER_TRANSACTION) {
                until_saved(|| apply.record(&viewer_id, some)).await?;
            }
        }
        Event::HistoryCleared { viewer_id, video_id, at } => {
            let mut page_request = PageRequest::first(ENTRIES_PER_TRANSACTION);
            while let Some(next) =
                until_saved(|| apply.clear(&viewer_id, video_id.as_ref(), at, &page_request))
                    .await?
            {
                page_request.after = Some(next);
            }
        }
        _ => return Err(Failure::unexpected_event()),
    }
    Ok(())
}

impl HistoryApply {
    async fn record(&self, sender: &UserId, reports: &[StampedInteraction]) -> Result<Option<()>> {
        let videos = reports.iter().map(|one| &one.interaction.video_id).collect();
        let summaries = self.catalog.summaries(videos).await?;
        if summaries.is_empty() {
            return Ok(Some(()));
        }
        let (viewer, settings) =
            futures::try_join!(self.accounts.recipient(sender), self.settings.recent())?;
        let Some(viewer) = viewer else { return Ok(Some(())) };
        let videos = Vec::from_iter(summaries.keys());
        let (mut record, mut entries) = futures::try_join!(
            self.histories.load(&viewer.id),
            self.watches.load_each(&viewer.id, &videos)
        )?;

        let history = record.get_or_insert_default();
        for ((video, outline), entry) in zip(&summaries, &mut entries) {
            for report in reports.iter().filter(|one| one.interaction.video_id == *video) {
                history.record(entry, &viewer.id, report, outline.duration_ms, &settings);
            }
        }
        Ok(Changes::of(&record).and_all(&entries).and(&viewer.guard).commit().await?.then_some(()))
    }

    /// Clears one video, or one page of all. Returns where the next page begins.
    async fn clear(
        &self,
        sender: &UserId,
        video: Option<&VideoId>,
        at: DateTime<Utc>,
        page_request: &PageRequest,
    ) -> Result<Option<Option<String>>> {
        // A guest's wish is not forwarded: it was never about their heir's history.
        let viewer = self.accounts.recipient(sender).await?.filter(|viewer| viewer.id == *sender);
        let Some(viewer) = viewer else { return Ok(Some(None)) };
        let mut record = self.histories.load(&viewer.id).await?;
        let history = record.get_or_insert_default();
        let (next, mut entries) = match video {
            Some(video) => (None, self.watches.load_each(&viewer.id, &[video]).await?),
            None => {
                history.begin_clearing(at);
                let page = self.watches.all_of(&viewer.id, page_request).await?;
                (page.next.clone(), page.into_items())
            }
        };
        entries.iter_mut().for_each(|entry| history.clear(entry, at));
        Ok(Changes::of(&record)
            .and_all(&entries)
            .and(&viewer.guard)
            .commit()
            .await?
            .then_some(next))
    }
}
