//! Each job is given something to do, and must report that it did it.

use chrono::TimeDelta;
use matinee_runtime::Trigger;
use matinee_tests::{App, media::declared};
use serde_json::json;

use super::Samples;

impl Samples<'_> {
    async fn expect_count(&mut self, job: &'static str, field: &str, count: u64) {
        let report = self.send(job).await;
        self.check(report[field] == count, format!("{job}: {field} is not {count} in {report}"));
    }
}

#[tokio::test]
async fn every_job_does_the_work_that_is_waiting() {
    let app = App::start().await;
    let mut samples = Samples::new(&app);
    let ann = app.member("ann").await;
    app.add_ranked(0..2).await;
    samples.expect_count("queue-build", "size", 2).await;
    samples.expect_count("search-index", "entries", 2).await;
    samples.expect_count("catalog-follow", "changes", 2).await;

    ann.watch(&["v0"], 20_000).await;
    app.drain().await;
    samples.expect_count("trending-refresh", "ranked", 1).await;
    samples.expect_count("picks-build", "events", 1).await;

    let schedule =
        json!({"fromEpisode": 2, "firstAt": app.now() + TimeDelta::hours(1), "perDay": 1});
    app.publish("d", json!({"schedule": schedule}), 2).await;
    samples.expect_count("drama-digest", "dramas", 1).await;

    app.grant("ann", "PAID", 100).await;
    samples.expect_count("ledger-daily", "checked", 2).await;
    // Entering asks the partner twice, and the deposit is second.
    app.fault(json!({"target": "PARTNER", "mode": "DOWN", "skip": 1})).await;
    ann.post_with_key("/v1/wallet/transfers", "key", json!({})).await;
    app.clear_fault("PARTNER").await;

    app.drain().await;
    app.fault(json!({"target": "SQS", "mode": "DOWN"})).await;
    app.member("bob").await.put("/v1/me/following/ann", json!({})).await.is(204);
    app.clear_fault("SQS").await;
    ann.post("/v1/uploads", declared(b"a file that is never sent")).await.ok();

    app.advance(TimeDelta::days(3)).await;
    samples.expect_count("outbox-sweep", "resent", 2).await;
    samples.expect_count("transfer-reconcile", "resolved", 1).await;
    samples.expect_count("drama-release", "dramas", 1).await;
    samples.expect_count("publishing-sweep", "uploads", 1).await;
    samples.expect_count("daily-stats", "rows", 1).await;

    app.sell_coins("pack", 300).await;
    app.sandbox("pay", &ann.order("pack").await, json!({"loseCallback": true})).await;
    app.advance(TimeDelta::hours(1)).await;
    samples.expect_count("stripe-reconcile", "payments", 1).await;
    // Its effect needs a subscriber at RevenueCat, and `store_events.rs` shows it with this sample.
    samples.expect_count("subscription-check", "checked", 0).await;

    app.advance(TimeDelta::days(30)).await;
    let archive = app.file("data/s3/media/archive");
    assert!(!archive.exists());
    samples.send("behaviour-archive").await;
    app.drain().await;
    samples.check(archive.exists(), "behaviour-archive: nothing was archived".to_owned());

    let orphan = app.file("data/s3/media/media/videos/gone/left.vtt");
    std::fs::create_dir_all(orphan.parent().unwrap()).unwrap();
    std::fs::write(orphan, "WEBVTT").unwrap();
    samples.expect_count("media-sweep", "deletedFiles", 0).await;
    app.advance(TimeDelta::days(7)).await;
    samples.expect_count("media-sweep", "deletedFiles", 1).await;

    samples.finish(|trigger| matches!(trigger, Trigger::Schedule { .. }));
}
