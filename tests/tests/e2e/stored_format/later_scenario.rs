//! The part of the scenario that leaves the types which came with format 2.
//!
//! It has people of its own, so that the balances and counts of the others are the same in every
//! fixture.

use matinee_base::variable;
use matinee_tests::{
    App, Mock, Reply,
    media::{PIXEL, picture},
};
use reqwest::Method;
use serde_json::json;

use crate::identities::Issuer;

/// These jobs run before there is any payment, so that they store only their own records.
pub async fn check_payments(app: &App, payments_config: &str) {
    app.run("stripe-reconcile").await;
    let variables = [(variable::PAYMENTS_CONFIG, payments_config)];
    app.invoke_sample("subscription-check", &variables, |_| {}).await;
}

pub async fn steer_the_feed(app: &App) {
    app.admin.put("/v1/admin/feed/adjustments/videos/v", json!({"multiplier": 2})).await.ok();
    let variants = json!([{"key": "A", "percent": 50}, {"key": "B", "percent": 50, "feedWeights": {"queue": 0.125}}]);
    let experiment = json!({"kind": "FEED", "variants": variants});
    app.admin.put("/v1/admin/experiments/feed", experiment).await.ok();
    app.admin.post("/v1/admin/experiments/feed/publish", json!({})).await.ok();
    app.let_lists_catch_up().await;

    let watch = json!({"type": "WATCH", "videoId": "clip", "eventId": "once", "watchMs": 900});
    app.member("fay").await.send_events(json!([watch])).await;
    app.drain().await;
}

pub async fn change_accounts(app: &App) {
    let gus = app.member("gus").await;
    for avatar in [PIXEL.to_vec(), picture("8x8", 1, "png").await] {
        Reply::to(gus.request(Method::PUT, "/v1/me/avatar").body(avatar)).await.ok();
    }
    let gift = json!({"amount": 5, "kind": "BONUS", "reason": "A gift"});
    let support = app.service_key("support").await;
    support.post_with_key("/v1/admin/users/gus/coins", "gift", gift).await.ok();
    app.admin.patch("/v1/admin/users/gus", json!({"status": "DISABLED"})).await.ok();

    let issuer = Issuer::of(app).await;
    let proof = issuer.proof(app, json!({}));
    let session = app.session(app.anonymous.post("/v1/auth/oidc", proof).await);
    let logout = json!({"refreshToken": session.refresh_token});
    app.anonymous.post("/v1/auth/logout", logout).await.is(204);

    let leaver = app.sign_in(&app.anonymous, "+8613800138001").await;
    let deletion = app.admin.delete(&format!("/v1/admin/users/{}", leaver.user_id)).await;
    assert!(deletion.status < 300, "{deletion:?}");
    app.drain().await;
}

pub async fn edit_the_catalogue(app: &App) {
    let upload = app.upload(PIXEL).await;
    let image = app.admin.get(&format!("/v1/admin/uploads/{upload}")).await.ok();
    let drama = app.admin.get("/v1/admin/dramas/d").await.ok();
    let edit = json!({"version": drama["version"], "posterUrl": image["url"]});
    app.admin.patch("/v1/admin/dramas/d", edit).await.ok();

    // This import stops before it has submitted its file, so nothing is ever fetched.
    let source = Mock::start().await;
    let host = source.url.trim_start_matches("http://");
    app.configure(json!({"uploads": {"sourceHosts": [host]}})).await;
    let row = json!({"id": "held", "sourceUrl": format!("{}/held.mp4", source.url)});
    let fault = json!({"target": "DYNAMODB", "mode": "DOWN", "operation": "TransactWriteItems", "containing": "REVIEW#held"});
    app.fault(fault).await;
    app.admin.post("/v1/admin/imports/videos", json!({"rows": [row]})).await.is(503);
    app.clear_fault("DYNAMODB").await;
}
