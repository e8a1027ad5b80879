//! What a store's purchase grants follows from all that is known of it, in any order of events.

use matinee_tests::{merged, pick};
use serde_json::{Value, json};

use crate::store_purchases::{Store, day, pack, vip};

/// Sells a subscription that gives 100 coins with each period, and a dearer plan that gives 250.
async fn store_with_plans() -> Store {
    let store = Store::open().await;
    store.app.sell("vip", json!({"vipDays": 30, "coins": 100})).await;
    store.app.sell("gold", json!({"vipDays": 7, "coins": 250})).await;
    store
}

fn orders_of(events: &[Value]) -> Vec<Vec<Value>> {
    if events.is_empty() {
        return vec![Vec::new()];
    }
    let mut orders = Vec::new();
    for place in 0..events.len() {
        let mut rest = events.to_vec();
        let first = rest.remove(place);
        orders
            .extend(orders_of(&rest).into_iter().map(|tail| [vec![first.clone()], tail].concat()));
    }
    orders
}

/// Sends the events in every order, and then again, each time for a new viewer. Expects the paid
/// coins, the bonus coins and the end of VIP.
async fn in_every_order(store: &Store, name: &str, events: &[Value], expected: Value) {
    for (number, order) in orders_of(events).into_iter().enumerate() {
        let user = format!("{name}-{number}");
        let viewer = store.app.member(&user).await;
        for event in order.iter().chain(&order) {
            let mut event = merged(event.clone(), json!({"app_user_id": user}));
            for field in ["transaction_id", "original_transaction_id"] {
                if let Some(id) = event[field].as_str() {
                    event[field] = format!("{user}-{id}").into();
                }
            }
            assert!(store.hear(event).await.is_string());
        }
        let held = pick(&viewer.wallet().await, &["paidCoins", "bonusCoins", "vipUntil"]);
        assert_eq!(held, expected, "{name}: {order:?}");
    }
}

fn free(event: Value) -> Value {
    merged(event, json!({"price_in_purchased_currency": 0}))
}

#[tokio::test]
async fn only_a_purchase_that_was_paid_for_gives_paid_coins() {
    let store = store_with_plans().await;
    let bought = vip("INITIAL_PURCHASE", "t", [0, 30, 0]);
    let cancelled = free(vip("CANCELLATION", "t", [0, 30, 1]));
    let with = |fields: Value| [&bought, &cancelled].map(|one| merged(one.clone(), fields.clone()));
    let promotion = json!({"store": "PROMOTIONAL", "product_id": "rc_promo_vip_monthly"});
    let unconfirmed =
        [vip("TEMPORARY_ENTITLEMENT_GRANT", "t", [0, 1, 0]), vip("EXPIRATION", "t", [0, 1, 1])];
    for (name, events, expected) in [
        ("paid", with(json!({})), json!([100, 0, day(30)])),
        ("trial", with(json!({"period_type": "TRIAL"})).map(free), json!([0, 100, day(30)])),
        ("offer", with(json!({})).map(free), json!([0, 100, day(30)])),
        ("family", with(json!({"is_family_share": true})), json!([0, 0, day(30)])),
        ("promotion", with(promotion), json!([0, 0, day(30)])),
        ("test-store", with(json!({"store": "TEST_STORE"})), json!([0, 0, null])),
        ("unconfirmed", unconfirmed, json!([0, 0, null])),
    ] {
        in_every_order(&store, name, &events, expected).await;
    }
    store.app.audit().await;
}

