//! Experiments, and the reports on them, on revenue and on dramas.

use chrono::{DateTime, TimeDelta, Utc};
use futures::{StreamExt, stream};
use matinee_domain::conversion::bucket;
use matinee_tests::{App, Client, ids, merged, pick, text_of};
use serde_json::{Value, json};

fn variants() -> Value {
    json!([
        {"key": "A", "percent": 50, "productIds": ["month"], "defaultProductId": "month"},
        {
            "key": "B", "percent": 50, "productIds": ["year", "month"], "defaultProductId": "month", "skinKey": "gold",
            "uiConfig": {"backgroundImage": "https://images.example/gold.png", "badgeStyles": {"HOT": {"color": "#fff"}}},
            "badges": [{"productId": "year", "badgeType": "HOT", "badgeText": "Best value"}],
        },
    ])
}

async fn start(app: &App, id: &str) {
    app.admin
        .put(&format!("/v1/admin/experiments/{id}"), json!({"variants": variants()}))
        .await
        .ok();
    app.admin.post(&format!("/v1/admin/experiments/{id}/publish"), json!({})).await.ok();
}

/// With the experiment `e` running.
async fn shop() -> App {
    let app = App::start().await;
    app.sell("month", json!({"vipDays": 30})).await;
    app.sell("year", json!({"vipDays": 365, "amountMinor": 4_000, "currency": "EUR"})).await;
    app.sell_coins("pack", 5_000).await;
    start(&app, "e").await;
    app
}

fn users_in(key: &str) -> impl Iterator<Item = String> {
    (0..)
        .map(|number| format!("u{number}"))
        .filter(move |user| (bucket("e", user) < 5_000) == (key == "A"))
}

async fn members(app: &App, key: &str, count: usize) -> Vec<Client> {
    stream::iter(users_in(key).take(count))
        .then(async |user| app.member(&user).await)
        .collect()
        .await
}

async fn send(viewer: &Client, events: &[(&str, &str)]) {
    let events = events.iter().map(|(id, kind)| json!({"eventId": id, "type": kind, "experimentId": "e", "productId": (*kind == "PRODUCT_SHOWN").then_some("month")}));
    viewer.post("/v1/experiment-events", json!({"events": Vec::from_iter(events)})).await.is(202);
}

async fn order(viewer: &Client, fields: Value) -> String {
    text_of(
        &viewer.post("/v1/orders", merged(json!({"productId": "month"}), fields)).await.is(201)["id"],
    )
}

async fn pay(app: &App, act: &str, order: &str) {
    app.sandbox(act, order, json!({"transactionId": order})).await;
}

async fn report(app: &App, path: &str) -> Value {
    app.drain().await;
    app.admin.get(&format!("/v1/admin/{path}")).await.ok()
}

#[tokio::test]
async fn a_viewer_sees_only_their_variant_and_orders_only_in_it() {
    let app = shop().await;
    let (ann, bob) = (&members(&app, "A", 1).await[0], &members(&app, "B", 1).await[0]);
    let (plain, gold) = (ann.get("/v1/products").await.ok(), bob.get("/v1/products").await.ok());
    assert_eq!(
        pick(&plain, &["experimentId", "variant", "skinKey", "defaultProductId"]),
        json!(["e", "A", null, "month"])
    );
    assert!(
        ids(&plain) == ["month"]
            && ["year", "gold"].iter().all(|word| !plain.to_string().contains(word))
    );
    assert_eq!(
        pick(&gold, &["variant", "skinKey", "defaultProductId", "uiConfig"]),
        json!(["B", "gold", "month", variants()[1]["uiConfig"]])
    );
    assert_eq!(
        json!([
            pick(&gold["items"][0], &["id", "badgeType", "badgeText"]),
            gold["otherItems"][0]["id"]
        ]),
        json!([["year", "HOT", "Best value"], "pack"])
    );
    let outside = app.anonymous.get("/v1/products").await.ok();
    assert!(ids(&outside) == ["month"] && outside["experimentId"].is_null());

    let wrong = json!({"productId": "year", "experimentId": "e", "experimentVariant": "B", "sessionId": " "});
    assert_eq!(
        ann.post("/v1/orders", wrong).await.faulty_fields(),
        ["experimentVariant", "productId", "sessionId"]
    );
    let right = json!({"productId": "month", "experimentId": "e", "sessionId": "s"});
    let placed = ann.post_with_key("/v1/orders", "key", right.clone()).await.is(201);
    let foreign = json!({"events": [{"eventId": "1", "type": "PRODUCT_SHOWN", "experimentId": "e", "productId": "year"}]});
    assert_eq!(
        ann.post("/v1/experiment-events", foreign).await.faulty_fields(),
        ["events[0].productId"]
    );

    start(&app, "later").await;
    assert_eq!(ann.post("/v1/orders", right.clone()).await.faulty_fields(), ["experimentId"]);
    assert_eq!(ann.post_with_key("/v1/orders", "key", right).await.is(201), placed);
    send(ann, &[("late", "CARD_SHOWN")]).await;
    pay(&app, "pay", &text_of(&placed["id"])).await;
    let control = &report(&app, "experiments/e/report").await["variants"][0];
    assert_eq!(
        json!([
            placed["experimentVariant"],
            control["ordersPaid"]["times"],
            control["cardShown"]["times"]
        ]),
        json!(["A", 1, 0])
    );
    assert!(
        report(&app, "experiments/later/report").await["variants"]
            .as_array()
            .unwrap()
            .iter()
            .all(|one| one["exposed"] == 0)
    );

    app.admin.post("/v1/admin/experiments/later/retire", json!({})).await.ok();
    assert_eq!(ids(&ann.get("/v1/products").await.ok()).len(), 3);
}

