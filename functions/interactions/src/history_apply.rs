//! `history-apply`: records each viewer's watch history and positions, and clears them on request.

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
    Attempt, Changes, PageRequest, Read, Result, Write,
    accounts::AccountRecords,
    catalog::Catalog,
    interactions::history::{HistoryRecords, WatchRecords},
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
        accounts: AccountRecords<Read>,
        watches: WatchRecords<Write>,
        histories: HistoryRecords<Write>,
    }
}

/// How much of a history one transaction has cleared.
enum Cleared {
    All,
    /// More entries follow this sort key.
    UpTo(String),
}

async fn consume(lambda: Arc<HistoryApply>, message: Message) -> std::result::Result<(), Failure> {
    match message.event {
        Event::Interacted { viewer_id, mut interactions, .. } => {
            interactions.retain(|report| Watch::records_action(report.interaction.action));
            for batch in interactions.chunks(ENTRIES_PER_TRANSACTION) {
                until_saved(|| lambda.record(&viewer_id, batch)).await?;
            }
        }
        Event::HistoryCleared { viewer_id, video_id, at } => {
            let mut page_request = PageRequest::first(ENTRIES_PER_TRANSACTION);
            while let Cleared::UpTo(next) =
                until_saved(|| lambda.clear(&viewer_id, video_id.as_ref(), at, &page_request))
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
    async fn record(&self, sender: &UserId, reports: &[StampedInteraction]) -> Result<Attempt<()>> {
        let videos = reports.iter().map(|report| &report.interaction.video_id).collect();
        let summaries = self.catalog.summaries(videos).await?;
        if summaries.is_empty() {
            return Ok(Attempt::Done(()));
        }
        let (viewer, settings) =
            futures::try_join!(self.accounts.load_event_recipient(sender), self.settings.recent())?;
        let Some(viewer) = viewer else { return Ok(Attempt::Done(())) };
        let videos = Vec::from_iter(summaries.keys());
        let (mut record, mut entries) = futures::try_join!(
            self.histories.load(&viewer.id),
            self.watches.load_each(&viewer.id, &videos)
        )?;

        let history = record.get_or_insert_default();
        for ((video, summary), entry) in zip(&summaries, &mut entries) {
            for report in reports.iter().filter(|report| report.interaction.video_id == *video) {
                history.record(entry, &viewer.id, report, summary.duration_ms, &settings);
            }
        }
        let is_saved = Changes::of(&record).and_all(&entries).and(&viewer.guard).commit().await?;
        Ok(Attempt::if_saved(is_saved, ()))
    }

    /// Clears one video, or one page of the whole history.
    async fn clear(
        &self,
        sender: &UserId,
        video: Option<&VideoId>,
        at: DateTime<Utc>,
        page_request: &PageRequest,
    ) -> Result<Attempt<Cleared>> {
        // A guest's request is not passed on to the account that they merged into, because it was
        // never about that account's history.
        let viewer =
            self.accounts.load_event_recipient(sender).await?.filter(|viewer| viewer.id == *sender);
        let Some(viewer) = viewer else { return Ok(Attempt::Done(Cleared::All)) };
        let mut record = self.histories.load(&viewer.id).await?;
        let history = record.get_or_insert_default();
        let mut cleared = Cleared::All;
        let mut entries = match video {
            Some(video) => self.watches.load_each(&viewer.id, &[video]).await?,
            None => {
                history.begin_clearing(at);
                let page = self.watches.all_of(&viewer.id, page_request).await?;
                if let Some(next) = &page.next {
                    cleared = Cleared::UpTo(next.clone());
                }
                page.into_items()
            }
        };
        for entry in &mut entries {
            history.clear(entry, at);
        }
        let changes = Changes::of(&record).and_all(&entries).and(&viewer.guard);
        let is_saved = changes.commit().await?;
        Ok(Attempt::if_saved(is_saved, cleared))
    }
}
