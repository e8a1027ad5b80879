//! Records the progress of a transcode's attempts, and sends the message for whatever comes next.

use chrono::{DateTime, Utc};
use matinee_app::review_writer::ReviewQueue;
use matinee_base::{Clock, handles};
use matinee_domain::{TranscodeId, event::Event, publishing::Transcode};
use matinee_store::{
    Attempt, Result, StoreError, Write,
    publishing::TranscodeRecords,
    sqs::{EventPublisher, topic},
    until_saved,
};

handles! {
    pub struct TranscodeTracker {
        clock: Clock,
        pub transcodes: TranscodeRecords<Write>,
        review_queue: ReviewQueue,
        transcode_queue: EventPublisher<topic::Transcodes>,
    }
}

impl TranscodeTracker {
    /// Starts an attempt. Returns `None` if the transcode has ended, or another attempt is running.
    pub async fn begin_attempt(&self, id: &TranscodeId) -> Result<Option<Transcode>> {
        self.update(id, Transcode::begin_attempt).await
    }

    pub async fn record_resend(&self, id: &TranscodeId) -> Result<()> {
        let record = |transcode: &mut Transcode, now: DateTime<Utc>| {
            transcode.record_resend(now);
            true
        };
        self.update(id, record).await?;
        Ok(())
    }

    /// Applies `change` only if this attempt is still the running one. Returns whether it was.
    pub async fn update_attempt(
        &self,
        id: &TranscodeId,
        attempt: u32,
        change: impl Fn(&mut Transcode, DateTime<Utc>),
    ) -> Result<bool> {
        let change_if_running = |transcode: &mut Transcode, now: DateTime<Utc>| {
            let is_running = transcode.is_running(attempt);
            if is_running {
                change(transcode, now);
            }
            is_running
        };
        let Some(transcode) = self.update(id, change_if_running).await? else { return Ok(false) };
        if transcode.should_retry_at_once() {
            self.transcode_queue.publish(Event::TranscodeDue { transcode_id: id.clone() }).await?;
        }
        Ok(true)
    }

    /// Saves what `change` does, and queues the review if the transcode has ended. Returns the saved
    /// transcode only if `change` returned `true`.
    async fn update(
        &self,
        id: &TranscodeId,
        change: impl Fn(&mut Transcode, DateTime<Utc>) -> bool,
    ) -> Result<Option<Transcode>> {
        let (was_accepted, saved) = until_saved(|| async {
            let mut draft = self.transcodes.load(id).await?;
            let was_accepted = match draft.as_mut() {
                Some(transcode) => change(transcode, self.clock.now()),
                None => false,
            };
            if !draft.save().await? {
                return Ok::<_, StoreError>(Attempt::Retry);
            }
            Ok(Attempt::Done((was_accepted, draft.into_value())))
        })
        .await?;
        if let Some(transcode) = &saved
            && transcode.has_ended()
        {
            self.review_queue.enqueue(&transcode.review_id).await;
        }
        Ok(if was_accepted { saved } else { None })
    }
}
