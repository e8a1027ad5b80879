//! Ranking, building and publishing the feed's queue.

use chrono::TimeDelta;
use matinee::local::fault_proxy::{Call, Target};
use matinee_base::Handle;
use matinee_store::feed::FeedQueuePublisher;
use matinee_tests::{App, ranked_ids};
use serde_json::{Value, json};

fn score_writes(calls: &[Call]) -> usize {
    calls
        .iter()
        .filter(|call| call.operation == "UpdateItem" && call.request.contains("storedScore"))
        .count()
}

async fn outcome(app: &App) -> (Value, Value) {
    let report = app.run("queue-build").await;
    (report["outcome"].clone(), report["found"].clone())
}

fn built(found: &str) -> (Value, Value) {
    ("BUILT".into(), found.into())
}

fn not_needed() -> (Value, Value) {
    ("NOT_NEEDED".into(), "HEALTHY".into())
}

#[tokio::test]
async fn the_score_weighs_the_four_counts() {
    let app = App::start().await;
    let video = |id, field: &str, count| json!({"id": id, field: count, "approvedAt": "2020-01-01T00:00:00Z"});
    app.import(vec![
        video("likes", "likeCount", 29),
        video("collects", "collectCount", 16),
        video("comments", "commentCount", 11),
        video("shares", "shareCount", 6),
    ])
    .await;
    app.rebuild().await;
    assert_eq!(app.anonymous.page(4).await, ["comments", "collects", "shares", "likes"]);
    let shares = app.video("shares").await;
    assert_eq!((&shares["recommendScore"], &shares["storedScore"]), (&json!(30), &json!(30)));
}

#[tokio::test]
async fn blocks_are_17_by_score_and_3_fresh() {
    let app = App::start().await;
    app.add_ranked(0..40).await;
    let fresh = |hours: i64| {
        let approved_at = app.now() - TimeDelta::hours(hours) + TimeDelta::minutes(10);
        json!({"id": format!("f{hours}"), "approvedAt": approved_at, "likeCount": hours * 10_000_000})
    };
    app.import([1, 2, 3, 24, 25].map(fresh).into()).await;
    app.rebuild().await;

    let of = |ids: &[&str]| Vec::from_iter(ids.iter().map(ToString::to_string));
    let first_block = [of(&["f25"]), ranked_ids(0..16), of(&["f1", "f2", "f3"])];
    let rest = [ranked_ids(16..33), of(&["f24"]), ranked_ids(33..40)];
    assert_eq!(app.anonymous.page(100).await, [first_block, rest].concat().concat());
}

#[tokio::test]
async fn only_approved_public_recommendable_shorts_are_candidates() {
    let app = App::start().await;
    app.import(vec![
        json!({"id": "fit"}),
        json!({"id": "long", "kind": "LONG", "likeCount": 4}),
        json!({"id": "episode", "kind": "EPISODE"}),
        json!({"id": "pending", "status": "PENDING"}),
        json!({"id": "rejected", "status": "REJECTED"}),
        json!({"id": "removed", "status": "REMOVED"}),
        json!({"id": "private", "visibility": "PRIVATE"}),
        json!({"id": "shy", "recommendable": false}),
        json!({"id": "later", "onlineAt": app.now() + TimeDelta::hours(1)}),
    ])
    .await;
    assert_eq!(app.rebuild().await["size"], 1);
    assert_eq!(app.anonymous.page(20).await, ["fit"]);
    assert_eq!(app.video("long").await["storedScore"], 4, "every video is scored");
}

#[tokio::test]
async fn a_like_passes_through_sqs_and_moves_its_video_in_the_next_build() {
    let app = App::start().await;
    let video = |id| json!({"id": id, "likeCount": 5, "approvedAt": "2020-01-01T00:00:00Z"});
    app.import(vec![video("a"), video("b")]).await;
    app.rebuild().await;
    assert_eq!(app.anonymous.page(2).await, ["a", "b"]);

    let ((), calls) = app.calls_during(app.viewer("ann").act(&[("LIKE", "b")])).await;
    assert_eq!((calls[0].target, calls[0].operation.as_str()), (Target::Sqs, "SendMessageBatch"));
    app.drain().await;
    let (_, calls) = app.calls_during(app.rebuild()).await;
    assert_eq!(app.anonymous.page(2).await, ["b", "a"]);
    assert_eq!(score_writes(&calls), 1, "only the score that changed is written");
}

