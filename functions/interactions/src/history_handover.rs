//! Moves a merged guest's history and resume points to their account, or erases a deleted account's.

use std::iter::zip;

use matinee_app::handover::{AccountClosure, HandoverRunner, HandoverStep};
use matinee_base::handles;
use matinee_store::{
    Changes, PageRequest, Result, Write,
    interactions::history::{HistoryRecords, WatchRecords},
    sqs::Message,
};

use crate::{VIDEOS_PER_TRANSACTION, resume_writer::ResumeWriter};

handles! {
    pub struct HistoryHandover {
        handovers: HandoverRunner,
        watches: WatchRecords<Write>,
        histories: HistoryRecords<Write>,
        resume: ResumeWriter,
    }
}

impl HistoryHandover {
    /// `closure` holds an `AccountClosed`.
    pub async fn run(&self, closure: &Message) -> Result<()> {
        self.handovers.repeat_until_last(closure, |closure| self.resume_points(closure)).await?;
        self.handovers.repeat_until_last(closure, |closure| self.history(closure)).await
    }

    async fn resume_points(
        &self,
        AccountClosure { user, heir: merged_into }: AccountClosure,
    ) -> Result<HandoverStep> {
        let page_request = PageRequest::first(VIDEOS_PER_TRANSACTION);
        let page = self.resume.points.all_of(&user, &page_request).await?;
        let is_last = page.next.is_none();
        let mut drafts = page.into_items();
        let taken = Vec::from_iter(drafts.iter_mut().filter_map(|draft| draft.take()));
        let mut changes = Changes::default().and_all(&drafts);
        if let Some(merged_into) = merged_into
            && !taken.is_empty()
        {
            changes = self.resume.add(&merged_into, taken).await?.added_to(changes);
        }
        Ok(HandoverStep { changes, is_last })
    }

    async fn history(
        &self,
        AccountClosure { user, heir: merged_into }: AccountClosure,
    ) -> Result<HandoverStep> {
        let (mut own_record, mut own_started) =
            futures::try_join!(self.histories.load(&user), self.resume.started.load(&user))?;
        let page = self.watches.all_of(&user, &PageRequest::first(VIDEOS_PER_TRANSACTION)).await?;
        let is_last = page.next.is_none();
        let mut drafts = page.into_items();
        let mut own_history = own_record.take().unwrap_or_default();
        let taken = Vec::from_iter(drafts.iter_mut().filter_map(|draft| own_history.take(draft)));

        let mut changes = Changes::default().and_all(&drafts);
        if let Some(merged_into) = merged_into {
            let videos = Vec::from_iter(taken.iter().map(|watch| &watch.video_id));
            let (mut record, mut account_drafts) = futures::try_join!(
                self.histories.load(&merged_into),
                self.watches.load_each(&merged_into, &videos)
            )?;
            let mut unstored_points = Vec::new();
            if own_started.as_ref().is_none_or(|started| !started.is_complete) {
                unstored_points = self.resume.reader.of_watches(&taken).await?;
            }
            changes = self.resume.add(&merged_into, unstored_points).await?.added_to(changes);

            let history = record.get_or_insert_default();
            for (guest, entry) in zip(taken, &mut account_drafts) {
                history.merge_guest_entry(entry, &merged_into, guest);
            }
            if is_last {
                history.merge_guest_totals(&own_history);
            }
            changes = changes.and(&record).and_all(&account_drafts);
        }
        if is_last {
            *own_started = None;
        } else {
            *own_record = Some(own_history);
        }
        Ok(HandoverStep { changes: changes.and(&own_record).and(&own_started), is_last })
    }
}
