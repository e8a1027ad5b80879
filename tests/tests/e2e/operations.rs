//! Settings, audits and dead letters.

use aws_sdk_dynamodb::types::AttributeValue;
use matinee_store::{FORMAT, StoreClients};
use matinee_tests::App;
use serde_json::json;

const SETTINGS: &str = "/v1/admin/settings";

/// Corrupts a video's item directly in DynamoDB, which no route can do.
async fn set_attribute(app: &App, video: &str, path: &str, number: i64) {
    let placeholders = Vec::from_iter(path.split('.').map(|name| format!("#{name}")));
    let names =
        placeholders.iter().map(|placeholder| (placeholder.clone(), placeholder[1..].to_owned()));
    (app.engines().dynamodb().unwrap().update_item().table_name("matinee-catalog"))
        .key("pk", AttributeValue::S(format!("VIDEO#{video}")))
        .key("sk", AttributeValue::S("VIDEO".to_owned()))
        .update_expression(format!("SET {} = :number", placeholders.join(".")))
        .set_expression_attribute_names(Some(names.collect()))
        .expression_attribute_values(":number", AttributeValue::N(number.to_string()))
        .send()
        .await
        .unwrap();
}

#[tokio::test]
async fn settings_merge_by_area_and_null_restores_a_default() {
    let app = App::start().await;
    let defaults = app.admin.get(SETTINGS).await.ok();
    assert_eq!(
        json!([defaults["timeZone"], defaults["feed"]["freshWaitMinutes"]]),
        json!(["Asia/Shanghai", 60])
    );

    assert_eq!(defaults["sms"]["perAddressPerHour"], 20);
    assert_eq!(defaults["accounts"]["guestsPerAddressPerHour"], 100);

    app.admin.patch(SETTINGS, json!({"feed": {"skipSeenDays": 0}, "timeZone": "UTC"})).await.ok();
    app.admin
        .patch(SETTINGS, json!({"feed": {"maxBatches": 2}, "timeZone": null, "version": 1}))
        .await
        .ok();
    let mut expected = defaults;
    expected["feed"]["skipSeenDays"] = 0.into();
    expected["feed"]["maxBatches"] = 2.into();
    expected["version"] = 2.into();
    assert_eq!(app.admin.get(SETTINGS).await.ok(), expected);

    let stale = app.admin.patch(SETTINGS, json!({"feed": {"maxBatches": 3}, "version": 1})).await;
    assert_eq!(stale.problem(), (409, "VERSION_CONFLICT"));
}

#[tokio::test]
async fn an_invalid_setting_is_refused_by_name() {
    let app = App::start().await;
    for (patch, field) in [
        (json!({"feed": {"skipSeenDay": 1}}), "feed.skipSeenDay"),
        (json!({"feeds": null}), "feeds"),
        (json!({"feed": {"skipSeenDays": -1}}), "feed.skipSeenDays"),
        (json!({"feed": {"serveEnabled": "yes"}}), "feed.serveEnabled"),
        (json!({"feed": {"maxBatches": 0}}), "feed.maxBatches"),
        (json!({"feed": 3}), "feed"),
        (json!({"timeZone": "Mars/Olympus"}), "timeZone"),
        (json!({"phoneRegion": "China"}), "phoneRegion"),
    ] {
        assert_eq!(app.admin.patch(SETTINGS, patch).await.faulty_fields(), [field]);
    }
    assert_eq!(app.admin.get(SETTINGS).await.ok()["version"], 0);

    // Each patch is within the limit of a body, and together they must not outgrow their item.
    let client_ids = json!({"clientIds": vec!["x".repeat(200); 300]});
    app.admin.patch(SETTINGS, json!({"oidc": {"apple": client_ids}})).await.ok();
    let too_much = app.admin.patch(SETTINGS, json!({"oidc": {"google": client_ids}})).await;
    assert_eq!(too_much.faulty_fields(), ["settings"]);
}

