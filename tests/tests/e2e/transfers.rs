//! Taking coins to the reference partner and back.

use matinee_tests::{App, Client, Reply, pick};
use serde_json::{Value, json};

async fn with_coins() -> (App, Client) {
    let app = App::start().await;
    let ann = app.member("ann").await;
    app.grant("ann", "PAID", 100).await;
    app.grant("ann", "BONUS", 7).await;
    (app, ann)
}

async fn enter(viewer: &Client, key: &str) -> Reply {
    viewer.post_with_key("/v1/wallet/transfers", key, json!({})).await
}

async fn reclaim(viewer: &Client, key: &str) -> Value {
    let wallet = viewer.post_with_key("/v1/wallet/reclaim", key, json!({})).await.ok();
    pick(&wallet, &["paidCoins", "remainderMinor", "transferPending"])
}

/// Entering makes two calls to the partner, and the deposit is the second.
async fn fail_deposit(app: &App, mode: &str) {
    app.fault(json!({"target": "PARTNER", "mode": mode, "skip": 1})).await;
}

#[tokio::test]
async fn paid_coins_go_over_and_what_is_left_comes_back_with_its_remainder() {
    let (app, ann) = with_coins().await;
    let first = enter(&ann, "a").await.ok();
    assert_eq!(pick(&first, &["status", "coins", "amountMinor"]), json!(["COMPLETED", 100, 1_000]));
    assert!(first["url"].is_string());
    assert_eq!(enter(&ann, "a").await.ok(), first);
    assert_eq!(
        (ann.balances().await, app.partner_balance("ann").await),
        (json!([0, 7, 0, 0]), 1_000)
    );

    app.set_partner_balance("ann", 437).await;
    assert_eq!(reclaim(&ann, "b").await, json!([43, 7, false]));
    app.set_partner_balance("ann", 5).await;
    // The amount is 43 coins with 7 left over, plus the 5 that is reclaimed first.
    enter(&ann, "c").await.ok();
    assert_eq!(reclaim(&ann, "d").await, json!([44, 2, false]));
    let log = app.admin.column("/v1/admin/users/ann/transfers", "direction").await;
    assert_eq!(
        log,
        json!(["FROM_PARTNER", "TO_PARTNER", "FROM_PARTNER", "FROM_PARTNER", "TO_PARTNER"])
    );
    app.audit().await;
}

#[tokio::test]
async fn an_unknown_outcome_stays_held_until_the_partner_says_how_it_ended() {
    for (mode, paid, at_partner, status) in
        [("LOSE_REPLY", 0, 1_000, "COMPLETED"), ("DOWN", 100, 0, "CANCELLED")]
    {
        let (app, ann) = with_coins().await;
        fail_deposit(&app, mode).await;
        assert_eq!(enter(&ann, "a").await.is(202)["status"], "PENDING");
        assert_eq!(enter(&ann, "b").await.problem(), (409, "TRANSFER_PENDING"));
        app.advance(chrono::TimeDelta::days(30)).await;
        assert_eq!(app.reconcile().await, json!({"resolved": 0, "stillPending": 1}));
        assert_eq!(ann.balances().await, json!([0, 7, 100, 0]));

        app.clear_fault("PARTNER").await;
        assert_eq!(app.reconcile().await, json!({"resolved": 1, "stillPending": 0}));
        assert_eq!(enter(&ann, "a").await.ok()["status"], status);
        assert_eq!(
            (ann.balances().await, app.partner_balance("ann").await),
            (json!([paid, 7, 0, 0]), at_partner)
        );
        app.audit().await;
    }
}

#[tokio::test]
async fn a_withdrawal_whose_reply_is_lost_still_arrives_once() {
    let (app, ann) = with_coins().await;
    enter(&ann, "a").await.ok();
    app.fault(json!({"target": "PARTNER", "mode": "LOSE_REPLY"})).await;
    assert_eq!(reclaim(&ann, "b").await, json!([0, 0, true]));
    assert_eq!(app.partner_balance("ann").await, 0);
    app.clear_fault("PARTNER").await;
    let (_, reclaimed) = tokio::join!(app.reconcile(), reclaim(&ann, "b"));
    assert_eq!(reclaimed, json!([100, 0, false]));
}

#[tokio::test]
async fn a_partner_that_never_answers_is_not_waited_for() {
    let (app, ann) = with_coins().await;
    app.fault(json!({"target": "PARTNER", "mode": "HANG"})).await;
    assert_eq!(enter(&ann, "a").await.status, 503);
    assert_eq!(ann.balances().await, json!([100, 7, 0, 0]));
}

#[tokio::test]
async fn it_is_off_without_a_partner_and_for_guests() {
    let (app, ann) = with_coins().await;
    let token = format!("Bearer {}", ann.token.as_ref().unwrap());
    let edit = |event: &mut Value| event["headers"]["authorization"] = token.into();
    let reply = app.invoke_sample("wallet-transfer", &[("MATINEE_PARTNER_CONFIG", "")], edit).await;
    assert!(reply["body"].as_str().unwrap().contains("TRANSFERS_OFF"), "{reply}");
    assert_eq!(enter(&app.guest().await.client, "a").await.status, 403);
}

#[tokio::test]
async fn a_double_tap_does_not_take_back_its_own_deposit() {
    let (app, ann) = with_coins().await;
    let write = "TransactWriteItems";
    app.fault(json!({"target": "DYNAMODB", "mode": "HANG", "operation": write, "count": 1})).await;
    let overtake = async {
        app.until_called(matinee::local::fault_proxy::Target::Dynamodb, write, 1).await;
        let reply = enter(&ann, "a").await;
        app.clear_fault("DYNAMODB").await;
        reply
    };
    let ((slow, fast), _) =
        app.calls_during(async { tokio::join!(enter(&ann, "a"), overtake) }).await;
    assert_eq!(slow.ok(), fast.ok());
    assert_eq!(app.partner_balance("ann").await, 1_000);
}
