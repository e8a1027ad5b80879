//! People buy, earn, spend, transfer, get refunds, merge guests and delete their accounts, and the
//! providers' events come late, twice or never. A model of what each person paid and was granted says
//! what they must then hold: no more, and no less. `cohort` sends these steps to the whole stack while
//! DynamoDB and the partner fail, and `rules` applies the same steps to the pure rules.
//!
//! The seed fixes the steps and the faults, but not how the threads interleave. The long runs read
//! three environment variables, which help to narrow down a violation:
//!
//! - `MATINEE_SIMULATION_OPERATIONS` is the least number of operations.
//! - `MATINEE_SIMULATION_SEED` is the seed of the first cohort, or of the first person.
//! - `MATINEE_SIMULATION_WITHOUT` names steps for the whole stack to leave out, such as `Trial,DeleteAccount`.
//!
//! The long run on the whole stack writes the functions' log to stderr. `MATINEE_LOG` sets its level.

mod checks;
mod cohort;
mod model;
mod person;
mod request;
mod rules;
mod stack;
mod steps;
mod store;
mod violations;

use futures::{StreamExt, stream};

use self::{
    cohort::{Cohort, OPERATIONS_FOR_A_PERSON},
    violations::Report,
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

    let mut total = Report::default();
    while let Some(report) = reports.next().await {
        total.extend(report);
        let verdict = if total.has_violations() { "VIOLATIONS" } else { "no violation" };
        let operations = total.operations();
        let failed = total.failed_attempts;
        println!("{operations} operations, {failed} failed attempts and {verdict} so far");
    }
    total.assert_no_violation();
    assert!(total.failed_attempts > 0, "no fault reached an operation");
}

fn variable(name: &str) -> Option<String> {
    std::env::var(format!("MATINEE_SIMULATION_{name}")).ok()
}

#[tokio::test(flavor = "multi_thread")]
async fn nobody_gains_or_loses_value() {
    simulate(1, 500, Vec::new()).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "takes minutes; `make simulate` runs it"]
async fn nobody_gains_or_loses_value_over_a_hundred_thousand_operations() {
    matinee_runtime::telemetry::init(std::io::stderr);
    let seed = variable("SEED").map_or(2, |text| text.parse().unwrap());
    let operations = variable("OPERATIONS").map_or(100_000, |text| text.parse().unwrap());
    let left_out = variable("WITHOUT").unwrap_or_default();
    simulate(seed, operations, left_out.split(',').map(str::to_owned).collect()).await;
}
