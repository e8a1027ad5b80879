//! Writes a fixture: the tables, the bucket, a message of each type, and what the API answered.

use std::{
    collections::BTreeMap,
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use base64::prelude::*;
use matinee::local::fault_proxy::{Call, Target};
use matinee_base::TableId;
use matinee_store::{FORMAT, StoreClients, schema::TTL_ATTRIBUTE};
use matinee_tests::{App, text_of};
use serde_json::{Value, json};

use super::{fixture, scenario, stored_types};

const STAFF_PATHS: &str = "videos videos/clip dramas dramas/hosted/episodes modules products banners payment-guides experiments \
    experiments/e/report revenue dramas/d/funnel settings staff keys filters webhooks webhooks/push/deliveries reports reviews \
    reviews/clip reviews/hosted reviews/open-drama reviews/approved users/ann users/ann/entries users/ann/orders users/ann/unlocks \
    users/ann/transfers users/ann/posts users/bob/wallet users/bob/entries users/cat/wallet users/dan/wallet users/dan/transfers \
    users/eve/wallet users/old/wallet transfers payments payments?userId=ann payments?userId=eve payment-callbacks?userId=ann \
    payment-callbacks?userId=eve daily-totals videos/v/daily-stats trending/abuse exports/users exports/balances \
    exports/entitlements exports/progress feed/adjustments reconciliations audit-log";
const VIEWER_PATHS: &str = "me wallet wallet/entries orders free-trial check-ins me/likes me/collections me/shares me/history \
    me/continue-watching me/comments me/dramas me/blocks me/devices users/ann/following users/ann/videos videos/v videos/clip \
    videos/v/comments videos/v/danmaku?segment=0 dramas/d dramas/d/episodes dramas/hosted dramas/hosted/episodes modules \
    modules/m/videos categories tags products banners/COMMENT_TOP search?q=lighthouse";

#[tokio::test]
#[ignore = "run it once for each new format, on the release that introduces the format"]
async fn write_the_fixture_of_todays_format() {
    let app = App::start().await;
    let (facts, calls) = app.calls_during(Box::pin(scenario::play(&app))).await;

    let mut lines = vec![facts];
    lines.extend(items(&app).await);
    lines.extend(files(&app.file("data/s3")));
    lines.extend(messages(&calls));
    let mut faults = stored_types::missing_from(&lines, FORMAT);

    let staff_paths = STAFF_PATHS.split(' ').map(|path| format!("/v1/admin/{path}"));
    let viewer_paths = VIEWER_PATHS.split(' ').map(|path| format!("/v1/{path}"));
    for path in staff_paths.chain(viewer_paths) {
        let reply = fixture::asker(&app, &path).get(&path).await;
        if reply.status != 200 {
            faults.push(format!("{path}: {}", reply.body));
        }
        lines.push(json!({"path": path, "reply": reply.body}));
    }
    assert_eq!(faults, [""; 0]);

    let path = fixture::folder().join(format!("format-{FORMAT}-complete.jsonl"));
    let mut file = fs::File::create_new(path).unwrap();
    for line in lines {
        writeln!(file, "{line}").unwrap();
    }
}

async fn items(app: &App) -> Vec<Value> {
    let dynamodb = app.engines().dynamodb().unwrap();
    let mut lines = Vec::new();
    for table in TableId::ALL {
        let table = format!("matinee-{}", table.name());
        let scan = dynamodb.scan().table_name(&table).into_paginator();
        for mut item in scan.items().send().try_collect().await.unwrap() {
            // With its expiry date, the engine would one day remove the item while a test reads it.
            item.remove(TTL_ATTRIBUTE);
            lines.push(json!({"table": table, "item": serde_dynamo::Item::from(item)}));
        }
    }
    lines
}

/// Lists every file of the local S3 engine, which includes the parts of unfinished uploads.
fn files(root: &Path) -> Vec<Value> {
    let mut folders = vec![root.to_owned()];
    let mut paths: Vec<PathBuf> = Vec::new();
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            if path.is_dir() { folders.push(path) } else { paths.push(path) }
        }
    }
    paths.sort();
    let line = |path: &PathBuf| {
        let content = BASE64_STANDARD.encode(fs::read(path).unwrap());
        json!({"file": path.strip_prefix(root).unwrap(), "base64": content})
    };
    paths.iter().map(line).collect()
}

/// Keeps one message of each type of event that was sent to SQS.
fn messages(calls: &[Call]) -> Vec<Value> {
    let mut by_type = BTreeMap::new();
    for call in calls {
        if call.target != Target::Sqs || !call.operation.starts_with("SendMessage") {
            continue;
        }
        let request: Value = serde_json::from_str(&call.request).unwrap();
        let entries = request["Entries"].as_array().cloned().unwrap_or_else(|| vec![request]);
        for entry in entries {
            let message: Value = serde_json::from_str(&text_of(&entry["MessageBody"])).unwrap();
            let event = &message["event"];
            let name = format!("{} {}", event["type"], event["announcement"]["type"]);
            by_type.entry(name).or_insert(json!({"message": message}));
        }
    }
    by_type.into_values().collect()
}
