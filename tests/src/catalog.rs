//! Helpers that create dramas and modules through the editors' routes.

use chrono::TimeDelta;
use serde_json::{Value, json};

use crate::App;

/// Returns `base` with the fields of `changes` written over it.
pub fn merged(mut base: Value, changes: Value) -> Value {
    base.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    base
}

impl App {
    /// Publishes a drama whose episodes are `<id>-1` and so on. The first is free, and the others cost 30.
    pub async fn publish(&self, id: &str, changes: Value, episodes: usize) -> Value {
        self.trust_media_hosts().await;
        self.admin
            .put(&format!("/v1/admin/dramas/{id}"), Self::drama_fields(id, changes, episodes))
            .await
            .ok()
    }

    /// Lets paid videos have a `playUrl` on the tests' made-up hosts, so that they need no transcode.
    pub async fn trust_media_hosts(&self) {
        let hosts = json!(["media.example", "m.example"]);
        let settings = self.admin.get("/v1/admin/settings").await.ok();
        if settings["playback"]["trustedHosts"] != hosts {
            let patch = json!({"playback": {"trustedHosts": hosts}});
            self.admin.patch("/v1/admin/settings", patch).await.ok();
        }
    }

    pub fn drama_fields(title: &str, changes: Value, episodes: usize) -> Value {
        let episodes = Vec::from_iter(
            (1..=episodes)
                .map(|number| json!({"playUrl": format!("https://media.example/{number}")})),
        );
        merged(
            json!({"title": title, "freeEpisodes": 1, "coinPrice": 30, "vipIncluded": true, "episodes": episodes}),
            changes,
        )
    }

    /// Writes a module, and moves the clock until every function has it.
    pub async fn module(&self, id: &str, changes: Value) {
        self.admin
            .put(&format!("/v1/admin/modules/{id}"), merged(json!({"title": id}), changes))
            .await
            .ok();
        self.let_lists_catch_up().await;
    }

    /// Moves the clock forward by the longest time that a list may be out of date.
    pub async fn let_lists_catch_up(&self) {
        self.advance(TimeDelta::seconds(15)).await;
    }

    /// Returns the ids in every page of a list, as a reader without a token sees them.
    pub async fn listed(&self, path: &str) -> Value {
        self.anonymous.column(path, "id").await
    }
}

/// Returns an import row with as many fields as a real video has, for the benchmarks.
pub fn typical_video(id: &str, likes: usize) -> Value {
    json!({
        "id": id, "title": format!("晚饭后，运动一下！Episode {likes} #fitness"), "authorId": format!("author{}", likes % 500),
        "category": "sport", "tags": ["fitness", "evening"], "durationMs": 31_000,
        "coverUrl": format!("https://media.example/covers/{id}.jpg"),
        "playUrl": format!("https://media.example/videos/{id}/master.m3u8"),
        "likeCount": likes, "approvedAt": "2020-01-01T00:00:00Z",
    })
}
