//! Buying episodes with coins.

use chrono::TimeDelta;
use matinee::local::fault_proxy::Target;
use matinee_store::StoreClients;
use matinee_tests::{App, Client, merged, pick};
use serde_json::json;

/// Sets up a drama whose later episodes cost 60, and a viewer with 100 coins, 30 of them bonus.
async fn shop() -> (App, Client) {
    let app = App::start().await;
    app.publish("d", json!({"coinPrice": 60}), 4).await;
    let ann = app.member("ann").await;
    app.grant("ann", "PAID", 70).await;
    app.grant("ann", "BONUS", 30).await;
    (app, ann)
}

#[tokio::test]
async fn an_unlock_spends_bonus_first_and_lasts() {
    let (app, ann) = shop().await;
    ann.play("d-1").await.ok();
    let locked = ann.play("d-2").await.is(402);
    assert_eq!(pick(&locked["unlock"], &["coinPrice", "vip"]), json!([60, true]), "{locked}");
    assert_eq!(ann.unlock("d-2", "k", 50).await.problem(), (409, "PRICE_CHANGED"));
    assert_eq!(ann.unlock("d-2", "k", 60).await.ok(), json!({"coinsSpent": 60, "coins": 40}));
    assert_eq!(ann.balances().await, json!([40, 0, 0, 0]));
    assert_eq!(ann.unlock("d-3", "l", 60).await.problem(), (402, "INSUFFICIENT_COINS"));

    app.admin.patch("/v1/admin/dramas/d", json!({"coinPrice": 0})).await.ok();
    app.advance(TimeDelta::days(400)).await;
    assert_eq!(ann.play("d-2").await.ok()["url"], "https://media.example/2");
    assert_eq!(app.member("bob").await.play("d-2").await.status, 402);
}

#[tokio::test]
async fn two_racing_unlocks_leave_40_of_100() {
    for (other, statuses) in [("d-2", [200, 200]), ("d-3", [200, 402])] {
        let (app, ann) = shop().await;
        // Both requests have read the wallet before either may write.
        app.fault(json!({"target": "DYNAMODB", "mode": "HANG", "operation": "TransactWriteItems"}))
            .await;
        let release = async {
            app.until_called(Target::Dynamodb, "TransactWriteItems", 2).await;
            app.clear_fault("DYNAMODB").await;
        };
        let race =
            async { tokio::join!(ann.unlock("d-2", "a", 60), ann.unlock(other, "b", 60), release) };
        let ((a, b, ()), _) = app.calls_during(race).await;
        assert_eq!([a.status.min(b.status), a.status.max(b.status)], statuses);
        assert_eq!(ann.wallet().await["coins"], 40);
        app.audit().await;
    }
}

#[tokio::test]
async fn the_rest_of_a_drama_costs_only_what_is_locked() {
    let (app, ann) = shop().await;
    app.grant("ann", "PAID", 100).await;
    ann.unlock("d-3", "a", 60).await.ok();
    let quote = ann.get("/v1/dramas/d/unlock").await.ok();
    assert_eq!(quote, json!({"videoIds": ["d-2", "d-4"], "expectedCoins": 120}));
    for _ in 0..2 {
        let bought =
            ann.post_with_key("/v1/dramas/d/unlock", "b", json!({"expectedCoins": 120})).await;
        assert_eq!(bought.ok(), json!({"coinsSpent": 120, "coins": 20}));
    }
    ann.play("d-4").await.ok();
    app.take_down(&["d-2"]).await;
    assert_eq!(ann.play("d-2").await.status, 404);
}

#[tokio::test]
async fn an_unlock_takes_three_round_trips() {
    let (app, ann) = shop().await;
    app.grant("ann", "PAID", 100).await;
    app.stop_clock(app.now()).await;
    ann.unlock("d-4", "warm", 60).await.ok();
    app.drain().await;
    // Reads that are all under way while none is answered make one round trip.
    for (video, answered, sent) in [("d-2", 0, 4), ("d-3", 4, 6)] {
        app.fault(json!({"target": "DYNAMODB", "mode": "HANG", "skip": answered})).await;
        let release = async {
            app.until_called(Target::Dynamodb, "GetItem", sent).await;
            app.clear_fault("DYNAMODB").await;
        };
        let ((reply, ()), calls) =
            app.calls_during(async { tokio::join!(ann.unlock(video, video, 60), release) }).await;
        reply.ok();
        // The funnel gets its event after the commit, and its own calls are not part of the request.
        let operations = Vec::from_iter(calls.iter().map(|call| &*call.operation).take(8));
        assert_eq!(
            operations,
            [&["GetItem"; 6][..], &["TransactWriteItems", "SendMessageBatch"]].concat()
        );
        app.drain().await;
    }
}

