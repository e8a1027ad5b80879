//! Blocking a creator, and disabling one. `every_list` checks that each list leaves them out.

use aws_sdk_dynamodb::types::AttributeValue;
use matinee_base::Handle;
use matinee_domain::{UserId, accounts::AccountStatus};
use matinee_store::{StoreClients, Write, accounts::AccountRecords};
use matinee_tests::{
    App, Client, ids,
    media::{clip, fetch},
    merged, ranked_ids, text_of,
};
use serde_json::{Value, json};

async fn edit_user(app: &App, id: &str, edit: Value) -> Value {
    app.admin.patch(&format!("/v1/admin/users/{id}"), edit).await.ok()
}

#[tokio::test]
async fn pages_stay_full_past_a_creator_whom_a_merged_guest_blocked() {
    let app = App::start().await;
    let loud = |id| json!({"id": id, "title": "same", "authorId": "loud", "likeCount": 100, "approvedAt": "2020-02-01T00:00:00Z"});
    let quiet = |id| json!({"id": id, "title": "same", "authorId": "quiet", "approvedAt": "2020-01-01T00:00:00Z"});
    let wanted = ranked_ids(320..332);
    app.import(ranked_ids(0..320).into_iter().map(loud).collect()).await;
    app.import(wanted.iter().map(quiet).collect()).await;
    app.member("loud").await;
    app.rebuild().await;
    app.run("search-index").await;
    app.run("picks-build").await;

    let ann = app.sign_in(&app.anonymous, "13800138000").await.client;
    let guest = app.guest().await.client;
    guest.put("/v1/me/blocks/loud", json!({})).await.is(204);
    app.sign_in(&guest, "13800138000").await;
    app.drain().await;
    app.stop_clock(app.now()).await;

    let full_page = async |path: &str| {
        let page = ann.get(&format!("{path}limit=4")).await.ok();
        let found = ids(&page);
        assert!(found.len() == 4 && found.iter().all(|id| wanted.contains(id)), "{path} {found:?}");
        page
    };
    full_page("/v1/latest?").await;
    full_page("/v1/videos/v0/similar?").await;
    full_page("/v1/search?q=same&").await;
    assert_eq!(full_page("/v1/feed?").await["source"], "QUEUE");

    let (_, calls) = app.calls_during(full_page("/v1/feed?")).await;
    let operations = Vec::from_iter(calls.iter().map(|call| call.operation.as_str()));
    assert_eq!(operations, ["EVALSHA", "BatchGetItem", "EVALSHA"], "blocks cost no round trip");

    app.configure(json!({"feed": {"serveEnabled": false}})).await;
    assert_eq!(full_page("/v1/feed?").await["source"], "FALLBACK");
}

