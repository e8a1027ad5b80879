//! Check-ins, rewarded ads and free views.

use aws_lc_rs::{
    encoding::AsDer,
    rand::SystemRandom,
    signature::{ECDSA_P256_SHA256_ASN1_SIGNING, EcdsaKeyPair, KeyPair},
};
use base64::prelude::*;
use chrono::TimeDelta;
use futures::future::join_all;
use matinee_tests::{App, Client, Mock, pick};
use serde_json::{Value, json};

#[tokio::test]
async fn a_member_earns_once_a_day_and_a_guest_never() {
    let app = App::start().await;
    app.configure(json!({"rewards": {"checkInCoins": [10, 20]}})).await;
    let ann = app.member("ann").await;
    for (days_later, coins, streak) in [(0, 10, 1), (1, 30, 2), (1, 40, 3), (2, 50, 1)] {
        app.advance(TimeDelta::days(days_later)).await;
        for reply in join_all([(); 3].map(|()| ann.post("/v1/check-ins", json!({})))).await {
            assert_eq!(pick(&reply.ok(), &["coins", "streak"]), json!([coins, streak]));
        }
    }
    assert_eq!(ann.balances().await, json!([0, 50, 0, 0]));
    assert_eq!(app.guest().await.client.post("/v1/check-ins", json!({})).await.status, 403);
}

/// Sets up the ad unit 123. Returns a function that signs a callback for a unit, a transaction and a user.
async fn admob(app: &App, ads_per_day: u32) -> impl Fn(&str, &str, &str) -> String + use<> {
    let google = Mock::start().await;
    let key = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_ASN1_SIGNING).unwrap();
    let public = BASE64_STANDARD.encode(key.public_key().as_der().unwrap().as_ref());
    google.answer(200, json!({"keys": [{"keyId": 7, "base64": public}]}));
    let rewards = json!({"adUnits": ["123"], "adsPerDay": ads_per_day, "adKeysUrl": google.url});
    app.configure(json!({"rewards": rewards})).await;
    move |unit, transaction, user| {
        let query =
            format!("ad_unit={unit}&reward_amount=999&transaction_id={transaction}&user_id={user}");
        let signature = BASE64_URL_SAFE_NO_PAD
            .encode(key.sign(&SystemRandom::new(), query.as_bytes()).unwrap());
        format!("/v1/callbacks/admob?{query}&signature={signature}&key_id=7")
    }
}

#[tokio::test]
async fn the_daily_cap_on_ads_holds_for_an_account_and_all_its_guests() {
    const PHONE: &str = "+8613800138000";
    let app = App::start().await;
    let sign = admob(&app, 3).await;
    app.publish("d", json!({"coinPrice": 20}), 2).await;
    let member = app.sign_in(&app.anonymous, PHONE).await;
    let watch = async |user: &str, transaction: String| {
        app.anonymous.get(&sign("123", &transaction, user)).await.ok()["granted"].clone()
    };
    let mut guests = Vec::new();
    for _ in 0..3 {
        let guest = app.guest().await;
        for number in 0..2 {
            assert_eq!(watch(&guest.user_id, format!("{}-{number}", guest.user_id)).await, true);
        }
        guests.push(guest);
    }
    guests[2].client.unlock("d-2", "k", 20).await.ok();

    for guest in &guests[..2] {
        app.sign_in(&guest.client, PHONE).await;
    }
    app.drain().await;
    assert_eq!(member.client.balances().await, json!([0, 30, 0, 0]));
    assert_eq!(watch(&member.user_id, "own".to_owned()).await, false);

    // Waiting for another day gains nothing, and neither does spending the coins first.
    app.advance(TimeDelta::days(2)).await;
    let refresh = json!({"refreshToken": guests[2].refresh_token});
    let late = app.session(app.anonymous.post("/v1/auth/refresh", refresh).await);
    let account = app.sign_in(&late.client, PHONE).await.client;
    app.drain().await;
    assert_eq!(account.balances().await, json!([0, 10, 0, 0]));
    app.audit().await;
}

#[tokio::test]
async fn the_daily_cap_on_ads_holds_when_a_guest_takes_a_deleted_accounts_phone() {
    const PHONE: &str = "+8613800138000";
    let app = App::start().await;
    let sign = admob(&app, 3).await;
    let watch = async |user: &str, number: u32| {
        let callback = sign("123", &format!("{user}-{number}"), user);
        app.anonymous.get(&callback).await.ok()["granted"].clone()
    };
    // Each guest watches two ads on the same day, signs in and deletes the account.
    for coins_kept in [20, 10, 0] {
        let guest = app.guest().await;
        for number in 0..2 {
            assert_eq!(watch(&guest.user_id, number).await, true);
        }
        let account = app.sign_in(&guest.client, PHONE).await;
        assert_eq!(account.client.balances().await, json!([0, coins_kept, 0, 0]));
        if coins_kept < 20 {
            assert_eq!(watch(&account.user_id, 2).await, false);
            assert_eq!(account.client.balances().await, json!([0, coins_kept, 0, 0]));
        }
        account.client.delete("/v1/me").await.is(202);
    }

    app.advance(TimeDelta::days(1)).await;
    let account = app.sign_in(&app.anonymous, PHONE).await;
    assert_eq!(watch(&account.user_id, 0).await, true);
    assert_eq!(account.client.balances().await, json!([0, 10, 0, 0]));
    app.audit().await;
}

