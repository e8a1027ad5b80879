//! Tests of what an operator monitors: health, the smoke test, metrics and traces.

use std::io::Read;

use matinee::local::fault_proxy::Target;
use matinee_base::metrics::{Metric, measured};
use matinee_runtime::telemetry::embedded_metrics;
use matinee_tests::{App, media::clip, pick};
use reqwest::Method;
use serde_json::{Value, json};

#[tokio::test]
async fn health_is_degraded_without_redis_and_down_without_dynamodb() {
    let app = App::with_feed(1).await;
    let health = async || {
        app.let_lists_catch_up().await;
        app.anonymous.get("/v1/health").await
    };
    let fields = ["status", "redisAnswers", "feedHasQueue"];
    assert_eq!(pick(&health().await.ok(), &fields), json!(["OK", true, true]));
    app.redis::<()>(&["FLUSHALL"]).await;
    assert_eq!(pick(&health().await.ok(), &fields), json!(["DEGRADED", true, false]));
    app.fault(json!({"target": "REDIS", "mode": "DOWN"})).await;
    assert_eq!(pick(&health().await.ok(), &fields), json!(["DEGRADED", false, false]));
    app.fault(json!({"target": "DYNAMODB", "mode": "DOWN"})).await;
    assert_eq!(health().await.status, 503);
}

#[tokio::test]
async fn the_smoke_test_passes_twice_leaves_nothing_to_see_and_names_what_is_broken() {
    let app = App::start().await;
    std::fs::write(app.file("clip.mp4"), clip("64x64", 1, "").await).unwrap();
    for _ in 0..2 {
        assert!(
            app.command(&["smoke", "--clip", "clip.mp4"])
                .await
                .ok()
                .contains("ok      a clip is transcoded")
        );
        assert_eq!(app.anonymous.get("/v1/videos/matinee-smoke").await.status, 404);
    }
    app.audit().await;

    app.import(vec![json!({"id": "v"})]).await;
    app.let_lists_catch_up().await;
    let unbuilt = app.command(&["smoke"]).await;
    assert!(unbuilt.code == 1 && unbuilt.stdout.contains("DEGRADED"), "{}", unbuilt.stdout);
    app.rebuild().await;

    app.fault(json!({"target": "LAMBDA", "mode": "HANG", "operation": "interaction-apply"})).await;
    let run = app.command(&["smoke", "--patience", "1"]).await;
    let failures = Vec::from_iter(run.stdout.lines().filter(|line| line.starts_with("FAILED")));
    assert_eq!(
        (run.code, failures),
        (1, vec!["FAILED  a like passes through the queues: liked did not change in 1s"])
    );
}

#[tokio::test]
async fn an_invocation_reports_what_it_counted_as_embedded_metrics() {
    let app = App::with_feed(1).await;
    let read = || measured(app.invoke_sample("feed-read", &[], |_| {}));
    assert!(!read().await.1.contains_key(&Metric::Fallbacks));
    app.redis::<()>(&["FLUSHALL"]).await;
    let line = embedded_metrics("prod", "feed-read", &read().await.1, app.now());
    assert_eq!(
        pick(&line, &["Stack", "FeedPages", "Fallbacks", "Errors"]),
        json!(["prod", 1, 1, null])
    );

    let directive = &line["_aws"]["CloudWatchMetrics"][0];
    assert_eq!(directive["Dimensions"], json!([["Stack"]]));
    let declared = directive["Metrics"].as_array().unwrap();
    assert!(declared.contains(&json!({"Name": "Latency", "Unit": "Milliseconds"})));
    assert!(declared.iter().all(|metric| line[metric["Name"].as_str().unwrap()].is_u64()));

    let failed = app.invoke_sample("feed-read", &[("MATINEE_TABLE_CATALOG", "missing")], |_| {});
    assert_eq!(measured(failed).await.1[&Metric::Errors], 1);
}

#[tokio::test]
async fn a_requests_id_follows_its_event_from_queue_to_queue() {
    let app = App::with_feed(1).await;
    let like = async {
        let reply = app
            .viewer("ann")
            .post("/v1/interactions", json!({"events": [{"type": "LIKE", "videoId": "v0"}]}))
            .await;
        app.drain().await;
        reply.headers["x-request-id"].to_str().unwrap().to_owned()
    };
    let (request_id, calls) = app.calls_during(like).await;
    let sent = Vec::from_iter(calls.iter().filter(|call| call.target == Target::Sqs));
    assert!(sent.iter().any(|call| call.request.contains("COUNTS_CHANGED")), "the second hop");
    assert!(
        sent.iter().all(|call| call.request.contains(&format!(r#"traceId\":\"{request_id}"#))),
        "{sent:#?}"
    );
}

#[tokio::test]
async fn a_long_reply_is_compressed_for_a_client_that_asks() {
    let app = App::with_feed(20).await;
    let read = async |codings| {
        let response = app
            .anonymous
            .request(Method::GET, "/v1/feed")
            .header("accept-encoding", codings)
            .send()
            .await
            .unwrap();
        (response.headers().contains_key("content-encoding"), response.bytes().await.unwrap())
    };
    let (is_compressed, compressed) = read("br, GZIP;q=0.8").await;
    let (is_compressed_when_refused, plain) = read("gzip;q=0").await;
    let mut decompressed = Vec::new();
    flate2::read::GzDecoder::new(&compressed[..]).read_to_end(&mut decompressed).unwrap();
    assert!(
        is_compressed
            && !is_compressed_when_refused
            && decompressed == plain
            && compressed.len() * 4 < plain.len()
    );
    assert_eq!(serde_json::from_slice::<Value>(&plain).unwrap()["source"], "QUEUE");
}

#[tokio::test]
async fn a_body_past_the_limits_of_size_or_nesting_is_refused() {
    let app = App::start().await;
    let send = |body: String| {
        matinee_tests::Reply::to(app.admin.request(Method::PUT, "/v1/admin/videos/v").body(body))
    };
    let deep = format!(r#"{{"tags": {}{}}}"#, "[".repeat(50_000), "]".repeat(50_000));
    assert_eq!(send(deep).await.problem(), (400, "INVALID_INPUT"));
    for megabytes in [5, 7] {
        assert_eq!(
            send(format!(r#"{{"title": "{}"}}"#, "a".repeat(megabytes << 20))).await.problem().0,
            413
        );
    }
}
