//! How the feed behaves when Redis or DynamoDB fails.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use matinee::local::fault_proxy::Target;
use matinee_tests::{App, Client, ids, ranked_ids, signal};
use serde_json::{Value, json};

async fn fallback_page(client: &Client, limit: usize) -> Vec<String> {
    let page = client.feed(limit).await.ok();
    assert_eq!((&page["source"], &page["queueVersion"]), (&json!("FALLBACK"), &Value::Null));
    ids(&page)
}

#[tokio::test]
async fn with_no_queue_the_feed_is_a_random_set_of_candidates() {
    let app = App::start().await;
    assert!(fallback_page(&app.anonymous, 5).await.is_empty());
    app.add_ranked(0..60).await;
    app.import(vec![
        json!({"id": "long", "kind": "LONG"}),
        json!({"id": "new", "status": "PENDING"}),
    ])
    .await;

    let ann = app.viewer("ann");
    assert_ne!(fallback_page(&ann, 20).await, fallback_page(&ann, 20).await);
    let retrying = ann.with_request_id("r1");
    assert_eq!(fallback_page(&retrying, 20).await, fallback_page(&retrying, 20).await);

    app.take_down(&["v0"]).await;
    let mut all = fallback_page(&ann, 100).await;
    all.sort_by_key(|id| (id.len(), id.clone()));
    assert_eq!(all, ranked_ids(1..60));
}

#[tokio::test]
async fn with_redis_failing_the_feed_falls_back_and_keeps_the_position() {
    let app = App::with_feed(40).await;
    let ann = app.viewer("ann");
    for (place, mode) in ["DOWN", "HANG", "THROTTLE", "LOSE_REPLY"].into_iter().enumerate() {
        assert_eq!(ann.page(1).await, ranked_ids(place..place + 1), "before {mode}");
        app.fault(json!({"target": "REDIS", "mode": mode})).await;
        app.advance(TimeDelta::seconds(1)).await;
        for client in [&ann, &app.anonymous] {
            assert_eq!(BTreeSet::from_iter(fallback_page(client, 20).await).len(), 20, "{mode}");
        }
        app.clear_fault("REDIS").await;
    }
    assert_eq!(ann.page(1).await, ["v4"]);
}

#[tokio::test]
async fn a_reserve_that_a_stalled_redis_runs_late_does_not_lock_the_viewer_out() {
    let app = App::with_feed(5).await;
    let ann = app.viewer("ann");
    app.stop_clock(app.now()).await;
    ann.page(1).await;
    let info: String = app.redis(&["INFO", "server"]).await;
    let process = info.lines().find_map(|line| line.strip_prefix("process_id:")).unwrap();

    signal("STOP", process).await;
    let during_the_stall = ann.feed(1).await;
    signal("CONT", process).await;
    assert_eq!(during_the_stall.ok()["source"], "FALLBACK");
    assert_eq!(ann.page(1).await, ["v1"]);
}

#[tokio::test]
async fn an_emptied_redis_refills_without_an_operator_and_reuses_no_version() {
    let app = App::with_feed(5).await;
    let ann = app.viewer("ann");
    let before = ann.feed(2).await.ok()["queueVersion"].clone();
    app.redis::<()>(&["FLUSHALL"]).await;
    app.advance(TimeDelta::seconds(1)).await;
    assert_eq!(fallback_page(&ann, 5).await.len(), 5);

    app.take_down(&["v0"]).await;
    assert_ne!(app.run("queue-build").await["version"], before);
    assert_eq!(ann.page(2).await, ["v1", "v2"]);
}

#[tokio::test]
async fn a_queue_that_redis_evicted_counts_as_no_queue() {
    let app = App::with_feed(5).await;
    app.redis::<()>(&["DEL", "{feed}:v1:queue:20300501-1"]).await;
    assert_eq!(fallback_page(&app.viewer("ann"), 5).await.len(), 5);
    assert_eq!(app.run("queue-build").await["found"], "INCOMPLETE");
    assert_eq!(app.viewer("ann").page(2).await, ["v0", "v1"]);
}

#[tokio::test]
async fn after_the_reserve_a_failure_is_a_503_and_the_position_stays() {
    let app = App::with_feed(10).await;
    let ann = app.viewer("ann");
    ann.page(2).await;
    // The random set would be served, if it were tried: only the first read's three attempts fail.
    for mode in ["DOWN", "THROTTLE"] {
        app.fault(
            json!({"target": "DYNAMODB", "mode": mode, "operation": "BatchGetItem", "count": 3}),
        )
        .await;
        let reply = ann.feed(2).await;
        assert_eq!(reply.problem(), (503, "UNAVAILABLE"), "{mode}");
        assert!(reply.headers.contains_key("retry-after"));
    }
    assert_eq!(ann.page(2).await, ["v2", "v3"]);
}

#[tokio::test]
async fn unprocessed_keys_are_read_again() {
    let app = App::with_feed(100).await;
    // A warm process reads nothing beside the 100 videos, which then fit one call.
    app.stop_clock(app.now()).await;
    app.anonymous.page(1).await;
    app.fault(json!({"target": "DYNAMODB", "mode": "UNPROCESSED", "count": 4})).await;
    let (page, calls) = app.calls_during(app.anonymous.page(100)).await;
    assert_eq!(page, ranked_ids(0..100));
    assert_eq!(calls.iter().filter(|call| call.operation == "BatchGetItem").count(), 5);
}

#[tokio::test]
async fn running_out_of_time_is_an_empty_page_only_on_the_compatibility_paths() {
    let app = App::with_feed(10).await;
    let [ann, bob, cat] = ["ann", "bob", "cat"].map(|id| app.viewer(id));
    app.fault(json!({"target": "DYNAMODB", "mode": "HANG"})).await;
    let (main, list, all) = tokio::join!(
        ann.feed(2),
        bob.get("/api/app/recommend/vid/list"),
        cat.get("/api/app/vid/module/short/all"),
    );
    assert_eq!(main.problem(), (503, "TIMED_OUT"));
    assert!(ids(&list.ok()).is_empty() && ids(&all.ok()).is_empty());

    app.clear_fault("DYNAMODB").await;
    assert_eq!(bob.page(2).await, ["v0", "v1"]);
}

#[tokio::test]
async fn a_queue_can_be_built_in_the_shadow_before_it_is_served() {
    let app = App::start().await;
    app.configure(json!({"feed": {"serveEnabled": false}})).await;
    app.add_ranked(0..5).await;
    assert_eq!(app.run("queue-build").await["size"], 5);
    let ann = app.viewer("ann");
    fallback_page(&ann, 2).await;
    let (_, calls) = app.calls_during(fallback_page(&ann, 2)).await;
    assert!(calls.iter().all(|call| call.target != Target::Redis));

    app.configure(json!({"feed": {"serveEnabled": true}})).await;
    assert_eq!(ann.page(2).await, ["v0", "v1"]);
}
