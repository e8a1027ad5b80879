//! The kinds of violation, and a report that counts them and keeps the shortest examples.

use std::collections::BTreeMap;

use super::sequence::Step;

const EXAMPLES_OF_A_KIND: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Violation {
    /// Viewers get a file or a title that no reviewer approved, or one that a newer one has followed.
    UnapprovedPlays,
    /// A review offered a file that its editor had already replaced, and that file plays.
    ReplacedFilePlays,
    TakenDownPlays,
    /// A decision was accepted although what it covers had changed since the reviewer opened it.
    StaleDecision,
    /// A video that played, and is not taken down, no longer plays.
    StoppedPlaying,
    /// A submission was accepted, but one of its files belongs to no episode.
    EpisodeLost,
    /// A file that is live or proposed is not in the bucket.
    FileLost,
    /// Everything was submitted and approved, and the last accepted file does not play.
    NeverLive,
    /// An item is still in progress after every queue has been emptied.
    Unsettled,
    DeadLetter,
    FileWithoutOwner,
}

#[derive(Default)]
pub struct Report {
    pub sequences: usize,
    pub failed_requests: usize,
    pub videos_live: usize,
    pub accepted_steps: BTreeMap<Step, usize>,
    /// For each kind, the number of sequences that had it.
    counts: BTreeMap<Violation, usize>,
    examples: BTreeMap<Violation, Vec<String>>,
}

impl Report {
    pub fn add(&mut self, violation: Violation, example: String) {
        *self.counts.entry(violation).or_default() += 1;
        let examples = self.examples.entry(violation).or_default();
        examples.push(example);
        examples.sort_by_key(|example| example.lines().count());
        examples.truncate(EXAMPLES_OF_A_KIND);
    }

    pub fn summary(&self) -> String {
        let steps: usize = self.accepted_steps.values().sum();
        format!(
            "{} sequences, {steps} accepted steps, {} failed requests, {} videos live, violations: {:?}",
            self.sequences, self.failed_requests, self.videos_live, self.counts
        )
    }

    pub fn assert_no_violation(&self) {
        println!("{:?}", self.accepted_steps);
        for (violation, examples) in &self.examples {
            for example in examples {
                println!("{violation:?}: {example}\n");
            }
        }
        assert!(self.counts.is_empty(), "{}", self.summary());
        assert!(self.videos_live > 0, "nothing went live, so nothing was checked");
    }
}
