//! People buy, earn, spend, transfer, get refunds, merge guests and delete their accounts, while
//! DynamoDB and the partner fail and the providers' events come late, twice or never. A model of
//! what each person paid and was granted says what they must then hold: no more, and no less.
//!
//! The seed fixes the steps and the faults, but not how the threads interleave. The long run reads
//! three environment variables, which help to narrow down a violation:
//!
//! - `MATINEE_SIMULATION_OPERATIONS` is the least number of operations.
//! - `MATINEE_SIMULATION_SEED` is the seed of the first cohort.
//! - `MATINEE_SIMULATION_WITHOUT` names steps to leave out, such as `Trial,DeleteAccount`.

mod checks;
mod cohort;
mod model;
mod person;
mod requests;
mod steps;
mod store;

use std::{collections::BTreeMap, env};

use futures::{StreamExt, stream};

use self::{
    checks::Findings,
    cohort::{Cohort, OPERATIONS_FOR_A_PERSON},
    steps::Step,
};

const MAX_COHORT_SIZE: usize = 50;
/// While one cohort waits out a fault or a queue, the other has the processors.
const COHORTS_AT_ONCE: usize = 2;

async fn simulate(first_seed: u64, operations: usize, left_out: Vec<String>) {
    let people = operations.div_ceil(OPERATIONS_FOR_A_PERSON);
    let cohorts = people.div_ceil(MAX_COHORT_SIZE);
    let size = people.div_ceil(cohorts);
    let seeds = stream::iter((first_seed..).take(cohorts));
    let runs = seeds.map(|seed| Box::pin(Cohort::run(seed, size, left_out.clone())));
    let mut reports = runs.buffer_unordered(COHORTS_AT_ONCE);

    let mut steps = BTreeMap::<Step, usize>::new();
    let mut findings = Findings::default();
    let mut failed_attempts = 0;
    while let Some(report) = reports.next().await {
        assert!(
            report.unlocks > 0 || left_out.contains(&"Unlock".to_owned()),
            "every unlock was refused"
        );
        failed_attempts += report.failed_attempts;
        for (step, count) in report.steps {
            *steps.entry(step).or_default() += count;
        }
        let violations = report.violations.len();
        for (violation, example) in report.violations {
            findings.add(violation, example);
        }
        let done: usize = steps.values().sum();
        println!(
            "{done} operations and {failed_attempts} failed attempts so far; {violations} new violations"
        );
    }
    println!("{steps:?}");
    findings.assert_none();
    assert!(failed_attempts > 0, "no fault reached an operation");
}

#[tokio::test(flavor = "multi_thread")]
async fn nobody_gains_or_loses_value() {
    simulate(1, 500, Vec::new()).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "takes minutes; `make simulate` runs it"]
async fn nobody_gains_or_loses_value_over_a_hundred_thousand_operations() {
    let variable = |name: &str| env::var(format!("MATINEE_SIMULATION_{name}")).ok();
    let seed = variable("SEED").map_or(2, |text| text.parse().unwrap());
    let operations = variable("OPERATIONS").map_or(100_000, |text| text.parse().unwrap());
    let left_out = variable("WITHOUT").unwrap_or_default();
    simulate(seed, operations, left_out.split(',').map(str::to_owned).collect()).await;
}
