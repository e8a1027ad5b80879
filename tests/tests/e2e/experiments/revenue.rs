//! The reports on revenue, and a drama's funnel.

use chrono::{DateTime, TimeDelta, Utc};
use matinee_tests::{App, pick, text_of};
use serde_json::{Value, json};

use super::{members, order, pay, report, shop, users_in};

#[tokio::test]
async fn revenue_is_by_day_page_and_drama_and_its_csv_runs_no_formula() {
    let app = shop().await;
    app.publish("baker", json!({}), 2).await;
    let ann = app.member("ann").await;
    let refunded = order(&ann, json!({"sourcePage": "播放页", "videoId": "baker-2"})).await;
    pay(&app, "pay", &refunded).await;
    pay(
        &app,
        "pay",
        &order(&ann, json!({"sourcePage": "=cmd|'/c calc'!A1,\"x\"", "productId": "year"})).await,
    )
    .await;
    app.advance(TimeDelta::hours(12)).await;
    pay(&app, "pay", &order(&ann, json!({"sourcePage": "播放页", "videoId": "baker-2"})).await)
        .await;
    pay(&app, "refund", &refunded).await;
    order(&ann, json!({"sourcePage": "UNPAID"})).await;

    let rows = async |query: &str| {
        Value::from_iter(
            report(&app, &format!("revenue?{query}")).await["items"]
                .as_array()
                .unwrap()
                .iter()
                .map(|row| pick(row, &["key", "currency", "payments", "netMinor"])),
        )
    };
    assert_eq!(
        rows("").await,
        json!([
            ["2030-05-01", "EUR", 1, 4_000],
            ["2030-05-01", "USD", 1, 0],
            ["2030-05-02", "USD", 1, 499]
        ])
    );
    assert_eq!(rows("by=DRAMA").await, json!([["", "EUR", 1, 4_000], ["baker", "USD", 2, 499]]));
    assert_eq!(
        rows("by=SOURCE_PAGE&from=2030-05-02&to=2030-05-02").await,
        json!([["播放页", "USD", 1, 499]])
    );
    assert_eq!(rows("to=2030-05-01").await.as_array().unwrap().len(), 2);
    let csv = app
        .admin
        .request(reqwest::Method::GET, "/v1/admin/revenue?by=SOURCE_PAGE&format=csv")
        .send()
        .await
        .unwrap()
        .bytes()
        .await
        .unwrap();
    assert_eq!(
        str::from_utf8(&csv).unwrap(),
        "\u{FEFF}key,currency,payments,refunds,grossMinor,refundedMinor,netMinor\n\"'=cmd|'/c calc'!A1,\"\"x\"\"\",EUR,1,0,4000,0,4000\n播放页,USD,2,1,998,499,499\n"
    );
    for (query, field) in
        [("from=2030-06-01", "from"), ("from=2020-01-01", "from"), ("to=-262143-01-01", "to")]
    {
        assert_eq!(
            app.admin.get(&format!("/v1/admin/revenue?{query}")).await.faulty_fields(),
            [field]
        );
    }
}

#[tokio::test]
async fn the_funnel_counts_each_viewer_once_for_an_episode() {
    let app = App::start().await;
    app.publish("d", json!({"coinPrice": 1}), 120).await;
    let ann = app.sign_in(&app.anonymous, "13900001001").await;
    let guest = app.guest().await.client;
    let bob = app.member("bob").await;
    ann.client.watch(&["d-1", "d-1", "d-2"], 1_000).await;
    guest.act(&[("VIEW", "d-1"), ("VIEW", "d-3"), ("LIKE", "d-120")]).await;
    app.grant(&ann.user_id, "PAID", 1).await;
    app.grant("bob", "PAID", 119).await;
    for key in ["one", "one", "two"] {
        ann.client.unlock("d-2", key, 1).await.ok();
    }
    bob.post_with_key("/v1/dramas/d/unlock", "all", json!({"expectedCoins": 119})).await.ok();
    let funnel = async || {
        let steps = report(&app, "dramas/d/funnel").await;
        Value::from_iter(
            [0, 1, 2, 119].map(|index| pick(&steps["items"][index], &["reached", "unlocked"])),
        )
    };
    assert_eq!(funnel().await, json!([[2, 0], [1, 2], [1, 1], [0, 1]]));

    app.sign_in(&guest, "13900001001").await;
    assert!(bob.delete("/v1/me").await.status < 300);
    assert_eq!(funnel().await, json!([[1, 0], [1, 2], [1, 1], [0, 1]]));
    assert!(!app.dump(&["conversion"]).await.concat().contains("bob"));
    assert!(text_of(&report(&app, "dramas/d/funnel?format=CSV").await).contains("\n2,d-2,1,2\n"));
}

#[tokio::test]
async fn a_refund_that_is_heard_of_before_its_payment_is_counted_with_it() {
    let app = shop().await;
    let placed =
        order(&members(&app, "A", 1).await[0], json!({"experimentId": "e", "sessionId": "s"}))
            .await;
    for act in ["refund", "pay"] {
        pay(&app, act, &placed).await;
    }
    assert_eq!(
        pick(&report(&app, "revenue").await["items"][0], &["payments", "refunds", "netMinor"]),
        json!([1, 1, 0])
    );
    assert_eq!(
        report(&app, "experiments/e/report").await["variants"][0]["ordersRefunded"]["times"],
        1
    );
}