#[tokio::test]
async fn a_change_of_plan_ends_the_old_period_and_gives_its_coins_once() {
    let store = store_with_plans().await;
    let of =
        |subscription: &str, event| merged(event, json!({"original_transaction_id": subscription}));
    let gold = |event| merged(event, json!({"product_id": "gold"}));
    let first = of("t1", vip("INITIAL_PURCHASE", "t1", [0, 30, 0]));
    let change = of("t1", vip("PRODUCT_CHANGE", "t1", [0, 30, 10]));

    let apple = [first.clone(), of("t1", gold(vip("RENEWAL", "t2", [10, 17, 10])))];
    in_every_order(&store, "apple", &apple, json!([250, 0, day(17)])).await;
    let replacement = of("t2", gold(free(vip("INITIAL_PURCHASE", "t2", [10, 17, 10]))));
    let google = [first.clone(), change.clone(), replacement];
    in_every_order(&store, "google", &google, json!([100, 0, day(17)])).await;
    let downgrade = merged(change.clone(), json!({"new_product_id": "basic"}));
    let beside =
        [first.clone(), downgrade, of("t2", gold(vip("INITIAL_PURCHASE", "t2", [10, 17, 10])))];
    in_every_order(&store, "beside", &beside, json!([350, 0, day(30)])).await;
    let deferred = [first, change, of("t1", gold(vip("RENEWAL", "t2", [30, 37, 30])))];
    in_every_order(&store, "deferred", &deferred, json!([350, 0, day(37)])).await;
    store.app.audit().await;
}

#[tokio::test]
async fn bought_days_wait_behind_each_renewal_even_one_whose_callback_is_lost() {
    let store = Store::open().await;
    store.app.sell("month", json!({"vipDays": 30})).await;
    store.hear(vip("INITIAL_PURCHASE", "t1", [0, 30, 0])).await;
    store.app.set_clock(day(10)).await;
    store.app.sandbox("pay", &store.ann.order("month").await, json!({})).await;
    assert_eq!(store.invoke("subscription-check", |_| {}).await["checked"], 0);

    store.app.set_clock(day(30)).await;
    let renewed =
        json!({"store_transaction_id": 2, "purchase_date": day(30), "expires_date": day(60)});
    store.show(json!({"subscriptions": {"vip:monthly": renewed}}));
    assert_eq!(store.invoke("subscription-check", |_| {}).await["granted"], 1);
    assert_eq!(store.vip_until().await, json!(day(90)));
    assert_eq!(store.invoke("subscription-check", |_| {}).await["checked"], 0);
}

#[tokio::test]
async fn a_sync_moves_vip_to_its_holder_and_finds_a_refund() {
    let store = store_with_plans().await;
    let bob = store.app.member("bob").await;
    store.hear(vip("INITIAL_PURCHASE", "t1", [0, 30, 0])).await;
    store.app.set_clock(day(1)).await;
    let held =
        json!({"store_transaction_id": "t1", "purchase_date": day(0), "expires_date": day(30)});
    store.show(json!({"subscriptions": {"vip": held}}));
    assert_eq!(pick(&store.sync(&bob).await, &["coins", "vipUntil"]), json!([0, day(30)]));
    assert_eq!(pick(&store.ann.wallet().await, &["coins", "vipUntil"]), json!([100, null]));

    store.show(json!({"subscriptions": {"vip": merged(held, json!({"refunded_at": day(1)}))}}));
    assert_eq!(pick(&store.sync(&bob).await, &["takenBack", "vipUntil"]), json!([1, null]));
    assert_eq!(store.ann.wallet().await["coins"], 0);
}

#[tokio::test]
async fn an_unreadable_purchase_is_an_error_and_testers_have_a_lifetime_cap() {
    let store = Store::open().await;
    for fields in [json!({"transaction_id": null}), json!({"expiration_at_ms": "soon"})] {
        let reply = store.post("Bearer hook", merged(pack("t"), fields)).await;
        assert_eq!(pick(&reply, &["status", "code"]), json!([422, "EVENT_NOT_UNDERSTOOD"]));
    }
    assert_eq!(store.hear(json!({"type": "TEST"})).await, "IGNORED");
    let bob = store.app.member("bob").await;
    let bought = |id: &str, on: Value| json!({"store_transaction_id": id, "purchase_date": on});
    let packs = [bought("b1", json!("yesterday")), bought("b2", json!(day(0)))];
    store.show(json!({"non_subscriptions": {"pack": packs}}));
    assert_eq!(store.sync(&bob).await["code"], "EVENT_NOT_UNDERSTOOD");
    assert_eq!(bob.wallet().await["coins"], 100);

    for number in 0..12 {
        store.hear(merged(pack(&format!("t{number}")), json!({"environment": "SANDBOX"}))).await;
    }
    assert_eq!(store.ann.balances().await, json!([0, 1_000, 0, 0]));
}
