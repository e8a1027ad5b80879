//! Matinee's payments agree with Stripe's, and an event that is not understood is never acknowledged.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use matinee_base::metrics::{Metric, measured};
use matinee_providers::signature;
use matinee_tests::{App, Mock, pick};
use serde_json::{Value, json};

use crate::checkout::{shop, status, stripe_at};

fn kinds(report: &Value) -> Value {
    let mut counts = BTreeMap::<&str, u64>::new();
    for difference in report["differences"].as_array().unwrap() {
        *counts.entry(difference["kind"].as_str().unwrap()).or_default() += 1;
    }
    json!(counts)
}

/// Returns the reply's status, and how often the alarm's metric was counted.
async fn send(app: &App, body: &str) -> (u64, u64) {
    let config = stripe_at("http://127.0.0.1:9");
    let edit = |event: &mut Value| {
        event["body"] = body.into();
        event["headers"]["stripe-signature"] =
            signature::sign("whsec_test", body.as_bytes(), app.now()).into();
    };
    let variables = [("MATINEE_PAYMENTS_CONFIG", &*config)];
    let (reply, measures) = measured(app.invoke_sample("payment-callback", &variables, edit)).await;
    let alarms = measures.get(&Metric::PaymentsNeedAttention).copied().unwrap_or(0);
    (reply["statusCode"].as_u64().unwrap(), alarms)
}

fn event(kind: &str, object: Value) -> String {
    json!({"id": "evt_1", "type": kind, "data": {"object": object}}).to_string()
}

#[tokio::test]
async fn the_daily_comparison_mends_every_lost_callback_across_pages() {
    let (app, ann) = shop().await;
    let lost = json!({"loseCallback": true});
    let mut heard = Vec::new();
    for _ in 0..3 {
        let order = ann.order("pack").await;
        app.sandbox("pay", &order, json!({})).await;
        heard.push(order);
    }
    for _ in 0..55 {
        app.sandbox("pay", &ann.order("pack").await, lost.clone()).await;
    }
    let underpaid = json!({"loseCallback": true, "amountMinor": 100});
    app.sandbox("pay", &ann.order("pack").await, underpaid).await;
    app.sandbox("refund", &heard[0], lost.clone()).await;
    app.sandbox("dispute", &heard[1], lost).await;

    app.advance(TimeDelta::days(2)).await;
    let (report, measures) = measured(app.invoke_sample("stripe-reconcile", &[], |_| {})).await;
    assert_eq!(pick(&report, &["payments", "refunds", "disputes"]), json!([59, 1, 1]));
    assert_eq!(kinds(&report), json!({"GRANTED": 55, "FLAGGED": 1, "TAKEN_BACK": 1, "UPDATED": 1}));
    assert!(measures[&Metric::PaymentsNeedAttention] >= 58);
    assert_eq!(pick(&ann.wallet().await, &["coins", "isFrozen"]), json!([57 * 110, true]));

    // A dispute closes long after the day of its payment was compared.
    app.advance(TimeDelta::days(70)).await;
    app.sandbox("dispute", &heard[1], json!({"status": "lost", "loseCallback": true})).await;
    assert_eq!(kinds(&app.run("stripe-reconcile").await), json!({"TAKEN_BACK": 1}));
    assert_eq!(pick(&ann.wallet().await, &["coins", "isFrozen"]), json!([56 * 110, false]));
    app.run("stripe-reconcile").await;
    let counts = app.admin.column("/v1/admin/reconciliations", "differenceCount").await;
    assert_eq!(counts, json!([0, 1, 58]));
    app.audit().await;
}

#[tokio::test]
async fn a_payment_that_stripe_does_not_have_is_flagged_and_an_outage_is_reported() {
    let (app, ann) = shop().await;
    let order = ann.order("pack").await;
    let session = json!({
        "metadata": {"matinee_order": order}, "payment_status": "paid", "payment_intent": "pi_forged",
        "amount_total": 499, "currency": "usd",
    });
    assert_eq!(send(&app, &event("checkout.session.completed", session)).await, (200, 0));

    let stripe = Mock::start().await;
    stripe.answer(500, "");
    let mut environment = app.stack.direct.clone();
    environment.0.insert("MATINEE_PAYMENTS_CONFIG".to_owned(), stripe_at(&stripe.url));
    let function = &app.stack.lambdas.get("stripe-reconcile").unwrap().function;
    let job = function.start(environment, app.stack.clock.clone()).unwrap();
    let nothing = serde_json::value::to_raw_value(&json!({})).unwrap();
    assert!(job.invoke(&nothing, "test").await.is_err());
    assert_eq!(app.admin.column("/v1/admin/reconciliations", "isComplete").await, json!([false]));

    let report = app.run("stripe-reconcile").await;
    let difference = pick(&report["differences"][0], &["transactionId", "userId", "flag"]);
    assert_eq!(difference, json!(["pi_forged", "ann", "NOT_AT_PROVIDER"]));
    assert_eq!(app.admin.column("/v1/admin/payments", "flag").await, json!(["NOT_AT_PROVIDER"]));
}

#[tokio::test]
async fn an_event_about_money_that_cannot_be_understood_is_an_error_and_an_alarm() {
    let (app, ann) = shop().await;
    let order = ann.order("pack").await;
    let ours = json!({"matinee_order": order});
    for unreadable in [
        "{".to_owned(),
        json!({"type": "charge.refunded"}).to_string(),
        event("checkout.session.completed", json!({"metadata": ours, "payment_status": "paid"})),
        event("charge.refunded", json!({"payment_intent": "pi_1", "refunded": false})),
        event("charge.dispute.closed", json!({"payment_intent": "pi_1", "status": "new"})),
    ] {
        assert_eq!(send(&app, &unreadable).await, (422, 1), "{unreadable}");
    }
    for not_ours in [
        event("customer.created", json!({})),
        event("checkout.session.completed", json!({"metadata": {}, "payment_status": "paid"})),
    ] {
        assert_eq!(send(&app, &not_ours).await, (200, 0), "{not_ours}");
    }

    // A bank debit outlasts the checkout's day, and then fails.
    let debit = json!({"metadata": ours, "payment_status": "unpaid"});
    send(&app, &event("checkout.session.completed", debit.clone())).await;
    app.advance(TimeDelta::days(3)).await;
    assert_eq!(status(&ann, &order).await, "PENDING");
    send(&app, &event("checkout.session.async_payment_failed", debit)).await;
    assert_eq!(status(&ann, &order).await, "EXPIRED");

    let refunded = ann.order("pack").await;
    app.sandbox("pay", &refunded, json!({"transactionId": "pi_2"})).await;
    app.sandbox("refund", &refunded, json!({})).await;
    let failed = event("refund.failed", json!({"payment_intent": "pi_2", "status": "failed"}));
    assert_eq!(send(&app, &failed).await, (200, 1));
    assert_eq!(app.admin.column("/v1/admin/payments", "flag").await, json!(["REFUND_FAILED"]));
}
