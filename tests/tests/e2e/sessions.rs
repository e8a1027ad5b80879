//! Refreshing and ending sessions, and what an ended session's token can still do.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use futures::future::join_all;
use matinee::{functions, openapi};
use matinee_tests::{App, NOON, Reply, Session, text_of};
use serde_json::json;

const PHONE: &str = "13800138000";

async fn refresh(app: &App, token: &str) -> Reply {
    app.anonymous.post("/v1/auth/refresh", json!({"refreshToken": token})).await
}

#[tokio::test]
async fn a_token_is_short_and_a_refresh_rotates() {
    let app = App::start().await;
    app.stop_clock(NOON.parse().unwrap()).await;
    let first = app.guest().await;
    assert_eq!(first.reply["expiresAt"], "2030-05-01T04:15:00Z");
    app.advance(TimeDelta::minutes(15)).await;
    assert_eq!(first.client.get("/v1/me").await.problem(), (401, "TOKEN_EXPIRED"));

    let second = app.session(refresh(&app, &first.refresh_token).await);
    assert_eq!(second.client.me().await["id"], first.user_id);
    assert_ne!(second.refresh_token, first.refresh_token);
    let secret = second.refresh_token.rsplit('.').next().unwrap();
    assert!(!app.dump(&["credentials"]).await.concat().contains(secret));

    app.advance(TimeDelta::days(89)).await;
    let third = app.session(refresh(&app, &second.refresh_token).await);
    app.advance(TimeDelta::days(90)).await;
    for token in [&*third.refresh_token, "", "a.b", "nobody.b.c"] {
        assert_eq!(refresh(&app, token).await.problem(), (401, "SESSION_ENDED"));
    }
}

#[tokio::test]
async fn a_retry_gets_the_same_successor_and_a_later_reuse_ends_only_that_session() {
    let app = App::start().await;
    let stolen = app.sign_in(&app.anonymous, PHONE).await;
    let other = app.sign_in(&app.anonymous, PHONE).await;
    app.stop_clock(app.now()).await;
    let mut replies = join_all((0..6).map(|_| refresh(&app, &stolen.refresh_token))).await;
    app.stop_clock(app.now() + TimeDelta::seconds(29)).await;
    replies.push(refresh(&app, &stolen.refresh_token).await);
    let successors =
        BTreeSet::from_iter(replies.into_iter().map(|reply| app.session(reply).refresh_token));
    assert_eq!(successors.len(), 1);

    app.stop_clock(app.now() + TimeDelta::seconds(1)).await;
    assert_eq!(refresh(&app, &stolen.refresh_token).await.problem(), (401, "REFRESH_TOKEN_REUSED"));
    assert_eq!(export_status(&stolen).await, 401);
    assert_eq!(refresh(&app, successors.first().unwrap()).await.problem(), (401, "SESSION_ENDED"));

    // A slow request arrives after two more refreshes.
    let second = app.session(refresh(&app, &other.refresh_token).await);
    let third = app.session(refresh(&app, &second.refresh_token).await);
    let slow = app.session(refresh(&app, &other.refresh_token).await);
    assert_eq!(slow.refresh_token, third.refresh_token);
    refresh(&app, &third.refresh_token).await.ok();
}

/// These functions take streams of events, which are too frequent to check.
const UNCHECKED_FUNCTIONS: [&str; 4] =
    ["cdn-health", "experiment-events", "interaction-ingest", "payment-guides"];
const CHECKED_READS: [&str; 3] = ["/api/app/mine/wallet", "/v1/me/export", "/v1/me/logins"];

#[tokio::test]
async fn the_token_of_an_ended_session_can_read_the_feed_and_change_nothing() {
    let app = App::with_feed(3).await;
    let stolen = app.sign_in(&app.anonymous, PHONE).await;
    let owner = app.sign_in(&app.anonymous, PHONE).await;
    app.grant(&owner.user_id, "PAID", 500).await;
    stolen.client.get("/v1/me/export").await.ok();
    owner.client.put("/v1/me/password", json!({"password": "a new password"})).await.is(204);

    let document = openapi::document(&functions::all());
    let mut refused = BTreeSet::new();
    for (path, operations) in document["paths"].as_object().unwrap() {
        for (method, operation) in operations.as_object().unwrap() {
            let is_unchecked =
                UNCHECKED_FUNCTIONS.iter().any(|name| operation["x-function"] == *name);
            let is_plain_read = method == "get" && !CHECKED_READS.contains(&path.as_str());
            if operation["security"] != json!([{"viewer": []}]) || is_unchecked || is_plain_read {
                continue;
            }
            let method = method.to_uppercase();
            let request =
                stolen.client.request(method.parse().unwrap(), &path.replace(['{', '}'], ""));
            let reply = Reply::to(request.header("Idempotency-Key", "key")).await;
            assert_eq!(reply.problem(), (401, "SESSION_ENDED"), "{method} {path}");
            refused.insert(format!("{method} {path}"));
        }
    }
    for route in [
        "POST /v1/videos/{id}/unlock",
        "POST /v1/dramas/{id}/unlock",
        "POST /v1/wallet/transfers",
        "POST /v1/wallet/reclaim",
        "GET /api/app/mine/wallet",
        "POST /v1/orders",
        "POST /v1/check-ins",
        "POST /v1/free-trial/consume",
        "POST /v1/purchases/sync",
        "GET /v1/me/export",
        "DELETE /v1/me",
        "DELETE /v1/videos/{id}",
        "DELETE /v1/me/sessions/{id}",
        "PUT /v1/me/password",
    ] {
        assert!(refused.contains(route), "{route}");
    }
    assert_eq!(owner.client.balances().await, json!([500, 0, 0, 0]));

    let (page, calls) = app.calls_during(stolen.client.page(2)).await;
    assert_eq!(page.len(), 2);
    assert!(calls.iter().all(|call| !call.request.contains("SESSIONS")));
    let later = app.sign_in(&app.anonymous, PHONE).await;
    for client in [&owner.client, &later.client, &app.viewer(&owner.user_id)] {
        client.get("/v1/me/export").await.ok();
    }

    // Signing in would hand the guest's coins to whoever holds the token.
    let guest = app.guest().await;
    guest.client.post("/v1/auth/logout", json!({})).await.is(204);
    let login = json!({"phone": "13900139000", "code": app.code("13900139000").await});
    assert_eq!(guest.client.post("/v1/auth/login", login).await.problem(), (401, "SESSION_ENDED"));
}