#[tokio::test]
async fn what_only_a_search_finds_can_be_bought_and_plays_with_the_searchs_token() {
    let (app, ann) = shop().await;
    let video =
        json!({"id": "v", "title": "hidden", "moduleId": "m", "access": "COINS", "coinPrice": 60});
    app.import(vec![video]).await;
    app.module("m", json!({"offlineAt": app.now(), "searchOnlyWhenInactive": true})).await;
    app.run("search-index").await;
    let found = ann.get("/v1/search?q=hidden").await.ok();
    let token = matinee_tests::text_of(&found["items"][0]["searchAccessToken"]);
    let play = || async {
        ann.post(&format!("/v1/videos/v/play?searchAccessToken={token}"), json!({})).await.status
    };
    assert_eq!(play().await, 402);
    ann.unlock("v", "k", 60).await.ok();
    assert_eq!((play().await, ann.play("v").await.status), (200, 404));
    assert_eq!(ann.play("v").await.problem(), (404, "WITHDRAWN"));
}

#[tokio::test]
async fn an_unlock_follows_its_video_out_of_a_drama_and_into_another() {
    let (app, ann) = shop().await;
    app.publish("e", json!({"coinPrice": 60}), 1).await;
    app.import(vec![json!({"id": "v", "access": "COINS", "coinPrice": 10})]).await;
    ann.unlock("d-2", "a", 60).await.ok();
    ann.unlock("v", "b", 10).await.ok();
    let bob = app.member("bob").await;
    let moves = [
        ("d-2", json!({"dramaId": null, "access": "COINS", "coinPrice": 60})),
        ("d-2", json!({"dramaId": "e"})),
        ("v", json!({"kind": "EPISODE", "dramaId": "e", "episodeNumber": 3})),
    ];
    for (step, (id, change)) in moves.into_iter().enumerate() {
        app.admin.patch(&format!("/v1/admin/videos/{id}"), change).await.ok();
        ann.play(id).await.ok();
        assert_eq!(ann.get(&format!("/v1/videos/{id}")).await.ok()["locked"], false);
        assert_eq!(ann.unlock(id, &format!("again-{step}"), 60).await.ok()["coinsSpent"], 0);
        assert_eq!(bob.play(id).await.status, 402);
    }
    app.let_lists_catch_up().await;
    assert_eq!(ann.column("/v1/dramas/e/episodes", "locked").await, json!([false, false, false]));
    assert_eq!(ann.get("/v1/dramas/e/unlock").await.ok()["expectedCoins"], 0);
    let again = app.load("entitlements", app.export("entitlements").await, &[]).await.ok();
    assert!(again.contains("New unlocks: 0."), "{again}");

    // The first release moved videos, and kept no record of it.
    let text = |text: &str| aws_sdk_dynamodb::types::AttributeValue::S(text.to_owned());
    let dynamodb = app.engines().dynamodb().unwrap();
    for id in ["d-2", "v"] {
        let update = dynamodb.update_item().table_name("matinee-catalog");
        let update = update.key("pk", text(&format!("VIDEO#{id}"))).key("sk", text("VIDEO"));
        let update = update.condition_expression("attribute_exists(formerScopes)");
        update.update_expression("REMOVE formerScopes").send().await.unwrap();
        ann.play(id).await.ok();
        assert_eq!(ann.unlock(id, id, 60).await.ok()["coinsSpent"], 0);
    }
    assert_eq!(ann.get("/v1/dramas/e/unlock").await.ok()["expectedCoins"], 0);
}

