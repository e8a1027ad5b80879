//! Noting how a transcode's attempt went.

use chrono::{DateTime, Utc};
use matinee_app::submissions::ReviewQueue;
use matinee_base::{Clock, handles};
use matinee_domain::{
    TranscodeId,
    event::Event,
    publishing::{Transcode, TranscodeState},
};
use matinee_store::{
    Result, StoreError, Write,
    publishing::Transcodes,
    sqs::{Publisher, topic},
    until_saved,
};

handles! {
    pub struct TranscodeTracker {
        clock: Clock,
        pub transcodes: Transcodes<Write>,
        review_queue: ReviewQueue,
        queue: Publisher<topic::Transcodes>,
    }
}

impl TranscodeTracker {
    /// Returns what `change` does, with the transcode as it was saved. One that has ended wakes its review.
    pub async fn change<T>(
        &self,
        id: &TranscodeId,
        change: impl Fn(&mut Transcode, DateTime<Utc>) -> T,
    ) -> Result<Option<(T, Transcode)>> {
        let changed = until_saved(|| async {
            let mut draft = self.transcodes.load(id).await?;
            let changed = draft
                .as_mut()
                .map(|transcode| (change(transcode, self.clock.now()), transcode.clone()));
            Ok::<_, StoreError>(draft.save().await?.then_some(changed))
        });
        let changed = changed.await?;
        if let Some((
            _,
            Transcode {
                state: TranscodeState::Done(_) | TranscodeState::Failed(_), review_id, ..
            },
        )) = &changed
        {
            self.review_queue.enqueue(review_id).await;
        }
        Ok(changed)
    }

    /// Changes nothing unless this attempt is still the one that is running. Returns whether it was.
    pub async fn note(
        &self,
        id: &TranscodeId,
        attempt: u32,
        change: impl Fn(&mut Transcode, DateTime<Utc>),
    ) -> Result<bool> {
        let noted = self
            .change(id, |transcode, now| {
                transcode.is_running(attempt).then(|| change(transcode, now))
            })
            .await?;
        let Some((Some(()), transcode)) = noted else { return Ok(false) };
        // The second try follows at once, and the sweep sends the third, when more may have mended.
        if transcode.deserves_prompt_retry() {
            self.queue.publish(Event::TranscodeDue { transcode_id: id.clone() }).await?;
        }
        Ok(true)
    }
}
