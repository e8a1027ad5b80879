//! What a release stored, every later one opens whole.
//!
//! `fixtures/format-N-complete.jsonl` was written by the release that introduced format N. It holds
//! an example of every stored type, the bucket's files, a message of each type, and what the API
//! then answered. A later release may add to an item or an answer, and must keep all that was in it.
//! Never edit or remake a released fixture: a new format gets a new one.

mod fixture;
mod later_scenario;
mod open_reviews;
mod round_trip;
mod scenario;
mod stored_types;
mod writer;

use chrono::{DateTime, TimeDelta, Utc};
use matinee_base::variable;
use matinee_store::FORMAT;
use matinee_tests::{
    App, Mock,
    media::{addresses_in, fetch},
    pick, text_of,
};
use reqwest::Method;
use serde_json::{Value, json};

use self::fixture::Fixture;

const PHONE: &str = "+8613800138000";
const PASSWORD: &str = "a long enough password";

#[tokio::test]
async fn every_format_opens_whole_and_its_unfinished_work_carries_on() {
    for format in 1..=FORMAT {
        let fixture = Fixture::complete(format);
        let app = fixture.open().await;
        fixture.assert_replies_lose_nothing(&app).await;
        if format == 1 {
            Box::pin(an_avatar_address_shows_once_it_is_imported(&app)).await;
        }
        Box::pin(credentials_still_work(&app, fixture.facts())).await;
        Box::pin(files_are_served(&app, &fixture)).await;
        Box::pin(outbox_is_handled(&app, fixture.facts())).await;
        Box::pin(money_carries_on(&app, fixture.facts())).await;
        Box::pin(publishing_carries_on(&app, fixture.facts())).await;
        Box::pin(discovery_carries_on(&app)).await;
        if format == 1 {
            Box::pin(an_earlier_part_refund_is_not_taken_back(&app)).await;
            Box::pin(a_stored_subscription_is_checked_for_its_renewal(&app)).await;
        }
        app.audit().await;
    }
}

/// This fixture was written before the release, so its items lack fields that were added since.
#[tokio::test]
async fn the_earliest_items_of_format_1_open_whole() {
    let fixture = Fixture::read("format-1.jsonl");
    let facts = fixture.facts();
    let app = fixture.open().await;
    fixture.assert_replies_lose_nothing(&app).await;

    app.audit().await;
    assert_eq!(
        app.video("v").await["commentCount"],
        2,
        "the message that was in the outbox is handled"
    );
    sign_ins_still_work(&app, facts).await;
    let ann = app.viewer("ann");
    ann.play("d-2").await.ok();
    ann.unlock("d-2", "unlock", 30).await.ok();
    ann.unlock("d-3", "another", 30).await.ok();
    app.rebuild().await;
    assert!(ann.page(5).await.contains(&"v".to_owned()));
    app.audit().await;
}

/// The first release let a viewer give any address, so others are not sent there until the operator says so.
async fn an_avatar_address_shows_once_it_is_imported(app: &App) {
    let shown = async || app.anonymous.get("/v1/users/ann").await.ok()["avatarUrl"].clone();
    let ann = app.viewer("ann");
    let url = text_of(&ann.me().await["avatarUrl"]);
    ann.patch("/v1/me", json!({"avatarUrl": url})).await.ok();
    assert_eq!(shown().await, Value::Null);
    app.load("users", format!("id,avatarUrl\nann,{url}\n"), &[]).await.ok();
    assert_eq!(shown().await, url);
}

async fn sign_ins_still_work(app: &App, facts: &Value) {
    app.anonymous.post("/v1/auth/staff", json!({"id": "eda", "password": PASSWORD})).await.ok();
    app.client(&facts["serviceKey"]).get("/v1/admin/me").await.ok();
    app.anonymous
        .post("/v1/auth/refresh", json!({"refreshToken": facts["refreshToken"]}))
        .await
        .ok();
    assert_eq!(app.sign_in(&app.anonymous, PHONE).await.user_id, facts["phoneUserId"]);
}

