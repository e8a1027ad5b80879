//! Refunds and disputes take back what was bought, and no order of steps turns them into a gain.

use chrono::TimeDelta;
use matinee_tests::{App, Client, pick};
use serde_json::{Value, json};

use crate::checkout::{shop, status};

async fn buy(app: &App, viewer: &Client, product: &str) -> String {
    let order = viewer.order(product).await;
    assert_eq!(app.sandbox("pay", &order, json!({})).await, "GRANTED");
    order
}

async fn transfer(viewer: &Client, key: &str) -> Value {
    viewer.post_with_key("/v1/wallet/transfers", key, json!({})).await.ok()
}

#[tokio::test]
async fn a_refund_around_a_transfer_never_turns_bonus_coins_into_paid_ones() {
    let app = App::start().await;
    app.sell_coins("pack", 300).await;
    app.publish("d", json!({"coinPrice": 300}), 2).await;
    for (name, has_spent_before, earns_afterwards) in
        [("ann", false, false), ("bob", true, false), ("cat", false, true)]
    {
        let viewer = app.member(name).await;
        if has_spent_before {
            buy(&app, &viewer, "pack").await;
            viewer.unlock("d-2", "k", 300).await.ok();
        }
        if !earns_afterwards {
            app.grant(name, "BONUS", 300).await;
        }
        let order = buy(&app, &viewer, "pack").await;
        assert_eq!(transfer(&viewer, "there").await["coins"], 300);
        app.sandbox("refund", &order, json!({})).await;
        if earns_afterwards {
            app.grant(name, "BONUS", 300).await;
        }
        viewer.post_with_key("/v1/wallet/reclaim", "back", json!({})).await.ok();
        assert_eq!(viewer.balances().await, json!([0, 300, 0, 0]), "{name}");

        buy(&app, &viewer, "pack").await;
        assert_eq!(transfer(&viewer, "again").await["coins"], 300, "{name}");
    }
    app.audit().await;
}

#[tokio::test]
async fn a_part_refund_takes_back_its_share_of_coins_days_and_revenue() {
    let app = App::start().await;
    app.stop_clock(app.now()).await;
    let goods = json!({"amountMinor": 1000, "coins": 100, "bonusCoins": 10, "vipDays": 30});
    app.sell("bundle", goods).await;
    let ann = app.member("ann").await;
    let order = buy(&app, &ann, "bundle").await;

    assert_eq!(app.sandbox("refund", &order, json!({"amountMinor": 500})).await, "TAKEN_BACK");
    assert_eq!(ann.balances().await, json!([50, 5, 0, 0]));
    assert_eq!(ann.wallet().await["vipUntil"], json!(app.now() + TimeDelta::days(15)));
    app.sandbox("refund", &order, json!({"amountMinor": 490})).await;
    assert_eq!(pick(&ann.wallet().await, &["coins", "isVip"]), json!([1, false]));
    let shown = ann.get(&format!("/v1/orders/{order}")).await.ok();
    assert_eq!(pick(&shown, &["status", "refundedMinor"]), json!(["PAID", 990]));
    app.drain().await;
    let revenue = app.admin.get("/v1/admin/revenue").await.ok().to_string();
    assert!(revenue.contains("990"), "{revenue}");

    app.sandbox("refund", &order, json!({})).await;
    assert_eq!(status(&ann, &order).await, "REFUNDED");
    assert_eq!(ann.balances().await, json!([0, 0, 0, 0]));
    app.audit().await;
}

#[tokio::test]
async fn an_open_dispute_freezes_the_coins_until_it_closes() {
    let (app, ann) = shop().await;
    app.publish("d", json!({"coinPrice": 30}), 3).await;
    let dispute = async |order: &str, status: &str| {
        app.sandbox("dispute", order, json!({"status": status})).await
    };
    let won = buy(&app, &ann, "pack").await;
    let lost = buy(&app, &ann, "pack").await;
    for order in [&won, &won, &lost] {
        dispute(order, "needs_response").await;
    }
    assert_eq!(ann.unlock("d-2", "k", 30).await.problem(), (403, "WALLET_FROZEN"));
    let entering = ann.post_with_key("/v1/wallet/transfers", "t", json!({})).await;
    assert_eq!(entering.problem(), (403, "WALLET_FROZEN"));

    dispute(&won, "won").await;
    assert_eq!(ann.wallet().await["isFrozen"], true);
    assert_eq!(dispute(&lost, "lost").await, "TAKEN_BACK");
    // The event that opens the dispute may arrive last.
    dispute(&won, "needs_response").await;
    ann.unlock("d-2", "k", 30).await.ok();
    assert_eq!(ann.balances().await, json!([80, 0, 0, 0]));

    assert_eq!(dispute(&lost, "won").await, "FLAGGED");
    assert_eq!(app.admin.column("/v1/admin/payments", "flag").await, json!(["DISPUTE_REVERSED"]));
}

#[tokio::test]
async fn a_payment_for_a_guest_whose_account_was_then_deleted_waits_for_its_refund() {
    let (app, _) = shop().await;
    app.sign_in(&app.anonymous, "+8613800138000").await;
    let guest = app.guest().await.client;
    let order = guest.order("pack").await;
    let account = app.sign_in(&guest, "+8613800138000").await.client;
    app.drain().await;
    account.delete("/v1/me").await.is(202);
    assert_eq!(app.sandbox("pay", &order, json!({})).await, "FLAGGED");
    assert_eq!(app.admin.column("/v1/admin/payments", "flag").await, json!(["UNKNOWN_USER"]));
}

#[tokio::test]
async fn a_test_card_gives_a_few_bonus_coins_and_no_revenue_even_across_guests() {
    let (app, ann) = shop().await;
    let payments = json!({"sandboxPurchasesPerUser": 2, "sandboxTesters": ["ann"]});
    app.configure(json!({"payments": payments})).await;
    let try_thrice = async |viewer: &Client| {
        let mut outcomes = Vec::new();
        for _ in 0..3 {
            let order = viewer.order("pack").await;
            outcomes.push(app.sandbox("pay", &order, json!({"livemode": false})).await);
        }
        outcomes
    };
    assert_eq!(try_thrice(&ann).await, ["GRANTED"; 3]);
    assert_eq!(ann.balances().await, json!([0, 330, 0, 0]));

    let member = app.sign_in(&app.anonymous, "+8613800138000").await.client;
    assert_eq!(try_thrice(&member).await, ["GRANTED", "GRANTED", "FLAGGED"]);
    let guest = app.guest().await.client;
    app.sell("pack", json!({"coins": 100, "bonusCoins": 10, "vipDays": 30})).await;
    try_thrice(&guest).await;
    assert_eq!(guest.wallet().await["isVip"], true);
    app.sign_in(&guest, "+8613800138000").await;
    app.audit().await;
    assert_eq!(member.balances().await, json!([0, 220, 0, 0]));
    assert_eq!(member.wallet().await["isVip"], false);
    let revenue = app.admin.get("/v1/admin/revenue").await.ok().to_string();
    assert!(!revenue.contains("USD"), "{revenue}");
}