#[tokio::test]
async fn one_experiment_runs_at_a_time_and_its_split_is_fixed() {
    let app = shop().await;
    let changed = |place: usize, field: &str, value: Value| {
        let mut variants = variants();
        variants[place][field] = value;
        json!({"variants": variants})
    };
    for (fields, field) in [
        (changed(0, "percent", json!(40)), "variants"),
        (changed(0, "percent", json!(50.001)), "variants[0].percent"),
        (changed(1, "key", json!("A")), "variants"),
        (changed(0, "defaultProductId", json!("year")), "variants[0].defaultProductId"),
        (
            changed(0, "uiConfig", json!({"backgroundImage": "javascript:1"})),
            "variants[0].uiConfig.backgroundImage",
        ),
        (changed(0, "uiConfig", json!({"size": 1e200})), "variants[0].uiConfig"),
    ] {
        assert_eq!(
            app.admin.put("/v1/admin/experiments/bad", fields).await.faulty_fields(),
            [field]
        );
    }
    app.admin
        .put("/v1/admin/experiments/bad", changed(0, "productIds", json!(["month", "none"])))
        .await
        .ok();
    assert_eq!(
        app.admin.post("/v1/admin/experiments/bad/publish", json!({})).await.faulty_fields(),
        ["variants[0].productIds"]
    );

    let mut stored = app.admin.get("/v1/admin/experiments/e").await.ok();
    stored["title"] = "Renamed".into();
    let mut stored = app.admin.put("/v1/admin/experiments/e", stored).await.ok();
    stored["variants"][0]["percent"] = json!(50.0);
    app.admin.put("/v1/admin/experiments/e", stored.clone()).await.ok();
    (stored["variants"][0]["percent"], stored["variants"][1]["percent"]) =
        (json!(30.5), json!(69.5));
    assert_eq!(
        app.admin.put("/v1/admin/experiments/e", stored).await.problem(),
        (409, "EXPERIMENT_PUBLISHED")
    );

    futures::future::join_all(["r1", "r2", "r3", "r4"].map(|id| start(&app, id))).await;
    let all = app.admin.list_all("/v1/admin/experiments").await;
    let with = |status: &str| {
        Vec::from_iter(
            all.iter().filter(|one| one["status"] == status).map(|one| one["id"].clone()),
        )
    };
    assert_eq!(
        (with("ACTIVE"), with("RETIRED").len()),
        (vec![app.viewer("ann").get("/v1/products").await.ok()["experimentId"].clone()], 4)
    );
    assert_eq!(
        app.admin.post("/v1/admin/experiments/e/publish", json!({})).await.problem(),
        (409, "EXPERIMENT_RETIRED")
    );
}

