//! The feed skips the videos that a viewer has seen or dismissed.

use chrono::TimeDelta;
use matinee::local::fault_proxy::Call;
use matinee_tests::{App, ranked_ids};
use serde_json::json;

fn videos_read(calls: &[Call]) -> Vec<usize> {
    let reads = calls.iter().filter(|call| call.operation == "BatchGetItem");
    reads.map(|call| call.request.matches("VIDEO#").count()).collect()
}

#[tokio::test]
async fn a_rebuild_does_not_replay_what_was_served_within_the_window() {
    let app = App::with_feed(30).await;
    let ann = app.viewer("ann");
    ann.page(10).await;

    app.advance(TimeDelta::days(6)).await;
    app.rebuild().await;
    assert_eq!(ann.page(5).await, ranked_ids(10..15));

    app.advance(TimeDelta::days(1) + TimeDelta::minutes(1)).await;
    app.rebuild().await;
    assert_eq!(ann.page(12).await, [ranked_ids(0..10), ranked_ids(15..17)].concat());
}

#[tokio::test]
async fn with_skipping_off_a_new_version_starts_at_its_head() {
    let app = App::with_feed(30).await;
    let ann = app.viewer("ann");
    ann.page(10).await;
    app.configure(json!({"feed": {"skipSeenDays": 0}})).await;
    app.rebuild().await;
    assert_eq!(ann.page(5).await, ranked_ids(0..5));
}

#[tokio::test]
async fn the_ring_comes_again_only_after_everything_new() {
    let app = App::with_feed(6).await;
    let ann = app.viewer("ann");
    ann.page(6).await;
    assert_eq!(ann.page(4).await, ranked_ids(0..4));

    app.add_ranked(6..8).await;
    app.rebuild().await;
    assert_eq!(ann.page(4).await, ["v6", "v7", "v0", "v1"]);
}

#[tokio::test]
async fn five_thousand_seen_videos_at_the_head_cost_no_more_reads() {
    let app = App::start().await;
    app.configure(json!({"feed": {"maxInitializationWrites": 0, "scanMultiplier": 1}})).await;
    app.add_ranked(0..5_040).await;
    app.rebuild().await;
    app.mark_seen("ann", ranked_ids(0..5_000));

    let (page, calls) = app.calls_during(app.viewer("ann").page(20)).await;
    assert_eq!((page, videos_read(&calls)), (ranked_ids(5_000..5_020), vec![20]));
}

#[tokio::test]
async fn the_memory_is_bounded_and_holds_the_last_ten_thousand() {
    let app = App::with_feed(30).await;
    let others = |count| (0..count).map(|number| format!("other-{number}")).collect();
    app.mark_seen(
        "ann",
        [ranked_ids(0..1), others(5_000), ranked_ids(1..2), others(9_998)].concat(),
    );
    let ann = app.viewer("ann");
    assert_eq!(ann.page(1).await, ["v2"]);
    assert_eq!(app.redis::<usize>(&["STRLEN", "{viewer:ann}:v1:seen"]).await, 10_000 * 8);

    app.rebuild().await;
    assert_eq!(ann.page(2).await, ["v0", "v3"]);
}

#[tokio::test]
async fn dismissed_videos_are_skipped_on_every_lap_and_outside_the_scan_bound() {
    let app = App::with_feed(104).await;
    app.configure(json!({"feed": {"skipSeenDays": 0, "scanMultiplier": 1, "maxBatches": 1}})).await;
    let ann = app.viewer("ann");
    let dismissed = ranked_ids(0..100);
    ann.act(&Vec::from_iter(dismissed.iter().map(|id| ("NOT_INTERESTED", id.as_str())))).await;
    app.drain().await;

    assert_eq!(ann.page(3).await, ["v100", "v101", "v102"]);
    app.let_lists_catch_up().await;
    let (page, calls) = app.calls_during(ann.page(3)).await;
    assert_eq!(
        (page, videos_read(&calls)),
        (["v103", "v100", "v101"].map(String::from).into(), vec![3])
    );
    assert_eq!(app.viewer("bob").page(1).await, ["v0"]);
}

#[tokio::test]
async fn a_dismissal_outlives_redis_and_holds_in_the_fallback() {
    let app = App::with_feed(3).await;
    let ann = app.viewer("ann");
    ann.act(&[("NOT_INTERESTED", "v0"), ("NOT_INTERESTED", "v2")]).await;
    app.drain().await;
    ann.page(3).await;

    app.redis::<()>(&["FLUSHALL"]).await;
    app.advance(TimeDelta::seconds(1)).await;
    let fallback = ann.feed(3).await.ok();
    assert_eq!(
        (&fallback["source"], matinee_tests::ids(&fallback)),
        (&json!("FALLBACK"), ranked_ids(1..2))
    );
    app.run("queue-build").await;
    assert_eq!(ann.page(3).await, ["v1"]);
}

#[tokio::test]
async fn the_feed_is_not_empty_even_if_everything_was_dismissed() {
    let app = App::with_feed(2).await;
    let ann = app.viewer("ann");
    ann.act(&[("NOT_INTERESTED", "v0"), ("NOT_INTERESTED", "v1")]).await;
    app.drain().await;
    assert_eq!(ann.page(5).await, ["v0", "v1"]);
}
