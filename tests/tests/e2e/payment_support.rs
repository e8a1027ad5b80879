//! What support can find, repair and grant when a viewer says "I paid and got nothing".

use chrono::{DateTime, TimeDelta, Utc};
use matinee_tests::{App, pick, text_of};
use serde_json::json;

use crate::checkout::{shop, status};

const PHONE: &str = "+8613800138000";

#[tokio::test]
async fn support_finds_a_merged_guests_lost_payment_by_either_id() {
    let (app, _) = shop().await;
    let support = app.service_key("support").await;
    let account = app.sign_in(&app.anonymous, PHONE).await.user_id;
    let guest = app.guest().await;
    let order = guest.client.order("pack").await;
    app.sandbox("pay", &guest.client.order("pack").await, json!({})).await;
    app.sandbox("pay", &order, json!({"transactionId": "pi_lost", "loseCallback": true})).await;
    let search = async |id: &str| support.get(&format!("/v1/admin/purchase-search?q={id}")).await;
    assert_eq!(search("pi_lost").await.ok()["userId"], guest.user_id);

    // Later guests, who bought nothing, do not push the buyer out of the account's records.
    app.sign_in(&guest.client, PHONE).await;
    for _ in 0..2 {
        app.drain().await;
        app.sign_in(&app.guest().await.client, PHONE).await;
    }
    app.drain().await;
    for id in [&*order, "pi_lost"] {
        let found = search(id).await.ok();
        assert_eq!((&found["userId"], &found["order"]["id"]), (&json!(account), &json!(order)));
    }
    assert_eq!(search("..%2Fcharges").await.status, 404);

    let synced = support.post(&format!("/v1/admin/users/{account}/purchase-sync"), json!({})).await;
    assert_eq!(pick(&synced.ok(), &["granted", "coins"]), json!([1, 220]));
    assert_eq!(search(&order).await.ok()["payment"]["transactionId"], "pi_lost");
    for (list, length) in [
        (format!("users/{account}/orders"), 2),
        (format!("payments?userId={account}"), 2),
        (format!("payment-callbacks?userId={account}"), 1),
    ] {
        let owners = support.column(&format!("/v1/admin/{list}"), "userId").await;
        assert_eq!(owners, json!(vec![&guest.user_id; length]), "{list}");
    }
}

#[tokio::test]
async fn a_sync_dates_a_payment_when_it_was_paid_and_names_one_that_needs_a_refund() {
    let (app, ann) = shop().await;
    app.sell("week", json!({"vipDays": 7})).await;
    let paid_at: DateTime<Utc> = "2030-05-01T05:00:00Z".parse().unwrap();
    app.stop_clock(paid_at).await;
    let late = ann.order("week").await;
    let short = ann.order("pack").await;
    let abandoned = ann.order("pack").await;
    app.sandbox("pay", &late, json!({"loseCallback": true})).await;
    app.sandbox("pay", &short, json!({"amountMinor": 100, "loseCallback": true})).await;

    let now = paid_at + TimeDelta::days(2);
    app.stop_clock(now).await;
    assert_eq!(status(&ann, &abandoned).await, "EXPIRED");
    let synced = ann.post("/v1/purchases/sync", json!({})).await.ok();
    assert_eq!(pick(&synced, &["granted", "vipUntil"]), json!([1, now + TimeDelta::days(7)]));
    assert_eq!(synced["flagged"][0]["flag"], "WRONG_PRICE");
    let order = ann.get(&format!("/v1/orders/{late}")).await.ok();
    assert_eq!(pick(&order, &["status", "paidAt"]), json!(["PAID", paid_at]));

    let resolve = format!("/v1/admin/payments/{}/resolve", text_of(&synced["flagged"][0]["id"]));
    app.admin.post(&resolve, json!({"reason": "Refunded by bank transfer"})).await.ok();
    assert_eq!(ann.post("/v1/purchases/sync", json!({})).await.ok()["flagged"], json!([]));
    assert_eq!(app.admin.column("/v1/admin/payments", "flag").await, json!([]));

    assert_eq!(app.sandbox("pay", &abandoned, json!({})).await, "GRANTED");
    assert_eq!(status(&ann, &abandoned).await, "PAID");
}

#[tokio::test]
async fn support_grants_up_to_a_daily_ceiling() {
    let app = App::start().await;
    let ann = app.member("ann").await;
    let support = app.service_key("support").await;
    let grant = async |key: &str, amount: u64| {
        let body = json!({"amount": amount, "kind": "PAID", "reason": "Sorry"});
        support.post_with_key("/v1/admin/users/ann/coins", key, body).await
    };
    assert_eq!(grant("huge", 1_000_000_000_000).await.problem(), (403, "GRANT_LIMIT_REACHED"));
    let (first, second) = tokio::join!(grant("a", 6_000), grant("b", 6_000));
    assert_eq!(first.status + second.status, 200 + 403);
    for _ in 0..2 {
        grant("rest", 4_000).await.ok();
    }
    assert_eq!(grant("more", 1).await.status, 403);
    let years = json!({"days": 3_000, "reason": "Sorry"});
    assert_eq!(support.post_with_key("/v1/admin/users/ann/vip", "v", years).await.status, 403);

    app.advance(TimeDelta::days(1)).await;
    app.configure(json!({"grants": {"supportCoinsPerDay": 20_000, "adminCoinsPerDay": 5}})).await;
    grant("tomorrow", 20_000).await.ok();
    let body = json!({"amount": 6, "kind": "BONUS", "reason": "Sorry"});
    assert_eq!(app.admin.post_with_key("/v1/admin/users/ann/coins", "k", body).await.status, 403);
    assert_eq!(ann.wallet().await["coins"], 30_000);
}
