//! Counts the writes to each item when one video gets 5,000 likes in a second.

use std::collections::HashMap;

use futures::{StreamExt, stream};
use matinee::local::fault_proxy::Target;
use matinee_tests::{App, Targets};
use serde_json::{Value, json};

const LIKES: usize = 5_000;
const AT_ONCE: usize = 16;

/// Collects the keys of the items that a request writes.
fn collect_written_keys(request: &Value, keys: &mut Vec<(String, String)>) {
    match request {
        Value::Object(fields) if fields.contains_key("pk") => {
            keys.push((request["pk"]["S"].to_string(), request["sk"]["S"].to_string()))
        }
        Value::Object(fields) => {
            for (name, part) in fields {
                if name != "ConditionCheck" {
                    collect_written_keys(part, keys);
                }
            }
        }
        Value::Array(parts) => {
            for part in parts {
                collect_written_keys(part, keys);
            }
        }
        _ => {}
    }
}

pub async fn measure(targets: &mut Targets) {
    let app = App::with_feed(1).await;
    // Sending the likes takes many seconds locally. They wait in the counter's queue until all have
    // arrived, as they would within its batching window.
    app.fault(json!({"target": "LAMBDA", "mode": "HANG", "operation": "count-merge"})).await;
    app.stack.fault_proxy.record();
    let like =
        async |number: usize| app.viewer(&format!("fan{number}")).act(&[("LIKE", "v0")]).await;
    stream::iter(0..LIKES).for_each_concurrent(AT_ONCE, like).await;
    let is_change = |call: &&matinee::local::fault_proxy::Call| {
        call.target == Target::Sqs && call.request.contains("COUNTS_CHANGED")
    };
    let sent = || app.stack.fault_proxy.recorded().iter().filter(is_change).count();
    let all_are_sent = async {
        while sent() < LIKES {
            tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        }
    };
    tokio::time::timeout(std::time::Duration::from_mins(5), all_are_sent).await.unwrap();
    app.clear_fault("LAMBDA").await;
    app.drain().await;
    let calls = app.stack.fault_proxy.recorded();
    assert_eq!(app.video("v0").await["likeCount"], 10_000_000 + LIKES);

    let mut keys = Vec::new();
    for call in calls.iter().filter(|call| {
        ["Put", "Update", "Delete", "Write"].iter().any(|verb| call.operation.contains(verb))
            && call.target == Target::Dynamodb
    }) {
        collect_written_keys(&serde_json::from_str(&call.request).unwrap(), &mut keys);
    }
    let mut writes = HashMap::<_, usize>::new();
    for key in &keys {
        *writes.entry(key).or_default() += 1;
    }
    let ((partition, sort), most) = writes.into_iter().max_by_key(|(_, count)| *count).unwrap();
    println!(
        "\n{LIKES} likes of one video made {} writes. The busiest item is {partition} {sort}",
        keys.len()
    );
    targets.check("its writes", most as f64, 200.0);
}
