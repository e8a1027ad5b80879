//! The state machine of a review.
//!
//! ```text
//! CHECKING → WAITING → TRANSCODING → PUBLISHING → LIVE
//!               ↓           ↓            ↓
//!            REJECTED     FAILED ← ─ ─ ─ ┘      (a retry goes back to TRANSCODING)
//! ```
//!
//! Every submission makes a new revision, which starts again from the first step. A claim or a
//! decision that names an earlier revision is refused.

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{AutomaticCheck, CheckVerdict, ReviewProposal};
use crate::{
    Invalid, ReviewId, UserId,
    catalog::video::VideoStatus,
    settings::{ReviewSettings, ReviewSteps},
};

const CLAIM_TTL: TimeDelta = TimeDelta::minutes(15);
/// If a step has not finished after this long, `publishing-sweep` runs it again.
const STUCK_AFTER: TimeDelta = TimeDelta::minutes(5);
const MAX_HISTORY: usize = 40;
const MAX_REASON_CHARS: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ReviewTarget {
    Video,
    Drama,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Submitter {
    Creator(UserId),
    /// The member or key, named as in the audit log.
    Staff(String),
    Import,
}

impl Submitter {
    pub fn creator_id(&self) -> Option<&UserId> {
        match self {
            Self::Creator(id) => Some(id),
            Self::Staff(_) | Self::Import => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[schema(as = ReviewStep)]
pub enum Step {
    Checking,
    /// The review is waiting for a reviewer.
    Waiting,
    Transcoding,
    Publishing,
    Live,
    Rejected,
    Failed,
    /// The video or drama was taken down while it was in review.
    Withdrawn,
}

impl Step {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Checking | Self::Waiting | Self::Transcoding | Self::Publishing)
    }

    /// The status that a video or drama has at this step, unless it is already live.
    pub fn status(self) -> Option<VideoStatus> {
        match self {
            Self::Checking | Self::Waiting | Self::Transcoding => Some(VideoStatus::Pending),
            Self::Rejected | Self::Failed => Some(VideoStatus::Rejected),
            Self::Publishing | Self::Live | Self::Withdrawn => None,
        }
    }
}

/// A reviewer's hold on a review. Other reviewers cannot decide it until the claim expires.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReviewClaim {
    pub reviewer: String,
    pub expires_at: DateTime<Utc>,
}

/// Records that a review reached a step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ReviewHistoryEntry {
    pub at: DateTime<Utc>,
    pub revision: u64,
    pub step: Step,
    /// Who caused the step. It is `null` if the system did.
    pub by: Option<String>,
    pub reason: Option<String>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ReviewError {
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error("It has been edited, and is at revision {0}. Read it again.")]
    Stale(u64),
    #[error("{0} is reviewing it.")]
    Claimed(String),
    #[error("It is {}, where that cannot be done.", crate::name_of(.0))]
    WrongStep(Step),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    /// A review has the same id as its video or drama.
    pub id: ReviewId,
    pub target: ReviewTarget,
    pub submitter: Submitter,
    pub revision: u64,
    pub proposal: ReviewProposal,
    steps: ReviewSteps,
    pub step: Step,
    pub step_since: DateTime<Utc>,
    pub check: Option<AutomaticCheck>,
    claim: Option<ReviewClaim>,
    /// Who decided this revision, and whether they approved.
    decision: Option<(String, bool)>,
    /// Why the review was rejected, or why it failed.
    pub reason: Option<String>,
    /// How many times the review has entered `Transcoding`. A transcode that failed in an earlier
    /// round is run again.
    pub round: u32,
    pub history: Vec<ReviewHistoryEntry>,
    /// When `publishing-sweep` should run the current step again. It is `None` if the review is
    /// finished, or is waiting for a person.
    pub due_at: Option<DateTime<Utc>>,
}

impl Review {
    /// Creates a review that has had no submission yet.
    pub fn new(id: ReviewId, target: ReviewTarget, now: DateTime<Utc>) -> Self {
        Self {
            id,
            target,
            submitter: Submitter::Import,
            revision: 0,
            proposal: ReviewProposal::default(),
            steps: ReviewSteps::ALL,
            step: Step::Withdrawn,
            step_since: now,
            check: None,
            claim: None,
            decision: None,
            reason: None,
            round: 0,
            history: Vec::new(),
            due_at: None,
        }
    }

