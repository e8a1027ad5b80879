//! Signing in with a phone's code, and the limits on sending codes.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use futures::future::join_all;
use matinee_base::metrics::{Metric, measured};
use matinee_tests::{App, Client, NOON, Reply, pick, text_of};
use serde_json::json;

const PHONE: &str = "13800138000";

async fn ask(app: &App, phone: &str) -> Reply {
    app.anonymous.post("/v1/auth/code", json!({"phone": phone})).await
}

async fn log_in(app: &App, phone: &str, code: &str) -> Reply {
    app.anonymous.post("/v1/auth/login", json!({"phone": phone, "code": code})).await
}

fn other_than(code: &str, by: u32) -> String {
    format!("{:06}", (code.parse::<u32>().unwrap() + by) % 1_000_000)
}

#[tokio::test]
async fn the_first_login_registers_and_every_spelling_of_a_phone_opens_that_account() {
    let app = App::start().await;
    let first = app.sign_in(&app.anonymous, "+86 138 0013 8000").await;
    let me = first.client.get("/api/userinfo").await.ok();
    assert_eq!(
        pick(&me, &["id", "isGuest", "isVip", "vipUntil"]),
        json!([first.user_id, false, false, null])
    );
    assert!(
        text_of(&me["nickname"]).strip_prefix("Viewer").unwrap().len() == 6
            && first.reply["isNew"] == true
    );

    for spelling in ["008613800138000", PHONE, "138-0013-8000"] {
        let again = app.sign_in(&app.anonymous, spelling).await;
        assert_eq!(pick(&again.reply, &["userId", "isNew"]), json!([first.user_id, false]));
    }

    app.advance(TimeDelta::minutes(1)).await;
    app.anonymous.post("/api/send-code", json!({"phone": PHONE})).await.ok();
    let code = app.admin.get("/_dev/sms?phone=+8613800138000").await.ok()["code"].clone();
    let reply = app.anonymous.post("/api/login", json!({"phone": PHONE, "code": code})).await.ok();
    assert_eq!(reply["userId"], first.user_id);
}

#[tokio::test]
async fn a_code_works_once_for_five_minutes_and_only_the_latest_does() {
    let app = App::start().await;
    let noon = NOON.parse().unwrap();
    assert_eq!(log_in(&app, PHONE, "000000").await.problem(), (401, "CODE_VOID"));
    app.stop_clock(noon).await;
    assert_eq!(ask(&app, PHONE).await.ok(), json!({"expiresAt": "2030-05-01T04:05:00Z"}));
    let code = text_of(&app.last_sms(PHONE).await.ok()["code"]);
    assert!(code.len() == 6 && code.bytes().all(|digit| digit.is_ascii_digit()));

    app.stop_clock(noon + TimeDelta::seconds(300)).await;
    assert_eq!(log_in(&app, PHONE, &code).await.problem(), (401, "CODE_VOID"));
    app.stop_clock(noon + TimeDelta::seconds(299)).await;
    assert_eq!(log_in(&app, "13900139000", &code).await.status, 401);
    log_in(&app, PHONE, &code).await.ok();
    assert_eq!(log_in(&app, PHONE, &code).await.problem(), (401, "CODE_VOID"));

    let older = app.code(PHONE).await;
    let newer = app.code(PHONE).await;
    assert!(older == newer || log_in(&app, PHONE, &older).await.problem() == (401, "CODE_WRONG"));
    log_in(&app, PHONE, &newer).await.ok();
}

#[tokio::test]
async fn only_five_wrong_tries_are_judged_however_many_come_at_once() {
    let app = App::start().await;
    let code = app.code(PHONE).await;
    let guesses = Vec::from_iter((1..=30).map(|by| other_than(&code, by)));
    let replies = join_all(guesses.iter().map(|guess| log_in(&app, PHONE, guess))).await;
    let judged = |code| replies.iter().filter(|reply| reply.problem() == (401, code)).count();
    assert_eq!((judged("CODE_WRONG"), judged("CODE_VOID")), (5, 25));
    assert_eq!(log_in(&app, PHONE, &code).await.problem(), (401, "CODE_VOID"));

    let code = app.code(PHONE).await;
    for by in 1..=4 {
        assert_eq!(
            log_in(&app, PHONE, &other_than(&code, by)).await.problem(),
            (401, "CODE_WRONG")
        );
    }
    log_in(&app, PHONE, &code).await.ok();
}

