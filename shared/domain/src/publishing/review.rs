//! The state machine of a review.
//!
//! ```text
//! CHECKING → WAITING → TRANSCODING → PUBLISHING → LIVE
//!               ↓           ↓            ↓
//!            REJECTED     FAILED ← ─ ─ ─ ┘      (a retry goes back to TRANSCODING)
//! ```
//!
//! Every submission makes a new revision, which starts from the top. Whatever was said of an earlier
//! one changes nothing.

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Proposal;
use crate::{
    Invalid, ReviewId, UserId,
    catalog::video::VideoStatus,
    settings::{ReviewSettings, ReviewSteps},
};

const CLAIM_LIFE: TimeDelta = TimeDelta::minutes(15);
/// A step that has not reported for this long is run again.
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
    /// As in the audit log.
    Staff(String),
    Import,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[schema(as = ReviewStep)]
pub enum Step {
    Checking,
    /// For a reviewer.
    Waiting,
    Transcoding,
    Publishing,
    Live,
    Rejected,
    Failed,
    /// The video or drama was taken down meanwhile.
    Withdrawn,
}

impl Step {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Checking | Self::Waiting | Self::Transcoding | Self::Publishing)
    }

    /// The status that goes with it, for what has not been live.
    pub fn status(self) -> Option<VideoStatus> {
        match self {
            Self::Checking | Self::Waiting | Self::Transcoding => Some(VideoStatus::Pending),
            Self::Rejected | Self::Failed => Some(VideoStatus::Rejected),
            Self::Publishing | Self::Live | Self::Withdrawn => None,
        }
    }
}

/// The later is the graver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum CheckVerdict {
    Passed,
    /// There is no model and no filter word, or the model was down, slow or made no sense.
    Unchecked,
    Flagged,
}

/// The automatic check's advice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AutomaticCheck {
    pub verdict: CheckVerdict,
    pub notes: Vec<String>,
}

impl AutomaticCheck {
    pub const PASSED: Self = Self { verdict: CheckVerdict::Passed, notes: Vec::new() };

    pub fn noting(verdict: CheckVerdict, note: &str) -> Self {
        Self { verdict, notes: vec![note.chars().take(MAX_REASON_CHARS).collect()] }
    }

