//! Compares the release `feed-read` and `queue-build` with the floor (`floor.rs`) and a Node
//! function. They take turns, so a change in the machine's speed affects them all alike.

mod build;
mod read;
mod world;

use std::process::ExitCode;

use matinee_tests::Targets;

use self::world::World;

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let small = World::of(10_000).await;
    let large = World::of(100_000).await;
    let mut targets = Targets::default();
    read::with_redis_hanging(&small, &mut targets).await;
    for world in [&small, &large] {
        world.bypass_fault_proxies().await;
    }
    read::warm(&small, &large, &mut targets).await;
    read::cold(&large, &mut targets).await;
    build::measure(&small, &large, &mut targets).await;
    targets.verdict()
}