#[tokio::test]
async fn a_disabled_creators_works_close_at_once_except_for_their_buyers() {
    let app = App::start().await;
    let paid = json!({"authorId": "maker", "access": "COINS", "coinPrice": 30});
    let upload = app.upload(&clip("64x64", 1, "").await).await;
    app.release("videos", "paid", merged(paid, json!({"uploadId": upload}))).await;
    app.release("videos", "free", json!({"uploadId": upload, "authorId": "maker"})).await;
    let episode = json!({"authorId": "maker"});
    app.publish("d", json!({"episodes": [episode, episode, episode]}), 0).await;
    // The trailer names no author, so it is its first episode's author's.
    app.import(vec![
        json!({"id": "trailer", "kind": "EPISODE", "dramaId": "d", "episodeNumber": 0}),
    ])
    .await;
    app.member("maker").await;
    let buyer = app.member("buyer").await;
    let other = app.member("other").await;
    for user in ["buyer", "other"] {
        app.grant(user, "PAID", 100).await;
    }
    buyer.unlock("paid", "a", 30).await.ok();
    buyer.unlock("d-2", "b", 30).await.ok();
    for viewer in [&buyer, &other] {
        viewer.patch("/v1/me/dramas/d", json!({"followed": true})).await.ok();
    }
    buyer.act(&[("COLLECT", "paid"), ("COLLECT", "free")]).await;
    app.drain().await;
    let earlier_url = text_of(&other.play("free").await.ok()["url"]);
    let statuses = async |viewer: &Client| {
        [
            viewer.get("/v1/videos/free").await.status,
            viewer.play("free").await.status,
            viewer.get("/v1/videos/paid").await.status,
            viewer.get("/v1/dramas/d").await.status,
            viewer.get("/v1/dramas/d/episodes").await.status,
        ]
    };
    assert_eq!(statuses(&other).await, [200; 5]);

    assert_eq!(edit_user(&app, "maker", json!({"status": "DISABLED"})).await["keepWorks"], false);
    assert_eq!(statuses(&other).await, [404; 5]);
    assert_eq!(other.get("/v1/videos/trailer").await.status, 404);
    assert_eq!(fetch(&earlier_url).await.status, 404);
    assert_eq!(other.unlock("paid", "c", 30).await.status, 404);
    assert_eq!(other.get("/v1/dramas/d/unlock").await.ok()["videoIds"], json!([]));
    assert_eq!(other.get("/v1/users/maker/videos").await.ok()["count"], 0);

    assert_eq!(statuses(&buyer).await, [404, 404, 200, 200, 200]);
    fetch(&text_of(&buyer.play("paid").await.ok()["url"])).await.ok();
    buyer.play("d-2").await.ok();
    app.let_lists_catch_up().await;
    assert_eq!(buyer.column("/v1/dramas/d/episodes", "id").await, json!(["d-2"]));
    assert_eq!(buyer.column("/v1/me/collections", "id").await, json!(["paid"]));
    assert_eq!(buyer.column("/v1/me/dramas", "id").await, json!(["d"]));
    for path in ["/v1/me/dramas", "/v1/dramas", "/v1/dramas/featured"] {
        assert_eq!(other.column(path, "id").await, json!([]), "{path}");
    }

    assert_eq!(edit_user(&app, "maker", json!({"keepWorks": true})).await["keepWorks"], true);
    assert_eq!(statuses(&other).await, [200; 5]);
    assert_eq!(other.get("/v1/users/maker").await.status, 404);
    app.let_lists_catch_up().await;
    assert_eq!(app.listed("/v1/dramas").await, json!(["d"]));

    // The choice is made anew each time, and outlasts the account.
    edit_user(&app, "maker", json!({"status": "ACTIVE"})).await;
    let while_active = app.admin.patch("/v1/admin/users/maker", json!({"keepWorks": true})).await;
    assert_eq!(while_active.faulty_fields(), ["keepWorks"]);
    edit_user(&app, "maker", json!({"status": "DISABLED"})).await;
    app.admin.delete("/v1/admin/users/maker").await.is(202);
    app.drain().await;
    assert_eq!(statuses(&other).await, [404; 5]);
}

