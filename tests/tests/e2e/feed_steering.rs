//! Staff look into For You, boost and bury, and compare weights.

use chrono::TimeDelta;
use matinee_domain::conversion::bucket;
use matinee_tests::{App, ids, pick};
use serde_json::{Value, json};

use crate::feed_for_you::{for_you, page, reload};

const ADJUSTMENTS: &str = "/v1/admin/feed/adjustments";

async fn preview(app: &App, viewer: &str) -> Value {
    app.admin.get(&format!("/v1/admin/feed/viewers/{viewer}?limit=10")).await.ok()
}

#[tokio::test]
async fn staff_see_a_viewers_next_page_without_changing_it() {
    let app = App::with_feed(40).await;
    let ann = app.member("ann").await;
    let first = page(&ann, 10).await;
    ann.watch(&first[..3], 20_000).await;
    app.drain().await;
    app.stop_clock(app.now()).await;

    let shown = preview(&app, "ann").await;
    assert_eq!(preview(&app, "ann").await, shown);
    assert_eq!(pick(&shown, &["source", "variant"]), json!(["PERSONAL", null]));
    let served = for_you(&ann, 10).await;
    assert_eq!(ids(&served), ids(&shown));
    for (item, card) in
        shown["items"].as_array().unwrap().iter().zip(served["items"].as_array().unwrap())
    {
        assert_eq!(item["reason"], card["reason"]);
        assert!(item["score"].is_number() && item["terms"].is_object(), "{item}");
        assert!(item["sources"].as_array().unwrap().contains(&item["reason"]), "{item}");
    }
    assert_eq!(app.admin.get("/v1/admin/feed/viewers/nobody").await.status, 404);
}

#[tokio::test]
async fn a_boost_lifts_and_a_burial_sinks_until_it_ends() {
    let app = App::start().await;
    app.add_ranked(0..200).await;
    app.publish("d", json!({}), 2).await;
    app.advance(TimeDelta::days(10)).await;
    app.rebuild().await;
    let ann = app.member("ann").await;
    let adjust =
        async |item: &str, body: Value| app.admin.put(&format!("{ADJUSTMENTS}/{item}"), body).await;
    let has =
        |page: &[String]| ["v0", "v1", "v199", "d-1"].map(|id| page.iter().any(|one| one == id));
    assert_eq!(has(&reload(&ann, 10).await), [true, true, false, false]);

    preview(&app, "ann").await;
    let in_an_hour = app.now() + TimeDelta::hours(1);
    adjust("videos/v199", json!({"multiplier": 100, "expiresAt": in_an_hour})).await.ok();
    adjust("dramas/d", json!({"multiplier": 50})).await.ok();
    adjust("videos/v0", json!({"multiplier": 0})).await.ok();
    adjust("videos/v1", json!({"multiplier": 0.01})).await.ok();
    assert_eq!(app.admin.column(ADJUSTMENTS, "id").await, json!(["v199", "d", "v1", "v0"]));
    let shown = preview(&app, "ann").await;
    let boosted = shown["items"].as_array().unwrap().iter().find(|item| item["id"] == "v199");
    assert_eq!(boosted.unwrap()["multiplier"], 100.0);

    app.let_lists_catch_up().await;
    let mut served = reload(&ann, 10).await;
    assert_eq!(has(&served), [false, false, true, true]);
    for _ in 0..2 {
        served.extend(page(&ann, 100).await);
    }
    assert_eq!((served.len(), has(&served)), (200, [false, true, true, true]));
    let again = [page(&ann, 100).await, page(&ann, 100).await, page(&ann, 100).await].concat();
    assert!(!has(&again)[0], "not even when nothing else is left");
    assert_eq!(ann.page(2).await, ["v0", "v1"], "the queue keeps its order");

    adjust("videos/v0", json!({"multiplier": 1})).await.ok();
    adjust("dramas/d", json!({"multiplier": 1})).await.ok();
    app.advance(TimeDelta::hours(1)).await;
    assert_eq!(has(&reload(&ann, 10).await), [true, false, false, false]);
    assert_eq!(app.admin.column(ADJUSTMENTS, "id").await, json!(["v1"]));

    let refused = adjust("videos/v0", json!({"multiplier": -1, "expiresAt": in_an_hour})).await;
    assert_eq!(refused.faulty_fields(), ["expiresAt", "multiplier"]);
    assert_eq!(adjust("videos/d-2", json!({"multiplier": 2})).await.faulty_fields(), ["id"]);
    assert_eq!(adjust("dramas/nothing", json!({"multiplier": 2})).await.status, 404);
}

