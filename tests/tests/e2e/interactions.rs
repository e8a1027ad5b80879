//! Likes, collects and shares, and the counts that follow them.

use chrono::TimeDelta;
use matinee_tests::{App, Client, Reply, ranked_ids};
use reqwest::Method;
use serde_json::{Value, json};

async fn app_with_video() -> (App, Client) {
    let app = App::start().await;
    app.import(vec![json!({"id": "v"})]).await;
    let ann = app.viewer("ann");
    (app, ann)
}

/// Returns a count of the video `v` and its score, once every event has been applied.
async fn count_and_score(app: &App, count: &str) -> (u64, u64) {
    app.drain().await;
    let video = app.video("v").await;
    (video[count].as_u64().unwrap(), video["recommendScore"].as_u64().unwrap())
}

async fn liked_and_collected(viewer: &Client, limit: usize) -> Vec<Value> {
    let page = viewer.feed(limit).await.ok();
    page["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(|card| json!([card["liked"], card["collected"]]))
        .collect()
}

#[tokio::test]
async fn likes_and_collects_are_states_that_the_counts_and_cards_follow() {
    let (app, ann) = app_with_video().await;
    let bob = app.viewer("bob");
    ann.act(&[("LIKE", "v"), ("LIKE", "v"), ("COLLECT", "v")]).await;
    ann.act(&[("LIKE", "v")]).await;
    bob.act(&[("UNLIKE", "v"), ("UNCOLLECT", "v")]).await;
    assert_eq!(count_and_score(&app, "likeCount").await, (1, 3));
    assert_eq!(
        (liked_and_collected(&ann, 1).await, liked_and_collected(&bob, 1).await),
        (vec![json!([true, true])], vec![json!([false, false])])
    );

    ann.act(&[("UNLIKE", "v"), ("UNLIKE", "v")]).await;
    assert_eq!(count_and_score(&app, "likeCount").await, (0, 3), "undoing takes no credit back");
    assert_eq!(liked_and_collected(&ann, 1).await, [json!([false, true])]);
    assert_eq!(app.anonymous.feed(1).await.ok()["items"][0]["collectCount"], 1);
}

#[tokio::test]
async fn counts_add_to_the_imported_baseline() {
    let app = App::start().await;
    app.import(vec![json!({"id": "v", "likeCount": 100})]).await;
    app.viewer("ann").act(&[("LIKE", "v")]).await;
    app.viewer("bob").act(&[("UNLIKE", "v")]).await;
    app.drain().await;
    app.import(vec![json!({"id": "v", "likeCount": 7, "title": "Again"})]).await;
    assert_eq!(count_and_score(&app, "likeCount").await, (101, 101));
}

#[tokio::test]
async fn toggling_earns_three_credits_a_day() {
    let (app, ann) = app_with_video().await;
    let toggles = [("LIKE", "v"), ("UNLIKE", "v")].repeat(25);
    ann.act(&toggles).await;
    assert_eq!(count_and_score(&app, "likeCount").await, (0, 3));

    app.set_clock("2030-05-01T15:59:00Z".parse().unwrap()).await;
    ann.act(&toggles).await;
    assert_eq!(count_and_score(&app, "likeCount").await, (0, 3));

    app.configure(json!({"interactions": {"dailyCreditLimit": 5}})).await;
    app.set_clock("2030-05-01T16:00:00Z".parse().unwrap()).await;
    ann.act(&toggles).await;
    assert_eq!(count_and_score(&app, "likeCount").await, (0, 8));
}

#[tokio::test]
async fn a_share_counts_once_a_day_and_an_event_id_once_for_good() {
    let (app, ann) = app_with_video().await;
    let share = |event_id| json!({"type": "SHARE", "videoId": "v", "eventId": event_id});
    ann.send_events(json!([share("first"), share("same day")])).await;
    app.viewer("bob").send_events(json!([share("first")])).await;
    assert_eq!(count_and_score(&app, "shareCount").await, (2, 10));

    app.advance(TimeDelta::days(1)).await;
    ann.send_events(json!([share("first"), share("same day")])).await;
    assert_eq!(count_and_score(&app, "shareCount").await, (2, 10));
    ann.act(&[("SHARE", "v"), ("SHARE", "v")]).await;
    assert_eq!(count_and_score(&app, "shareCount").await, (3, 15));
}

#[tokio::test]
async fn a_retried_like_does_not_undo_the_unlike_after_it() {
    let (app, ann) = app_with_video().await;
    let like = json!([{"type": "LIKE", "videoId": "v", "eventId": "e1"}]);
    ann.send_events(like.clone()).await;
    ann.act(&[("UNLIKE", "v")]).await;
    ann.send_events(like).await;
    assert_eq!(count_and_score(&app, "likeCount").await, (0, 1));
}

#[tokio::test]
async fn identical_requests_are_separate_events_and_apply_in_order() {
    let (app, ann) = app_with_video().await;
    for action in ["LIKE", "UNLIKE", "LIKE", "UNLIKE", "LIKE"] {
        ann.act(&[(action, "v")]).await;
    }
    assert_eq!(count_and_score(&app, "likeCount").await, (1, 3));
}

#[tokio::test]
async fn requests_of_the_same_instant_apply_in_order_too() {
    let (app, ann) = app_with_video().await;
    app.stop_clock(app.now()).await;
    for _ in 0..3 {
        ann.act(&[("VIEW", "v"), ("LIKE", "v")]).await;
        ann.act(&[("UNLIKE", "v")]).await;
    }
    assert_eq!(count_and_score(&app, "likeCount").await, (0, 3));
}

#[tokio::test]
async fn an_event_for_an_unknown_video_changes_nothing() {
    let app = App::start().await;
    let ann = app.viewer("ann");
    let ((), calls) = app
        .calls_during(async {
            ann.act(&[("LIKE", "v"), ("SHARE", "v"), ("NOT_INTERESTED", "v"), ("VIEW", "v")]).await;
            app.drain().await;
        })
        .await;
    let mut operations = Vec::from_iter(calls.iter().map(|call| &call.operation));
    operations.sort_unstable();
    // Each of the four consumers gets a message, and looks for the video twice.
    assert_eq!(operations, [vec!["BatchGetItem"; 8], vec!["SendMessageBatch"; 4]].concat());

    app.import(vec![json!({"id": "v"})]).await;
    ann.act(&[("LIKE", "v")]).await;
    assert_eq!(count_and_score(&app, "likeCount").await, (1, 1));
}

#[tokio::test]
async fn cards_show_likes_older_than_the_viewers_record_holds() {
    let app = App::with_feed(302).await;
    let ann = app.viewer("ann");
    for videos in ranked_ids(1..301).chunks(100) {
        ann.act(&Vec::from_iter(videos.iter().map(|id| ("LIKE", id.as_str())))).await;
    }
    ann.act(&[("UNLIKE", "v2"), ("COLLECT", "v3")]).await;
    app.drain().await;
    assert_eq!(
        json!(liked_and_collected(&ann, 4).await),
        json!([[false, false], [true, false], [false, false], [true, true]])
    );
}

#[tokio::test]
async fn a_request_with_one_bad_event_is_refused_whole() {
    let (app, ann) = app_with_video().await;
    let like = json!({"type": "LIKE", "videoId": "v"});
    for (events, field) in [
        (json!([]), "events"),
        (json!(vec![&like; 101]), "events"),
        (json!([like, {"type": "LOVE", "videoId": "v"}]), "events[1].type"),
        (json!([like, {"type": "LIKE", "videoId": "a/b"}]), "events[1].videoId"),
        (json!([like, {"type": "LIKE"}]), "events[1]"),
        (json!([{"type": "WATCH", "videoId": "v", "watchMs": -1}]), "events[0].watchMs"),
        (
            json!([{"type": "WATCH", "videoId": "v", "positionMs": u64::MAX}]),
            "events[0].positionMs",
        ),
        (
            json!([{"type": "SHARE", "videoId": "v", "eventId": "x".repeat(129)}]),
            "events[0].eventId",
        ),
    ] {
        assert_eq!(
            ann.post("/v1/interactions", json!({"events": events})).await.faulty_fields(),
            [field]
        );
    }
    for body in [&b"{"[..], b"[]", b"\xff\xfe", b"", b"{\"events\":[]} x"] {
        let reply = Reply::to(ann.request(Method::POST, "/v1/interactions").body(body)).await;
        assert_eq!(reply.faulty_fields(), ["body"]);
    }
    assert_eq!(count_and_score(&app, "likeCount").await, (0, 0));

    ann.send_events(json!(vec![
        json!({"type": "LIKE", "videoId": "v", "eventId": "\u{ffff}\u{0}"});
        100
    ]))
    .await;
    assert_eq!(count_and_score(&app, "likeCount").await, (1, 1));
}

#[tokio::test]
async fn oversized_bodies_get_413_from_the_function_and_from_the_gateway() {
    let (_app, ann) = app_with_video().await;
    for bytes in [256 * 1024 + 1, 20 * 1024 * 1024] {
        let reply =
            Reply::to(ann.request(Method::POST, "/v1/interactions").body(vec![b' '; bytes])).await;
        assert_eq!(reply.problem(), (413, "BODY_TOO_LARGE"));
    }
}

#[tokio::test]
async fn nothing_is_accepted_that_sqs_did_not_take() {
    let (app, ann) = app_with_video().await;
    app.fault(json!({"target": "SQS", "mode": "DOWN"})).await;
    let reply =
        ann.post("/v1/interactions", json!({"events": [{"type": "LIKE", "videoId": "v"}]})).await;
    assert_eq!(reply.problem(), (503, "UNAVAILABLE"));
}

#[tokio::test]
async fn the_compatibility_paths_act_for_the_tokens_viewer() {
    let (app, ann) = app_with_video().await;
    let accept =
        async |path: &str, body| assert_eq!(ann.post(path, body).await.status, 202, "{path}");
    accept("/api/episodes/v/like", json!({"action": "like"})).await;
    assert_eq!(count_and_score(&app, "likeCount").await, (1, 1));
    accept("/api/episodes/v/like", json!({"action": "unlike"})).await;
    accept("/track/int/v/fav?userId=bob", json!({})).await;
    accept("/track/int/v/share", json!({})).await;
    assert_eq!(count_and_score(&app, "likeCount").await, (0, 8));
    assert_eq!(liked_and_collected(&ann, 1).await, [json!([false, true])]);

    for (path, sent) in
        [("/track/pv/v", "VIEW"), ("/track/uv/v", "WATCH"), ("/track/stay/v?seconds=12", "12000")]
    {
        let ((), calls) = app.calls_during(accept(path, json!({}))).await;
        let send = calls.iter().find(|call| call.operation == "SendMessageBatch").unwrap();
        assert!(send.request.contains(sent), "{path}");
    }
    assert_eq!(ann.post("/track/int/v/poke", json!({})).await.faulty_fields(), ["event"]);
    assert_eq!(ann.post("/track/stay/v?seconds=-1", json!({})).await.faulty_fields(), ["seconds"]);
}
