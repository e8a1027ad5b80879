//! The App Store and Google Play, through a mock of RevenueCat.

use chrono::{DateTime, TimeDelta, Utc};
use matinee_tests::{App, Client, Mock, NOON, merged, pick};
use serde_json::{Value, json};

pub struct Store {
    pub app: App,
    pub ann: Client,
    pub revenuecat: Mock,
}

pub fn day(number: i64) -> DateTime<Utc> {
    NOON.parse::<DateTime<Utc>>().unwrap() + TimeDelta::days(number)
}

/// An event about ann's subscription, which was paid for on one day and runs until another.
pub fn vip(kind: &str, transaction: &str, [from, until, said]: [i64; 3]) -> Value {
    json!({
        "id": format!("{kind}-{transaction}"), "type": kind, "transaction_id": transaction,
        "app_user_id": "ann", "product_id": "vip:monthly", "environment": "PRODUCTION",
        "price_in_purchased_currency": 1200, "currency": "JPY",
        "purchased_at_ms": day(from).timestamp_millis(),
        "expiration_at_ms": day(until).timestamp_millis(),
        "event_timestamp_ms": day(said).timestamp_millis(),
    })
}

pub fn pack(transaction: &str) -> Value {
    let event = vip("NON_RENEWING_PURCHASE", transaction, [0; 3]);
    merged(event, json!({"product_id": "pack", "expiration_at_ms": null}))
}

pub fn refund(event: Value, said: i64) -> Value {
    merged(
        event,
        json!({"type": "CANCELLATION", "cancel_reason": "CUSTOMER_SUPPORT", "event_timestamp_ms": day(said).timestamp_millis()}),
    )
}

/// An event about a subscription that began in the previous system, where its user had another id.
fn renewal(transaction: &str, days: [i64; 3]) -> Value {
    let ids =
        json!({"app_user_id": "$RCAnonymousID:1", "original_transaction_id": "2000000123456789"});
    merged(vip("RENEWAL", transaction, days), ids)
}

impl Store {
    pub async fn open() -> Self {
        let app = App::start().await;
        app.sell_coins("pack", 100).await;
        app.sell("vip", json!({"vipDays": 1})).await;
        Self { ann: app.member("ann").await, app, revenuecat: Mock::start().await }
    }

    /// Returns the body of an endpoint's reply, or a job's report.
    pub async fn invoke(&self, function: &str, edit: impl FnOnce(&mut Value)) -> Value {
        let config = json!({"revenueCat": {"apiKey": "sk", "webhookAuthorization": "Bearer hook", "endpoint": self.revenuecat.url}});
        let variables = [("MATINEE_PAYMENTS_CONFIG", &*config.to_string())];
        let reply = self.app.invoke_sample(function, &variables, edit).await;
        reply["body"].as_str().map_or(reply.clone(), |body| serde_json::from_str(body).unwrap())
    }

    /// Makes the mock of RevenueCat show this subscriber from now on.
    pub fn show(&self, subscriber: Value) {
        let now = self.app.now().timestamp_millis();
        self.revenuecat.answer(200, json!({"request_date_ms": now, "subscriber": subscriber}));
    }

    pub async fn sync(&self, viewer: &Client) -> Value {
        let token = format!("Bearer {}", viewer.token.as_ref().unwrap());
        self.invoke("purchase-sync", |event| event["headers"]["authorization"] = token.into()).await
    }

    pub async fn post(&self, authorization: &str, event: Value) -> Value {
        let edit = |request: &mut Value| {
            request["rawPath"] = "/v1/callbacks/revenuecat".into();
            request["headers"]["authorization"] = authorization.into();
            request["body"] = json!({"event": event}).to_string().into();
        };
        self.invoke("payment-callback", edit).await
    }

    pub async fn hear(&self, event: Value) -> Value {
        self.post("Bearer hook", event).await["outcome"].clone()
    }

    pub async fn vip_until(&self) -> Value {
        self.ann.wallet().await["vipUntil"].clone()
    }
}

