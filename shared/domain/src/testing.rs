//! What the unit tests share.

use chrono::{DateTime, Utc};
use proptest::test_runner::{Config, RngSeed};

use crate::{VideoId, settings::Settings};

/// Makes proptest try the same cases on every run, so that a failure can be repeated.
pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Noon in Shanghai.
pub fn noon() -> DateTime<Utc> {
    "2030-05-01T04:00:00Z".parse().unwrap()
}

pub fn video_id(number: usize) -> VideoId {
    format!("v{number:05}").parse().unwrap()
}

pub fn settings() -> Settings {
    Settings::defaults(chrono_tz::Asia::Shanghai, "CN".to_owned()).unwrap()
}