#[tokio::test]
async fn racing_first_logins_make_one_account() {
    let app = App::start().await;
    let code = app.code(PHONE).await;
    let spellings = [PHONE, "+8613800138000", "008613800138000"].repeat(3);
    let replies = join_all(spellings.iter().map(|phone| log_in(&app, phone, &code))).await;
    assert_eq!(replies.iter().filter(|reply| reply.status == 200).count(), 1);
    assert_eq!(app.dump(&["accounts"]).await.len(), 1);
}

#[tokio::test]
async fn a_login_that_fails_does_not_use_the_code_up() {
    let app = App::start().await;
    let code = app.code(PHONE).await;
    app.fault(json!({"target": "DYNAMODB", "mode": "DOWN", "operation": "TransactWriteItems"}))
        .await;
    assert_eq!(log_in(&app, PHONE, &code).await.status, 503);
    app.fault(json!({"target": "DYNAMODB", "mode": "LOSE_REPLY", "operation": "TransactWriteItems", "count": 1})).await;
    log_in(&app, PHONE, &code).await.ok();
    assert_eq!(app.dump(&["accounts"]).await.len(), 1);
}

#[tokio::test]
async fn a_login_whose_reply_from_the_database_is_lost_succeeds_when_it_is_sent_again() {
    let app = App::start().await;
    let owner = app.sign_in(&app.anonymous, PHONE).await;
    let guest = app.guest().await;
    app.grant(&guest.user_id, "BONUS", 40).await;
    let lose_replies =
        json!({"target": "DYNAMODB", "mode": "LOSE_REPLY", "operation": "TransactWriteItems"});
    let send_twice = async |client: &Client, path: &str, phone: &str| {
        let proof = json!({"phone": phone, "code": app.code(phone).await});
        app.fault(lose_replies.clone()).await;
        assert_eq!(client.post(path, proof.clone()).await.status, 503);
        app.clear_fault("DYNAMODB").await;
        let reply = client.post(path, proof.clone()).await;
        let copied = app.anonymous.post("/v1/auth/login", proof).await;
        assert_eq!(copied.problem(), (401, "CODE_VOID"));
        reply
    };

    let merged = send_twice(&guest.client, "/v1/auth/login", PHONE).await.ok();
    assert_eq!(pick(&merged, &["userId", "isNew"]), json!([owner.user_id, false]));
    let registered = send_twice(&app.anonymous, "/v1/auth/login", "13900139000").await.ok();
    assert_eq!(registered["isNew"], true);
    send_twice(&owner.client, "/v1/me/logins/phone", "13700137000").await.is(204);

    app.advance(TimeDelta::minutes(1)).await;
    app.run("outbox-sweep").await;
    app.drain().await;
    assert_eq!(owner.client.balances().await, json!([0, 40, 0, 0]));
}

#[tokio::test]
async fn a_flood_of_new_phones_raises_an_alarm_and_leaves_codes_for_members() {
    let app = App::start().await;
    app.configure(json!({"sms": {"perAddressPerHour": 1, "perDay": 10}})).await;
    app.sign_in(&app.anonymous, PHONE).await;
    let ask_from = async |ip: &str, phone: &str| {
        let asking = app.post_from(ip, "code-send", "/v1/auth/code", json!({"phone": phone}));
        let ((status, _), measures) = measured(asking).await;
        (status, measures.contains_key(&Metric::SmsPastHalfOfDailyLimit))
    };

    // One address may use five hours' allowance in a day. The fifth code of all is half the day's.
    let mut outcomes = Vec::new();
    for number in 0..6 {
        outcomes.push(ask_from("192.0.2.1", &format!("1390013900{number}")).await);
        app.advance(TimeDelta::hours(1)).await;
    }
    let quiet = (200, false);
    let alarming = (200, true);
    assert_eq!(outcomes, [quiet, quiet, quiet, alarming, alarming, (429, false)]);

    for (number, status) in [200, 200, 200, 429].into_iter().enumerate() {
        let outcome =
            ask_from(&format!("198.51.100.{number}"), &format!("1370013700{number}")).await;
        assert_eq!(outcome, (status, true));
    }
    assert_eq!(ask_from("203.0.113.1", PHONE).await, alarming);
    app.advance(TimeDelta::minutes(1)).await;
    assert_eq!(ask_from("203.0.113.2", PHONE).await, (429, true));
}