async fn credentials_still_work(app: &App, facts: &Value) {
    let public_keys = text_of(&facts["publicKeys"]);
    for (function, token) in [("account-export", "accessToken"), ("settings-admin", "staffToken")] {
        let authorization = format!("Bearer {}", text_of(&facts[token]));
        let edit = |request: &mut Value| request["headers"]["authorization"] = authorization.into();
        let reply =
            app.invoke_sample(function, &[(variable::TOKEN_PUBLIC_KEYS, &public_keys)], edit).await;
        assert_eq!(reply["statusCode"], 200, "{token}: {reply}");
    }
    app.client(&facts["membersKey"]).get("/v1/admin/me").await.ok();
    app.anonymous
        .post("/v1/auth/password", json!({"phone": PHONE, "password": PASSWORD}))
        .await
        .ok();
    sign_ins_still_work(app, facts).await;
}

/// The address must lead to this stack, and not to the one that wrote the fixture.
async fn download(app: &App, url: &str) -> Vec<u8> {
    let path = url.strip_prefix(&app.stack.dev.url).unwrap_or_else(|| panic!("{url} is elsewhere"));
    let response = app.anonymous.request(Method::GET, path).send().await.unwrap();
    assert_eq!(response.status(), 200, "{url}");
    response.bytes().await.unwrap().to_vec()
}

async fn files_are_served(app: &App, fixture: &Fixture) {
    for video in ["clip", "hosted-1"] {
        let card = app.anonymous.get(&format!("/v1/videos/{video}")).await.ok();
        let play = app.anonymous.play(video).await.ok();
        assert_eq!(pick(&play["subtitles"][0], &["language", "label"]), json!(["zh", "中文"]));
        let mut urls = vec![text_of(&card["coverUrl"]), text_of(&play["subtitles"][0]["url"])];
        for playlist in addresses_in(&text_of(&play["url"])).await {
            urls.extend(addresses_in(&playlist).await);
        }
        assert_eq!(urls.len(), 4, "a cover, the subtitles by two routes, and a segment");
        for url in urls {
            let key = &url[url.find("/videos/").unwrap()..];
            let name = format!("media/media{}", key.split('?').next().unwrap());
            assert_eq!(download(app, &url).await, fixture.file(&name), "{url}");
        }
    }
    assert_eq!(app.anonymous.play("removed").await.status, 404);
}

async fn outbox_is_handled(app: &App, facts: &Value) {
    app.drain().await;
    assert_eq!(app.video("v").await["commentCount"], 3);
    let member = app.viewer(&text_of(&facts["phoneUserId"]));
    assert_eq!(member.balances().await, json!([150, 5, 0, 0]), "both guests' coins have arrived");
    let rude = app.viewer("bob").post("/v1/videos/v/comments", json!({"text": "rude"})).await;
    assert_eq!(rude.problem().1, "TEXT_REFUSED");
}

async fn money_carries_on(app: &App, facts: &Value) {
    let ann = app.viewer("ann");
    ann.play("d-2").await.ok();
    ann.unlock("d-2", "unlock", 30).await.ok();
    assert_eq!(ann.balances().await, json!([115, 0, 0, 0]), "a repeated request spends nothing");
    ann.unlock("d-4", "another", 30).await.ok();
    assert_eq!(app.sandbox("pay", &text_of(&facts["unpaidOrderId"]), json!({})).await, "GRANTED");
    assert_eq!(
        app.sandbox("refund", &text_of(&facts["refundableOrderId"]), json!({})).await,
        "TAKEN_BACK"
    );
    assert_eq!(ann.wallet().await["coins"], 115 - 30 + 100 - 55);

    app.grant("bob", "PAID", 100).await;
    assert_eq!(app.viewer("bob").balances().await, json!([30, 0, 0, 0]), "the debt is repaid");

    assert_eq!(app.reconcile().await, json!({"resolved": 1, "stillPending": 0}));
    assert_eq!(app.viewer("dan").balances().await, json!([60, 0, 0, 0]));
    // The partner's books are not ours to store.
    app.set_partner_balance("cat", 1_000).await;
    let reclaimed =
        app.viewer("cat").post_with_key("/v1/wallet/reclaim", "back", json!({})).await.ok();
    assert_eq!(reclaimed["paidCoins"], 100);

    let now = app.now().timestamp_millis();
    let purchase = json!({
        "id": "again", "type": "NON_RENEWING_PURCHASE", "transaction_id": "store-pack", "app_user_id": "eve",
        "product_id": "pack", "environment": "PRODUCTION", "price_in_purchased_currency": 1200, "currency": "JPY",
        "purchased_at_ms": now, "event_timestamp_ms": now,
    });
    scenario::send_store_event(app, purchase.clone()).await;
    let eve = app.viewer("eve");
    assert_eq!(
        eve.balances().await,
        json!([100, 100, 0, 0]),
        "a known purchase is not granted again"
    );
    let refund =
        json!({"id": "refund", "type": "CANCELLATION", "cancel_reason": "CUSTOMER_SUPPORT"});
    scenario::send_store_event(app, matinee_tests::merged(purchase, refund)).await;
    assert_eq!(eve.balances().await, json!([0, 100, 0, 0]));
}

