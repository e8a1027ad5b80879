//! `review-step`: takes a review's next step, whichever that is.
//!
//! A message only says which review to look at. So one that comes twice, or late, does no harm, and
//! the sweep revives a review by sending another.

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
use matinee_providers::moderation::Moderator;
use matinee_runtime::{Failure, Function};
use matinee_store::{
    Read, Result, Write,
    community::WordFilters,
    operations::settings::SettingsStore,
    publishing::Transcodes,
    sqs::{Message, Publisher, topic},
    until_saved,
};

use crate::{review_publisher::ReviewPublisher, review_subject::ReviewSubject};

pub fn function() -> Function {
    // In order, so that an earlier revision is never still being published after a later one.
    Function::ordered_consumer("review-step", &[Topic::Reviews], consume)
        .timeout_seconds(120)
        .memory_mb(1024)
}

const NOTHING_TO_CHECK_WITH: &str = "Not checked: no model is set, and there are no filter words.";

handles! {
    struct Stepper {
        settings: SettingsStore<Read>,
        review_writer: ReviewWriter,
        filters: WordFilters,
        moderator: Moderator,
        transcodes: Transcodes<Write>,
        transcoder: Publisher<topic::Transcodes>,
        publisher: ReviewPublisher,
    }
}

async fn consume(stepper: Arc<Stepper>, message: Message) -> Result<(), Failure> {
    let Event::ReviewDue { review_id } = message.event else {
        return Err(Failure::unexpected_event());
    };
    Ok(until_saved(|| stepper.attempt(&review_id)).await?)
}

impl Stepper {
    async fn attempt(&self, id: &ReviewId) -> Result<Option<()>> {
        let mut draft = self.review_writer.reviews.load(id).await?;
        let Some(review) = draft.as_mut() else { return Ok(Some(())) };
        let editor = &self.publisher.editor;
        let subject = ReviewSubject::of(review, &editor.catalog, &editor.dramas).await?;
        self.publisher.mirror(review, &subject).await?;
        review.rest(self.review_writer.clock.now());
        match review.step {
            step if step.is_open() && subject.is_taken_down(review) => {
                review.advance(Step::Withdrawn, None, self.review_writer.clock.now())
            }
            Step::Checking => review
                .note_check(self.check(review, &subject).await?, self.review_writer.clock.now()),
            Step::Transcoding => self.transcode(review, &subject).await?,
            Step::Publishing => {
                let transcodes = Vec::from_iter(
                    self.transcodes
                        .of(review)
                        .await?
                        .into_iter()
                        .filter_map(|draft| draft.into_value()),
                );
                match self.publisher.release(review, &subject, &transcodes).await? {
                    Ok(()) => review.advance(Step::Live, None, self.review_writer.clock.now()),
                    Err(reason) => {
                        review.advance(Step::Failed, Some(&reason), self.review_writer.clock.now())
                    }
                }
            }
            Step::Waiting | Step::Live | Step::Rejected | Step::Failed | Step::Withdrawn => {}
        }
        Ok(self.review_writer.save(&draft).await?.then_some(()))
    }

    async fn check(&self, review: &Review, subject: &ReviewSubject) -> Result<AutomaticCheck> {
        let ((filter, settings), texts) = (
            futures::try_join!(self.filters.recent(), self.settings.recent())?,
            subject.texts(review),
        );
        let filtered = texts.iter().filter(|(_, text)| filter.judge(text).is_some()).take(10);
        let by_words = filtered.map(|(field, _)| {
            AutomaticCheck::noting(
                CheckVerdict::Flagged,
                &format!("A filter word is in the {field}."),
            )
        });
        let by_words = by_words.fold(AutomaticCheck::PASSED, AutomaticCheck::and);
        let text =
            String::from_iter(texts.iter().map(|(field, text)| format!("{field}: {text}\n")));
        Ok(match self.moderator.check(&text, &settings.review).await {
            Some(by_model) => by_words.and(by_model),
            None if filter.is_empty() => {
                AutomaticCheck::noting(CheckVerdict::Unchecked, NOTHING_TO_CHECK_WITH)
            }
            None => by_words,
        })
    }

    /// Asks for the transcodes that are not under way, and goes on once all have ended.
    async fn transcode(&self, review: &mut Review, subject: &ReviewSubject) -> Result<()> {
        let now = self.review_writer.clock.now();
        let wanted =
            review.proposal.parts.iter().filter_map(|part| Transcode::of(review, part, now));
        let (mut asked, mut failures, mut is_over) = (Vec::new(), Vec::new(), true);
        for (wanted, mut draft) in
            std::iter::zip(Vec::from_iter(wanted), self.transcodes.of(review).await?)
        {
            if subject.parts(review).all(|(part, _)| part.video_id != wanted.video_id) {
                continue;
            }
            let transcode = draft.get_or_insert(wanted);
            transcode.ask_again(review.round, now);
            match (&transcode.state, review.target) {
                (TranscodeState::Queued | TranscodeState::Running(_), _) => is_over = false,
                (TranscodeState::Failed(reason), ReviewTarget::Video) => {
                    failures.push(reason.clone())
                }
                (TranscodeState::Failed(reason), ReviewTarget::Drama) => {
                    failures.push(format!("{}: {reason}", transcode.video_id))
                }
                (TranscodeState::Done(_), _) => {}
            }
            let event = Event::TranscodeDue { transcode_id: transcode.id.clone() };
            if draft.is_changed() && draft.save().await? {
                asked.push(event);
            }
        }
        self.transcoder.publish_all(&asked).await?;
        match is_over {
            true if failures.is_empty() => review.advance(Step::Publishing, None, now),
            true => review.advance(Step::Failed, Some(&failures.join(" ")), now),
            false => {}
        }
        Ok(())
    }
}