    pub fn and(mut self, other: Self) -> Self {
        self.notes.extend(other.notes);
        self.notes.dedup();
        Self { verdict: self.verdict.max(other.verdict), notes: self.notes }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReviewClaim {
    pub reviewer: String,
    pub expires_at: DateTime<Utc>,
}

/// A review came to a step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ReviewHistoryEntry {
    pub at: DateTime<Utc>,
    pub revision: u64,
    pub step: Step,
    /// `null` for the system.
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
    /// The video's or the drama's.
    pub id: ReviewId,
    pub target: ReviewTarget,
    pub submitter: Submitter,
    pub revision: u64,
    pub proposal: Proposal,
    steps: ReviewSteps,
    pub step: Step,
    pub step_since: DateTime<Utc>,
    pub check: Option<AutomaticCheck>,
    claim: Option<ReviewClaim>,
    /// Who decided this revision, and whether they approved.
    decision: Option<(String, bool)>,
    /// Why it was rejected, or failed.
    pub reason: Option<String>,
    /// How often it has been sent on to transcoding. A transcode that failed in an earlier round runs again.
    pub round: u32,
    pub history: Vec<ReviewHistoryEntry>,
    /// When the sweep wakes it. `None` while nothing is owed, or only a person can move it.
    pub due_at: Option<DateTime<Utc>>,
}

impl Review {
    /// Before its first submission.
    pub fn new(id: ReviewId, target: ReviewTarget, now: DateTime<Utc>) -> Self {
        Self {
            id,
            target,
            submitter: Submitter::Import,
            revision: 0,
            proposal: Proposal::default(),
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

    /// Begins a new revision, unless this is what is under review already.
    pub fn submit(
        &mut self,
        proposal: Proposal,
        submitter: Submitter,
        settings: &ReviewSettings,
        now: DateTime<Utc>,
    ) -> Result<(), Invalid> {
        let is_over = matches!(self.step, Step::Live | Step::Withdrawn);
        let earlier = if is_over { Proposal::default() } else { self.proposal.clone() };
        let proposal =
            proposal.over(earlier, matches!(self.step, Step::Rejected | Step::Failed))?;
        if self.step.is_open() && proposal == self.proposal {
            return Ok(());
        }
        let (own, by) = match &submitter {
            Submitter::Creator(id) => (settings.creators, format!("user:{id}")),
            Submitter::Staff(actor) => (settings.staff, actor.clone()),
            Submitter::Import => (settings.imports, "import".to_owned()),
        };
        // What still waits for a reviewer, or was refused by one, does not slip past on another's ticket.
        let is_owed = matches!(self.step, Step::Checking | Step::Waiting | Step::Rejected);
        self.steps = if is_owed { own.and(self.steps) } else { own };
        self.steps.human |= matches!(self.step, Step::Waiting | Step::Rejected);
        // Nor does a creator's edit bring back what staff have withheld since it was last reviewed.
        let is_comeback =
            is_over && self.revision > 0 && proposal.parts.iter().any(|part| part.goes_live);
        self.steps.human |= is_comeback && matches!(submitter, Submitter::Creator(_));
        (self.proposal, self.submitter, self.revision) = (proposal, submitter, self.revision + 1);
        (self.check, self.decision) = (None, None);
        let first = match self.steps {
            ReviewSteps { automatic: true, .. } => Step::Checking,
            ReviewSteps { human: true, .. } => Step::Waiting,
            _ => Step::Transcoding,
        };
        self.enter(first, Some(by), None, now);
        Ok(())
    }

    /// Only what has passed can go on without a reviewer.
    pub fn note_check(&mut self, check: AutomaticCheck, now: DateTime<Utc>) {
        let needs_reviewer = self.steps.human || check.verdict != CheckVerdict::Passed;
        let claim = self.claim.take();
        self.check = Some(check);
        self.enter(if needs_reviewer { Step::Waiting } else { Step::Transcoding }, None, None, now);
        self.claim = claim.filter(|_| needs_reviewer);
    }

    pub fn claim_at(&self, now: DateTime<Utc>) -> Option<&ReviewClaim> {
        self.claim.as_ref().filter(|claim| now < claim.expires_at)
    }

    /// Keeps other reviewers off for a while. Claiming again extends it.
    pub fn claim(
        &mut self,
        revision: u64,
        reviewer: &str,
        now: DateTime<Utc>,
    ) -> Result<(), ReviewError> {
        self.admit(revision, reviewer, now)?;
        self.claim =
            Some(ReviewClaim { reviewer: reviewer.to_owned(), expires_at: now + CLAIM_LIFE });
        Ok(())
    }

    /// The same decision again changes nothing.
    pub fn decide(
        &mut self,
        revision: u64,
        reviewer: &str,
        approve: bool,
        reason: Option<&str>,
        now: DateTime<Utc>,
    ) -> Result<(), ReviewError> {
        let (mut invalid, decision) = (Invalid::default(), Some((reviewer.to_owned(), approve)));
        match reason {
            _ if !approve => {
                invalid.check_message("reason", reason.unwrap_or_default(), MAX_REASON_CHARS)
            }
            Some(reason) => invalid.check_text("reason", reason, MAX_REASON_CHARS),
            None => {}
        }
        invalid.or(())?;
        if (revision, &decision) == (self.revision, &self.decision) {
            return Ok(());
        }
        self.admit(revision, reviewer, now)?;
        self.decision = decision;
        let step = if approve { Step::Transcoding } else { Step::Rejected };
        self.enter(step, Some(reviewer.to_owned()), reason, now);
        Ok(())
    }

    pub fn retry(
        &mut self,
        revision: u64,
        by: &str,
        now: DateTime<Utc>,
    ) -> Result<(), ReviewError> {
        self.expect(revision, &[Step::Failed])?;
        self.enter(Step::Transcoding, Some(by.to_owned()), None, now);
        Ok(())
    }

    /// For the steps that the system takes by itself.
    pub fn advance(&mut self, step: Step, reason: Option<&str>, now: DateTime<Utc>) {
        self.enter(step, None, reason, now);
    }

    /// Its step has done all that it can for now.
    pub fn rest(&mut self, now: DateTime<Utc>) {
        self.due_at =
            (self.step.is_open() && self.step != Step::Waiting).then(|| now + STUCK_AFTER);
    }

    fn admit(&self, revision: u64, reviewer: &str, now: DateTime<Utc>) -> Result<(), ReviewError> {
        // The check only advises, so a reviewer need not wait for it.
        self.expect(revision, &[Step::Checking, Step::Waiting])?;
        match self.claim_at(now) {
            Some(claim) if claim.reviewer != reviewer => {
                Err(ReviewError::Claimed(claim.reviewer.clone()))
            }
            _ => Ok(()),
        }
    }

    fn expect(&self, revision: u64, steps: &[Step]) -> Result<(), ReviewError> {
        if revision != self.revision {
            return Err(ReviewError::Stale(self.revision));
        }
        if steps.contains(&self.step) { Ok(()) } else { Err(ReviewError::WrongStep(self.step)) }
    }

    fn enter(&mut self, step: Step, by: Option<String>, reason: Option<&str>, now: DateTime<Utc>) {
        let reason = reason.map(|reason| reason.chars().take(MAX_REASON_CHARS).collect::<String>());
        self.reason = reason.clone().filter(|_| matches!(step, Step::Rejected | Step::Failed));
        (self.step, self.step_since, self.claim) = (step, now, None);
        self.round += u32::from(step == Step::Transcoding);
        self.due_at = Some(now + STUCK_AFTER);
        self.history.push(ReviewHistoryEntry {
            at: now,
            revision: self.revision,
            step,
            by,
            reason,
        });
        self.history.drain(..self.history.len().saturating_sub(MAX_HISTORY));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::Fields;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        /// Each move is an edit, a check, a claim, an approval, a rejection, a failure or a retry.
        #[test]
        fn only_an_approved_revision_is_transcoded(moves in prop::collection::vec((0..7, 0..2u64, any::<bool>()), 0..60)) {
            let mut now = DateTime::UNIX_EPOCH;
            let (mut review, mut approved) = (Review::new("v".parse().unwrap(), ReviewTarget::Video, now), None);
            for (number, (kind, lag, is_ann)) in moves.into_iter().enumerate() {
                now += TimeDelta::minutes(4);
                let (before, reviewer) = (review.clone(), if is_ann { "ann" } else { "bob" });
                let revision = review.revision.wrapping_sub(lag);
                let outcome = match kind {
                    0 => {
                        let fields = Fields::from_iter([("title".to_owned(), number.into())]);
                        let proposal = Proposal { fields, ..Proposal::default() };
                        Ok(review.submit(proposal, Submitter::Staff("ed".into()), &ReviewSettings::default(), now)?)
                    }
                    1 if review.step == Step::Checking => { review.note_check(AutomaticCheck::PASSED, now); Ok(()) }
                    2 => review.claim(revision, reviewer, now),
                    3 => review.decide(revision, reviewer, true, None, now).inspect(|()| approved = Some(revision)),
                    4 => review.decide(revision, reviewer, false, Some("No"), now),
                    5 if review.step == Step::Transcoding => { review.advance(Step::Failed, Some("Broken"), now); Ok(()) }
                    _ => review.retry(revision, reviewer, now),
                };
                prop_assert!(outcome.is_ok() || review == before);
                prop_assert!(review.step != Step::Transcoding || approved == Some(review.revision));
                prop_assert!(review.step != Step::Rejected || approved != Some(review.revision));
            }
        }
    }
}
