//! What a page costs does not depend on how long its list is.

use futures::{StreamExt, stream};
use matinee_tests::{App, ranked_ids};
use serde_json::{Value, json};

/// Returns, for each list, the calls that a page of 10 makes and the most items that those calls
/// may read.
async fn costs(app: &App, root: &str) -> Vec<(String, usize, u64)> {
    let ann = app.viewer("ann");
    let replies = format!("/v1/comments/{root}/replies");
    let lists = [
        "/v1/videos/v0/comments",
        "/v1/videos/v0/danmaku",
        &replies,
        "/v1/me/comments",
        "/v1/me/history",
        "/v1/me/continue-watching",
        "/v1/me/collections",
        "/v1/me/likes",
        "/v1/me/shares",
        "/v1/me/blocks",
        "/v1/users/ann/followers",
        "/v1/users/ann/following",
        "/v1/admin/reports",
        "/v1/admin/users/ann/posts",
        "/v1/users/maker/videos",
        "/v1/modules/m/videos",
        "/v1/activities/contest/videos",
        "/v1/latest",
        "/v1/admin/audit-log",
    ];
    let mut costs = Vec::new();
    app.stop_clock(app.now()).await;
    for list in lists {
        let reader = if list.contains("admin") { &app.admin } else { &ann };
        let path = format!("{list}?limit=10");
        reader.get(&path).await.ok();
        let (page, calls) = app.calls_during(reader.get(&path)).await;
        assert!(!page.ok()["items"][0].is_null(), "{list}");
        let reach = calls.iter().map(|call| {
            let request: Value = serde_json::from_str(&call.request).unwrap();
            assert!(request["FilterExpression"].is_null(), "{list}");
            // A creator's eight counters and their schedule are read whole.
            assert!(
                call.operation != "Query"
                    || request["Limit"].is_u64()
                    || ["COUNTS#", "SCHEDULED#"].iter().any(|key| call.request.contains(key)),
                "{list}"
            );
            if call.operation == "Query" { request["Limit"].as_u64().unwrap_or(0) } else { 0 }
        });
        costs.push((list.to_owned(), calls.len(), reach.sum()));
    }
    app.set_clock(app.now()).await;
    costs
}

async fn grow(app: &App, root: &str, numbers: std::ops::Range<usize>) {
    let ann = &app.viewer("ann");
    let videos = ranked_ids(numbers.start + 1..numbers.end + 1);
    let row = |id| json!({"id": id, "authorId": "maker", "moduleId": "m", "activityId": "contest"});
    app.import(videos.iter().map(row).collect()).await;
    let add = async |video: &String| {
        let fan = app.member(&format!("fan-{video}")).await;
        let _ = app.member(&format!("pest-{video}")).await;
        ann.act(&[("LIKE", video), ("COLLECT", video), ("SHARE", video)]).await;
        ann.send_events(json!([{"type": "WATCH", "videoId": video, "positionMs": 5}])).await;
        fan.comment("v0", "hello").await;
        ann.post("/v1/videos/v0/comments", json!({"text": "hello", "parentId": root}))
            .await
            .is(201);
        fan.post("/v1/videos/v0/danmaku", json!({"text": "hello", "positionMs": 5})).await.is(201);
        fan.put("/v1/me/following/ann", json!({})).await.is(204);
        ann.put(&format!("/v1/me/following/fan-{video}"), json!({})).await.is(204);
        ann.put(&format!("/v1/me/blocks/pest-{video}"), json!({})).await.is(204);
        fan.post(
            "/v1/reports",
            json!({"targetType": "COMMENT", "targetId": root, "reason": "SPAM"}),
        )
        .await
        .is(201);
    };
    stream::iter(&videos).for_each_concurrent(2, add).await;
    app.drain().await;
}

#[tokio::test]
async fn a_page_makes_the_same_bounded_calls_however_long_its_list() {
    let app = App::start().await;
    app.add_ranked(0..1).await;
    app.module("m", json!({})).await;
    let root = app.member("ann").await.comment("v0", "root").await;
    grow(&app, &root, 0..2).await;
    let short = costs(&app, &root).await;
    grow(&app, &root, 2..45).await;
    assert_eq!(costs(&app, &root).await, short);
    assert!(short.iter().all(|(_, calls, _)| *calls <= 10), "{short:?}");
    app.audit().await;
}
