//! A made-up fortnight of viewing, so that trending, picks and the console's charts have something to show.

use anyhow::Result;
use chrono::{TimeDelta, Utc};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use super::VIDEOS;
use crate::api_client::ApiClient;

const DAYS: i64 = 14;
const COMMENTS: [&str; 3] =
    ["One more episode, then bed", "这个转场太丝滑了", "Who else is here for the gradients?"];

pub async fn seed(api: &ApiClient) -> Result<()> {
    let (mut random, mut rows) = (StdRng::seed_from_u64(1), Vec::new());
    for ago in 0..DAYS {
        for viewer in 0..random.random_range(16..20) - ago / 2 {
            for _ in 0..random.random_range(1..=3) {
                // Each viewer keeps to a few series.
                let video = (viewer + 8 * random.random_range(0..3) + random.random_range(0..2))
                    % VIDEOS
                    + 1;
                let at = Utc::now()
                    - TimeDelta::days(ago)
                    - TimeDelta::seconds(random.random_range(60..3_600));
                let event = |kind: &str, watch_ms: Option<u32>| json!({"userId": format!("demo-viewer-{viewer}"), "videoId": format!("demo-{video:02}"), "type": kind, "at": at, "watchMs": watch_ms});
                rows.extend([
                    event("VIEW", None),
                    event("WATCH", Some(random.random_range(500..6_000))),
                ]);
            }
        }
    }
    for rows in rows.chunks(matinee_domain::operations::import::MAX_INTERACTION_ROWS) {
        api.post::<Value>("/v1/admin/imports/interactions", &json!({"rows": rows})).await?;
    }
    for (number, text) in COMMENTS.into_iter().enumerate() {
        let issued: Value =
            api.post(&format!("/v1/admin/users/demo-viewer-{number}/token"), &json!({})).await?;
        let viewer = api.with_token(issued["token"].as_str().unwrap_or_default());
        for video in ["demo-drama-1-1", "demo-drama-2-1", "demo-24"] {
            viewer
                .post::<Value>(&format!("/v1/videos/{video}/comments"), &json!({"text": text}))
                .await?;
            viewer
                .post::<Value>(
                    &format!("/v1/videos/{video}/danmaku"),
                    &json!({"text": text, "positionMs": 300 + 900 * number}),
                )
                .await?;
        }
    }
    for job in ["trending-refresh", "daily-stats", "picks-build"] {
        api.post::<Value>(&format!("/_dev/run/{job}"), &json!({})).await?;
    }
    Ok(())
}