#[tokio::test]
async fn a_subscription_follows_the_stores_dates_in_whatever_order_they_come() {
    let store = Store::open().await;
    assert_eq!(
        store.post("Bearer guess", vip("INITIAL_PURCHASE", "t1", [0, 30, 0])).await["code"],
        "SIGNATURE_INVALID"
    );
    assert_eq!(store.vip_until().await, Value::Null);
    assert_eq!(store.hear(vip("RENEWAL", "t2", [30, 60, 30])).await, "GRANTED");
    store.hear(vip("INITIAL_PURCHASE", "t1", [0, 30, 0])).await;
    store.hear(vip("CANCELLATION", "t2", [30, 60, 31])).await;
    assert_eq!(store.vip_until().await, json!(day(60)));
    let payments = store.app.admin.list_all("/v1/admin/payments?transactionId=t2").await;
    assert_eq!(payments[0]["price"], json!({"amountMinor": 1200, "currency": "JPY"}));

    store.hear(refund(vip("", "t2", [30, 60, 0]), 32)).await;
    store.hear(vip("RENEWAL", "t2", [30, 60, 30])).await;
    assert_eq!(store.vip_until().await, json!(day(30)));
    store.hear(vip("EXPIRATION", "t1", [0, 10, 33])).await;
    store.hear(vip("INITIAL_PURCHASE", "t1", [0, 30, 0])).await;
    assert_eq!(store.vip_until().await, json!(day(10)));
}

#[tokio::test]
async fn a_pack_is_granted_once_with_or_without_an_order() {
    let store = Store::open().await;
    let ann = &store.ann;
    let request = json!({"productId": "pack", "channel": "STORE", "sourcePage": "PLAYER"});
    ann.post("/v1/orders", request).await.is(201);
    let (first, second) = tokio::join!(store.hear(pack("t1")), store.hear(pack("t1")));
    assert_ne!(first, second);
    assert_eq!(store.hear(pack("t2")).await, "GRANTED");
    assert_eq!(
        pick(&ann.list_all("/v1/orders").await[0], &["status", "transactionId"]),
        json!(["PAID", "t1"])
    );
    assert_eq!(ann.balances().await, json!([200, 0, 0, 0]));

    store.hear(refund(pack("t3"), 1)).await;
    store.hear(pack("t3")).await;
    assert_eq!(store.hear(merged(pack("t4"), json!({"product_id": "unknown"}))).await, "FLAGGED");
    assert_eq!(store.hear(merged(pack("t5"), json!({"app_user_id": "nobody"}))).await, "FLAGGED");
    assert_eq!(ann.balances().await, json!([200, 0, 0, 0]));
    store.app.audit().await;
}

#[tokio::test]
async fn app_reviews_purchase_gives_bonus_coins_unless_that_is_turned_off() {
    let store = Store::open().await;
    let tried = |transaction| merged(pack(transaction), json!({"environment": "SANDBOX"}));
    assert_eq!(store.hear(tried("t1")).await, "GRANTED");
    store.app.configure(json!({"payments": {"grantSandboxPurchases": false}})).await;
    assert_eq!(store.hear(tried("t2")).await, "FLAGGED");
    assert_eq!(store.ann.balances().await, json!([0, 100, 0, 0]));
}

#[tokio::test]
async fn a_subscription_moves_with_the_stores_account() {
    let store = Store::open().await;
    let bob = store.app.member("bob").await;
    store.hear(vip("INITIAL_PURCHASE", "t1", [0, 30, 0])).await;
    store.hear(pack("t2")).await;
    let moved = json!({"id": "m", "type": "TRANSFER", "transferred_from": ["ann"], "transferred_to": ["bob"], "event_timestamp_ms": day(1).timestamp_millis()});
    for event in [moved.clone(), moved, vip("INITIAL_PURCHASE", "t1", [0, 30, 0])] {
        store.hear(event).await;
    }
    assert_eq!(pick(&store.ann.wallet().await, &["coins", "vipUntil"]), json!([100, null]));
    assert_eq!(pick(&bob.wallet().await, &["coins", "vipUntil"]), json!([0, day(30)]));
}

