//! `review-step`: runs a review's current step: the automatic check, transcoding or publishing.
//!
//! A message only says which review to look at. So a repeated or late message does no harm, and
//! `publishing-sweep` restarts a stuck review by sending another.

use std::sync::Arc;

use matinee_app::submissions::ReviewWriter;
use matinee_base::handles;
use matinee_domain::{
    ReviewId,
    event::{Event, Topic},
    publishing::{
        AutomaticCheck, CheckVerdict, Review, ReviewTarget, Step, Transcode, TranscodeState,
    },
};
use matinee_providers::moderation::ModerationClient;
use matinee_runtime::{Failure, Function};
use matinee_store::{
    Attempt, Draft, Read, Result, Write,
    community::WordFilters,
    operations::settings::SettingsStore,
    publishing::TranscodeRecords,
    sqs::{EventPublisher, Message, topic},
    until_saved,
};

use crate::{
    publish_error::PublishError, review_publisher::ReviewPublisher, review_subject::ReviewSubject,
};

pub fn function() -> Function {
    // The queue is ordered, so that an earlier revision is never published after a later one.
    Function::ordered_consumer("review-step", &[Topic::Reviews], consume)
        .timeout_seconds(120)
        .memory_mb(1024)
}

const NOTHING_TO_CHECK_WITH: &str = "Not checked: no model is set, and there are no filter words.";

/// The check's notes name at most this many texts that hold a filter word.
const MAX_FILTER_NOTES: usize = 10;

handles! {
    struct ReviewStepLambda {
        settings: SettingsStore<Read>,
        review_writer: ReviewWriter,
        filters: WordFilters,
        moderator: ModerationClient,
        transcodes: TranscodeRecords<Write>,
        transcode_queue: EventPublisher<topic::Transcodes>,
        publisher: ReviewPublisher,
    }
}

async fn consume(lambda: Arc<ReviewStepLambda>, message: Message) -> Result<(), Failure> {
    let Event::ReviewDue { review_id } = message.event else {
        return Err(Failure::unexpected_event());
    };
    Ok(until_saved(|| lambda.try_step(&review_id)).await?)
}

impl ReviewStepLambda {
    async fn try_step(&self, id: &ReviewId) -> Result<Attempt<()>> {
        let mut draft = self.review_writer.reviews.load(id).await?;
        let Some(review) = draft.as_mut() else { return Ok(Attempt::Done(())) };
        let editor = &self.publisher.editor;
        let clock = &self.review_writer.clock;
        let subject = ReviewSubject::load(review, &editor.catalog, &editor.dramas).await?;
        self.publisher.sync_statuses(review, &subject).await?;
        review.record_run(clock.now());
        match review.step {
            step if step.is_open() && subject.is_taken_down(review) => {
                review.move_to_step(Step::Withdrawn, None, clock.now());
            }
            Step::Checking => {
                let check = self.check(review, &subject).await?;
                review.record_check(check, clock.now());
            }
            Step::Transcoding => self.transcode(review, &subject).await?,
            Step::Publishing => self.publish(review, &subject).await?,
            Step::Waiting | Step::Live | Step::Rejected | Step::Failed | Step::Withdrawn => {}
        }
        Ok(Attempt::if_saved(self.review_writer.save(&draft).await?, ()))
    }

    async fn check(&self, review: &Review, subject: &ReviewSubject) -> Result<AutomaticCheck> {
        let (filter, settings) = futures::try_join!(self.filters.recent(), self.settings.recent())?;
        let texts = subject.texts_to_check(review);
        let mut by_words = AutomaticCheck::PASSED;
        let flagged = texts.iter().filter(|(_, text)| filter.action_for(text).is_some());
        for (field, _) in flagged.take(MAX_FILTER_NOTES) {
            let note = format!("A filter word is in the {field}.");
            by_words = by_words.combine(AutomaticCheck::with_note(CheckVerdict::Flagged, &note));
        }
        let all_text =
            String::from_iter(texts.iter().map(|(field, text)| format!("{field}: {text}\n")));
        Ok(match self.moderator.check(&all_text, &settings.review).await {
            Some(by_model) => by_words.combine(by_model),
            None if filter.is_empty() => {
                AutomaticCheck::with_note(CheckVerdict::Unchecked, NOTHING_TO_CHECK_WITH)
            }
            None => by_words,
        })
    }

    /// Queues the transcodes that have not started, and moves the review on once all have ended.
    async fn transcode(&self, review: &mut Review, subject: &ReviewSubject) -> Result<()> {
        let now = self.review_writer.clock.now();
        let wanted = Vec::from_iter(
            review.proposal.parts.iter().filter_map(|video| Transcode::of(review, video, now)),
        );
        let drafts = self.transcodes.load_for_review(review).await?;
        let videos = subject.videos(review);
        let mut events = Vec::new();
        let mut failures = Vec::new();
        let mut is_waiting = false;
        for (wanted, mut draft) in std::iter::zip(wanted, drafts) {
            let is_taken_down = videos.iter().all(|(_, video)| video.id != wanted.video_id);
            if is_taken_down {
                continue;
            }
            let transcode = draft.get_or_insert(wanted);
            transcode.retry_in_round(review.round, now);
            match &transcode.state {
                TranscodeState::Queued | TranscodeState::Running(_) => is_waiting = true,
                TranscodeState::Failed(reason) => failures.push(match review.target {
                    ReviewTarget::Video => reason.clone(),
                    ReviewTarget::Drama => format!("{}: {reason}", transcode.video_id),
                }),
                TranscodeState::Done(_) => {}
            }
            let event = Event::TranscodeDue { transcode_id: transcode.id.clone() };
            if draft.is_changed() && draft.save().await? {
                events.push(event);
            }
        }
        self.transcode_queue.publish_all(&events).await?;
        if is_waiting {
            return Ok(());
        }
        if failures.is_empty() {
            review.move_to_step(Step::Publishing, None, now);
        } else {
            review.move_to_step(Step::Failed, Some(&failures.join(" ")), now);
        }
        Ok(())
    }

    async fn publish(&self, review: &mut Review, subject: &ReviewSubject) -> Result<()> {
        let drafts = self.transcodes.load_for_review(review).await?;
        let transcodes = Vec::from_iter(drafts.into_iter().filter_map(Draft::into_value));
        let outcome = self.publisher.publish(review, subject, &transcodes).await;
        let now = self.review_writer.clock.now();
        match outcome {
            Ok(()) => review.move_to_step(Step::Live, None, now),
            Err(PublishError::Refused(reason)) => {
                review.move_to_step(Step::Failed, Some(&reason), now)
            }
            Err(PublishError::Store(error)) => return Err(error),
        }
        Ok(())
    }
}