#[tokio::test]
async fn the_report_counts_people_times_and_money_once_through_repeats_and_faults() {
    let app = shop().await;
    let (control, other) = (members(&app, "A", 4).await, members(&app, "B", 3).await);
    app.fault(json!({"target": "DYNAMODB", "mode": "LOSE_REPLY", "operation": "TransactWriteItems", "count": 4})).await;
    for viewer in control.iter().chain(&other[..2]).chain(&control) {
        send(viewer, &[("1", "CARD_SHOWN"), ("1", "CARD_SHOWN"), ("2", "PRODUCT_SHOWN")]).await;
    }
    send(&control[0], &[("3", "CLOSED_WITHOUT_BUYING"), ("4", "CARD_SHOWN")]).await;
    app.drain().await;
    app.clear_fault("DYNAMODB").await;

    let named = |product| json!({"productId": product, "experimentId": "e", "sessionId": "s"});
    order(&control[1], named("month")).await;
    let mut orders = Vec::new();
    for (viewer, fields) in [
        (&control[0], named("month")),
        (&other[0], named("month")),
        (&other[0], named("month")),
        (&other[1], named("month")),
        (&other[2], named("year")),
        (&control[2], json!({})),
    ] {
        let id = orders.push_mut(order(viewer, fields).await);
        pay(&app, "pay", id).await;
        pay(&app, "pay", id).await;
    }
    app.drain().await;
    pay(&app, "refund", &orders[3]).await;

    let found = report(&app, "experiments/e/report").await;
    let counts = |variant: &Value| {
        let pairs = [
            "cardShown",
            "productShown",
            "closedWithoutBuying",
            "ordersCreated",
            "ordersPaid",
            "ordersRefunded",
        ]
        .map(|what| format!("{}/{}", variant[what]["people"], variant[what]["times"]));
        format!("{} {} {}", variant["exposed"], pairs.join(" "), variant["conversion"])
    };
    assert_eq!(
        [0, 1].map(|place| counts(&found["variants"][place])),
        ["4 4/5 4/4 1/1 2/2 1/1 0/0 0.25", "3 2/2 2/2 0/0 3/4 3/4 1/1 1.0"]
    );
    let [euros, dollars] = &found["variants"][1]["revenue"].as_array().unwrap()[..] else {
        panic!("{found}")
    };
    assert_eq!(
        json!([
            euros["currency"],
            euros["netMinor"],
            dollars["netMinor"],
            found["variants"][0]["revenue"][1]["perExposedMinor"]
        ]),
        json!(["EUR", 4_000, 998, 124.75])
    );
    assert!(dollars["difference"].is_null(), "there are too few buyers to compare");
    assert_eq!(
        found["variants"][1]["shownByProduct"],
        json!({"month": {"people": 2, "times": 2}, "year": {"people": 0, "times": 0}})
    );

    let csv = text_of(&report(&app, "experiments/e/report?format=CSV").await);
    assert!(
        csv.lines().count() == 5
            && csv
                .lines()
                .last()
                .unwrap()
                .starts_with("B,50.0,3,2,2,2,2,0,0,3,4,3,4,1,1,1.0,0.75,"),
        "{csv}"
    );
}

#[tokio::test]
async fn a_report_costs_the_same_after_many_events_and_sees_a_lopsided_split() {
    let (app, mut costs) = (shop().await, Vec::new());
    let names = Vec::from_iter((0..50).map(|number| number.to_string()));
    let events = Vec::from_iter(names.iter().map(|id| (&**id, "CARD_SHOWN")));
    for (viewers, alarm) in [(1, false), (100, true)] {
        stream::iter(users_in("B").take(viewers))
            .for_each_concurrent(4, async |user| send(&app.viewer(&user), &events).await)
            .await;
        app.drain().await;
        let (found, calls) =
            app.calls_during(app.admin.get("/v1/admin/experiments/e/report")).await;
        assert_eq!(
            json!([
                found.body["variants"][1]["cardShown"]["times"],
                found.body["sampleRatioAlarm"]
            ]),
            json!([50 * viewers, alarm])
        );
        costs.push(calls.len());
    }
    assert_eq!(costs, [9, 9]);
}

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
    let (ann, guest, bob) = (
        app.sign_in(&app.anonymous, "13900001001").await,
        app.guest().await.client,
        app.member("bob").await,
    );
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
            [0, 1, 2, 119].map(|place| pick(&steps["items"][place], &["reached", "unlocked"])),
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

#[tokio::test]
async fn a_persons_export_has_their_experiments_guides_and_what_they_bought_as_a_guest() {
    let app = shop().await;
    let guide =
        json!({"scene": "HOME", "title": "Watch everything", "productId": "month", "dailyCap": 2});
    app.admin.put("/v1/admin/payment-guides/welcome", guide).await.ok();
    let ann = app.sign_in(&app.anonymous, "13900001001").await.client;
    let shown = ann.get("/v1/payment-guides/HOME").await.ok();
    let impression = json!({"configId": "welcome", "contentVersion": shown["contentVersion"]});
    ann.post("/v1/payment-guides/HOME/impressions", impression).await.ok();
    send(&ann, &[("1", "CARD_SHOWN")]).await;

    let guest = app.guest().await;
    let bought = order(&guest.client, json!({"experimentId": "e", "sessionId": "s"})).await;
    pay(&app, "pay", &bought).await;
    app.drain().await;
    app.sign_in(&guest.client, "13900001001").await;
    app.drain().await;

    let records = ann.list_all("/v1/me/export").await;
    let column = |kind: &str, pointer: &str| {
        let of_kind = records.iter().filter(|record| record["kind"] == kind);
        Value::from_iter(of_kind.map(|record| record.pointer(pointer).cloned().unwrap_or_default()))
    };
    assert_eq!(column("GUIDE_IMPRESSIONS", "/data/timesThatDay"), json!([1]));
    assert_eq!(column("EXPERIMENT", "/guestId"), json!([null, guest.user_id]));
    assert_eq!(column("MERGED_GUEST", "/data/id"), json!([guest.user_id]));
    assert_eq!(column("WALLET", "/guestId"), json!([null, guest.user_id]));
    assert_eq!(column("ORDER", "/data/id"), json!([bought]));
    for kind in ["PAYMENT", "PAYMENT_CALLBACK"] {
        assert_eq!(column(kind, "/data/transactionId"), json!([bought]), "{kind}");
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