#[tokio::test]
async fn a_sync_restores_what_is_missing() {
    let store = Store::open().await;
    store.hear(pack("t1")).await;
    let bought = |id: &str| json!({"store_transaction_id": id, "purchase_date": day(0), "is_sandbox": false});
    let subscriber = json!({
        "non_subscriptions": {"pack": [bought("t1"), bought("t2")]},
        "subscriptions": {"vip": merged(bought("t3"), json!({"expires_date": day(30)}))},
    });
    store.show(subscriber);
    for granted in [2, 0] {
        let synced = store.sync(&store.ann).await;
        assert_eq!(
            pick(&synced, &["granted", "coins", "vipUntil"]),
            json!([granted, 200, day(30)])
        );
    }
    assert_eq!(store.revenuecat.take()[0].uri.path(), "/v1/subscribers/ann");
}

#[tokio::test]
async fn moves_that_are_heard_of_out_of_order_end_with_the_last_holder() {
    let store = Store::open().await;
    let bob = store.app.member("bob").await;
    let cat = store.app.member("cat").await;
    store.hear(vip("INITIAL_PURCHASE", "t1", [0, 30, 0])).await;
    for (from, to, said) in [("bob", "cat", 2), ("ann", "bob", 1)] {
        store.hear(json!({"type": "TRANSFER", "transferred_from": [from], "transferred_to": [to], "event_timestamp_ms": day(said).timestamp_millis()})).await;
    }
    for (viewer, is_vip) in [(&store.ann, false), (&bob, false), (&cat, true)] {
        assert_eq!(viewer.wallet().await["isVip"], is_vip);
    }
}

#[tokio::test]
async fn a_grace_period_stands_and_bought_days_follow_it() {
    let store = Store::open().await;
    store.app.sell("month", json!({"vipDays": 30})).await;
    store.hear(vip("INITIAL_PURCHASE", "t1", [0, 30, 0])).await;
    store.app.set_clock(day(10)).await;
    store.app.sandbox("pay", &store.ann.order("month").await, json!({})).await;

    store.app.set_clock(day(45)).await;
    let grace = json!({"grace_period_expiration_at_ms": day(46).timestamp_millis()});
    store.hear(merged(vip("BILLING_ISSUE", "t1", [0, 30, 30]), grace)).await;
    store
        .hear(merged(
            vip("CANCELLATION", "t1", [0, 30, 31]),
            json!({"cancel_reason": "BILLING_ERROR"}),
        ))
        .await;
    assert_eq!(store.vip_until().await, json!(day(76)));
}

#[tokio::test]
async fn a_trial_at_no_cost_gives_no_coin_that_could_be_transferred() {
    let store = Store::open().await;
    store.hear(merged(pack("t1"), json!({"price_in_purchased_currency": 0}))).await;
    assert_eq!(store.ann.balances().await, json!([0, 100, 0, 0]));
}

#[tokio::test]
async fn a_renewal_finds_an_imported_subscriber_by_the_original_transaction() {
    let store = Store::open().await;
    assert_eq!(store.hear(renewal("early", [-20, 10, 0])).await, "FLAGGED");

    let file = format!(
        "userId,vipUntil,originalTransactionId\nann,{},2000000123456789\n",
        day(10).to_rfc3339()
    );
    store.app.load("entitlements", &file, &[]).await.ok();
    assert_eq!(store.vip_until().await, json!(day(10)));
    assert_eq!(store.hear(renewal("next", [10, 40, 10])).await, "GRANTED");
    assert_eq!(store.vip_until().await, json!(day(40)));

    assert!(store.app.load("entitlements", &file, &[]).await.ok().contains("1 unchanged"));
    let exported = store.app.export("entitlements").await;
    assert_eq!(exported.lines().nth(1), Some("ann,2030-06-10T04:00:00Z,2000000123456789,"));
}

#[tokio::test]
async fn purchases_from_before_the_move_are_in_the_opening_balance_and_give_nothing_again() {
    let store = Store::open().await;
    store.app.load("balances", "userId,paidCoins\nann,100\n", &[]).await.ok();

    let bought = |id, on| merged(pack(id), json!({"purchased_at_ms": day(on).timestamp_millis()}));
    let days = merged(bought("old-days", -1), json!({"product_id": "vip"}));
    for old in [bought("old-pack", -1), days] {
        assert_eq!(store.hear(old).await, "RECORDED");
    }
    assert_eq!(store.hear(bought("new-pack", 1)).await, "GRANTED");
    assert_eq!(pick(&store.ann.wallet().await, &["coins", "vipUntil"]), json!([200, null]));
}
