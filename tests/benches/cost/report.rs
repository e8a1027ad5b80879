//! Counts the reads of an experiment's report after 1,000 events and after 100,000.

use futures::{StreamExt, stream};
use matinee::local::fault_proxy::Target;
use matinee_tests::{App, Targets};
use serde_json::json;

const EVENTS_PER_VIEWER: usize = 50;
const AT_ONCE: usize = 8;

pub async fn measure(targets: &mut Targets) {
    let app = App::start().await;
    app.sell("month", json!({"vipDays": 30})).await;
    let variant = |key| json!({"key": key, "percent": 50, "productIds": ["month"], "defaultProductId": "month"});
    app.admin
        .put("/v1/admin/experiments/e", json!({"variants": [variant("A"), variant("B")]}))
        .await
        .ok();
    app.admin.post("/v1/admin/experiments/e/publish", json!({})).await.ok();
    let events = (0..EVENTS_PER_VIEWER)
        .map(|id| json!({"eventId": id.to_string(), "type": "CARD_SHOWN", "experimentId": "e"}));
    let body = json!({"events": Vec::from_iter(events)});

    let mut calls = Vec::new();
    println!();
    for viewers in [0..20, 20..2_000] {
        let sent = viewers.end * EVENTS_PER_VIEWER;
        let send = async |number: usize| {
            drop(
                app.viewer(&format!("u{number}"))
                    .post("/v1/experiment-events", body.clone())
                    .await
                    .is(202),
            )
        };
        for some in Vec::from_iter(viewers).chunks(200) {
            stream::iter(some.iter().copied()).for_each_concurrent(AT_ONCE, send).await;
            app.drain().await;
        }
        app.stack.fault_proxy.meter();
        let report = app.admin.get("/v1/admin/experiments/e/report").await.ok();
        let counted: u64 = [0, 1]
            .map(|arm| report["variants"][arm]["cardShown"]["times"].as_u64().unwrap())
            .iter()
            .sum();
        assert_eq!(counted, sent as u64);
        let usage = app.stack.fault_proxy.metered();
        println!(
            "A report of {sent} events makes {} calls, of {} read units",
            usage.calls[&Target::Dynamodb],
            usage.read_units
        );
        calls.push(usage.calls[&Target::Dynamodb] as f64);
    }
    targets.check("the larger's calls over the smaller's", calls[1] / calls[0], 1.0);
}