    /// Begins a new revision. Submitting what is already under review changes nothing.
    pub fn submit(
        &mut self,
        proposal: ReviewProposal,
        submitter: Submitter,
        settings: &ReviewSettings,
        now: DateTime<Utc>,
    ) -> Result<(), Invalid> {
        let earlier = match self.step {
            Step::Live | Step::Withdrawn => ReviewProposal::default(),
            Step::Rejected | Step::Failed => self.proposal.kept_after_rejection(&proposal),
            _ => self.proposal.clone(),
        };
        let proposal = proposal.merged_onto(earlier)?;
        if self.step.is_open() && proposal == self.proposal {
            return Ok(());
        }
        let by = match &submitter {
            Submitter::Creator(id) => format!("user:{id}"),
            Submitter::Staff(actor) => actor.clone(),
            Submitter::Import => "import".to_owned(),
        };
        self.steps = self.required_steps(&proposal, &submitter, settings);
        self.proposal = proposal;
        self.submitter = submitter;
        self.revision += 1;
        self.check = None;
        self.decision = None;
        let first_step = match self.steps {
            ReviewSteps { automatic: true, .. } => Step::Checking,
            ReviewSteps { human: true, .. } => Step::Waiting,
            _ => Step::Transcoding,
        };
        self.enter(first_step, Some(by), None, now);
        Ok(())
    }

    /// The checks that a new revision must pass.
    fn required_steps(
        &self,
        proposal: &ReviewProposal,
        submitter: &Submitter,
        settings: &ReviewSettings,
    ) -> ReviewSteps {
        let mut steps = match submitter {
            Submitter::Creator(_) => settings.creators,
            Submitter::Staff(_) => settings.staff,
            Submitter::Import => settings.imports,
        };
        // The new revision includes what was not yet approved. So a submitter who needs fewer
        // checks must not carry that content past the checks that it still needs.
        if matches!(self.step, Step::Checking | Step::Waiting | Step::Rejected) {
            steps = steps.and(self.steps);
        }
        if matches!(self.step, Step::Waiting | Step::Rejected) {
            steps.human = true;
        }
        // If staff have unpublished a video since its last review, its creator cannot publish it
        // again without a reviewer.
        let was_finished = matches!(self.step, Step::Live | Step::Withdrawn) && self.revision > 0;
        let publishes_again = was_finished && proposal.parts.iter().any(|video| video.goes_live);
        if publishes_again && matches!(submitter, Submitter::Creator(_)) {
            steps.human = true;
        }
        steps
    }

    /// Moves on from `Checking`. Only a submission that passed can skip the reviewer.
    pub fn record_check(&mut self, check: AutomaticCheck, now: DateTime<Utc>) {
        let needs_reviewer = self.steps.human || check.verdict != CheckVerdict::Passed;
        self.check = Some(check);
        if needs_reviewer {
            // A reviewer who claimed the review during the check keeps it.
            let claim = self.claim.take();
            self.enter(Step::Waiting, None, None, now);
            self.claim = claim;
        } else {
            self.enter(Step::Transcoding, None, None, now);
        }
    }

    /// The reviewer's claim, unless it has expired.
    pub fn active_claim(&self, now: DateTime<Utc>) -> Option<&ReviewClaim> {
        self.claim.as_ref().filter(|claim| now < claim.expires_at)
    }

    /// Reserves the review for one reviewer. Claiming it again extends the claim.
    pub fn claim(
        &mut self,
        revision: u64,
        reviewer: &str,
        now: DateTime<Utc>,
    ) -> Result<(), ReviewError> {
        self.check_can_review(revision, reviewer, now)?;
        self.claim =
            Some(ReviewClaim { reviewer: reviewer.to_owned(), expires_at: now + CLAIM_TTL });
        Ok(())
    }

    /// Approves or rejects a revision. Repeating the same decision changes nothing.
    pub fn decide(
        &mut self,
        revision: u64,
        reviewer: &str,
        approve: bool,
        reason: Option<&str>,
        now: DateTime<Utc>,
    ) -> Result<(), ReviewError> {
        let mut invalid = Invalid::default();
        if !approve {
            invalid.check_message("reason", reason.unwrap_or_default(), MAX_REASON_CHARS);
        } else if let Some(reason) = reason {
            invalid.check_text("reason", reason, MAX_REASON_CHARS);
        }
        invalid.or(())?;

        let decision = Some((reviewer.to_owned(), approve));
        if revision == self.revision && decision == self.decision {
            return Ok(());
        }
        self.check_can_review(revision, reviewer, now)?;
        self.decision = decision;
        let step = if approve { Step::Transcoding } else { Step::Rejected };
        self.enter(step, Some(reviewer.to_owned()), reason, now);
        Ok(())
    }

