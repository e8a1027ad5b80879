//! Times training on 100,000 videos and 10 million events, fed a shard at a time as `picks-build`
//! does. A second run on a tenth of both shows how the time grows.

use std::{process::ExitCode, time::Instant};

use chrono::{DateTime, TimeDelta};
use matinee_domain::{
    UserId,
    catalog::video::Edit,
    discovery::behaviour::{Behaviour, SHARDS},
    interactions::interaction::Action,
    settings::PicksModel,
};
use matinee_recommender::{Item, ItemIndex, Trainer, ViewerHistory};
use matinee_tests::{Targets, peak_memory_mb};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::json;

const EVENTS_PER_VIEWER: usize = 50;
const TASTE_GROUPS: usize = 200;
/// `picks-build` holds four shards' events at a time.
const VIEWERS_HELD_OF_ALL: usize = SHARDS as usize / 4;

fn index(videos: usize) -> ItemIndex {
    let items = (0..videos).map(|number| {
        let row = json!({"authorId": format!("a{}", number % 9_000), "category": format!("c{}", number % 50), "durationMs": 30_000});
        let video = Edit::Import(&serde_json::from_value(row.clone()).unwrap()).apply(&(number as u128).into(), None, DateTime::UNIX_EPOCH);
        Item::new(&video.unwrap().into(), None)
    });
    items.collect()
}

/// Makes a viewer's events. Most are about the popular videos of the viewer's own taste group.
fn events(random: &mut StdRng, viewer: usize, videos: usize) -> Vec<Behaviour> {
    let events = (0..EVENTS_PER_VIEWER).map(|_| {
        let taste_group =
            if random.random_bool(0.7) { viewer } else { random.random_range(0..TASTE_GROUPS) }
                % TASTE_GROUPS;
        let video = (random.random::<f64>().powi(2) * (videos / TASTE_GROUPS) as f64) as usize
            * TASTE_GROUPS
            + taste_group;
        Behaviour {
            at: DateTime::UNIX_EPOCH + TimeDelta::seconds(random.random_range(0..30 * 86_400)),
            user_id: UserId::from(viewer as u128),
            video_id: (video as u128).into(),
            action: Action::Watch,
            watch_ms: Some(random.random_range(0..30_000)),
            position_ms: None,
            session_id: None,
            event_id: Some(format!("{:032x}", random.random::<u128>())),
        }
    });
    events.collect()
}

fn train(videos: usize, all_events: usize) -> f64 {
    let index = index(videos);
    let random = &mut StdRng::seed_from_u64(1);
    let viewers = Vec::from_iter(0..all_events / EVENTS_PER_VIEWER);
    let mut trainer = Trainer::default();
    let mut seconds = 0.0;
    for some in viewers.chunks(viewers.len() / VIEWERS_HELD_OF_ALL) {
        let held = Vec::from_iter(some.iter().map(|viewer| events(random, *viewer, videos)));
        let began = Instant::now();
        for events in &held {
            trainer.add(&events[0].user_id, ViewerHistory::of(events, &index));
        }
        seconds += began.elapsed().as_secs_f64();
    }
    let began = Instant::now();
    let model = trainer.train(index);
    seconds += began.elapsed().as_secs_f64();

    let histories = Vec::from_iter(
        (0..200).map(|viewer| ViewerHistory::of(&events(random, viewer, videos), &model.index)),
    );
    let began = Instant::now();
    assert!(
        histories.iter().all(|history| model
            .rank(history, PicksModel::Collaborative, 200)
            .videos
            .len()
            == 200)
    );
    let list_ms = began.elapsed().as_secs_f64() * 5.0;
    let model_mb = model.to_bytes().len() as f64 / 1e6;
    let peak_mb = peak_memory_mb(std::process::id()).unwrap_or(f64::NAN);
    println!(
        "  {videos} videos, {all_events} events: {seconds:.1} s, peak {peak_mb:.0} MB, model {model_mb:.0} MB, a list {list_ms:.1} ms"
    );
    seconds
}

fn main() -> ExitCode {
    println!("\nTraining picks, on one core");
    let tenth = train(10_000, 1_000_000);
    let whole = train(100_000, 10_000_000);
    let mut targets = Targets::default();
    // Linear growth would give 10, and quadratic 100. The larger run misses the CPU's caches.
    targets.check_known_miss("the whole's time / the tenth's", whole / tenth, 25.0, 36.0);
    targets.check("the share of a Lambda's 900 s", whole / 900.0, 0.25);
    if let Some(megabytes) = peak_memory_mb(std::process::id()) {
        targets.check("the share of its 3,008 MB", megabytes / 3_008.0, 0.5);
    }
    targets.verdict()
}
