//! How far one viewer has got in one drama, and what that adds to the drama's funnel.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::report_sums::{ReportDelta, ReportKind};
use crate::DramaId;

/// The episodes of one drama that one viewer has begun to watch, and those that they have unlocked
/// with coins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FunnelProgress {
    pub drama_id: DramaId,
    reached: BTreeSet<u32>,
    unlocked: BTreeSet<u32>,
}

impl FunnelProgress {
    /// Each episode takes one action of a DynamoDB transaction, which holds 100.
    const EPISODES_PER_STEP: usize = 40;
    /// This is far more than a drama has at once, but renumbering its episodes makes ever more
    /// numbers.
    const MAX_NUMBERS: usize = 5_000;

    pub fn new(drama_id: DramaId, reached: BTreeSet<u32>, unlocked: BTreeSet<u32>) -> Self {
        Self { drama_id, reached, unlocked }
    }

    /// Removes and returns as many episodes as one transaction can count.
    pub fn take_batch(&mut self) -> Self {
        let take = |numbers: &mut BTreeSet<u32>| {
            std::iter::from_fn(|| numbers.pop_first()).take(Self::EPISODES_PER_STEP).collect()
        };
        Self {
            drama_id: self.drama_id.clone(),
            reached: take(&mut self.reached),
            unlocked: take(&mut self.unlocked),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.reached.is_empty() && self.unlocked.is_empty()
    }

    pub fn merge(&mut self, other: &Self) {
        for (own, more) in
            [(&mut self.reached, &other.reached), (&mut self.unlocked, &other.unlocked)]
        {
            for number in more {
                if own.len() < Self::MAX_NUMBERS {
                    own.insert(*number);
                }
            }
        }
    }

    pub fn report_contribution(&self) -> ReportDelta {
        let mut delta = ReportDelta::default();
        for (name, numbers) in [("reached", &self.reached), ("unlocked", &self.unlocked)] {
            for number in numbers {
                delta.add(
                    ReportKind::Funnel(self.drama_id.clone()),
                    &[&number.to_string()],
                    name,
                    1,
                );
            }
        }
        delta
    }
}
