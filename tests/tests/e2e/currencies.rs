//! Amounts are in ISO 4217's minor units everywhere, and are converted only in calls to and from Stripe.

use matinee_tests::{App, Mock, merged};
use serde_json::{Value, json};

use crate::checkout::{shop, stripe_at};

#[tokio::test]
async fn a_price_is_in_a_real_currency_and_warns_if_stripe_would_refuse_it() {
    let app = App::start().await;
    let table = app.anonymous.get("/v1/currencies").await.ok();
    let digits = |code: &str| {
        let listed = table["items"].as_array().unwrap().iter().find(|item| item["code"] == code);
        listed.map(|item| item["minorDigits"].as_u64().unwrap())
    };
    let listed = ["IDR", "HUF", "JPY", "ISK", "KWD", "RPH", "XAU", "HRK"].map(digits);
    assert_eq!(listed, [Some(2), Some(2), Some(0), Some(0), Some(3), None, None, None]);

    let save = async |price: Value| {
        let product = merged(json!({"title": "A pack", "coins": 10}), price);
        app.admin.put("/v1/admin/products/pack", product).await
    };
    for code in ["RPH", "XXX"] {
        let refused = save(json!({"amountMinor": 100, "currency": code})).await;
        assert_eq!(refused.faulty_fields(), ["currency"]);
    }
    assert_eq!(
        save(json!({"amountMinor": 50, "currency": "usd"})).await.ok()["warnings"],
        json!([])
    );
    let cheap = save(json!({"amountMinor": 29, "currency": "USD"})).await.ok();
    assert_eq!(
        cheap["warnings"],
        json!(["Stripe cannot charge USD 0.29: its minimum is USD 0.50."])
    );

    let refused = app.member("ann").await.post("/v1/orders", json!({"productId": "pack"})).await;
    assert_eq!(refused.problem(), (422, "CHECKOUT_REFUSED"));
    assert!(refused.body["detail"].as_str().unwrap().contains("amount_too_small"));
}

#[tokio::test]
async fn stripes_own_units_are_converted_both_ways() {
    let (app, ann) = shop().await;
    let stripe = Mock::start().await;
    let config = stripe_at(&stripe.url);
    let variables = [("MATINEE_PAYMENTS_CONFIG", &*config)];
    let as_ann = |event: &mut Value| {
        event["headers"]["authorization"] =
            format!("Bearer {}", ann.token.as_ref().unwrap()).into();
        event["headers"].as_object_mut().unwrap().remove("idempotency-key");
    };
    for (currency, ours, stripes) in [
        ("ISK", 500, 50_000),
        ("UGX", 4_000, 400_000),
        ("MGA", 500_000, 5_000),
        ("IDR", 1_500_000, 1_500_000),
    ] {
        let product = json!({"coins": 300, "amountMinor": ours, "currency": currency});
        app.sell("coins-300", product).await;
        stripe.answer(200, json!({"id": "cs_1", "url": "https://checkout.example/1"}));
        let reply = app.invoke_sample("orders", &variables, as_ann).await;
        let order: Value = serde_json::from_str(reply["body"].as_str().unwrap()).unwrap();
        let asked = stripe.take().pop().unwrap().body;
        assert!(asked.contains(&format!("%5Bunit_amount%5D={stripes}&")), "{currency}: {asked}");

        let session = json!({
            "metadata": {"matinee_order": order["id"]}, "payment_status": "paid",
            "payment_intent": {"id": currency}, "amount_total": stripes, "currency": currency.to_lowercase(),
        });
        stripe.answer(200, session);
        let synced = app.invoke_sample("purchase-sync", &variables, as_ann).await;
        assert!(
            synced["body"].as_str().unwrap().contains(r#""granted":1"#),
            "{currency}: {synced}"
        );
    }
}