#[tokio::test]
async fn a_signed_ad_earns_once_up_to_the_daily_cap() {
    let app = App::start().await;
    let sign = admob(&app, 2).await;
    let ann = app.member("ann").await;
    let signed = |unit: &str, transaction: &str| sign(unit, transaction, "ann");
    let forged = app.anonymous.get(&signed("123", "a").replace("id=a&", "id=z&")).await;
    assert_eq!(forged.problem(), (400, "SIGNATURE_INVALID"));
    for (unit, transaction, days_later, coins) in [
        ("456", "a", 0, 0),
        ("123", "a", 0, 10),
        ("123", "a", 0, 10),
        ("123", "b", 0, 20),
        ("123", "c", 0, 20),
        ("123", "c", 1, 20),
        ("123", "d", 0, 30),
    ] {
        app.advance(TimeDelta::days(days_later)).await;
        app.anonymous.get(&signed(unit, transaction)).await.ok();
        assert_eq!(ann.balances().await, json!([0, coins, 0, 0]), "{unit} {transaction}");
    }
}

/// Adds the VIP videos `v0` to `v3`, and some videos that a free view does not open.
async fn cinema() -> (App, Client) {
    let app = App::start().await;
    app.trust_media_hosts().await;
    let video = |id: &str, access: &str| json!({"id": id, "access": access, "coinPrice": 5, "authorId": "bob", "playUrl": "https://media.example/v"});
    let mut videos = Vec::from_iter(["v0", "v1", "v2", "v3"].map(|id| video(id, "VIP")));
    videos.extend([video("free", "FREE"), video("coins", "COINS")]);
    app.import(videos).await;
    app.publish("d", json!({"coinPrice": 0}), 2).await;
    let ann = app.member("ann").await;
    (app, ann)
}

async fn consume(viewer: &Client, video: &str) -> Value {
    let reply = viewer.post("/v1/free-trial/consume", json!({"videoId": video})).await;
    pick(&reply.ok(), &["consumed", "remaining"])
}

#[tokio::test]
async fn a_free_view_is_spent_once_and_plays_for_the_day() {
    let (app, ann) = cinema().await;
    assert_eq!(ann.play("v0").await.status, 402);
    let raced = join_all([(); 10].map(|()| consume(&ann, "v0"))).await;
    assert_eq!(raced.iter().filter(|reply| reply[0] == true).count(), 1);
    assert!(raced.iter().all(|reply| reply[1] == 2));
    ann.play("v0").await.ok();

    app.advance(TimeDelta::hours(12)).await;
    assert_eq!(ann.play("v0").await.status, 402);
    assert_eq!(consume(&ann, "v0").await, json!([true, 1]));
    let raced = join_all(["v1", "v2", "v3"].map(|video| consume(&ann, video))).await;
    assert_eq!(raced.iter().filter(|reply| reply[0] == true).count(), 1);
    assert_eq!(ann.get("/v1/free-trial").await.ok(), json!({"totalWatchCount": 3, "remaining": 0}));
}

#[tokio::test]
async fn the_badge_shows_exactly_where_a_free_view_would_be_spent() {
    let (app, ann) = cinema().await;
    let author = app.member("bob").await;
    let vip = app.member("vic").await;
    app.sell("month", json!({"vipDays": 30})).await;
    app.sandbox("pay", &vip.order("month").await, json!({})).await;
    let badge = async |viewer: &Client, video: &str| {
        viewer.get(&format!("/v1/videos/{video}")).await.ok()["showFreeTrialBadge"].clone()
    };
    for (viewer, video) in
        [(&ann, "free"), (&ann, "coins"), (&ann, "d-2"), (&author, "v0"), (&vip, "v0")]
    {
        assert_eq!(
            (badge(viewer, video).await, consume(viewer, video).await),
            (json!(false), json!([false, 3])),
            "{video}"
        );
    }
    let guest = app.guest().await.client;
    assert_eq!(
        (badge(&guest, "v0").await, badge(&app.anonymous, "v0").await),
        (json!(false), json!(false))
    );
    assert_eq!(guest.post("/v1/free-trial/consume", json!({"videoId": "v0"})).await.status, 403);

    assert_eq!(badge(&ann, "v0").await, true);
    app.configure(json!({"freeTrial": {"badgeEnabled": false, "totalWatchCount": 1}})).await;
    assert_eq!(
        (badge(&ann, "v0").await, consume(&ann, "v0").await),
        (json!(false), json!([true, 0]))
    );
    app.configure(json!({"freeTrial": {"badgeEnabled": true}})).await;
    assert_eq!(badge(&ann, "v1").await, false);
}

#[tokio::test]
async fn a_list_reads_the_wallet_once() {
    let (app, ann) = cinema().await;
    app.rebuild().await;
    let (page, calls) = app.calls_during(ann.feed(10)).await;
    let badges = page.ok()["items"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|card| card["showFreeTrialBadge"] == true)
        .count();
    assert_eq!(badges, 4);
    let reads = calls.iter().map(|call| call.request.matches(r#""WALLET""#).count());
    assert_eq!(reads.sum::<usize>(), 1, "{calls:?}");
}

#[tokio::test]
async fn a_free_view_is_tried_again_five_times_and_is_then_left_unspent() {
    let (app, ann) = cinema().await;
    for (conflicts, status, remaining) in [(6, 503, 3), (5, 200, 2)] {
        app.fault(json!({"target": "DYNAMODB", "mode": "CONFLICT", "count": conflicts})).await;
        let reply = ann.post("/v1/free-trial/consume", json!({"videoId": "v0"})).await;
        assert_eq!(reply.status, status);
        assert_eq!(ann.get("/v1/free-trial").await.ok()["remaining"], remaining);
    }
}
