//! Grants, the statement, the audit, and a guest's wallet.

use aws_sdk_dynamodb::types::AttributeValue;
use matinee_store::StoreClients;
use matinee_tests::{App, merged, pick};
use serde_json::json;

const ADJUST: &str = "/v1/admin/users/ann/coins";

#[tokio::test]
async fn a_grant_is_made_once_for_its_key_and_shows_in_the_statement() {
    let app = App::start().await;
    let ann = app.member("ann").await;
    let grant = json!({"amount": 50, "kind": "PAID", "reason": "Outage"});
    let send = || app.admin.post_with_key(ADJUST, "k", grant.clone());
    let (first, second) = tokio::join!(send(), send());
    assert_eq!(first.ok(), second.ok());
    let other =
        app.admin.post_with_key(ADJUST, "k", merged(grant.clone(), json!({"amount": 51}))).await;
    assert_eq!(other.problem().1, "IDEMPOTENCY_KEY_REUSED");
    assert_eq!(app.admin.post(ADJUST, grant.clone()).await.faulty_fields(), ["Idempotency-Key"]);

    let deduct =
        |amount: u64| merged(grant.clone(), json!({"amount": amount, "direction": "DEDUCT"}));
    assert_eq!(
        app.admin.post_with_key(ADJUST, "d", deduct(51)).await.problem(),
        (402, "INSUFFICIENT_COINS")
    );
    app.admin.post_with_key(ADJUST, "d", deduct(20)).await.ok();
    let entries = ann.list_all("/v1/wallet/entries?limit=1").await;
    let entries = Vec::from_iter(
        entries.iter().map(|entry| pick(entry, &["kind", "amount", "coins", "reference"])),
    );
    assert_eq!(
        entries,
        [json!(["DEDUCTION", -20, 30, "Outage"]), json!(["GRANT", 50, 50, "Outage"])]
    );
    app.audit().await;
}

#[tokio::test]
async fn negative_fractional_and_overflowing_amounts_are_refused() {
    let app = App::start().await;
    let ann = app.member("ann").await;
    app.publish("d", json!({}), 2).await;
    for amount in [json!(-1), json!(1.5), json!(u64::MAX), json!(1e30), json!("5")] {
        let grant = json!({"amount": amount, "kind": "PAID", "reason": "r"});
        assert_eq!(app.admin.post_with_key(ADJUST, "k", grant).await.status, 400, "{amount}");
        let product = json!({"title": "t", "amountMinor": 1, "currency": "USD", "coins": amount});
        assert_eq!(app.admin.put("/v1/admin/products/p", product).await.status, 400, "{amount}");
        let unlock =
            ann.post_with_key("/v1/videos/d-2/unlock", "k", json!({"expectedCoins": amount})).await;
        assert!([400, 409].contains(&unlock.status), "{amount}: {unlock:?}");
    }
    assert_eq!(ann.balances().await, json!([0, 0, 0, 0]));
}

#[tokio::test]
async fn the_audit_finds_a_lost_entry() {
    let app = App::start().await;
    app.member("ann").await;
    app.grant("ann", "PAID", 10).await;
    app.audit().await;

    let dynamodb = app.engines().dynamodb().unwrap();
    let items = dynamodb.scan().table_name("matinee-ledger").send().await.unwrap().items.unwrap();
    let entry = items.iter().find(|item| format!("{item:?}").contains("A gift")).unwrap();
    let key = |name: &str| -> (String, AttributeValue) { (name.to_owned(), entry[name].clone()) };
    let delete = dynamodb.delete_item().table_name("matinee-ledger");
    delete.set_key(Some([key("pk"), key("sk")].into())).send().await.unwrap();
    let run = app.command(&["audit"]).await;
    let line = run.stdout.lines().find(|line| line.contains("ledger-audit")).unwrap();
    assert!(run.code != 0 && !line.contains(" 0 differing"), "{run:?}");
}

#[tokio::test]
async fn a_guests_coins_vip_unlocks_and_late_payment_reach_their_account_once() {
    let app = App::start().await;
    app.publish("d", json!({"vipIncluded": false}), 3).await;
    app.sell_coins("pack", 100).await;
    app.sell("vip", json!({"vipDays": 30})).await;
    let member = app.sign_in(&app.anonymous, "+8613800138000").await;
    app.grant(&member.user_id, "BONUS", 5).await;

    let guest = app.guest().await.client;
    let pack = guest.order("pack").await;
    let vip = guest.order("vip").await;
    let late = guest.order("pack").await;
    app.sandbox("pay", &pack, json!({})).await;
    app.sandbox("pay", &vip, json!({})).await;
    guest.unlock("d-2", "k", 30).await.ok();

    let heir = app.sign_in(&guest, "+8613800138000").await.client;
    // The first commit takes effect, but its reply is lost.
    app.fault(json!({"target": "DYNAMODB", "mode": "LOSE_REPLY", "operation": "TransactWriteItems", "containing": "matinee-ledger", "count": 1})).await;
    app.drain().await;
    assert_eq!(app.sandbox("pay", &late, json!({})).await, "GRANTED");
    assert_eq!(heir.balances().await, json!([170, 5, 0, 0]));
    assert_eq!(heir.wallet().await["isVip"], true);
    assert_eq!(heir.wallet().await["mergedGuestIds"].as_array().unwrap().len(), 1);
    assert_eq!((heir.play("d-2").await.status, heir.play("d-3").await.status), (200, 402));

    assert_eq!(app.sandbox("refund", &vip, json!({})).await, "TAKEN_BACK");
    assert_eq!(heir.wallet().await["isVip"], false);
    app.audit().await;
}

#[tokio::test]
async fn the_daily_audit_judges_a_wallet_that_changes_while_it_runs() {
    let app = App::start().await;
    app.member("ann").await;
    app.grant("ann", "BONUS", 1).await;
    let audit_during_grants = async || {
        let granting = async {
            loop {
                app.grant("ann", "BONUS", 1).await;
            }
        };
        tokio::select! {
            reply = app.admin.post("/_dev/run/ledger-daily", json!({})) => reply,
            () = granting => unreachable!(),
        }
    };
    assert_eq!(audit_during_grants().await.ok()["busy"], 0);

    // Another wallet is damaged, since the last grant may still be writing to the first.
    app.member("bob").await;
    app.grant("bob", "BONUS", 1).await;
    let text = |text: &str| AttributeValue::S(text.to_owned());
    let update = app.engines().dynamodb().unwrap().update_item().table_name("matinee-ledger");
    let update = update.key("pk", text("WALLET#bob")).key("sk", text("WALLET"));
    let update = update.update_expression("SET #value.pockets.PAID = :coins");
    let update = update.expression_attribute_names("#value", "value");
    let coins = AttributeValue::N("1000000".to_owned());
    update.expression_attribute_values(":coins", coins).send().await.unwrap();
    let granting = async {
        for _ in 0..20 {
            app.grant("bob", "BONUS", 1).await;
        }
    };
    let (reply, ()) = tokio::join!(app.admin.post("/_dev/run/ledger-daily", json!({})), granting);
    assert!(reply.status >= 500 && reply.body.to_string().contains("wallet bob"), "{reply:?}");
}