#[tokio::test]
async fn a_drama_is_not_sold_just_before_it_goes_offline_and_its_buyers_are_told_why_it_is_gone() {
    let (app, ann) = shop().await;
    let bob = app.member("bob").await;
    app.grant("ann", "PAID", 100).await;
    let offline_at = app.now() + TimeDelta::days(2);
    app.admin.patch("/v1/admin/dramas/d", json!({"offlineAt": offline_at})).await.ok();
    ann.unlock("d-2", "a", 60).await.ok();
    app.take_down(&["d-2"]).await;
    assert_eq!(ann.play("d-2").await.problem(), (404, "WITHDRAWN"));
    assert_eq!(bob.play("d-2").await.problem(), (404, "NOT_FOUND"));
    app.admin.patch("/v1/admin/videos/d-2", json!({"status": "APPROVED"})).await.ok();

    app.set_clock(offline_at - TimeDelta::minutes(8)).await;
    for refused in [
        ann.unlock("d-3", "b", 60).await,
        ann.get("/v1/dramas/d/unlock").await,
        ann.post_with_key("/v1/dramas/d/unlock", "c", json!({"expectedCoins": 120})).await,
    ] {
        assert_eq!(refused.problem(), (409, "SALE_ENDED"));
    }
    assert_eq!(ann.wallet().await["coins"], 140);
    ann.play("d-2").await.ok();
    app.configure(json!({"unlocks": {"minHoursLeft": 0}})).await;
    ann.unlock("d-3", "b", 60).await.ok();

    app.set_clock(offline_at + TimeDelta::minutes(1)).await;
    assert_eq!(ann.play("d-2").await.problem(), (410, "NO_LONGER_AVAILABLE"));
    assert_eq!(ann.play("d-4").await.problem(), (404, "NOT_FOUND"));
    for path in ["/v1/videos/d-2", "/v1/dramas/d", "/v1/dramas/d/episodes"] {
        assert_eq!(ann.get(path).await.problem(), (410, "NO_LONGER_AVAILABLE"), "{path}");
        assert_eq!(bob.get(path).await.problem(), (404, "NOT_FOUND"), "{path}");
    }
}

#[tokio::test]
async fn support_revokes_unlocks_once_and_the_returned_coins_repay_a_debt() {
    let (app, ann) = shop().await;
    let support = app.service_key("support").await;
    let revoke = async |user: &str, key: &str, request: serde_json::Value| {
        let path = format!("/v1/admin/users/{user}/unlock-revocations");
        support.post_with_key(&path, key, merged(json!({"reason": "Disputed"}), request)).await
    };
    let returned = ["videoIds", "returnedPaidCoins", "returnedBonusCoins", "unpricedCount"];
    app.grant("ann", "PAID", 80).await;
    ann.post_with_key("/v1/dramas/d/unlock", "k", json!({"expectedCoins": 180})).await.ok();
    assert_eq!(revoke("ann", "a", json!({})).await.faulty_fields(), ["videoIds"]);
    let one = json!({"videoIds": ["d-2"], "returnCoins": true});
    for _ in 0..2 {
        let reply = revoke("ann", "a", one.clone()).await.ok();
        assert_eq!(pick(&reply, &returned), json!([["d-2"], 30, 30, 0]));
    }
    assert_eq!(pick(&revoke("ann", "b", one).await.ok(), &returned), json!([[], 0, 0, 0]));
    assert_eq!(ann.play("d-2").await.status, 402);
    ann.play("d-3").await.ok();
    let rest = revoke("ann", "c", json!({"dramaId": "d"})).await.ok();
    assert_eq!(pick(&rest, &returned), json!([["d-3", "d-4"], 0, 0, 0]));
    assert_eq!(ann.balances().await, json!([30, 30, 0, 0]));

    app.sell_coins("pack", 60).await;
    let bob = app.member("bob").await;
    let order = bob.order("pack").await;
    app.sandbox("pay", &order, json!({"transactionId": "t"})).await;
    bob.unlock("d-2", "k", 60).await.ok();
    app.load("entitlements", "userId,videoId\nbob,d-3\n", &[]).await.ok();
    app.sandbox("refund", &order, json!({"transactionId": "t"})).await;
    assert_eq!(bob.balances().await, json!([0, 0, 0, 60]));
    let all = revoke("bob", "a", json!({"all": true, "returnCoins": true})).await.ok();
    assert_eq!(pick(&all, &returned), json!([["d-2", "d-3"], 60, 0, 1]));
    assert_eq!(bob.balances().await, json!([0, 0, 0, 0]));
    assert!(support.list_all("/v1/admin/users/bob/unlocks").await.is_empty());
    app.audit().await;
}
