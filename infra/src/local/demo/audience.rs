//! Makes up two weeks of viewing, so that trending, picks and the console's charts have something
//! to show.

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use crate::api_client::ApiClient;

const DAYS: i64 = 14;
const COMMENTS: [&str; 3] =
    ["One more episode, then bed", "这个转场太丝滑了", "Who else is here for the gradients?"];

pub async fn seed(api: &ApiClient, video_count: i64) -> Result<()> {
    let interactions = make_interactions(video_count);
    for rows in interactions.chunks(matinee_domain::operations::import::MAX_INTERACTION_ROWS) {
        api.post::<Value>("/v1/admin/imports/interactions", &json!({"rows": rows})).await?;
    }
    post_comments(api).await?;
    for job in ["trending-refresh", "daily-stats", "picks-build"] {
        api.post::<Value>(&format!("/_dev/run/{job}"), &json!({})).await?;
    }
    Ok(())
}

fn make_interactions(video_count: i64) -> Vec<Value> {
    let mut random = StdRng::seed_from_u64(1);
    let mut rows = Vec::new();
    for days_ago in 0..DAYS {
        let viewer_count = random.random_range(16..20_i64) - days_ago / 2;
        for viewer in 0..viewer_count {
            for _ in 0..random.random_range(1..=3) {
                // Every eighth video belongs to the same series, so a viewer watches two series.
                let offset = 8 * random.random_range(0..3_i64) + random.random_range(0..2_i64);
                let video = (viewer + offset) % video_count + 1;
                let at = Utc::now()
                    - TimeDelta::days(days_ago)
                    - TimeDelta::seconds(random.random_range(60..3_600));
                let watch_ms = random.random_range(500..6_000);
                rows.push(interaction(viewer, video, at, "VIEW", None));
                rows.push(interaction(viewer, video, at, "WATCH", Some(watch_ms)));
            }
        }
    }
    rows
}

fn interaction(
    viewer: i64,
    video: i64,
    at: DateTime<Utc>,
    kind: &str,
    watch_ms: Option<u32>,
) -> Value {
    json!({
        "userId": format!("demo-viewer-{viewer}"),
        "videoId": format!("demo-{video:02}"),
        "type": kind,
        "at": at,
        "watchMs": watch_ms,
    })
}

async fn post_comments(api: &ApiClient) -> Result<()> {
    for (number, text) in COMMENTS.into_iter().enumerate() {
        let issued: Value =
            api.post(&format!("/v1/admin/users/demo-viewer-{number}/token"), &json!({})).await?;
        let viewer = api.with_token(issued["token"].as_str().unwrap_or_default());
        let comment = json!({"text": text});
        let danmaku = json!({"text": text, "positionMs": 300 + 900 * number});
        for video in ["demo-drama-1-1", "demo-drama-2-1", "demo-24"] {
            viewer.post::<Value>(&format!("/v1/videos/{video}/comments"), &comment).await?;
            viewer.post::<Value>(&format!("/v1/videos/{video}/danmaku"), &danmaku).await?;
        }
    }
    Ok(())
}