#[tokio::test]
async fn a_feed_experiment_runs_beside_a_vip_one_and_compares_watch_time_and_retention() {
    let app = App::with_feed(20).await;
    let path = |id: &str| format!("/v1/admin/experiments/{id}");
    let start = async |id: &str, body: Value| {
        app.admin.put(&path(id), body).await.ok();
        app.admin.post(&format!("{}/publish", path(id)), json!({})).await.ok();
        app.let_lists_catch_up().await;
    };
    app.sell("month", json!({"vipDays": 30})).await;
    let card =
        json!([{"key": "A", "percent": 100, "productIds": ["month"], "defaultProductId": "month"}]);
    start("card", json!({"variants": card})).await;
    let feed = |weights: Value| {
        let variants = json!([{"key": "A", "percent": 50}, {"key": "B", "percent": 50, "feedWeights": weights}]);
        json!({"kind": "FEED", "variants": variants})
    };
    let refused = app.admin.put(&path("e"), feed(json!({"queue": -1}))).await;
    assert_eq!(refused.faulty_fields(), ["variants[1].feedWeights.queue"]);
    let refused = app.admin.put(&path("e"), json!({"kind": "FEED", "variants": card})).await;
    assert_eq!(refused.faulty_fields(), ["variants[0].defaultProductId", "variants[0].productIds"]);
    start("e", feed(json!({"queue": 0.125}))).await;
    assert_eq!(app.viewer("ann").get("/v1/products").await.ok()["experimentId"], "card");

    let users = || (0..).map(|number| format!("u{number}"));
    let control = Vec::from_iter(users().filter(|user| bucket("e", user) < 5_000).take(30));
    let treated = Vec::from_iter(users().filter(|user| bucket("e", user) >= 5_000).take(30));
    for user in [&control[0], &treated[0]] {
        app.member(user).await;
    }
    let of_control = preview(&app, &control[0]).await;
    let of_treated = preview(&app, &treated[0]).await;
    let settings = app.admin.get("/v1/admin/settings").await.ok();
    assert_eq!(
        pick(&of_control, &["variant", "weights"]),
        json!(["A", settings["feed"]["weights"]])
    );
    assert_eq!(
        (&of_treated["variant"], &of_treated["weights"]["queue"]),
        (&json!("B"), &json!(0.125))
    );

    // An app reports a playback's total again as it grows, and a message may come twice.
    app.fault(
        json!({"target": "LAMBDA", "mode": "LOSE_REPLY", "operation": "history-apply", "count": 3}),
    )
    .await;
    for (users, watch_ms) in [(&control, 10_000), (&treated, 30_000)] {
        for (number, user) in users.iter().enumerate() {
            let viewer = app.viewer(user);
            viewer.watch(&["v0"], 2_000).await;
            viewer.watch(&["v0"], watch_ms + 1_000 * (number as u64 % 3)).await;
        }
    }
    app.drain().await;
    for (days, users) in [(1, &treated[..15]), (6, &treated[..3])] {
        app.advance(TimeDelta::days(days)).await;
        for user in users {
            app.viewer(user).act(&[("VIEW", "v1")]).await;
        }
        app.drain().await;
    }
    let report_path = format!("{}/report", path("e"));
    let report = app.admin.get(&report_path).await.ok();
    let figures = |variant: &Value| {
        let values = ["watchMs", "retainedAfterDay", "retainedAfterWeek"]
            .map(|name| &variant["feed"][name]["value"]);
        json!([variant["exposed"], values])
    };
    assert_eq!(figures(&report["variants"][0]), json!([30, [11_000.0, 0.0, 0.0]]));
    assert_eq!(figures(&report["variants"][1]), json!([30, [31_000.0, 0.5, 0.1]]));
    let difference = &report["variants"][1]["feed"]["watchMs"]["difference"];
    assert_eq!(pick(difference, &["estimate", "significant"]), json!([20_000.0, true]));

    start("next", feed(json!({}))).await;
    let statuses = app.admin.column("/v1/admin/experiments", "status").await;
    assert_eq!(statuses, json!(["ACTIVE", "RETIRED", "ACTIVE"]), "card, e and next");
    app.admin.post(&format!("{}/retire", path("next")), json!({})).await.ok();
    app.viewer(&control[0]).watch(&["v2"], 20_000).await;
    app.drain().await;
    assert_eq!(app.admin.get(&report_path).await.ok(), report);
    assert_eq!(app.viewer("ann").get("/v1/products").await.ok()["experimentId"], "card");
}