async fn export_status(session: &Session) -> u16 {
    session.client.get("/v1/me/export").await.status
}

#[tokio::test]
async fn a_session_ends_by_its_refresh_token_by_its_bearer_or_from_another_device() {
    let app = App::start().await;
    let mut sessions = Vec::new();
    for _ in 0..4 {
        sessions.push(app.sign_in(&app.anonymous, PHONE).await);
    }
    let by_token = json!({"refreshToken": sessions[0].refresh_token});
    app.anonymous.post("/v1/auth/logout", by_token.clone()).await.is(204);
    app.client(&json!("expired")).post("/v1/auth/logout", by_token).await.is(204);
    sessions[1].client.post("/v1/auth/logout", json!({})).await.is(204);
    assert_eq!(
        app.anonymous.post("/v1/auth/logout", json!({})).await.faulty_fields(),
        ["refreshToken"]
    );

    let listed = sessions[3].client.get("/v1/me/logins").await.ok()["sessions"].clone();
    assert_eq!(
        json!([listed[0]["isCurrent"], listed[1]["isCurrent"], listed[2]]),
        json!([true, false, null])
    );
    sessions[3]
        .client
        .delete(&format!("/v1/me/sessions/{}", text_of(&listed[1]["id"])))
        .await
        .is(204);
    for (session, status) in sessions.iter().zip([401, 401, 401, 200]) {
        assert_eq!(export_status(session).await, status);
        assert_eq!(refresh(&app, &session.refresh_token).await.status, status);
    }
}

#[tokio::test]
async fn a_disabled_account_can_do_nothing_until_it_is_enabled() {
    let app = App::start().await;
    app.import(vec![json!({"id": "v"})]).await;
    let ann = app.sign_in(&app.anonymous, PHONE).await;
    let support = app.service_key("support").await;
    assert_eq!(
        support.column("/v1/admin/users?phone=%2B8613800138000", "id").await,
        json!([ann.user_id])
    );
    assert_eq!(support.column("/v1/admin/users?phone=13900139000", "id").await, json!([]));
    let comment = ann.client.comment("v", "evidence").await;
    let path = format!("/v1/admin/users/{}", ann.user_id);
    support.patch(&path, json!({"status": "DISABLED", "version": 1})).await.ok();
    assert_eq!(support.patch(&path, json!({"status": "ACTIVE", "version": 1})).await.status, 409);

    let login = json!({"phone": PHONE, "code": app.code(PHONE).await});
    for reply in [
        ann.client.get("/v1/me").await,
        ann.client.delete(&format!("/v1/comments/{comment}")).await,
        ann.client.post("/v1/videos/v/comments", json!({"text": "hi"})).await,
        app.anonymous.post("/v1/auth/login", login).await,
    ] {
        assert_eq!(reply.problem(), (403, "ACCOUNT_DISABLED"));
    }
    assert_eq!(refresh(&app, &ann.refresh_token).await.status, 401);
    assert_eq!(ann.client.delete("/v1/me").await.problem(), (401, "SESSION_ENDED"));
    assert_eq!(app.viewer(&ann.user_id).delete("/v1/me").await.status, 409);
    assert_eq!(app.admin.post(&format!("{path}/token"), json!({})).await.status, 409);
    ann.client.act(&[("LIKE", "v")]).await;
    app.drain().await;
    assert_eq!(app.video("v").await["likeCount"], 0);

    support
        .patch(&path, json!({"status": "ACTIVE", "profile": {"nickname": "Renamed"}}))
        .await
        .ok();
    assert_eq!(export_status(&ann).await, 401);
    let back = app.sign_in(&app.anonymous, PHONE).await;
    assert_eq!(back.client.me().await["nickname"], "Renamed");

    // An import that disables the account ends its sessions in the same way.
    let rows = json!({"rows": [{"id": ann.user_id, "status": "DISABLED"}]});
    app.admin.post("/v1/admin/imports/users", rows).await.ok();
    support.patch(&path, json!({"status": "ACTIVE"})).await.ok();
    assert_eq!(export_status(&back).await, 401);
}
