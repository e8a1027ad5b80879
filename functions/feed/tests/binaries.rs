//! The programs that are deployed, driven through the Lambda Runtime API as Lambda would drive them.
//!
//! The test is in this package because it has a function of each kind, and Cargo builds a package's
//! binaries for its tests.

#![allow(clippy::unwrap_used, reason = "it is how a test fails")]

use std::path::Path;

use matinee_tests::{App, LambdaProcess, ids};
use serde_json::{Value, json};

/// Starts the program with only the variables that its function is given, and sends it its sample.
async fn run_sample(app: &App, program: &str) -> Value {
    let program = Path::new(program);
    let name = program.file_name().unwrap().to_str().unwrap();
    let path = format!("{}/../../events/{name}.json", env!("CARGO_MANIFEST_DIR"));
    let event: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let environment = &app.stack.lambdas.get(name).unwrap().environment;
    let mut process = LambdaProcess::start(program, environment).await;
    process.invoke(&event).await.1
}

#[tokio::test]
async fn a_job_an_endpoint_and_a_consumer_run_as_deployed() {
    let app = App::start().await;
    // Another process cannot follow the stack's clock.
    app.set_clock(chrono::Utc::now()).await;
    app.add_ranked(0..5).await;
    app.redis::<()>(&["FLUSHALL"]).await;

    let report = run_sample(&app, env!("CARGO_BIN_EXE_queue-build")).await;
    assert_eq!(report["outcome"], "BUILT", "{report}");
    assert_eq!(report["size"], 5);

    let reply = run_sample(&app, env!("CARGO_BIN_EXE_feed-read")).await;
    assert_eq!(reply["statusCode"], 200, "{reply}");
    let page: Value = serde_json::from_str(reply["body"].as_str().unwrap()).unwrap();
    assert_eq!(page["source"], "QUEUE");
    assert_eq!(ids(&page), ["v0", "v1", "v2"]);

    let seen = ["EXISTS", "{viewer:bob}:v1:seen"];
    app.mark_seen("bob", vec!["v0".to_owned()]);
    assert!(app.redis::<bool>(&seen).await);
    let reply = run_sample(&app, env!("CARGO_BIN_EXE_feed-handover")).await;
    assert_eq!(reply, json!({"batchItemFailures": []}));
    assert!(!app.redis::<bool>(&seen).await);
}