#[tokio::test]
async fn a_phone_gets_one_code_a_minute_five_an_hour_and_ten_a_day() {
    let app = App::start().await;
    let noon: chrono::DateTime<chrono::Utc> = NOON.parse().unwrap();
    let at = async |seconds: i64| {
        app.stop_clock(noon + TimeDelta::seconds(seconds)).await;
        let reply = ask(&app, PHONE).await;
        reply.headers.get("retry-after").map(|wait| {
            assert_eq!(reply.problem(), (429, "RATE_LIMITED"));
            (text_of(&reply.body["detail"]), wait.to_str().unwrap().parse::<i64>().unwrap())
        })
    };
    let limit =
        |words: &str, wait| Some((format!("The limit on codes for one phone is {words}."), wait));

    app.stop_clock(noon).await;
    let racing =
        join_all([PHONE, "+8613800138000"].repeat(4).into_iter().map(|phone| ask(&app, phone)))
            .await;
    assert_eq!(racing.iter().filter(|reply| reply.status == 200).count(), 1);
    assert_eq!(at(59).await, limit("1 a minute", 1));
    for minute in 1..5 {
        assert_eq!(at(60 * minute).await, None);
    }
    assert_eq!(at(3599).await, limit("5 an hour", 1));
    for minute in 60..65 {
        assert_eq!(at(60 * minute).await, None);
    }
    assert_eq!(at(11 * 3600).await, limit("10 a day", 3600));
    assert_eq!(at(12 * 3600).await, None);
}

#[tokio::test]
async fn one_address_and_the_whole_app_have_their_limits() {
    let app = App::start().await;
    app.configure(json!({"sms": {"perAddressPerHour": 2, "perDay": 5}})).await;
    let mut outcomes = Vec::new();
    let sources = ["192.0.2.1"; 3].into_iter().chain([
        "2001:db8::1",
        "2001:db8::2",
        "2001:db8::3",
        "192.0.2.2",
        "192.0.2.3",
    ]);
    for (number, source) in sources.enumerate() {
        let reply = app.invoke_sample("code-send", &[], |event| {
            event["requestContext"]["http"]["sourceIp"] = source.into();
            event["headers"]["x-forwarded-for"] = format!("198.51.100.{number}").into();
            event["body"] = json!({"phone": format!("1380013800{number}")}).to_string().into();
        });
        let body = text_of(&reply.await["body"]);
        outcomes.push(
            ["expiresAt", "one address", "whole app"].iter().position(|words| body.contains(words)),
        );
    }
    assert_eq!(outcomes, [0, 0, 1, 0, 0, 1, 0, 2].map(Some));
}

#[tokio::test]
async fn codes_go_only_to_real_numbers_in_allowed_countries() {
    let app = App::start().await;
    for nonsense in ["", "12345", "1-800-FLOWERS", "138001380000000", &"9".repeat(5_000)] {
        assert_eq!(ask(&app, nonsense).await.faulty_fields(), ["phone"]);
    }
    assert_eq!(ask(&app, "+1 415 555 2671").await.problem(), (403, "COUNTRY_NOT_ALLOWED"));
    assert_eq!(app.last_sms("+14155552671").await.status, 404);

    app.configure(json!({"phoneRegion": "US", "sms": {"countries": ["US", "GB"]}})).await;
    let mut users = BTreeSet::new();
    for spelling in ["+1 415 555 2671", "(415) 555-2671"] {
        users.insert(app.sign_in(&app.anonymous, spelling).await.user_id);
    }
    assert_eq!(users.len(), 1);
    assert_eq!(ask(&app, "+8613800138000").await.problem(), (403, "COUNTRY_NOT_ALLOWED"));
}

#[tokio::test]
async fn nothing_is_sent_while_a_limit_cannot_be_checked_and_redis_is_not_needed() {
    let app = App::start().await;
    for containing in ["LIMIT#", "CODE#"] {
        app.fault(json!({"target": "DYNAMODB", "mode": "DOWN", "containing": containing})).await;
        assert_eq!(ask(&app, PHONE).await.status, 503);
        app.clear_fault("DYNAMODB").await;
        assert_eq!(app.last_sms(PHONE).await.status, 404);
    }
    app.fault(json!({"target": "REDIS", "mode": "DOWN"})).await;
    app.sign_in(&app.anonymous, PHONE).await;
    assert_eq!(ask(&app, PHONE).await.status, 429);
}