    /// Sends a failed review back to `Transcoding`.
    pub fn retry(
        &mut self,
        revision: u64,
        by: &str,
        now: DateTime<Utc>,
    ) -> Result<(), ReviewError> {
        self.check_revision_and_step(revision, &[Step::Failed])?;
        self.enter(Step::Transcoding, Some(by.to_owned()), None, now);
        Ok(())
    }

    /// Moves to a step that the system takes without a person.
    pub fn move_to_step(&mut self, step: Step, reason: Option<&str>, now: DateTime<Utc>) {
        self.enter(step, None, reason, now);
    }

    /// Records that the current step has just run, which postpones or cancels its next run.
    pub fn record_run(&mut self, now: DateTime<Utc>) {
        let has_work_left = self.step.is_open() && self.step != Step::Waiting;
        self.due_at = if has_work_left { Some(now + STUCK_AFTER) } else { None };
    }

    fn check_can_review(
        &self,
        revision: u64,
        reviewer: &str,
        now: DateTime<Utc>,
    ) -> Result<(), ReviewError> {
        // The automatic check only advises, so a reviewer need not wait for it.
        self.check_revision_and_step(revision, &[Step::Checking, Step::Waiting])?;
        if let Some(claim) = self.active_claim(now)
            && claim.reviewer != reviewer
        {
            return Err(ReviewError::Claimed(claim.reviewer.clone()));
        }
        Ok(())
    }

    fn check_revision_and_step(&self, revision: u64, steps: &[Step]) -> Result<(), ReviewError> {
        if revision != self.revision {
            return Err(ReviewError::Stale(self.revision));
        }
        if !steps.contains(&self.step) {
            return Err(ReviewError::WrongStep(self.step));
        }
        Ok(())
    }

    fn enter(&mut self, step: Step, by: Option<String>, reason: Option<&str>, now: DateTime<Utc>) {
        let reason = reason.map(|reason| reason.chars().take(MAX_REASON_CHARS).collect::<String>());
        self.reason = match step {
            Step::Rejected | Step::Failed => reason.clone(),
            _ => None,
        };
        self.step = step;
        self.step_since = now;
        self.claim = None;
        self.due_at = Some(now + STUCK_AFTER);
        if step == Step::Transcoding {
            self.round += 1;
        }
        self.history.push(ReviewHistoryEntry {
            at: now,
            revision: self.revision,
            step,
            by,
            reason,
        });
        let excess = self.history.len().saturating_sub(MAX_HISTORY);
        self.history.drain(..excess);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{Patch, catalog::drama::DramaPatch};

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        /// Each move is an edit, a check, a claim, an approval, a rejection, a failure or a retry.
        #[test]
        fn only_an_approved_revision_is_transcoded(moves in prop::collection::vec((0..7, 0..2u64, any::<bool>()), 0..60)) {
            let mut now = DateTime::UNIX_EPOCH;
            let mut review = Review::new("v".parse().unwrap(), ReviewTarget::Video, now);
            let mut approved = None;
            for (number, (kind, lag, is_ann)) in moves.into_iter().enumerate() {
                now += TimeDelta::minutes(4);
                let before = review.clone();
                let reviewer = if is_ann { "ann" } else { "bob" };
                let revision = review.revision.wrapping_sub(lag);
                let outcome = match kind {
                    0 => {
                        let fields = DramaPatch { title: Patch::Value(number.to_string()), ..DramaPatch::default() };
                        let proposal = ReviewProposal { fields, ..ReviewProposal::default() };
                        Ok(review.submit(proposal, Submitter::Staff("ed".into()), &ReviewSettings::default(), now)?)
                    }
                    1 if review.step == Step::Checking => { review.record_check(AutomaticCheck::PASSED, now); Ok(()) }
                    2 => review.claim(revision, reviewer, now),
                    3 => review.decide(revision, reviewer, true, None, now).inspect(|()| approved = Some(revision)),
                    4 => review.decide(revision, reviewer, false, Some("No"), now),
                    5 if review.step == Step::Transcoding => { review.move_to_step(Step::Failed, Some("Broken"), now); Ok(()) }
                    _ => review.retry(revision, reviewer, now),
                };
                prop_assert!(outcome.is_ok() || review == before);
                prop_assert!(review.step != Step::Transcoding || approved == Some(review.revision));
                prop_assert!(review.step != Step::Rejected || approved != Some(review.revision));
            }
        }
    }
}
