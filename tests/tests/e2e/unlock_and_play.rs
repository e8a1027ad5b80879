//! Unlocking as part of a play, the next so many episodes, unlocking in order, and `autoUnlock`.

use chrono::TimeDelta;
use matinee::local::fault_proxy::Target;
use matinee_tests::{App, Client, Reply, pick};
use serde_json::{Value, json};

/// Sets up a drama of six episodes, of which all but the first cost 30, and a viewer with 100 coins.
async fn shop(drama: Value) -> (App, Client) {
    let app = App::start().await;
    app.publish("d", drama, 6).await;
    let ann = app.member("ann").await;
    app.grant("ann", "PAID", 100).await;
    (app, ann)
}

async fn unlock_and_play(viewer: &Client, video: &str, key: &str, coins: u64) -> Reply {
    let body = json!({"unlock": {"expectedCoins": coins}});
    viewer.post_with_key(&format!("/v1/videos/{video}/play"), key, body).await
}

async fn coins(viewer: &Client) -> Value {
    viewer.wallet().await["coins"].clone()
}

/// Runs two requests so that both have read the wallet before either may write.
async fn race(
    app: &App,
    a: impl Future<Output = Reply>,
    b: impl Future<Output = Reply>,
) -> [Reply; 2] {
    app.fault(json!({"target": "DYNAMODB", "mode": "HANG", "operation": "TransactWriteItems", "containing": "RECEIPT#"})).await;
    let release = async {
        app.until_called(Target::Dynamodb, "TransactWriteItems", 2).await;
        app.clear_fault("DYNAMODB").await;
    };
    let ((a, b, ()), _) = app.calls_during(async { tokio::join!(a, b, release) }).await;
    app.drain().await;
    [a, b]
}

#[tokio::test]
async fn one_call_unlocks_and_plays_and_is_paid_once() {
    let (app, ann) = shop(json!({})).await;
    let body = json!({"unlock": {"expectedCoins": 30}});
    assert_eq!(ann.post("/v1/videos/d-2/play", body).await.faulty_fields(), ["Idempotency-Key"]);
    assert_eq!(
        unlock_and_play(&app.anonymous, "d-2", "k", 30).await.problem(),
        (401, "TOKEN_REQUIRED")
    );
    assert_eq!(unlock_and_play(&ann, "d-2", "k", 20).await.problem(), (409, "PRICE_CHANGED"));
    assert_eq!(unlock_and_play(&ann, "d-1", "free", 30).await.ok()["unlock"]["coinsSpent"], 0);

    app.fault(
        json!({"target": "DYNAMODB", "mode": "LOSE_REPLY", "operation": "TransactWriteItems"}),
    )
    .await;
    assert_eq!(unlock_and_play(&ann, "d-2", "k", 30).await.status, 503);
    app.clear_fault("DYNAMODB").await;
    app.admin.patch("/v1/admin/dramas/d", json!({"coinPrice": 50})).await.ok();
    let outcome = json!({"coinsSpent": 30, "coins": 70});
    let played = unlock_and_play(&ann, "d-2", "k", 30).await.ok();
    assert_eq!(pick(&played, &["url", "unlock"]), json!(["https://media.example/2", outcome]));
    assert_eq!(ann.unlock("d-2", "k", 30).await.ok(), outcome, "the key holds on either route");
    assert_eq!(
        unlock_and_play(&ann, "d-3", "k", 50).await.problem(),
        (422, "IDEMPOTENCY_KEY_REUSED")
    );

    app.drain().await;
    let tabs =
        race(&app, unlock_and_play(&ann, "d-3", "a", 50), unlock_and_play(&ann, "d-3", "b", 50))
            .await;
    let spent = tabs.map(|tab| tab.ok()["unlock"]["coinsSpent"].as_u64().unwrap());
    assert_eq!(spent.iter().sum::<u64>(), 50);
    assert_eq!(unlock_and_play(&ann, "d-4", "c", 50).await.problem(), (402, "INSUFFICIENT_COINS"));
    assert_eq!(coins(&ann).await, 20);
    app.audit().await;
}

#[tokio::test]
async fn a_play_that_could_not_start_or_whose_session_has_ended_spends_nothing() {
    let (app, ann) = shop(json!({})).await;
    app.module("m", json!({"offlineAt": app.now(), "searchOnlyWhenInactive": true})).await;
    let hidden = json!({"id": "hidden", "moduleId": "m", "access": "COINS", "coinPrice": 30});
    app.import(vec![hidden]).await;
    assert_eq!(unlock_and_play(&ann, "hidden", "k", 30).await.status, 404);
    assert_eq!(coins(&ann).await, 100);

    let phone = "+8613800000001";
    let account = app.sign_in(&app.anonymous, phone).await;
    let guest = app.guest().await;
    app.grant(&guest.user_id, "PAID", 100).await;
    unlock_and_play(&guest.client, "d-2", "k", 30).await.ok();
    let bob = app.sign_in(&guest.client, phone).await;
    assert_eq!(unlock_and_play(&guest.client, "d-3", "l", 30).await.status, 401);
    app.drain().await;
    assert_eq!(unlock_and_play(&bob.client, "d-2", "k", 30).await.ok()["unlock"]["coinsSpent"], 0);

    bob.client.patch("/v1/me", json!({"preferences": {"autoUnlock": true}})).await.ok();
    bob.client.post("/v1/auth/logout", json!({})).await.is(204);
    assert_eq!(
        unlock_and_play(&bob.client, "d-3", "m", 30).await.problem(),
        (401, "SESSION_ENDED")
    );
    assert_eq!(bob.client.play("d-3").await.problem(), (401, "SESSION_ENDED"));
    assert_eq!(coins(&account.client).await, 70);
}