#[tokio::test]
async fn the_audit_names_a_counter_that_differs_from_its_recount() {
    let app = App::with_feed(3).await;
    app.viewer("ann").act(&[("LIKE", "v1"), ("SHARE", "v2")]).await;
    app.drain().await;
    assert_eq!(
        app.command(&["audit"]).await.ok(),
        "count-audit: 4 checked, 0 differing, 0 too busy to judge\n\
         ledger-audit: 0 checked, 0 differing, 0 too busy to judge\n"
    );

    set_attribute(&app, "v1", "tally.live.likeCount", 5).await;
    let run = app.command(&["audit"]).await;
    assert_eq!(
        (run.code, run.stdout.lines().next().unwrap()),
        (1, "video v1: likes is 5, and the recount gives 1")
    );
}

#[tokio::test]
async fn the_audit_recounts_the_counters_of_posts_and_users_too() {
    let app = App::with_feed(1).await;
    let ann = app.member("ann").await;
    let bob = app.member("bob").await;
    let comment = ann.comment("v0", "hello").await;
    bob.put(&format!("/v1/comments/{comment}/vote"), json!({"choice": "LIKE"})).await.is(204);
    bob.put("/v1/me/following/ann", json!({})).await.is(204);
    bob.post("/v1/videos/v0/danmaku", json!({"text": "hi", "positionMs": 0})).await.is(201);
    bob.send_events(json!([{"type": "DISLIKE", "videoId": "v0"}, {"type": "WATCH", "videoId": "v0", "watchMs": 5000}])).await;
    app.audit().await;

    let dynamodb = app.engines().dynamodb().unwrap();
    for (table, partition, sort) in [
        ("community", "VIEWER#bob", &*format!("VOTE#v0##{comment}")),
        ("community", "VIEWER#ann", "RELATION#bob"),
        ("activity", "VIEWER#bob", "REACTION#v0"),
        ("activity", "VIEWER#bob", "WATCH#v0"),
    ] {
        let key = |text: &str| AttributeValue::S(text.to_owned());
        let delete = dynamodb.delete_item().table_name(format!("matinee-{table}"));
        delete.key("pk", key(partition)).key("sk", key(sort)).send().await.unwrap();
    }
    let report = app.command(&["audit"]).await.stdout.replace(" is 1, and the recount gives 0", "");
    let expected = [
        "video v0: dislikes",
        "user ann: followers",
        "user bob: dislikes",
        "user bob: watched",
        &format!("post {comment}: likes"),
    ];
    assert_eq!(Vec::from_iter(report.lines())[..5], expected);
}

#[tokio::test]
async fn an_item_of_a_later_format_is_neither_misread_nor_overwritten() {
    let app = App::with_feed(3).await;
    set_attribute(&app, "v1", "format", i64::from(FORMAT + 1)).await;
    assert_eq!(app.anonymous.page(3).await, ["v0", "v2"]);
    assert_eq!(app.admin.put("/v1/admin/videos/v1", json!({})).await.problem(), (500, "INTERNAL"));
}

#[tokio::test]
async fn dead_letters_are_listed_and_redriven_without_overwriting_what_came_later() {
    let app = App::with_feed(2).await;
    let ann = app.viewer("ann");
    app.fault(json!({"target": "DYNAMODB", "mode": "DOWN"})).await;
    ann.act(&[("COLLECT", "v0"), ("COLLECT", "v1")]).await;
    assert_eq!(app.drain_to_dead_letters().await, 3, "the reactions, the log and trending");
    app.clear_fault("DYNAMODB").await;
    ann.act(&[("UNCOLLECT", "v1")]).await;

    for _ in 0..2 {
        let listed = app.command(&["dead-letters", "list"]).await.ok();
        assert!(
            listed.contains("interaction-apply: 1 dead") && listed.contains("COLLECT"),
            "{listed}"
        );
    }
    let redriven = app.command(&["dead-letters", "redrive", "interaction-apply"]).await.ok();
    assert_eq!(redriven, "interaction-apply: 1 sent back, 0 left\n");
    assert_eq!(app.drain_to_dead_letters().await, 2);
    assert_eq!(
        json!([app.video("v0").await["collectCount"], app.video("v1").await["collectCount"]]),
        json!([1, 0])
    );
    assert_eq!(app.admin.get("/v1/admin/dead-letters/nobody").await.problem(), (404, "NOT_FOUND"));
}
