//! Compares what somebody holds with the model, and sorts the differences by kind.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};

use super::{
    model::{CLOCK_TOLERANCE, MINOR_PER_COIN, Model},
    steps::Step,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Violation {
    /// More coins could leave for the partner than were paid for.
    ExtraPaidCoins,
    /// An account and its guests have together kept more than a day's cap.
    ExtraAdCoins,
    ExtraCoins,
    LostCoins,
    ExtraVip,
    LostVip,
    WrongUnlocks,
    WrongFreeze,
    /// A balance is negative, or coins are still held after every transfer has ended.
    BrokenWallet,
}

/// What the product says that an account or a guest has.
#[derive(Debug)]
pub struct Balances {
    pub paid: i64,
    pub bonus: i64,
    pub held: i64,
    pub debt: i64,
    pub remainder_minor: i64,
    pub at_partner_minor: i64,
    pub vip_until: Option<DateTime<Utc>>,
    pub is_frozen: bool,
}

impl Balances {
    /// Returns each violation with what was expected and what was found.
    pub fn compare(&self, model: &mut Model, now: DateTime<Utc>) -> Vec<(Violation, String)> {
        let mut found = Vec::new();
        let mut report = |violation: Violation, expected: String| {
            found.push((violation, format!("{expected}; found {self:?}")));
        };
        if self.held != 0 || self.paid.min(self.bonus).min(self.debt) < 0 {
            report(Violation::BrokenWallet, "nothing is held or negative".to_owned());
        }
        if self.is_frozen != model.has_open_dispute() {
            report(Violation::WrongFreeze, "a wallet is frozen while a dispute is open".to_owned());
        }

        // A refund cannot reach into the partner, so the balance there may exceed what is paid for.
        // The wallet must then have no paid coins at all.
        let paid_for = model.paid_for_minor();
        if self.paid * MINOR_PER_COIN > (paid_for - self.at_partner_minor).max(0) {
            report(Violation::ExtraPaidCoins, format!("{paid_for} minor units are paid for"));
        }

        let excess = self.worth_minor() - model.worth_minor();
        let over_cap = std::mem::take(&mut model.merged_over_cap_minor);
        if excess != 0 {
            let violation = if excess == over_cap {
                Violation::ExtraAdCoins
            } else if excess > 0 {
                Violation::ExtraCoins
            } else {
                Violation::LostCoins
            };
            report(violation, format!("the worth is off by {excess} minor units"));
            // One difference is reported once, so that it does not hide a later one of another kind.
            model.other_minor += excess;
        }

        let until = self.vip_until.unwrap_or(now);
        let expected = model.vip_until(now);
        if until > *expected.end() + CLOCK_TOLERANCE {
            report(Violation::ExtraVip, format!("VIP ends by {}", expected.end()));
        } else if until < *expected.start() - CLOCK_TOLERANCE {
            report(Violation::LostVip, format!("VIP lasts until {}", expected.start()));
        }
        found
    }

    fn worth_minor(&self) -> i64 {
        let coins = self.paid + self.bonus - self.debt;
        coins * MINOR_PER_COIN + self.remainder_minor + self.at_partner_minor
    }
}

#[derive(Default)]
pub struct Report {
    steps: BTreeMap<Step, usize>,
    operations: usize,
    pub failed_attempts: usize,
    pub unlocks: usize,
    /// For each kind, how often it was seen and the example with the shortest history.
    violations: BTreeMap<Violation, (usize, String)>,
}

impl Report {
    pub fn count(&mut self, step: Step) {
        *self.steps.entry(step).or_default() += 1;
        self.operations += 1;
    }

    pub fn operations(&self) -> usize {
        self.operations
    }

    pub fn has_violations(&self) -> bool {
        !self.violations.is_empty()
    }

    pub fn add(&mut self, violation: Violation, example: String) {
        self.add_times(violation, 1, example);
    }

    fn add_times(&mut self, violation: Violation, times: usize, example: String) {
        let (count, shortest) = self.violations.entry(violation).or_default();
        if *count == 0 || example.len() < shortest.len() {
            *shortest = example;
        }
        *count += times;
    }

    pub fn extend(&mut self, other: Self) {
        for (step, count) in other.steps {
            *self.steps.entry(step).or_default() += count;
        }
        self.operations += other.operations;
        self.failed_attempts += other.failed_attempts;
        self.unlocks += other.unlocks;
        for (violation, (times, example)) in other.violations {
            self.add_times(violation, times, example);
        }
    }

    pub fn assert_no_violation(&self) {
        println!("{} operations: {:?}", self.operations, self.steps);
        let mut counts = BTreeMap::new();
        for (violation, (count, example)) in &self.violations {
            println!("{violation:?}: {example}\n");
            counts.insert(violation, count);
        }
        assert!(!self.has_violations(), "violations, and how often each was seen: {counts:?}");
        assert!(
            self.unlocks > 0 || !self.steps.contains_key(&Step::Unlock),
            "every unlock was refused"
        );
    }
}
