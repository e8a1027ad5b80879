//! Reads a fixture into a stack, and finds what a later value has lost of an earlier one.

use std::{fs, path::PathBuf};

use base64::prelude::*;
use futures::future::join_all;
use matinee_store::StoreClients;
use matinee_tests::{App, Client, text_of};
use reqwest::Url;
use serde_json::Value;

/// The places in replies that differ on purpose. CHANGELOG.md has each default that has changed.
const MAY_DIFFER: &[&str] = &[
    // Each stack signs this with a key of its own.
    "/v1/search?q=lighthouse.items[0].searchAccessToken",
    "/v1/admin/settings.accounts.guestsPerAddressPerHour",
    "/v1/admin/settings.community.guestsMayPost",
    "/v1/admin/settings.playback.addressMinutes",
    "/v1/admin/settings.sms.perAddressPerHour",
    // An order that has been unpaid for a day is now shown as expired.
    "/v1/admin/users/ann/orders.items[0].status",
    "/v1/admin/users/ann/orders.items[1].status",
    "/v1/orders.items[0].status",
    "/v1/orders.items[1].status",
    // An avatar's address that a viewer may have given is kept, and hidden from others.
    "/v1/me/comments.items[0].author.avatarUrl",
    "/v1/videos/v/comments.items[0].author.avatarUrl",
];

pub fn folder() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("fixtures")
}

pub fn asker(app: &App, path: &str) -> Client {
    if path.starts_with("/v1/admin") { app.admin.clone() } else { app.viewer("ann") }
}

pub struct Fixture {
    pub lines: Vec<Value>,
}

impl Fixture {
    pub fn complete(format: u32) -> Self {
        Self::read(&format!("format-{format}-complete.jsonl"))
    }

    pub fn read(name: &str) -> Self {
        let text = fs::read_to_string(folder().join(name)).unwrap();
        Self { lines: text.lines().map(|line| serde_json::from_str(line).unwrap()).collect() }
    }

    /// The first line has the time of writing, and the ids and tokens that were made at random.
    pub fn facts(&self) -> &Value {
        &self.lines[0]
    }

    pub fn lines_with(&self, field: &str) -> Vec<&Value> {
        self.lines.iter().filter(|line| line.get(field).is_some()).collect()
    }

    pub fn file(&self, name: &str) -> Vec<u8> {
        let line = self.lines.iter().find(|line| line["file"] == name);
        let line = line.unwrap_or_else(|| panic!("the fixture has no file {name}"));
        BASE64_STANDARD.decode(text_of(&line["base64"])).unwrap()
    }

    /// Starts a stack that holds the fixture's items and files, at the time when they were written.
    pub async fn open(&self) -> App {
        let app = App::start().await;
        app.stop_clock(serde_json::from_value(self.facts()["now"].clone()).unwrap()).await;
        let dynamodb = app.engines().dynamodb().unwrap();
        for lines in self.lines_with("item").chunks(20) {
            let puts = lines.iter().map(|line| {
                let item: serde_dynamo::Item =
                    serde_json::from_value(line["item"].clone()).unwrap();
                dynamodb
                    .put_item()
                    .table_name(text_of(&line["table"]))
                    .set_item(Some(item.into()))
                    .send()
            });
            for put in join_all(puts).await {
                put.unwrap();
            }
        }
        for line in self.lines_with("file") {
            let name = text_of(&line["file"]);
            let path = app.file("data/s3").join(&name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, self.file(&name)).unwrap();
        }
        app
    }

    pub async fn assert_replies_lose_nothing(&self, app: &App) {
        let mut lost = Vec::new();
        for line in self.lines_with("reply") {
            let path = text_of(&line["path"]);
            let reply = asker(app, &path).get(&path).await.ok();
            lost.extend(losses(&line["reply"], &reply, &path));
        }
        assert!(lost.is_empty(), "{}", lost.join("\n"));
    }
}

/// Describes each place at which `now` lacks something of `then`.
pub fn losses(then: &Value, now: &Value, place: &str) -> Vec<String> {
    let mut lost = Vec::new();
    match (then, now) {
        _ if then == now || MAY_DIFFER.contains(&place) => {}
        (Value::Object(fields), Value::Object(_)) => {
            for (name, value) in fields {
                lost.extend(losses(value, &now[name], &format!("{place}.{name}")));
            }
        }
        (Value::Array(items), Value::Array(others)) if items.len() == others.len() => {
            for (at, item) in items.iter().enumerate() {
                lost.extend(losses(item, &others[at], &format!("{place}[{at}]")));
            }
        }
        _ if local_path(then).is_some() && local_path(then) == local_path(now) => {}
        _ => lost.push(format!("{place}: {then} has become {now}")),
    }
    lost
}

/// A local address has its stack's port and perhaps a signature, so only its path can be compared.
fn local_path(value: &Value) -> Option<String> {
    let url = Url::parse(value.as_str()?).ok()?;
    if url.host_str() != Some("127.0.0.1") {
        return None;
    }
    Some(url.path().to_owned())
}

#[test]
fn a_renamed_field_or_another_path_is_a_loss_and_a_new_field_or_port_is_not() {
    use serde_json::json;

    let then = json!({"tracks": [1], "url": "http://127.0.0.1:1/a?signature=1"});
    let later = json!({"tracks": [1], "url": "http://127.0.0.1:2/a?signature=2", "new": true});
    let damaged = json!({"subtitles": [1], "url": "http://127.0.0.1:1/b?signature=1"});
    assert_eq!(losses(&then, &later, "").len(), 0);
    assert_eq!(losses(&then, &damaged, "").len(), 2);
}
