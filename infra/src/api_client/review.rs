//! Submits content for review, approves it, and waits until it is live.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::ApiClient;

const GO_LIVE_TIMEOUT: Duration = Duration::from_mins(5);
const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// Submits a video or a drama and approves it. `kind` is `videos` or `dramas`.
pub async fn submit_and_approve(
    api: &ApiClient,
    kind: &str,
    id: &str,
    submission: &Value,
) -> Result<()> {
    let review: Value = api.post(&format!("/v1/admin/{kind}/{id}/submission"), submission).await?;
    if needs_decision(&review) {
        approve(api, id, &review).await?;
    }
    Ok(())
}

pub fn needs_decision(review: &Value) -> bool {
    matches!(review["step"].as_str(), Some("CHECKING" | "WAITING"))
}

pub async fn approve(api: &ApiClient, id: &str, review: &Value) -> Result<()> {
    let approval = json!({"approve": true, "revision": review["revision"]});
    api.post::<Value>(&format!("/v1/admin/reviews/{id}/decision"), &approval).await?;
    Ok(())
}

/// Waits until the submission is live, and fails if it never will be.
pub async fn wait_until_live(api: &ApiClient, id: &str) -> Result<()> {
    let wait = async {
        loop {
            let review: Value = api.get(&format!("/v1/admin/reviews/{id}")).await?;
            match review["step"].as_str() {
                Some("LIVE") => return Ok(()),
                Some(step @ ("FAILED" | "REJECTED" | "WITHDRAWN")) => {
                    bail!("it is {step}: {}", review["reason"])
                }
                _ => tokio::time::sleep(POLL_INTERVAL).await,
            }
        }
    };
    tokio::time::timeout(GO_LIVE_TIMEOUT, wait).await.context("transcoding took too long")?
}