async fn publishing_carries_on(app: &App, facts: &Value) {
    let ann = app.viewer("ann");
    let complete = format!("/v1/uploads/{}/complete", text_of(&facts["uploadId"]));
    let upload = ann.post(&complete, json!({"parts": facts["uploadParts"]})).await.ok();
    assert_eq!(upload["status"], "STORED");

    // The message that followed this approval was lost, so the sweep has to revive it.
    app.advance(TimeDelta::minutes(10)).await;
    app.run("publishing-sweep").await;
    assert_eq!(app.review("approved").await["step"], "LIVE");

    let edited = text_of(&facts["editedVideoId"]);
    let waiting = text_of(&facts["waitingVideoId"]);
    for review in [edited.as_str(), waiting.as_str(), "open-drama"] {
        assert_eq!(app.approve(review).await["step"], "LIVE", "{review}");
    }
    assert_eq!(app.video(&edited).await["title"], "After");
    for video in ["approved", waiting.as_str()] {
        fetch(&text_of(&ann.play(video).await.ok()["url"])).await.ok();
    }
    let play = ann.play("open-drama-1").await.ok();
    let subtitles = download(app, &text_of(&play["subtitles"][0]["url"])).await;
    assert!(String::from_utf8(subtitles).unwrap().contains("你好"));
}

async fn discovery_carries_on(app: &App) {
    let ann = app.viewer("ann");
    app.rebuild().await;
    assert!(ann.page(20).await.contains(&"v".to_owned()));
    assert!(!app.listed("/v1/videos/v/similar").await.as_array().unwrap().is_empty());

    let records = ann.list_all("/v1/me/export").await;
    let is_archived = |record: &&Value| record.to_string().contains(r#""watchMs":1234"#);
    assert_eq!(records.iter().filter(is_archived).count(), 1, "the archived event is read");
}

/// The first release left a part refund to staff, who may have deducted its coins already.
async fn an_earlier_part_refund_is_not_taken_back(app: &App) {
    let buyer = app.viewer("old");
    let order = text_of(&buyer.list_all("/v1/orders").await[0]["id"]);
    app.sandbox("refund", &order, json!({"amountMinor": 250, "loseCallback": true})).await;
    let report = app.run("stripe-reconcile").await;
    assert_eq!(report["refunds"], 2, "Stripe lists this refund and Ann's");
    assert_eq!(buyer.balances().await, json!([140, 2, 0, 0]));
}

async fn a_stored_subscription_is_checked_for_its_renewal(app: &App) {
    let eve = app.viewer("eve");
    let ends_at: DateTime<Utc> = text_of(&eve.wallet().await["vipUntil"]).parse().unwrap();
    let renewed_until = ends_at + TimeDelta::days(30);
    app.stop_clock(ends_at + TimeDelta::minutes(1)).await;

    let revenuecat = Mock::start().await;
    let renewal = json!({"store_transaction_id": "renewal", "purchase_date": ends_at, "expires_date": renewed_until});
    let subscriber = json!({"subscriptions": {"month": renewal}});
    revenuecat.answer(
        200,
        json!({"request_date_ms": app.now().timestamp_millis(), "subscriber": subscriber}),
    );
    let config = scenario::payments_config(&revenuecat);
    let variables = [(variable::PAYMENTS_CONFIG, config.as_str())];
    let report = app.invoke_sample("subscription-check", &variables, |_| {}).await;
    assert_eq!(report["granted"], 1, "{report}");
    assert_eq!(eve.wallet().await["vipUntil"], json!(renewed_until));
}
