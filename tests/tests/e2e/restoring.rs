//! What a restore of the tables brings back, and the erasure log that removes it again.

use std::collections::HashMap;

use aws_sdk_dynamodb::types::AttributeValue;
use chrono::TimeDelta;
use matinee_base::TableId;
use matinee_store::StoreClients;
use matinee_tests::App;
use serde_json::{Value, json};

type Item = HashMap<String, AttributeValue>;

fn table_name(table: TableId) -> String {
    format!("matinee-{}", table.name())
}

async fn items_of(app: &App, table: TableId) -> Vec<Item> {
    let scan = app.engines().dynamodb().unwrap().scan().table_name(table_name(table));
    scan.into_paginator().items().send().try_collect().await.unwrap()
}

async fn restore(app: &App, table: TableId, backup: &[Item]) {
    let dynamodb = app.engines().dynamodb().unwrap();
    for item in items_of(app, table).await {
        let delete = dynamodb.delete_item().table_name(table_name(table));
        delete.key("pk", item["pk"].clone()).key("sk", item["sk"].clone()).send().await.unwrap();
    }
    for item in backup {
        let put = dynamodb.put_item().table_name(table_name(table));
        put.set_item(Some(item.clone())).send().await.unwrap();
    }
}

async fn status_of(app: &App, user: &str) -> Value {
    app.admin.get(&format!("/v1/admin/users/{user}")).await.ok()["status"].clone()
}

async fn holds_secret(app: &App) -> bool {
    app.dump(&["community"]).await.concat().contains("My secret")
}

#[tokio::test]
async fn accounts_that_a_restore_brings_back_are_erased_again() {
    let app = App::with_feed(1).await;
    let phone = "13800138000";
    let ann = app.sign_in(&app.anonymous, phone).await;
    ann.client.comment("v0", "My secret").await;
    let guest = app.guest().await;
    app.member("bob").await;
    app.drain().await;
    let mut backup = Vec::new();
    for table in TableId::ALL {
        backup.push((table, items_of(&app, table).await));
    }
    let community_backup = items_of(&app, TableId::Community).await;

    app.sign_in(&guest.client, phone).await;
    app.admin.delete(&format!("/v1/admin/users/{}", ann.user_id)).await.is(202);
    app.drain().await;
    app.advance(TimeDelta::days(1)).await;
    app.member("young").await;
    app.admin.delete("/v1/admin/users/young").await.is(202);
    app.drain().await;

    for (table, items) in &backup {
        restore(&app, *table, items).await;
    }
    assert_eq!(status_of(&app, &ann.user_id).await, "ACTIVE");
    assert!(holds_secret(&app).await);

    let replayed = app.command(&["erasures", "replay"]).await.ok();
    assert!(replayed.ends_with("3 replayed, 2 had come back\n"), "{replayed}");
    app.audit().await;
    for user in [ann.user_id.as_str(), guest.user_id.as_str(), "young"] {
        assert_eq!(status_of(&app, user).await, "DELETED");
    }
    assert!(!holds_secret(&app).await);
    assert_ne!(app.sign_in(&app.anonymous, phone).await.user_id, ann.user_id);

    let never_deleted = app.admin.post("/v1/admin/erasures/bob/replay", json!({})).await;
    assert_eq!(never_deleted.problem(), (404, "NOT_FOUND"));
    assert_eq!(status_of(&app, "bob").await, "ACTIVE");

    // The replay has moved nobody to a later day.
    let days = app.admin.column("/v1/admin/erasures?limit=1", "deletedOn").await;
    assert_eq!(days, json!(["2030-05-01", "2030-05-01", "2030-05-02"]));
    let recent = app.command(&["erasures", "list", "--since", "2030-05-02"]).await.ok();
    assert_eq!(recent, "2030-05-02 young\n");

    // One table can come back while the account stays deleted.
    restore(&app, TableId::Community, &community_backup).await;
    let replayed = app.command(&["erasures", "replay"]).await.ok();
    assert_eq!(replayed, "3 replayed, 0 had come back\n");
    app.drain().await;
    assert!(!holds_secret(&app).await);
}
