//! Trending, the daily statistics and `matinee replay`.

use chrono::TimeDelta;
use matinee_tests::{App, NOON, Reply, pick};
use reqwest::Method;
use serde_json::{Value, json};

/// Starts an app with a stopped clock, and with videos of 30 seconds that were approved ten hours
/// ago.
async fn app_with_videos(videos: &[&str]) -> App {
    let app = App::start().await;
    app.stop_clock(NOON.parse().unwrap()).await;
    let approved_at = app.now() - TimeDelta::hours(10);
    app.import(videos.iter().map(|id| json!({"id": id, "durationMs": 30_000, "approvedAt": approved_at, "category": &id[..1]})).collect()).await;
    app
}

async fn drain_and_advance(app: &App, by: TimeDelta) {
    app.drain().await;
    app.stop_clock(app.now() + by).await;
}

/// Returns the ids and scores, to three decimals, once the events so far are counted and the cache
/// has expired.
async fn ranking(app: &App, query: &str) -> Vec<(String, f64)> {
    drain_and_advance(app, TimeDelta::seconds(5)).await;
    let cards = app.anonymous.list_all(&format!("/v1/trending{query}")).await;
    cards
        .iter()
        .map(|card| entry(card["id"].as_str().unwrap(), card["score"].as_f64().unwrap()))
        .collect()
}

fn entry(id: &str, score: f64) -> (String, f64) {
    (id.to_owned(), (score * 1e3).round() / 1e3)
}

/// Returns the expected score of a video that has at least as many stays as viewers, or none.
fn formula(views: f64, viewers: f64, stay_seconds: f64, interactions: f64, age_hours: f64) -> f64 {
    let stay = stay_seconds * 3.0 * viewers / (stay_seconds + 3.0 * viewers);
    0.35 * (views + 1.0).ln() + 0.35 * viewers + 0.2 * stay + 0.1 * interactions - 0.02 * age_hours
}

fn stay(session: &str, watch_ms: u64) -> Value {
    json!({"type": "WATCH", "videoId": "a", "sessionId": session, "watchMs": watch_ms})
}

/// Gives the video `a` 3 views by 2 viewers, stays of 20, 60 and 10 seconds, a like, a collect and
/// a share. It returns the expected score.
async fn send_mixed_events(app: &App) -> f64 {
    let ann = app.viewer("ann");
    let guest = app.guest().await.client;
    let retried = json!([{"type": "VIEW", "videoId": "a", "eventId": "1"}, {"type": "SHARE", "videoId": "a", "eventId": "2"}]);
    for _ in 0..2 {
        ann.send_events(retried.clone()).await;
        ann.act(&[("LIKE", "a"), ("UNLIKE", "a"), ("LIKE", "a"), ("COLLECT", "a")]).await;
    }
    ann.send_events(json!([
        stay("s", 5_000),
        stay("s", 20_000),
        stay("s", 9_000),
        stay("left running", 3_600_000)
    ]))
    .await;
    guest
        .act(&[("VIEW", "a"), ("VIEW", "a"), ("LIKE", "a"), ("UNLIKE", "a"), ("VIEW", "unknown")])
        .await;
    guest.send_events(json!([stay("s", 10_000)])).await;
    formula(3.0, 2.0, 30.0, 4.5, 10.0)
}

