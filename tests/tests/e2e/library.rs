//! A viewer's history, positions and lists.

use chrono::TimeDelta;
use matinee_tests::{App, pick};
use serde_json::{Value, json};

async fn with_videos() -> App {
    let app = App::start().await;
    app.import(["a", "b", "c"].map(|id| json!({"id": id, "durationMs": 100_000})).to_vec()).await;
    app
}

fn watch_at(video: &str, position_ms: u64) -> Value {
    json!({"type": "WATCH", "videoId": video, "positionMs": position_ms})
}

#[tokio::test]
async fn a_position_follows_the_viewer_and_an_old_report_never_overwrites_a_newer() {
    let app = with_videos().await;
    let phone = app.viewer("ann");
    let tablet = app.viewer("ann");
    let position = async || {
        app.drain().await;
        tablet.get("/v1/me/history/a").await.ok()["positionMs"].clone()
    };
    let mut retried = watch_at("a", 70_000);
    retried["eventId"] = "first".into();
    phone.send_events(json!([retried])).await;
    assert_eq!(position().await, 70_000);

    let mut from_offline = watch_at("a", 80_000);
    from_offline["occurredAt"] = json!(app.now());
    app.advance(TimeDelta::minutes(1)).await;
    tablet.send_events(json!([watch_at("a", 20_000)])).await;
    phone.send_events(json!([retried, from_offline, {"type": "VIEW", "videoId": "a"}])).await;
    assert_eq!(position().await, 20_000);

    let mut from_a_fast_clock = watch_at("a", 30_000);
    from_a_fast_clock["occurredAt"] = json!(app.now() + TimeDelta::days(9));
    phone.send_events(json!([from_a_fast_clock])).await;
    tablet.send_events(json!([watch_at("a", 40_000)])).await;
    assert_eq!(position().await, 40_000);
}

#[tokio::test]
async fn a_report_that_is_redriven_late_does_not_overwrite_a_newer() {
    let app = with_videos().await;
    let fault = json!({"target": "DYNAMODB", "mode": "DOWN", "containing": "WATCH#"});
    app.fault(fault).await;
    app.viewer("ann").send_events(json!([watch_at("a", 10_000)])).await;
    assert_eq!(app.drain_to_dead_letters().await, 1);
    app.clear_fault("DYNAMODB").await;
    app.viewer("ann").send_events(json!([watch_at("a", 50_000)])).await;
    app.command(&["dead-letters", "redrive", "history-apply"]).await.ok();
    app.drain().await;
    assert_eq!(app.viewer("ann").column("/v1/me/history", "positionMs").await, json!([50_000]));
}

#[tokio::test]
async fn continue_watching_is_the_unfinished_part_of_the_history_and_both_can_be_cleared() {
    let app = with_videos().await;
    let ann = app.viewer("ann");
    for report in [
        watch_at("a", 1_000),
        watch_at("b", 95_000),
        watch_at("c", 94_000),
        watch_at("unknown", 1),
        watch_at("a", 2_000),
    ] {
        ann.send_events(json!([report])).await;
    }
    let lists = async || {
        app.drain().await;
        json!([
            ann.column("/v1/me/history?limit=2", "id").await,
            ann.column("/v1/me/continue-watching", "id").await
        ])
    };
    assert_eq!(lists().await, json!([["a", "c", "b"], ["a", "c"]]));
    assert_eq!(app.viewer("bob").column("/v1/me/history", "id").await, json!([]));

    app.take_down(&["c"]).await;
    ann.delete("/v1/me/history/a").await.is(202);
    assert_eq!(lists().await, json!([["b"], []]));
    ann.delete("/v1/me/history").await.is(202);
    ann.send_events(json!([watch_at("a", 5)])).await;
    assert_eq!(lists().await, json!([["a"], ["a"]]));
}

#[tokio::test]
async fn collections_likes_dislikes_and_shares_are_listed_and_totalled() {
    let app = with_videos().await;
    let ann = app.member("ann").await;
    let bob = app.member("bob").await;
    for events in [
        [("COLLECT", "b"), ("LIKE", "a")],
        [("COLLECT", "a"), ("LIKE", "b")],
        [("COLLECT", "c"), ("UNCOLLECT", "b")],
    ] {
        ann.act(&events).await;
    }
    ann.act(&[("DISLIKE", "a")]).await;
    let share = |platform| json!({"type": "SHARE", "videoId": "a", "platform": platform});
    ann.send_events(json!([share("WECHAT"), share("WECHAT"), share("QQ")])).await;
    bob.send_events(json!([share("WECHAT"), {"type": "DISLIKE", "videoId": "a"}, {"type": "UNDISLIKE", "videoId": "a"}])).await;
    app.audit().await;

    assert_eq!(ann.column("/v1/me/collections?limit=1", "id").await, json!(["c", "a"]));
    assert_eq!(ann.column("/v1/me/likes", "id").await, json!(["b"]));
    assert_eq!(ann.column("/v1/me/shares", "sharedTo").await, json!([{"WECHAT": 1, "QQ": 1}]));
    let counts = ["likeCount", "dislikeCount", "collectCount", "shareCount"];
    assert_eq!(pick(&ann.me().await, &counts), json!([1, 1, 2, 1]));
    let totals = app.anonymous.get("/v1/videos/a/totals").await.ok();
    assert_eq!(pick(&totals, &counts), json!([0, 1, 1, 2]));
    assert_eq!(totals["sharesByPlatform"], json!({"WECHAT": 2, "QQ": 1}));
}