#[tokio::test]
async fn first_time_writes_are_capped_and_the_ranking_is_right_regardless() {
    let app = App::start().await;
    app.configure(json!({"feed": {"maxInitializationWrites": 12}})).await;
    app.add_ranked(0..30).await;
    for (written, deferred) in [(12, 18), (12, 6), (6, 0), (0, 0)] {
        let (status, calls) = app.calls_during(app.rebuild()).await;
        assert_eq!(
            status["build"],
            json!({"videosRead": 30, "scoresWritten": written, "scoresDeferred": deferred})
        );
        assert_eq!(score_writes(&calls), written);
        assert_eq!(app.anonymous.page(30).await, ranked_ids(0..30));
    }
}

#[tokio::test]
async fn a_healthy_queue_is_left_alone_until_the_day_turns_in_the_apps_zone() {
    let app = App::with_feed(5).await;
    app.set_clock("2030-05-01T15:59:00Z".parse().unwrap()).await;
    let (report, calls) = app.calls_during(outcome(&app)).await;
    assert_eq!(report, not_needed());
    assert!(
        calls
            .iter()
            .all(|call| call.operation != "UpdateItem" && !call.request.contains("videos-by-id"))
    );

    app.set_clock("2030-05-01T16:00:00Z".parse().unwrap()).await;
    assert_eq!(app.admin.get("/v1/admin/feed").await.ok()["healthy"], false);
    assert_eq!(outcome(&app).await, built("NOT_TODAY"));
    let status = app.admin.get("/v1/admin/feed").await.ok();
    assert_eq!(
        json!([status["version"], status["size"], status["healthy"]]),
        json!(["20300502-2", 5, true])
    );
}

#[tokio::test]
async fn an_approved_video_waits_an_hour_at_most() {
    let app = App::with_feed(5).await;
    app.import(vec![
        json!({"id": "pending", "status": "PENDING"}),
        json!({"id": "long", "kind": "LONG"}),
    ])
    .await;
    app.admin.patch("/v1/admin/videos/v0", json!({"title": "An edit"})).await.ok();
    app.advance(TimeDelta::hours(2)).await;
    assert_eq!(outcome(&app).await, not_needed());

    // The wait runs from when the video became fit for the feed, whatever its approval date says.
    app.add_ranked(5..6).await;
    app.advance(TimeDelta::minutes(59)).await;
    assert_eq!(outcome(&app).await, not_needed());
    app.advance(TimeDelta::minutes(1)).await;
    assert_eq!(outcome(&app).await, built("VIDEOS_WAITING"));

    app.import(vec![json!({"id": "scheduled", "onlineAt": app.now() + TimeDelta::hours(2)})]).await;
    app.advance(TimeDelta::minutes(179)).await;
    assert_eq!(outcome(&app).await, not_needed());
    app.advance(TimeDelta::minutes(1)).await;
    assert_eq!(outcome(&app).await, built("VIDEOS_WAITING"));
    assert_eq!(app.anonymous.page(20).await.len(), 7);
}

#[tokio::test]
async fn a_video_that_reached_the_index_after_the_build_read_it_is_noticed() {
    let app = App::with_feed(5).await;
    // The video is dated before the build began, but is stored after the build ended.
    app.advance(TimeDelta::seconds(-20)).await;
    app.add_ranked(5..6).await;
    app.advance(TimeDelta::minutes(61)).await;
    assert_eq!(outcome(&app).await, built("VIDEOS_WAITING"));
}

#[tokio::test]
async fn a_version_and_its_positions_expire_after_72_hours() {
    let app = App::with_feed(5).await;
    let ann = app.viewer("ann");
    app.advance(TimeDelta::hours(71)).await;
    ann.page(1).await;
    let hours_left = async |key: &str| app.redis::<f64>(&["TTL", key]).await / 3600.0;
    assert_eq!(hours_left("{viewer:ann}:v1:position").await.round(), 1.0);
    for key in app.redis::<Vec<String>>(&["KEYS", "*"]).await {
        assert!(hours_left(&key).await > 0.0, "{key} never expires");
    }

    app.advance(TimeDelta::hours(1)).await;
    assert_eq!(ann.feed(1).await.ok()["source"], "FALLBACK");
    assert_eq!(outcome(&app).await, built("MISSING"));
}

