//! Measures the time and memory of ranking a million candidates, against a plain sort of the scores.

use std::{hint::black_box, process::ExitCode, time::Instant};

use chrono::{TimeDelta, Utc};
use matinee_domain::feed::{FeedCandidate, assemble};
use matinee_tests::Targets;
use rand::{RngExt, SeedableRng, rngs::StdRng};

const CANDIDATES: usize = 1_000_000;

fn main() -> ExitCode {
    let now = Utc::now();
    let mut random = StdRng::seed_from_u64(1);
    // The scores are heavy-tailed, as engagement is. Most of them tie, and a tie compares the ids.
    let mut score = move || (1.0 / random.random_range(1e-6..1.0_f64)) as u64;

    let mut scores: Vec<_> = (0..CANDIDATES as u64).map(|place| (score(), place)).collect();
    let began = Instant::now();
    scores.sort_unstable();
    let plain_sort = began.elapsed().as_secs_f64();
    drop(black_box(scores));

    // The ids are as long as UUIDs, and one video in fifty is fresh.
    let mut random = StdRng::seed_from_u64(2);
    let mut candidates = Vec::new();
    for _ in 0..CANDIDATES {
        let id = format!("{:036x}", random.random::<u128>()).parse().unwrap();
        let approved_at = now - TimeDelta::seconds(random.random_range(0..50 * 86_400));
        candidates.push(FeedCandidate::new(id, score(), Some(approved_at)));
    }
    let began = Instant::now();
    let bytes: usize = assemble(&mut candidates, now).map(|id| black_box(id.as_str()).len()).sum();
    let seconds = began.elapsed().as_secs_f64();
    assert_eq!(bytes, 36 * CANDIDATES);

    println!(
        "\nAssembling {CANDIDATES} candidates: {:.1} times a plain sort",
        seconds / plain_sort
    );
    let mut targets = Targets::default();
    targets.check("seconds", seconds, 1.0);
    match matinee_tests::peak_memory_mb(std::process::id()) {
        Some(megabytes) => targets.check("peak MB of the whole process", megabytes, 100.0),
        None => println!("  Peak memory is measured only on Linux."),
    }
    targets.verdict()
}
