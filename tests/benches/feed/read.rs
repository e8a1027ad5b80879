//! Times a page of 20 cards for a signed-in viewer: warm, cold, and with Redis hanging.

use std::time::{Duration, Instant};

use matinee_base::{Environment, variable};
use matinee_tests::{LambdaProcess, Targets, built_program};
use rand::{SeedableRng, rngs::StdRng, seq::SliceRandom};
use serde_json::{Value, json};

use crate::world::{VIEWERS, World, event, percentile};

const WARM_UP: usize = 400;
const ROUNDS: usize = 2_000;
const COLD_STARTS: usize = 30;

async fn page(function: &mut LambdaProcess, token: &str, source: &str) -> Duration {
    let (time, reply) = function.invoke(&event(token, "limit=20")).await;
    let page: Value = serde_json::from_str(reply["body"].as_str().unwrap()).unwrap();
    assert!(page["source"] == source && page["items"].as_array().unwrap().len() == 20, "{page}");
    time
}

/// Times the floor on videos that no other process has just brought into the engine's cache.
async fn bare_page(floor: &mut LambdaProcess, world: &World, round: usize) -> Duration {
    let first = (round * 7_919 * 20) % (world.videos - 20);
    let (time, reply) = floor.invoke(&event(&world.viewers[0], &format!("first={first}"))).await;
    assert_eq!(reply["body"], "20");
    time
}

pub async fn warm(small: &World, large: &World, targets: &mut Targets) {
    let mut floor = large.start("examples/floor", &[]).await;
    let mut peer = large.start_peer().await;
    let mut feed = large.start("feed-read", &[]).await;
    let mut uncached = large.start("feed-read", &[(variable::CACHES, "off")]).await;
    // Each has its own process. One that was called twice a round would find the CPU's caches warmer.
    let mut of_heavy_viewers = large.start("feed-read", &[]).await;
    let mut of_small = small.start("feed-read", &[]).await;

    let mut times = [const { Vec::new() }; 6];
    let mut order = [0, 1, 2, 3, 4, 5];
    let mut random = StdRng::seed_from_u64(1);
    for round in 0..WARM_UP + ROUNDS {
        // The viewers are far apart on the ring, so that none reads what another has just read.
        let viewer = |turn: usize| (round + turn * VIEWERS / 4) % VIEWERS;
        // The process that follows Node shares the cores with its garbage collector, so the order changes.
        order.shuffle(&mut random);
        for row in order {
            let time = match row {
                0 => bare_page(&mut floor, large, round).await,
                1 => page(&mut peer, &large.viewers[viewer(0)], "PEER").await,
                2 => page(&mut feed, &large.viewers[viewer(1)], "QUEUE").await,
                3 => page(&mut uncached, &large.viewers[viewer(2)], "QUEUE").await,
                4 => page(&mut of_heavy_viewers, &large.heavy_viewers[viewer(3)], "QUEUE").await,
                _ => page(&mut of_small, &small.viewers[viewer(0)], "QUEUE").await,
            };
            if round >= WARM_UP {
                times[row].push(time);
            }
        }
    }

    println!("\nA warm page of 20 cards, signed in, {} videos, {ROUNDS} rounds", large.videos);
    let names = [
        "floor",
        "Node",
        "feed-read",
        "feed-read, caches off",
        "feed-read, 5,000 seen",
        "feed-read, 10,000 videos",
    ];
    let [bare, node, usual, _, veteran, fewer] = std::array::from_fn(|row| {
        let [p50, p99] = [50, 99].map(|rank| percentile(&mut times[row], rank));
        println!("  {:26} p50 {p50:.2} ms   p99 {p99:.2} ms", names[row]);
        p50
    });
    targets.check("p50 over the floor's", usual / bare, 1.25);
    targets.check_known_miss("p50 over Node's", usual / node, 0.5, 0.53);
    println!("  the floor's p50 over Node's: {:.2}", bare / node);
    targets.check("p99 over p50", percentile(&mut times[2], 99) / usual, 3.0);
    targets.check("100,000 videos over 10,000", usual / fewer, 1.2);
    targets.check("after 5,000 seen over the usual", veteran / usual, 1.2);
    if let [Some(floor), Some(peer), Some(feed)] =
        [&floor, &peer, &feed].map(LambdaProcess::peak_memory_mb)
    {
        println!("  peak memory: floor {floor:.0} MB, Node {peer:.0} MB");
        targets.check("peak memory in MB", feed, 32.0);
    }
}

pub async fn cold(world: &World, targets: &mut Targets) {
    let mut times = [const { Vec::new() }; 3];
    for (round, token) in world.viewers.iter().take(COLD_STARTS).enumerate() {
        for (contender, times) in times.iter_mut().enumerate() {
            let began = Instant::now();
            match contender {
                0 => bare_page(&mut world.start("examples/floor", &[]).await, world, round).await,
                1 => page(&mut world.start_peer().await, token, "PEER").await,
                _ => page(&mut world.start("feed-read", &[]).await, token, "QUEUE").await,
            };
            times.push(began.elapsed());
            // The process that was just killed uses a core while it exits.
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }
    let [bare, node, feed] = times.map(|mut times| percentile(&mut times, 50));
    println!(
        "\nFrom start to first reply, median of {COLD_STARTS}: floor {bare:.1} ms, Node {node:.1} ms, feed-read {feed:.1} ms"
    );
    targets.check("over the floor's", feed / bare, 2.0);
    targets.check("over Node's", feed / node, 0.1);
}

/// The first call is a cold start.
pub async fn with_redis_hanging(World { app, viewers, .. }: &World, targets: &mut Targets) {
    app.fault(json!({"target": "REDIS", "mode": "HANG"})).await;
    let proxied = Environment(app.stack.lambdas.all_variables());
    let mut feed = LambdaProcess::start(&built_program("feed-read"), &proxied).await;
    let mut slowest = Duration::ZERO;
    for _ in 0..10 {
        slowest = slowest.max(page(&mut feed, &viewers[0], "FALLBACK").await);
    }
    app.clear_fault("REDIS").await;
    println!("\nWith Redis hanging");
    targets.check("slowest answer, in seconds", slowest.as_secs_f64(), 1.0);
}