#[tokio::test]
async fn the_next_episodes_are_quoted_and_sold_as_one() {
    let (app, ann) = shop(json!({})).await;
    let path = "/v1/dramas/d/unlock";
    let quote = async |query: &str| {
        pick(&ann.get(&format!("{path}?{query}")).await.ok(), &["videoIds", "expectedCoins"])
    };
    ann.unlock("d-3", "one", 30).await.ok();
    assert_eq!(quote("count=2").await, json!([["d-2", "d-4"], 60]));
    assert_eq!(quote("count=9&fromEpisode=5").await, json!([["d-5", "d-6"], 60]));
    assert_eq!(ann.get(&format!("{path}?count=0")).await.faulty_fields(), ["count"]);

    app.grant("ann", "PAID", 100).await;
    app.drain().await;
    let order = json!({"count": 2, "expectedCoins": 60, "videoIds": ["d-2", "d-4"]});
    let tabs = race(
        &app,
        ann.post_with_key(path, "a", order.clone()),
        ann.post_with_key(path, "b", order.clone()),
    )
    .await;
    let winner = if tabs[0].status == 200 { "a" } else { "b" };
    assert_eq!(tabs[0].status + tabs[1].status, 200 + 409, "the second tab must not buy two more");
    let outcome = json!({"coinsSpent": 60, "coins": 110});
    assert_eq!(ann.post_with_key(path, winner, order).await.ok(), outcome);
    let other_count = json!({"count": 3, "expectedCoins": 60});
    assert_eq!(ann.post_with_key(path, winner, other_count).await.status, 422);
    assert_eq!(
        ann.column("/v1/dramas/d/episodes", "locked").await,
        json!([false, false, false, false, true, true])
    );
    app.audit().await;
}

#[tokio::test]
async fn a_sequential_drama_is_sold_in_order_on_every_route() {
    let (app, ann) = shop(json!({"sequentialUnlock": true, "vipIncluded": false})).await;
    let out_of_order = (409, "UNLOCK_OUT_OF_ORDER");
    let refused = ann.unlock("d-4", "k", 30).await;
    assert_eq!(refused.problem(), out_of_order);
    assert!(refused.body["detail"].as_str().unwrap().contains("episode 2"));
    assert_eq!(unlock_and_play(&ann, "d-3", "k", 30).await.problem(), out_of_order);
    let jump = json!({"count": 1, "fromEpisode": 3, "expectedCoins": 30});
    assert_eq!(ann.post_with_key("/v1/dramas/d/unlock", "k", jump).await.problem(), out_of_order);

    // An episode that coins cannot buy does not stand in the way.
    app.admin.patch("/v1/admin/videos/d-3", json!({"access": "VIP"})).await.ok();
    app.take_down(&["d-4"]).await;
    unlock_and_play(&ann, "d-2", "k", 30).await.ok();
    assert_eq!(ann.unlock("d-6", "l", 30).await.problem(), out_of_order);
    ann.unlock("d-5", "l", 30).await.ok();
    assert_eq!(coins(&ann).await, 40);
}

#[tokio::test]
async fn auto_unlock_buys_only_the_next_episode_and_only_when_it_is_on() {
    let (app, ann) = shop(json!({})).await;
    app.publish("paid", json!({"freeEpisodes": 0}), 1).await;
    app.publish("ending", json!({"offlineAt": app.now() + TimeDelta::hours(2)}), 2).await;
    let locked = (402, "VIDEO_LOCKED");
    assert_eq!(ann.me().await["preferences"]["autoUnlock"], false);
    assert_eq!(ann.play("d-2").await.problem(), locked);

    ann.patch("/v1/me", json!({"preferences": {"autoUnlock": true}})).await.ok();
    let preload = ann.post("/v1/videos/d-2/play", json!({"autoUnlock": false})).await;
    assert_eq!(preload.problem(), locked);
    for video in ["d-3", "paid-1", "ending-2"] {
        assert_eq!(ann.play(video).await.problem(), locked, "{video}");
    }
    assert_eq!(ann.play("d-1").await.ok()["next"]["locked"], true);
    assert_eq!(coins(&ann).await, 100);

    assert_eq!(ann.play("d-2").await.ok()["unlock"], json!({"coinsSpent": 30, "coins": 70}));
    assert_eq!(ann.play("d-2").await.ok()["unlock"], Value::Null);
    app.drain().await;
    for tab in race(&app, ann.play("d-3"), ann.play("d-3")).await {
        tab.ok();
    }
    ann.play("d-4").await.ok();
    assert_eq!(ann.play("d-5").await.problem(), locked);
    assert_eq!(coins(&ann).await, 10);
    app.audit().await;
}
