//! Runs the tutorial's commands, and compares what they print with the replies that it shows.

use std::path::Path;

use serde_json::Value;
use tokio::process::Command;

const TUTORIAL: &str = include_str!("../../../docs/tutorial.md");
const SEPARATOR: &str = "--- next step ---";
/// Stands in a shown reply for a value that differs on each run.
const ELLIPSIS: &str = "…";

struct Step {
    commands: &'static str,
    reply: Option<Value>,
}

fn steps() -> Vec<Step> {
    let mut steps = Vec::<Step>::new();
    for block in TUTORIAL.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sh", commands) => steps.push(Step { commands, reply: None }),
            ("json", reply) => {
                steps.last_mut().unwrap().reply = Some(serde_json::from_str(reply).unwrap())
            }
            _ => {}
        }
    }
    steps
}

fn is_shown_by(actual: &Value, shown: &Value) -> bool {
    match (actual, shown) {
        (Value::Object(actual), Value::Object(shown)) => {
            actual.keys().eq(shown.keys())
                && shown.iter().all(|(name, value)| is_shown_by(&actual[name], value))
        }
        (Value::Array(actual), Value::Array(shown)) => {
            actual.len() == shown.len() && actual.iter().zip(shown).all(|(a, b)| is_shown_by(a, b))
        }
        (Value::String(actual), Value::String(shown)) if shown.ends_with(ELLIPSIS) => {
            actual.starts_with(shown.trim_end_matches(ELLIPSIS))
        }
        _ => actual == shown,
    }
}

/// `folder` is where a demo is running. The demo takes long to start, so a test that has one calls this.
pub async fn follow(folder: &Path) {
    let steps = steps();
    let commands = Vec::from_iter(steps.iter().map(|step| step.commands));
    let script = commands.join(&format!("echo '{SEPARATOR}'\n"));
    let mut bash = Command::new("bash");
    bash.args(["-euo", "pipefail", "-c", &script]).current_dir(folder).env("NO_PROXY", "127.0.0.1");
    let output = bash.output().await.unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{printed}\n{}", String::from_utf8_lossy(&output.stderr));

    assert!(steps.iter().filter(|step| step.reply.is_some()).count() >= 10);
    for (step, printed) in steps.iter().zip(printed.split(SEPARATOR)) {
        let Some(shown) = &step.reply else { continue };
        let actual: Value = serde_json::from_str(printed).unwrap_or_default();
        assert!(is_shown_by(&actual, shown), "{}printed {printed}", step.commands);
    }
}