#[tokio::test]
async fn the_score_is_the_formula_of_what_counts_once() {
    let app = app_with_videos(&["a", "b", "c"]).await;
    let score = send_mixed_events(&app).await;
    app.viewer("bob").act(&[("VIEW", "b")]).await;
    let expected = [entry("a", score), entry("b", formula(1.0, 1.0, 0.0, 0.0, 10.0))];
    assert_eq!(ranking(&app, "?limit=1").await, expected);
    assert_eq!(ranking(&app, "?category=b").await, expected[1..]);
    assert_eq!(app.anonymous.get("/hot?n=1").await.ok()["items"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn a_message_that_is_delivered_again_counts_once_in_the_ranking_and_in_the_log() {
    let app = app_with_videos(&["a"]).await;
    let stamped = |id, action| json!({"stamp": {"at": NOON, "id": id}, "interaction": {"type": action, "videoId": "a"}});
    let event = json!({"type": "INTERACTED", "viewerId": "ann", "interactions": [stamped("1", "VIEW"), stamped("2", "VIEW"), stamped("3", "SHARE")]});
    for function in ["trending-apply", "behaviour-log"].repeat(2) {
        let body = json!({"format": 1, "id": "m", "event": event}).to_string();
        app.invoke_sample(function, &[], |sample| sample["Records"][0]["body"] = body.into()).await;
    }
    assert_eq!(ranking(&app, "").await, [entry("a", formula(2.0, 1.0, 0.0, 2.0, 10.0))]);
    assert_eq!(app.export("interactions").await.lines().count(), 1 + 3);
}

#[tokio::test]
async fn an_idle_video_ages_and_an_old_hit_yields_when_the_window_moves() {
    let app = app_with_videos(&["a", "b"]).await;
    let score = send_mixed_events(&app).await;
    drain_and_advance(&app, TimeDelta::hours(50)).await;
    assert_eq!(ranking(&app, "").await, [entry("a", score - 1.0)]);

    app.viewer("ann").act(&[("VIEW", "a")]).await;
    app.viewer("bob").act(&[("VIEW", "b"), ("LIKE", "b")]).await;
    drain_and_advance(&app, TimeDelta::hours(21)).await;
    app.run("trending-refresh").await;
    assert_eq!(ranking(&app, "").await[0], entry("a", formula(4.0, 2.0, 30.0, 4.5, 81.0)));

    drain_and_advance(&app, TimeDelta::hours(1)).await;
    app.run("trending-refresh").await;
    // Taking back a like that has left the window takes nothing from the rest.
    app.viewer("ann").act(&[("UNLIKE", "a")]).await;
    let fresh = |interactions| formula(1.0, 1.0, 0.0, interactions, 82.0);
    assert_eq!(ranking(&app, "").await, [entry("b", fresh(1.0)), entry("a", fresh(0.0))]);

    drain_and_advance(&app, TimeDelta::days(3)).await;
    assert_eq!(pick(&app.run("trending-refresh").await, &["ranked", "dropped"]), json!([0, 2]));
    assert_eq!(ranking(&app, "").await, []);
}

#[tokio::test]
async fn new_weights_show_at_once_and_a_new_category_at_the_next_refresh() {
    let app = app_with_videos(&["a"]).await;
    let score = send_mixed_events(&app).await;
    app.drain().await;
    app.admin
        .patch(
            "/v1/admin/settings",
            json!({"trending": {"weights": {"ageHours": 0, "averageStay": 0}}}),
        )
        .await
        .ok();
    assert_eq!(ranking(&app, "").await, [entry("a", score - 1.0 + 0.2)]);

    app.admin.patch("/v1/admin/videos/a", json!({"category": "美食 {x}"})).await.ok();
    drain_and_advance(&app, TimeDelta::seconds(10)).await;
    app.run("trending-refresh").await;
    assert_eq!(
        (ranking(&app, "?category=a").await.len(), ranking(&app, "?category=美食 {x}").await.len()),
        (0, 1)
    );
    let wrong = json!({"trending": {"cacheSeconds": 4, "weights": {"views": -1}}});
    assert_eq!(
        app.admin.patch("/v1/admin/settings", wrong).await.faulty_fields(),
        ["trending.cacheSeconds", "trending.weights.views"]
    );
}

#[tokio::test]
async fn a_drama_is_one_entry_with_all_its_episodes_events() {
    let app = app_with_videos(&[]).await;
    app.admin.put("/v1/admin/categories/city", json!({"name": "City"})).await.ok();
    app.publish("d", json!({"categoryIds": ["city"]}), 3).await;
    app.viewer("ann").act(&[("VIEW", "d-2"), ("VIEW", "d-3")]).await;
    assert_eq!(
        ranking(&app, "?category=city").await,
        [entry("d-1", formula(2.0, 1.0, 0.0, 0.0, 0.0))]
    );
}

#[tokio::test]
async fn an_unchanged_list_answers_304_from_the_processes_cache() {
    let app = app_with_videos(&["a"]).await;
    send_mixed_events(&app).await;
    drain_and_advance(&app, TimeDelta::seconds(5)).await;
    let first = app.anonymous.get("/v1/trending").await;
    assert_eq!(first.headers["cache-control"], "public, max-age=5");
    let tags = format!("\"other\", W/{}", first.headers["etag"].to_str().unwrap());
    let again = || {
        Reply::to(app.anonymous.request(Method::GET, "/v1/trending").header("If-None-Match", &tags))
    };

    let (reply, calls) = app.calls_during(again()).await;
    assert_eq!((reply.status, &reply.body, calls.len()), (304, &json!(""), 1));
    assert_eq!(
        app.viewer("ann").get("/v1/trending").await.headers["cache-control"],
        "private, max-age=5"
    );
    app.viewer("bob").act(&[("VIEW", "a")]).await;
    drain_and_advance(&app, TimeDelta::seconds(5)).await;
    assert_eq!(again().await.status, 200);
}

#[tokio::test]
async fn events_past_a_viewers_or_an_addresss_limit_do_not_count_and_are_reported_once() {
    let app = app_with_videos(&["a"]).await;
    app.admin
        .patch(
            "/v1/admin/settings",
            json!({"trending": {"viewerEventsPerMinute": 5, "addressEventsPerMinute": 12}}),
        )
        .await
        .ok();
    drain_and_advance(&app, TimeDelta::seconds(5)).await;
    for (viewer, views) in
        [("bot", 4), ("bot", 40), ("bot", 40), ("ann", 5), ("bob", 5), ("cat", 5)]
    {
        app.viewer(viewer).act(&vec![("VIEW", "a"); views]).await;
        drain_and_advance(&app, TimeDelta::seconds(1)).await;
    }
    app.run("trending-refresh").await;
    assert_eq!(ranking(&app, "").await, [entry("a", formula(12.0, 3.0, 0.0, 0.0, 10.0))]);
    let abuse = app.admin.list_all("/v1/admin/trending/abuse").await;
    assert_eq!(
        Value::from_iter(abuse.iter().map(|row| pick(row, &["userId", "address", "limit"]))),
        json!([[null, "127.0.0.1", 12], ["bot", "127.0.0.1", 5]])
    );
}

#[tokio::test]
async fn the_ranking_refills_from_the_log_after_redis_is_lost_and_takes_in_imports() {
    let app = app_with_videos(&["a", "b"]).await;
    app.fault(json!({"target": "REDIS", "mode": "DOWN"})).await;
    send_mixed_events(&app).await;
    assert_eq!(ranking(&app, "").await, []);
    app.clear_fault("REDIS").await;
    app.redis::<()>(&["FLUSHALL"]).await;

    drain_and_advance(&app, TimeDelta::seconds(10)).await;
    app.viewer("ann").act(&[("VIEW", "a"), ("LIKE", "a")]).await;
    drain_and_advance(&app, TimeDelta::seconds(1)).await;
    app.run("trending-refresh").await;
    app.load(
        "interactions",
        "userId,videoId,type,at\nold,b,view,2030-05-01 09:00\nolder,b,view,2030-04-20 09:00\n",
        &[],
    )
    .await
    .ok();
    app.run("trending-refresh").await;
    let expected = [
        entry("a", formula(4.0, 2.0, 30.0, 4.5, 10.0)),
        entry("b", formula(1.0, 1.0, 0.0, 0.0, 10.0)),
    ];
    assert_eq!(ranking(&app, "").await, expected);
    assert_eq!(app.run("trending-refresh").await["replayedEvents"], 0);
}

#[tokio::test]
async fn one_guests_long_watches_do_not_outrank_a_few_viewers() {
    let app = app_with_videos(&["b"]).await;
    let approved_at = app.now() - TimeDelta::hours(10);
    app.import(vec![json!({"id": "a", "durationMs": 600_000, "approvedAt": approved_at})]).await;
    let sessions = (0..50).map(|session| stay(&session.to_string(), 1_200_000));
    app.guest().await.client.send_events(sessions.collect()).await;
    for viewer in ["ann", "bob", "cat"] {
        app.viewer(viewer).watch(&["b"], 2_000).await;
    }
    let expected = [
        entry("b", formula(0.0, 3.0, 2.0, 0.0, 10.0)),
        // Its 50 stays count for 30 minutes in all.
        entry("a", formula(0.0, 1.0, 36.0, 0.0, 10.0)),
    ];
    assert_eq!(ranking(&app, "").await, expected);
}

#[tokio::test]
async fn the_last_list_is_served_without_redis_and_the_outage_is_counted_afterwards() {
    let app = app_with_videos(&["a", "b"]).await;
    let only_a = [entry("a", send_mixed_events(&app).await - 0.02)];
    drain_and_advance(&app, TimeDelta::hours(1)).await;
    app.run("trending-refresh").await;

    // No process has read the list yet, so this is the snapshot.
    app.fault(json!({"target": "REDIS", "mode": "DOWN"})).await;
    app.viewer("bob").act(&[("VIEW", "b"), ("LIKE", "b")]).await;
    assert_eq!(ranking(&app, "").await, only_a);
    assert_eq!(ranking(&app, "?category=a").await, only_a);
    assert_eq!(ranking(&app, "?category=b").await, []);

    // Redis comes back with its data, and lacks only the events of the outage.
    app.clear_fault("REDIS").await;
    let both = [only_a[0].clone(), entry("b", formula(1.0, 1.0, 0.0, 1.0, 11.0))];
    for _ in 0..2 {
        assert_eq!(app.run("trending-refresh").await["gapEvents"], 2);
        assert_eq!(ranking(&app, "").await, both);
    }

    // It loses its data, and one event comes before the next refresh.
    app.redis::<()>(&["FLUSHALL"]).await;
    assert_eq!(ranking(&app, "").await, both);
    app.viewer("cat").act(&[("VIEW", "b")]).await;
    assert_eq!(ranking(&app, "").await[0], both[0]);

    drain_and_advance(&app, TimeDelta::minutes(30)).await;
    app.run("trending-refresh").await;
    assert_eq!(app.run("trending-refresh").await["gapEvents"], 0);
    assert_eq!(ranking(&app, "").await[1], entry("b", formula(2.0, 2.0, 0.0, 1.0, 11.5)));
}

#[tokio::test]
async fn an_event_that_reaches_the_log_after_a_refill_still_counts() {
    let app = app_with_videos(&["a"]).await;
    drain_and_advance(&app, TimeDelta::hours(1)).await;
    app.run("trending-refresh").await;
    let view =
        json!({"stamp": {"at": NOON, "id": "1"}, "interaction": {"type": "VIEW", "videoId": "a"}});
    let event = json!({"type": "INTERACTED", "viewerId": "ann", "interactions": [view]});
    let body = json!({"format": 1, "id": "m", "event": event}).to_string();
    app.invoke_sample("behaviour-log", &[], |sample| sample["Records"][0]["body"] = body.into())
        .await;
    app.run("trending-refresh").await;
    assert_eq!(ranking(&app, "").await, [entry("a", formula(1.0, 1.0, 0.0, 0.0, 11.0))]);
}

#[tokio::test]
async fn a_change_of_time_zone_leaves_no_view_out_of_the_days_and_counts_none_twice() {
    let app = app_with_videos(&["a"]).await;
    let zones = ["Asia/Shanghai", "America/Los_Angeles", "Asia/Shanghai"];
    for zone in zones {
        app.admin.patch("/v1/admin/settings", json!({"timeZone": zone})).await.ok();
        for _ in 0..6 {
            app.viewer("ann").act(&[("VIEW", "a")]).await;
            drain_and_advance(&app, TimeDelta::hours(8)).await;
            app.run("daily-stats").await;
        }
    }
    drain_and_advance(&app, TimeDelta::days(1)).await;
    app.run("daily-stats").await;
    let days = app.admin.list_all("/v1/admin/daily-totals").await;
    let views: i64 = days.iter().map(|day| day["views"].as_i64().unwrap()).sum();
    assert_eq!(views, 18, "{days:?}");
}

#[tokio::test]
async fn each_day_is_counted_once_it_has_ended_and_again_only_after_an_import() {
    let app = app_with_videos(&["a", "b"]).await;
    send_mixed_events(&app).await;
    drain_and_advance(&app, TimeDelta::hours(12)).await;
    app.viewer("ann").act(&[("VIEW", "a")]).await;
    app.drain().await;

    assert_eq!(app.run("daily-stats").await["rows"], 1);
    let stored = app.dump(&["behaviour"]).await.len();
    assert_eq!(app.run("daily-stats").await, json!({"days": 0, "rows": 0}));
    assert_eq!(app.dump(&["behaviour"]).await.len(), stored);
    let days = app.admin.list_all("/v1/admin/videos/a/daily-stats").await;
    let fields = ["day", "views", "viewers", "averageStaySeconds", "interactions"];
    assert_eq!(
        Value::from_iter(days.iter().map(|day| pick(day, &fields))),
        json!([["2030-05-01", 3, 2, 30.0, 3]])
    );

    app.load("interactions", "userId,videoId,type,at\nold,b,view,2030-05-01 23:59\n", &[])
        .await
        .ok();
    assert_eq!(app.run("daily-stats").await, json!({"days": 1, "rows": 2}));
    assert_eq!(
        app.admin.column("/v1/admin/daily-stats?day=2030-05-01&limit=1", "videoId").await,
        json!(["a", "b"])
    );
    assert_eq!(app.admin.list_all("/v1/admin/videos/a/daily-stats").await, days);

    // These events are redriven after their day was counted. A disabled account's are not logged.
    app.member("barred").await;
    app.admin.patch("/v1/admin/users/barred", json!({"status": "DISABLED"})).await.ok();
    app.fault(json!({"target": "DYNAMODB", "mode": "DOWN"})).await;
    for viewer in ["late", "barred"] {
        app.viewer(viewer).act(&[("VIEW", "b")]).await;
    }
    assert!(app.drain_to_dead_letters().await > 0);
    app.clear_fault("DYNAMODB").await;
    app.advance(TimeDelta::days(1)).await;
    app.run("daily-stats").await;
    app.command(&["dead-letters", "redrive", "history-apply"]).await.ok();
    app.drain_to_dead_letters().await;
    app.run("daily-stats").await;
    assert_eq!(app.admin.column("/v1/admin/videos/b/daily-stats", "views").await, json!([1, 1]));
}

#[tokio::test]
async fn replay_shows_that_modest_changes_of_weight_keep_the_order_and_wild_ones_do_not() {
    let app = app_with_videos(&["a", "b"]).await;
    let tau = async |arguments: &[&str]| {
        let report = app.command(&[&["replay"], arguments].concat()).await.ok();
        report.trim().rsplit(' ').next().unwrap().parse::<f64>().unwrap()
    };
    let modest = "views=0.42,uniqueViewers=0.28,averageStay=0.24,interactions=0.12,ageHours=0.03";
    assert!((0.7..1.0).contains(&tau(&["--simulate", "--weights", modest]).await));
    assert!(tau(&["--simulate", "2", "--weights", "ageHours=50"]).await < 0.7);

    send_mixed_events(&app).await;
    app.viewer("bob").act(&[("VIEW", "b"); 9]).await;
    app.drain().await;
    for kind in ["videos", "interactions"] {
        app.command(&["export", kind, "--output", kind]).await.ok();
    }
    let files = ["--videos", "videos", "--events", "interactions", "--weights"];
    assert_eq!(tau(&[&files[..], &["views=100"]].concat()).await, -1.0);
    let wrong = app.command(&[&["replay"], &files[..], &["veiws=1"]].concat()).await;
    assert!(wrong.code == 2 && wrong.stderr.contains("veiws: is not a known field"), "{wrong:?}");
}