#[tokio::test]
async fn a_banned_viewers_words_are_hidden_and_they_cannot_post_again() {
    const PHONE: &str = "13800138000";
    let app = App::start().await;
    app.configure(json!({"community": {"danmakuPerSegment": 12}})).await;
    app.import(vec![json!({"id": "v"})]).await;
    let ann = app.member("ann").await;
    let spammer = app.sign_in(&app.anonymous, PHONE).await;
    let post = async |author: &Client, kind: &str, text: &str| {
        author.post(&format!("/v1/videos/v/{kind}"), json!({"text": text, "positionMs": 1})).await
    };
    let root = ann.comment("v", "kind").await;
    post(&ann, "danmaku", "kind").await.is(201);
    let mut thread = String::new();
    for _ in 0..3 {
        thread = spammer.client.comment("v", "spam").await;
        post(&spammer.client, "danmaku", "spam").await.is(201);
    }
    let reply_to = |parent: &str| json!({"text": "reply", "parentId": parent});
    spammer.client.post("/v1/videos/v/comments", reply_to(&root)).await.is(201);
    spammer.client.put("/v1/me/following/ann", json!({})).await.is(204);
    let first_page = async |path: &str, field: &str| {
        let page = app.anonymous.get(path).await.ok();
        Value::from_iter(page["items"].as_array().unwrap().iter().map(|item| item[field].clone()))
    };
    let seen = async || {
        [
            first_page("/v1/videos/v/comments?sort=LATEST&limit=1", "text").await,
            first_page("/v1/videos/v/danmaku", "text").await,
            first_page(&format!("/v1/comments/{root}/replies"), "text").await,
            first_page("/v1/users/ann/followers", "id").await,
            json!(app.anonymous.get(&format!("/v1/users/{}", spammer.user_id)).await.status),
            json!(app.anonymous.get(&format!("/v1/comments/{thread}/replies")).await.status),
        ]
    };
    let before = seen().await;
    assert_eq!(
        json!(before),
        json!([["spam"], ["spam", "spam"], ["reply"], [spammer.user_id], 200, 200])
    );

    edit_user(&app, &spammer.user_id, json!({"status": "DISABLED", "keepWorks": true})).await;
    assert_eq!(json!(seen().await), json!([["kind"], ["kind"], [], [], 404, 404]));
    assert_eq!(ann.post("/v1/videos/v/comments", reply_to(&thread)).await.status, 404);
    assert_eq!(
        ann.put(&format!("/v1/me/following/{}", spammer.user_id), json!({})).await.status,
        404
    );

    let guest = app.guest().await.client;
    for kind in ["comments", "danmaku"] {
        assert_eq!(post(&guest, kind, "back").await.problem(), (403, "SIGN_UP_REQUIRED"));
    }
    let login = json!({"phone": PHONE, "code": app.code(PHONE).await});
    assert_eq!(guest.post("/v1/auth/login", login).await.problem(), (403, "ACCOUNT_DISABLED"));

    edit_user(&app, &spammer.user_id, json!({"status": "ACTIVE"})).await;
    assert_eq!(seen().await, before);
}

#[tokio::test]
async fn accounts_that_were_imported_disabled_or_disabled_before_the_index_are_hidden_too() {
    let app = App::start().await;
    let users = "id,movedAt,status,keepWorks\n\
        banned,2030-01-01,DISABLED,\n\
        kept,2030-01-01,DISABLED,yes\n\
        older,2030-01-01,ACTIVE,\n";
    app.load("users", users, &[]).await.ok();
    let videos = ["banned", "kept", "older"].map(|id| json!({"id": id, "authorId": id}));
    app.import(videos.into()).await;

    // The first release changed the account, and nothing else.
    let accounts = AccountRecords::<Write>::open(&app.engines()).unwrap();
    let older: UserId = "older".parse().unwrap();
    let mut draft = accounts.load(&older).await.unwrap();
    draft.as_mut().unwrap().status = AccountStatus::Disabled;
    assert!(draft.save().await.unwrap());
    // Its tables also lack the record that this stack's first scan of the accounts has left.
    let forget_scan = app.engines().dynamodb().unwrap().delete_item();
    let forget_scan = forget_scan
        .table_name("matinee-community")
        .key("pk", AttributeValue::S("HIDDEN-CREATORS".to_owned()))
        .key("sk", AttributeValue::S("BACKFILL".to_owned()));
    forget_scan.send().await.unwrap();
    assert_eq!(app.anonymous.play("older").await.status, 404);
    app.run("queue-build").await;
    assert_eq!(app.listed("/v1/latest").await, json!(["kept"]));

    let rows = json!({"rows": [{"id": "banned", "status": "DISABLED", "keepWorks": true}]});
    let imported = app.admin.post("/v1/admin/imports/users", rows).await.ok();
    assert_eq!(imported["results"][0]["staysRemoved"], true);
    assert_eq!(app.anonymous.play("banned").await.status, 404);
    let exported = app.admin.list_all("/v1/admin/exports/users").await;
    let kept = exported.iter().filter(|user| user["keepWorks"] == true);
    assert_eq!(Value::from_iter(kept.map(|user| user["id"].clone())), json!(["kept"]));
}
