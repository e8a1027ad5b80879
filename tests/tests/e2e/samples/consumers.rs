//! The queues' own deliveries are held up here, so whatever changes is the work of the sample.

use matinee_domain::discovery::behaviour::shard_of;
use matinee_runtime::Trigger;
use matinee_store::StoreClients;
use matinee_tests::{
    App, Mock,
    media::{clip, declared},
    text_of,
};
use serde_json::json;

use super::Samples;

/// Where a consumer's effect shows.
#[derive(Clone, Copy)]
enum EffectLocation<'a> {
    /// A route, as an admin reads it.
    Route(&'a str),
    Table(&'a str),
    RedisKeys,
}

impl Samples<'_> {
    async fn read(&self, place: EffectLocation<'_>) -> String {
        match place {
            EffectLocation::Route(path) => self.app.admin.get(path).await.body.to_string(),
            EffectLocation::Table(table) => self.app.dump(&[table]).await.concat(),
            EffectLocation::RedisKeys => {
                self.app.redis::<Vec<String>>(&["KEYS", "*"]).await.join(" ")
            }
        }
    }

    async fn deliver(&mut self, name: &'static str) {
        self.sent.insert(name);
        let filled = self.event(name);
        let reply = self.app.invoke_sample(name, &[], |event| *event = filled).await;
        self.check(reply == json!({"batchItemFailures": []}), format!("{name}: {reply}"));
    }

    async fn expect_more(&mut self, name: &'static str, place: EffectLocation<'_>, text: &str) {
        let before = self.read(place).await.matches(text).count();
        self.deliver(name).await;
        let after = self.read(place).await;
        let has_more = after.matches(text).count() > before;
        self.check(has_more, format!("{name}: no new {text} in {after}"));
    }

    async fn expect_gone(&mut self, name: &'static str, place: EffectLocation<'_>, text: &str) {
        let was_there = self.read(place).await.contains(text);
        self.check(was_there, format!("{name}: there was no {text} to remove"));
        self.deliver(name).await;
        let after = self.read(place).await;
        self.check(!after.contains(text), format!("{name}: {text} is still in {after}"));
    }
}

/// The keys of a table's items whose partition begins with `prefix`.
async fn keys_in(app: &App, table: &str, prefix: &str) -> Vec<(String, String)> {
    let scan = app.engines().dynamodb().unwrap().scan().table_name(format!("matinee-{table}"));
    let mut keys = Vec::new();
    for item in scan.send().await.unwrap().items() {
        if let Some(partition) = item["pk"].as_s().unwrap().strip_prefix(prefix) {
            keys.push((partition.to_owned(), item["sk"].as_s().unwrap().clone()));
        }
    }
    keys
}

#[tokio::test]
async fn every_consumer_does_what_its_message_asks() {
    let app = App::start().await;
    let mut samples = Samples::new(&app);
    let bobs_upload = give_bob_something_in_each_area(&app).await;
    app.fault(json!({"target": "LAMBDA", "mode": "HANG", "containing": "aws:sqs"})).await;

    check_activity(&mut samples).await;
    check_audits(&mut samples).await;
    check_closures(&mut samples, &bobs_upload).await;
    check_publishing(&mut samples).await;
    samples.finish(|trigger| matches!(trigger, Trigger::Queue(_)));
}

/// Returns the id of his upload.
async fn give_bob_something_in_each_area(app: &App) -> String {
    app.import(vec![json!({"id": "demo-01"}), json!({"id": "other"}), json!({"id": "third"})])
        .await;
    app.publish("heiress", json!({}), 1).await;
    app.member("ann").await;
    app.member("guest").await;
    app.grant("guest", "BONUS", 77).await;

    let bob = app.member("bob").await;
    bob.watch(&["other", "heiress-1"], 9_000).await;
    bob.comment("other", "Bob was here").await;
    app.mark_seen("bob", vec!["other".to_owned()]);
    let upload = bob.post("/v1/uploads", declared(b"a file")).await.ok();
    app.drain().await;
    text_of(&upload["id"])
}

