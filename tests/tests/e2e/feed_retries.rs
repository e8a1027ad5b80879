//! Concurrent and repeated feed requests of one viewer.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use futures::future::join_all;
use matinee::local::fault_proxy::Target;
use matinee_tests::{App, ranked_ids};
use serde_json::json;

#[tokio::test]
async fn concurrent_requests_of_one_viewer_get_consecutive_pages() {
    let app = App::with_feed(60).await;
    let ann = app.viewer("ann");
    let pages: BTreeSet<_> = join_all((0..6).map(|_| ann.page(10))).await.into_iter().collect();
    assert_eq!(pages, (0..6).map(|page| ranked_ids(page * 10..page * 10 + 10)).collect());
}

#[tokio::test]
async fn a_held_lease_gives_409_until_it_runs_out() {
    let app = App::with_feed(10).await;
    let ann = app.viewer("ann");
    let began = app.now();
    app.stop_clock(began).await;
    ann.page(2).await;

    // The reserve passes, and neither the commit nor the abort arrives: the request has died.
    app.fault(json!({"target": "REDIS", "mode": "DOWN", "skip": 1})).await;
    assert_eq!(ann.feed(2).await.problem(), (503, "UNAVAILABLE"));
    app.clear_fault("REDIS").await;

    app.stop_clock(began + TimeDelta::milliseconds(14_999)).await;
    let busy = ann.feed(2).await;
    assert_eq!((busy.problem(), &busy.headers["retry-after"]), ((409, "FEED_BUSY"), &1.into()));
    assert_eq!(app.viewer("bob").page(2).await, ["v0", "v1"]);

    app.stop_clock(began + TimeDelta::seconds(15)).await;
    assert_eq!(ann.page(2).await, ["v2", "v3"]);
}

#[tokio::test]
async fn an_expired_lease_cannot_commit() {
    let app = App::with_feed(10).await;
    let ann = app.viewer("ann");
    for is_overtaken in [false, true] {
        app.fault(
            json!({"target": "DYNAMODB", "mode": "HANG", "operation": "BatchGetItem", "count": 1}),
        )
        .await;
        let meanwhile = async {
            app.until_called(Target::Dynamodb, "BatchGetItem", 1).await;
            app.advance(TimeDelta::seconds(16)).await;
            if is_overtaken {
                assert_eq!(ann.page(1).await, ["v0"]);
            }
            app.clear_fault("DYNAMODB").await;
        };
        let ((slow, ()), _) =
            app.calls_during(async { tokio::join!(ann.feed(5), meanwhile) }).await;
        assert_eq!(slow.problem(), (503, "TIMED_OUT"));
    }
    assert_eq!(ann.page(1).await, ["v1"]);
}

#[tokio::test]
async fn a_reserve_or_a_commit_whose_reply_is_lost_advances_once() {
    let app = App::with_feed(10).await;
    let ann = app.viewer("ann");
    ann.page(2).await;
    for (skip, expected) in [(0, ["v2", "v3"]), (1, ["v4", "v5"])] {
        let fault = json!({"target": "REDIS", "mode": "LOSE_REPLY", "operation": "EVALSHA", "skip": skip, "count": 1});
        app.fault(fault).await;
        let (page, calls) = app.calls_during(ann.page(2)).await;
        assert_eq!(page, expected);
        assert_eq!(calls.iter().filter(|call| call.operation == "EVALSHA").count(), 3);
    }
    assert_eq!(ann.page(2).await, ["v6", "v7"]);
    assert_eq!(app.redis::<usize>(&["STRLEN", "{viewer:ann}:v1:seen"]).await, 8 * 8);
}

#[tokio::test]
async fn a_retry_with_the_clients_id_gets_the_same_page_less_takedowns() {
    let app = App::with_feed(20).await;
    let ann = app.viewer("ann");
    let began = app.now();
    app.stop_clock(began).await;
    assert_eq!(ann.with_request_id("r1").page(3).await, ["v0", "v1", "v2"]);
    assert_eq!(ann.with_request_id("r2").page(3).await, ["v3", "v4", "v5"]);

    app.take_down(&["v1"]).await;
    app.stop_clock(began + TimeDelta::milliseconds(29_999)).await;
    assert_eq!(ann.with_request_id(" r1\t").page(3).await, ["v0", "v2"]);
    assert_eq!(app.viewer("bob").with_request_id("r2").page(1).await, ["v0"]);

    app.stop_clock(began + TimeDelta::seconds(30)).await;
    assert_eq!(ann.with_request_id("r1").page(3).await, ["v6", "v7", "v8"]);
}

#[tokio::test]
async fn concurrent_retries_share_one_page() {
    let app = App::with_feed(20).await;
    let retrying = app.viewer("ann").with_request_id("r1");
    assert_eq!(join_all((0..4).map(|_| retrying.page(3))).await, vec![ranked_ids(0..3); 4]);
    assert_eq!(app.viewer("ann").page(1).await, ["v3"]);
}

#[tokio::test]
async fn a_request_id_counts_only_from_1_to_128_bytes() {
    let app = App::with_feed(20).await;
    for (id, is_honoured) in
        [("x".repeat(128), true), ("x".repeat(129), false), ("  ".to_owned(), false)]
    {
        let ann = app.viewer("ann").with_request_id(&id);
        assert_eq!(ann.page(2).await == ann.page(2).await, is_honoured, "{} bytes", id.len());
    }
}