#[tokio::test]
async fn todays_revenue_stays_visible_when_the_time_zone_moves_westwards() {
    let app = shop().await;
    let ann = app.member("ann").await;
    pay(&app, "pay", &order(&ann, json!({})).await).await;
    app.drain().await;
    app.configure(json!({"timeZone": "America/Los_Angeles"})).await;
    pay(&app, "pay", &order(&ann, json!({})).await).await;
    for (query, key) in [
        ("", "2030-04-30"),
        ("from=2030-04-30&to=2030-04-30", "2030-04-30"),
        ("by=SOURCE_PAGE", "UNKNOWN"),
    ] {
        let found = report(&app, &format!("revenue?{query}")).await;
        assert_eq!(pick(&found["items"][0], &["key", "netMinor"]), json!([key, 998]), "{query}");
    }
}

/// Has RevenueCat report one week of a subscription to `month`. Period 0 is a free trial.
async fn report_period(app: &App, user: &str, ordered_at: DateTime<Utc>, period: i64) {
    let began = ordered_at + TimeDelta::days(7 * period);
    let is_trial = period == 0;
    let event = json!({
        "id": format!("{user}-{period}"), "type": if is_trial { "INITIAL_PURCHASE" } else { "RENEWAL" },
        "transaction_id": format!("{user}-{period}"), "original_transaction_id": format!("{user}-0"),
        "app_user_id": user, "product_id": "month", "environment": "PRODUCTION",
        "period_type": if is_trial { "TRIAL" } else { "NORMAL" },
        "price_in_purchased_currency": if is_trial { 0.0 } else { 4.99 }, "currency": "USD",
        "purchased_at_ms": began.timestamp_millis(), "event_timestamp_ms": began.timestamp_millis(),
        "expiration_at_ms": (began + TimeDelta::days(7)).timestamp_millis(),
    });
    let config =
        json!({"revenueCat": {"apiKey": "sk", "webhookAuthorization": "Bearer hook"}}).to_string();
    let edit = |request: &mut Value| {
        request["rawPath"] = "/v1/callbacks/revenuecat".into();
        request["headers"]["authorization"] = "Bearer hook".into();
        request["body"] = json!({"event": event}).to_string().into();
    };
    let reply = app
        .invoke_sample("payment-callback", &[("MATINEE_PAYMENTS_CONFIG", config.as_str())], edit)
        .await;
    assert_eq!(reply["statusCode"], 200, "{reply}");
    app.drain().await;
}

#[tokio::test]
async fn renewals_count_under_the_first_order_in_whatever_order_they_are_heard() {
    let app = shop().await;
    app.publish("baker", json!({}), 1).await;
    for (key, periods) in [("A", [0, 1, 2, 1]), ("B", [2, 1, 0, 2])] {
        let user = users_in(key).next().unwrap();
        let fields = json!({
            "channel": "STORE", "experimentId": "e", "sessionId": "s", "sourcePage": "PLAYER", "videoId": "baker-1",
        });
        order(&app.member(&user).await, fields).await;
        let ordered_at = app.now();
        app.advance(TimeDelta::days(15)).await;
        for period in periods {
            report_period(&app, &user, ordered_at, period).await;
        }
    }

    let found = report(&app, "experiments/e/report").await;
    for variant in found["variants"].as_array().unwrap() {
        assert_eq!(variant["ordersPaid"], json!({"people": 1, "times": 2}), "{variant}");
        assert_eq!(variant["revenue"][0]["netMinor"], 998, "{variant}");
    }
    for (by, key) in [("SOURCE_PAGE", "PLAYER"), ("DRAMA", "baker")] {
        let rows = report(&app, &format!("revenue?by={by}&from=2030-05-01")).await["items"].clone();
        let rows =
            rows.as_array().unwrap().iter().map(|row| pick(row, &["key", "payments", "netMinor"]));
        assert_eq!(Value::from_iter(rows), json!([[key, 4, 1_996]]));
    }
}

#[tokio::test]
async fn revenue_loses_a_part_refund_has_no_test_payment_and_dates_a_late_one_when_it_was_paid() {
    let app = shop().await;
    let ann = members(&app, "A", 1).await.remove(0);
    let named = json!({"experimentId": "e", "sessionId": "s"});
    let refunded = order(&ann, named.clone()).await;
    app.sandbox("pay", &refunded, json!({})).await;
    app.drain().await;
    app.sandbox("refund", &refunded, json!({"amountMinor": 100})).await;
    app.sandbox("pay", &order(&ann, named.clone()).await, json!({"livemode": false})).await;
    let late = order(&ann, named).await;
    app.sandbox("pay", &late, json!({"loseCallback": true})).await;
    app.advance(TimeDelta::days(2)).await;
    ann.post("/v1/purchases/sync", json!({})).await.ok();

    let figures = async || {
        let revenue = report(&app, "revenue").await;
        let rows = revenue["items"].as_array().unwrap().iter();
        let days = Value::from_iter(
            rows.map(|row| pick(row, &["key", "payments", "refunds", "netMinor"])),
        );
        let experiment = report(&app, "experiments/e/report").await;
        json!([days, experiment["variants"][0]["revenue"][0]["netMinor"]])
    };
    assert_eq!(figures().await, json!([[["2030-05-01", 2, 1, 898]], 898]));
    app.sandbox("refund", &refunded, json!({})).await;
    assert_eq!(figures().await, json!([[["2030-05-01", 2, 1, 499]], 499]));
}