async fn check_activity(samples: &mut Samples<'_>) {
    let app = samples.app;
    samples
        .expect_more("interaction-apply", EffectLocation::Table("activity"), "REACTION#demo-01")
        .await;
    samples.expect_more("history-apply", EffectLocation::Table("activity"), "WATCH#demo-01").await;
    samples.expect_more("trending-apply", EffectLocation::RedisKeys, "demo-01").await;
    samples.expect_more("funnel-count", EffectLocation::Table("conversion"), "baker").await;
    samples.expect_more("sales-count", EffectLocation::Table("conversion"), "gold-card").await;

    // A change of counts is merged only while its message is in the outbox, as the like's now is.
    let (_, message_id) = &keys_in(app, "activity", "OUTBOX#").await[0];
    samples.fill("$MESSAGE_ID", message_id);
    let video = EffectLocation::Route("/v1/admin/videos/demo-01");
    samples.expect_more("count-merge", video, r#""likeCount":1"#).await;

    samples.expect_more("behaviour-log", EffectLocation::Table("behaviour"), "demo-01").await;
    samples.fill("$SHARD", &shard_of(&"ann".parse().unwrap()).to_string());
    samples.expect_gone("archive-write", EffectLocation::Table("behaviour"), "demo-01").await;
}

async fn check_audits(samples: &mut Samples<'_>) {
    let audit = samples.app.admin.post("/v1/admin/audits", json!({})).await.body;
    let id = text_of(&audit["id"]);
    samples.fill("$AUDIT_ID", &id);
    let path = format!("/v1/admin/audits/{id}");
    samples.expect_more("count-audit", EffectLocation::Route(&path), "checked").await;
    samples.expect_more("ledger-audit", EffectLocation::Route(&path), "checked").await;
}

async fn check_closures(samples: &mut Samples<'_>, bobs_upload: &str) {
    samples
        .expect_gone("activity-handover", EffectLocation::Table("activity"), "WATCH#other")
        .await;
    samples
        .expect_gone("community-handover", EffectLocation::Table("community"), "Bob was here")
        .await;
    samples
        .expect_gone("conversion-handover", EffectLocation::Table("conversion"), "VIEWER#bob")
        .await;
    samples
        .expect_gone("discovery-handover", EffectLocation::Table("behaviour"), "VIEWER#bob")
        .await;
    samples.expect_gone("feed-handover", EffectLocation::RedisKeys, "{viewer:bob}:v1:seen").await;
    samples
        .expect_gone("publishing-handover", EffectLocation::Table("publishing"), bobs_upload)
        .await;
    samples.expect_more("erasure-log", EffectLocation::Route("/v1/admin/erasures"), "bob").await;
    let wallet = EffectLocation::Route("/v1/admin/users/ann/wallet");
    samples.expect_more("wallet-handover", wallet, r#""bonusCoins":77"#).await;
}

async fn check_publishing(samples: &mut Samples<'_>) {
    let app = samples.app;
    let upload_id = upload_without_verifying(app, &clip("64x64", 1, "").await).await;
    samples.fill("$UPLOAD_ID", &upload_id);
    let path = format!("/v1/admin/uploads/{upload_id}");
    samples.expect_more("upload-verify", EffectLocation::Route(&path), "STORED").await;

    let submission = json!({"uploadId": upload_id});
    app.admin.post("/v1/admin/videos/demo-01/submission", submission).await.ok();
    let review = "/v1/admin/reviews/demo-01";
    samples.expect_more("review-step", EffectLocation::Route(review), "WAITING").await;

    let revision = app.admin.get(review).await.ok()["revision"].as_u64().unwrap();
    app.admin.decide("demo-01", revision, None).await.ok();
    samples.deliver("review-step").await;
    let (transcode_id, _) = &keys_in(app, "publishing", "TRANSCODE#").await[0];
    samples.fill("$TRANSCODE_ID", transcode_id);
    samples.expect_more("transcode", EffectLocation::Table("publishing"), "renditions").await;
    // Its effect needs a job at MediaConvert, and `mediaconvert.rs` shows it with this sample.
    samples.deliver("transcode-finish").await;

    // Only a video that has gone live is purged, and that takes two more steps.
    samples.deliver("review-step").await;
    samples.deliver("review-step").await;
    assert_eq!(app.admin.get(review).await.ok()["step"], "LIVE");
    app.take_down(&["demo-01"]).await;
    app.run("catalog-follow").await;
    samples.expect_more("media-purge", EffectLocation::Route("/_dev/purges"), "demo-01").await;

    let receiver = Mock::start().await;
    app.admin.put("/v1/admin/webhooks/all", json!({"url": receiver.url})).await.ok();
    samples.deliver("webhook-send").await;
    let was_called = receiver.take().iter().any(|call| call.body.contains("baker-4"));
    samples.check(was_called, "webhook-send: the webhook was not called".to_owned());
}

/// Leaves the upload whole and unverified, as one over 64 MB is left. Returns its id.
async fn upload_without_verifying(app: &App, file: &[u8]) -> String {
    let id = app.upload(file).await;
    let text = |text: &str| aws_sdk_dynamodb::types::AttributeValue::S(text.to_owned());
    let update = app.engines().dynamodb().unwrap().update_item().table_name("matinee-publishing");
    update
        .key("pk", text(&format!("UPLOAD#{id}")))
        .key("sk", text("UPLOAD"))
        .update_expression("SET #value.#status = :status")
        .expression_attribute_names("#value", "value")
        .expression_attribute_names("#status", "status")
        .expression_attribute_values(":status", text("VERIFYING"))
        .send()
        .await
        .unwrap();
    id
}
