//! Deleting an account neither loses money silently nor gains anything.

use chrono::TimeDelta;
use matinee_tests::{App, Client, Reply, text_of};
use serde_json::{Value, json};

const PHONE: &str = "13800138000";

async fn transfer(viewer: &Client) -> Reply {
    viewer.post_with_key("/v1/wallet/transfers", "key", json!({})).await
}

async fn free_views(viewer: &Client) -> Value {
    viewer.get("/v1/free-trial").await.ok()["remaining"].clone()
}

async fn use_free_view(viewer: &Client, video: &str) -> Value {
    viewer.post("/v1/free-trial/consume", json!({"videoId": video})).await.ok()["consumed"].clone()
}

#[tokio::test]
async fn a_deletion_reclaims_the_partners_balance_and_waits_for_the_viewer_to_confirm() {
    let app = App::start().await;
    let ann = app.member("ann").await;
    let bob = app.member("bob").await;
    for user in ["ann", "bob"] {
        app.grant(user, "PAID", 100).await;
    }
    transfer(&bob).await.ok();
    // A transfer asks the partner twice, and the deposit is second.
    app.fault(json!({"target": "PARTNER", "mode": "LOSE_REPLY", "skip": 1})).await;
    transfer(&ann).await.is(202);
    assert_eq!(ann.delete("/v1/me?confirm=true").await.problem(), (409, "TRANSFER_PENDING"));
    app.clear_fault("PARTNER").await;
    app.reconcile().await;

    app.fault(json!({"target": "PARTNER", "mode": "DOWN"})).await;
    assert_eq!(ann.delete("/v1/me?confirm=true").await.problem(), (503, "UNAVAILABLE"));
    app.admin.delete("/v1/admin/users/bob").await.is(202);
    app.clear_fault("PARTNER").await;

    let refused = ann.delete("/v1/me").await;
    assert_eq!(refused.problem(), (409, "CONFIRMATION_REQUIRED"));
    assert_eq!(
        refused.body["losses"],
        json!({"paidCoins": 100, "vipUntil": null, "subscriptions": []})
    );
    assert_eq!(ann.balances().await, json!([100, 0, 0, 0]));
    ann.delete("/v1/me?confirm=true").await.is(202);

    app.reconcile().await;
    for user in ["ann", "bob"] {
        assert_eq!(app.partner_balance(user).await, 0);
        let wallet = app.admin.get(&format!("/v1/admin/users/{user}/wallet")).await.ok();
        assert_eq!(wallet["paidCoins"], 100);
    }

    let expires_at = "2030-06-01T00:00:00Z";
    let subscriber = app.member("cat").await;
    let row = json!({"userId": "cat", "vipUntil": expires_at, "originalTransactionId": "t"});
    app.admin.post("/v1/admin/imports/entitlements", json!({"rows": [row]})).await.ok();
    let losses = subscriber.delete("/v1/me").await.is(409)["losses"].clone();
    assert_eq!(
        losses,
        json!({"paidCoins": 0, "vipUntil": expires_at, "subscriptions": [{"expiresAt": expires_at}]})
    );

    let pass_holder = app.member("dan").await;
    app.sell("year", json!({"vipDays": 365})).await;
    app.sandbox("pay", &pass_holder.order("year").await, json!({})).await;
    let vip_until = text_of(&pass_holder.wallet().await["vipUntil"]);
    let losses = pass_holder.delete("/v1/me").await.is(409)["losses"].clone();
    assert_eq!(losses, json!({"paidCoins": 0, "vipUntil": vip_until, "subscriptions": []}));
    app.audit().await;
}

#[tokio::test]
async fn debts_and_used_allowances_follow_a_phone_for_180_days() {
    let app = App::start().await;
    let mut videos =
        Vec::from(["v0", "v1", "v2", "v3"].map(|id| json!({"id": id, "access": "VIP"})));
    videos.push(json!({"id": "paid", "access": "COINS", "coinPrice": 30}));
    app.import(videos).await;
    app.configure(json!({"rewards": {"checkInCoins": [0]}})).await;
    app.sell_coins("pack", 30).await;

    let first = app.sign_in(&app.anonymous, PHONE).await.client;
    let order = first.order("pack").await;
    app.sandbox("pay", &order, json!({"transactionId": "t"})).await;
    first.unlock("paid", "key", 30).await.ok();
    for video in ["v0", "v1"] {
        assert_eq!(use_free_view(&first, video).await, true);
    }
    first.post("/v1/check-ins", json!({})).await.ok();
    first.delete("/v1/me").await.is(202);

    // The second account begins as a guest, and the refund comes only when the third is there.
    let second = app.sign_in(&app.guest().await.client, PHONE).await.client;
    assert_eq!(free_views(&second).await, 1);
    assert_eq!(second.get("/v1/check-ins").await.ok()["checkedInToday"], true);
    assert_eq!(use_free_view(&second, "v2").await, true);
    assert_eq!(use_free_view(&second, "v3").await, false);
    second.delete("/v1/me").await.is(202);
    let third = app.sign_in(&app.anonymous, PHONE).await;
    app.sandbox("refund", &order, json!({"transactionId": "t"})).await;
    assert_eq!(third.client.balances().await, json!([0, 0, 0, 30]));
    app.grant(&third.user_id, "BONUS", 40).await;
    assert_eq!(third.client.balances().await, json!([0, 10, 0, 0]));
    assert_eq!(third.client.unlock("paid", "key", 30).await.status, 402);

    let later_order = third.client.order("pack").await;
    app.sandbox("pay", &later_order, json!({"transactionId": "u"})).await;
    third.client.unlock("paid", "key", 30).await.ok();

    // Changing the phone frees the old one, but renews nothing and sheds no debt.
    let other_phone = "13900139000";
    let proof = json!({"phone": other_phone, "code": app.code(other_phone).await});
    third.client.post("/v1/me/logins/phone", proof).await.is(204);
    let fourth = app.sign_in(&app.anonymous, PHONE).await.client;
    assert_eq!(free_views(&fourth).await, 0);
    app.sandbox("refund", &later_order, json!({"transactionId": "u"})).await;
    assert_eq!(fourth.balances().await, json!([0, 0, 0, 0]), "an open account keeps its own debt");
    third.client.delete("/v1/me").await.is(202);
    assert_eq!(fourth.balances().await, json!([0, 0, 0, 20]));
    fourth.delete("/v1/me").await.is(202);
    app.audit().await;

    app.advance(TimeDelta::days(180)).await;
    assert_eq!(free_views(&app.sign_in(&app.anonymous, PHONE).await.client).await, 3);
}

#[tokio::test]
async fn an_open_dispute_freezes_the_same_persons_next_account_until_it_closes() {
    let app = App::start().await;
    app.import(vec![json!({"id": "paid", "access": "COINS", "coinPrice": 30})]).await;
    app.sell_coins("pack", 30).await;
    let first = app.sign_in(&app.anonymous, PHONE).await.client;
    let order = first.order("pack").await;
    app.sandbox("pay", &order, json!({})).await;
    app.sandbox("dispute", &order, json!({"status": "needs_response"})).await;
    first.delete("/v1/me?confirm=true").await.is(202);

    let second = app.sign_in(&app.anonymous, PHONE).await;
    app.grant(&second.user_id, "BONUS", 30).await;
    assert_eq!(second.client.wallet().await["isFrozen"], true);
    assert_eq!(second.client.unlock("paid", "key", 30).await.problem(), (403, "WALLET_FROZEN"));

    app.sandbox("dispute", &order, json!({"status": "won"})).await;
    second.client.unlock("paid", "key", 30).await.ok();
}