#[tokio::test]
async fn a_slow_builder_cannot_replace_the_queue_of_the_one_that_took_over() {
    let app = App::with_feed(5).await;
    app.advance(TimeDelta::days(1)).await;
    // The slow builder has read the catalogue, and stalls as it asks for its revision.
    app.fault(json!({"target": "DYNAMODB", "mode": "HANG", "operation": "UpdateItem", "count": 1}))
        .await;
    let takeover = async {
        app.until_called(Target::Dynamodb, "UpdateItem", 1).await;
        app.advance(TimeDelta::minutes(9)).await;
        assert_eq!(outcome(&app).await.0, "LOCKED");
        let refused = app.admin.post("/v1/admin/feed/rebuild", json!({})).await;
        assert_eq!(refused.problem(), (409, "BUILD_RUNNING"));

        app.advance(TimeDelta::minutes(1)).await;
        app.add_ranked(5..6).await;
        let version = app.rebuild().await["version"].clone();
        app.clear_fault("DYNAMODB").await;
        version
    };
    let ((slow, version), _) =
        app.calls_during(async { tokio::join!(outcome(&app), takeover) }).await;
    assert_eq!(slow.0, "LOCKED");
    let status = app.admin.get("/v1/admin/feed").await.ok();
    assert_eq!((&status["version"], &status["size"]), (&version, &json!(6)));
}

#[tokio::test]
async fn a_build_that_fails_at_any_step_leaves_a_whole_queue() {
    let app = App::with_feed(5).await;
    // The steps of a build are, in order: lock, write, verify and publish.
    for (operation, skip) in [("EVALSHA", 0), ("EVALSHA", 1), ("HMGET", 0), ("EVALSHA", 2)] {
        app.fault(json!({"target": "REDIS", "mode": "DOWN", "operation": operation, "skip": skip}))
            .await;
        assert_eq!(app.admin.post("/v1/admin/feed/rebuild", json!({})).await.status, 503);
        app.clear_fault("REDIS").await;
        app.advance(TimeDelta::minutes(10)).await;
        let page = app.anonymous.feed(9).await.ok();
        assert_eq!(
            (&page["queueVersion"], matinee_tests::ids(&page)),
            (&json!("20300501-1"), ranked_ids(0..5))
        );
    }
    app.fault(json!({"target": "REDIS", "mode": "LOSE_REPLY", "operation": "EVALSHA", "skip": 2, "count": 1})).await;
    assert_ne!(app.rebuild().await["version"], "20300501-1");
}

#[tokio::test]
async fn building_has_its_own_switch() {
    let app = App::with_feed(5).await;
    app.configure(json!({"feed": {"buildEnabled": false}})).await;
    app.advance(TimeDelta::days(1)).await;
    assert_eq!(outcome(&app).await.0, "DISABLED");
    assert_eq!(
        app.admin.post("/v1/admin/feed/rebuild", json!({})).await.problem(),
        (409, "BUILD_DISABLED")
    );
    assert_eq!(app.anonymous.page(2).await, ["v0", "v1"]);
}

#[tokio::test]
async fn a_lock_whose_reply_is_lost_is_given_back() {
    let app = App::with_feed(5).await;
    app.fault(json!({"target": "REDIS", "mode": "LOSE_REPLY", "operation": "EVALSHA"})).await;
    assert_eq!(app.admin.post("/v1/admin/feed/rebuild", json!({})).await.status, 503);
    app.clear_fault("REDIS").await;
    assert_eq!(app.rebuild().await["version"], "20300501-2");
}

#[tokio::test]
async fn scores_that_cannot_be_stored_do_not_fail_a_published_build() {
    let app = App::start().await;
    app.add_ranked(0..5).await;
    app.fault(
        json!({"target": "DYNAMODB", "mode": "THROTTLE", "operation": "UpdateItem", "skip": 1}),
    )
    .await;
    assert_eq!(app.rebuild().await["build"]["scoresDeferred"], 5);
}

#[tokio::test]
async fn a_build_reads_no_further_than_the_ids_it_found_at_its_start() {
    let app = App::start().await;
    app.add_ranked(0..60).await;
    app.fault(json!({"target": "DYNAMODB", "mode": "HANG", "containing": "#sort <= :id"})).await;
    let meanwhile = async {
        // Each of the eight shards has been asked for its highest id, and then for its first page.
        app.until_called(Target::Dynamodb, "Query", 16).await;
        app.import(vec![json!({"id": "w"})]).await;
        app.clear_fault("DYNAMODB").await;
    };
    let ((status, ()), _) =
        app.calls_during(async { tokio::join!(app.rebuild(), meanwhile) }).await;
    assert_eq!((&status["size"], &app.rebuild().await["size"]), (&json!(60), &json!(61)));
}

#[tokio::test]
async fn the_schedule_takes_up_a_rebuild_that_was_left_to_it() {
    let app = App::with_feed(5).await;
    let publisher = FeedQueuePublisher::open(&app.engines()).unwrap();
    publisher.request_rebuild().await.unwrap();
    assert_eq!(outcome(&app).await, built("REBUILD_REQUESTED"));
    assert_eq!(outcome(&app).await, not_needed());
}
