//! The simulation's steps on the pure rules, with no stack, which is fast enough for millions.

mod notices;
mod person_simulation;

use std::thread;

use matinee_domain::settings::Settings;

use self::{notices::Catalogue, person_simulation::PersonSimulation};
use super::{model::ADS_PER_DAY, variable, violations::Report};

const THREADS: usize = 2;

fn live_until(operations: usize, seeds: impl Iterator<Item = u64>) -> Report {
    let catalogue = Catalogue::new();
    let mut settings =
        Settings::defaults("Asia/Shanghai".parse().unwrap(), "CN".to_owned()).unwrap();
    settings.rewards.ads_per_day = ADS_PER_DAY.try_into().unwrap();
    let mut total = Report::default();
    for seed in seeds {
        let mut report = PersonSimulation::run(seed, &catalogue, &settings, false);
        // Writing a history is slow, so only a life that went wrong is lived again with one.
        if report.has_violations() {
            report = PersonSimulation::run(seed, &catalogue, &settings, true);
        }
        total.extend(report);
        if total.operations() >= operations {
            break;
        }
    }
    total
}

fn simulate(first_seed: u64, operations: usize) {
    let mut threads = Vec::new();
    for seed in (first_seed..).take(THREADS) {
        let seeds = (seed..).step_by(THREADS);
        threads.push(thread::spawn(move || live_until(operations.div_ceil(THREADS), seeds)));
    }
    let mut total = Report::default();
    for thread in threads {
        total.extend(thread.join().unwrap());
    }
    total.assert_no_violation();
}

#[test]
fn the_rules_give_and_lose_nothing() {
    simulate(1, 50_000);
}

#[test]
#[ignore = "takes minutes; `make simulate` runs it"]
fn the_rules_give_and_lose_nothing_over_ten_million_operations() {
    let seed = variable("SEED").map_or(1_000, |text| text.parse().unwrap());
    let operations = variable("OPERATIONS").map_or(10_000_000, |text| text.parse().unwrap());
    simulate(seed, operations);
}
