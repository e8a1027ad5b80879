//! Helpers that make clips and images, upload them, and take them through review.

use std::collections::BTreeSet;

use aws_lc_rs::digest::{SHA256, digest};
use futures::future::join_all;
use matinee_base::Handle;
use matinee_store::{
    Read,
    files::{Files, folder},
};
use reqwest::Method;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::Command;

use crate::{App, Client, Reply, Run, text_of};

/// A GIF of one pixel.
pub const PIXEL: &[u8] =
    b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";

/// Runs `ffmpeg` or `ffprobe`, and returns what it printed.
pub async fn ffmpeg(program: &str, arguments: &str) -> String {
    let mut command = Command::new(program);
    command.args(["-v", "error"]).args(arguments.split_whitespace()).env("no_proxy", "127.0.0.1");
    Run::of(&mut command).await.ok()
}

/// Makes an MP4 that is red on the left and blue on the right. `more` is passed to ffmpeg.
pub async fn clip(size: &str, seconds: u32, more: &str) -> Vec<u8> {
    let picture = format!("color=blue:s={size}:r=10:d={seconds},drawbox=w=iw/2:c=red:t=fill");
    encode(&format!("-f lavfi -i {picture} {more}"), "mp4").await
}

/// Runs ffmpeg with these inputs and options, and returns the video that it writes.
pub async fn encode(arguments: &str, extension: &str) -> Vec<u8> {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join(format!("clip.{extension}"));
    ffmpeg("ffmpeg", &format!("{arguments} -preset ultrafast {}", path.display())).await;
    std::fs::read(path).unwrap()
}

/// Makes an image that is red on the left and blue on the right, in the format of `extension`.
/// With several `frames` it is animated, at ten frames a second.
pub async fn picture(size: &str, frames: u32, extension: &str) -> Vec<u8> {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join(format!("picture.{extension}"));
    let picture = format!("color=blue:s={size}:r=10,drawbox=w=iw/2:c=red:t=fill,hue=b=n/4");
    ffmpeg("ffmpeg", &format!("-f lavfi -i {picture} -frames:v {frames} {}", path.display())).await;
    std::fs::read(path).unwrap()
}

/// Marks an MP4 to be turned a quarter clockwise, as a phone that is held upright does.
pub fn rotated(mut mp4: Vec<u8>) -> Vec<u8> {
    let matrix = mp4.windows(4).rposition(|name| name == b"moov").unwrap();
    let matrix = matrix + mp4[matrix..].windows(4).position(|name| name == b"tkhd").unwrap() + 44;
    let turned = [0, 0x1_0000, 0, -0x1_0000, 0].map(i32::to_be_bytes).concat();
    mp4[matrix..matrix + turned.len()].copy_from_slice(&turned);
    mp4
}

/// Pads an MP4 to `len` bytes with an empty box, which every reader skips.
pub fn padded(mut mp4: Vec<u8>, len: usize) -> Vec<u8> {
    mp4.extend([&((len - mp4.len()) as u32).to_be_bytes()[..], b"free"].concat());
    mp4.resize(len, 0);
    mp4
}

pub fn declared(file: &[u8]) -> Value {
    let sha256 =
        String::from_iter(digest(&SHA256, file).as_ref().iter().map(|byte| format!("{byte:02x}")));
    json!({"sizeBytes": file.len(), "sha256": sha256})
}

/// Fetches a URL with no header and no cookie.
pub async fn fetch(url: &str) -> Reply {
    Client::new(url, None).get("").await
}

/// Downloads a public file, and fails the test if it is missing.
pub async fn download(url: &str) -> Vec<u8> {
    let response = Client::new(url, None).request(Method::GET, "").send().await.unwrap();
    assert_eq!(response.status(), 200, "{url}");
    response.bytes().await.unwrap().into()
}

/// Returns the URLs in a playlist, made absolute.
pub async fn addresses_in(url: &str) -> Vec<String> {
    let playlist = text_of(&fetch(url).await.ok());
    let base = reqwest::Url::parse(url).unwrap();
    let names = playlist.lines().filter_map(|line| {
        if line.starts_with('#') {
            line.split("URI=\"").nth(1)?.split('"').next()
        } else {
            Some(line)
        }
    });
    names.map(|name| base.join(name).unwrap().into()).collect()
}

/// Returns the URL of a master playlist, of each playlist that it names, and of the first file in each.
pub async fn files_of(master: &str) -> Vec<String> {
    let playlists = addresses_in(master).await;
    let mut urls = [vec![master.to_owned()], playlists.clone()].concat();
    for playlist in &playlists {
        urls.push(addresses_in(playlist).await.remove(0));
    }
    urls
}

/// Returns the different statuses that these URLs end in, after any redirects.
pub async fn statuses(urls: impl IntoIterator<Item = String>) -> BTreeSet<u16> {
    let fetches = urls.into_iter().map(async |url| fetch(&url).await.status);
    join_all(fetches).await.into_iter().collect()
}

/// Lists the files under a path of the bucket. The names leave out its first folder.
pub async fn stored_files(app: &App, path: &str) -> Vec<String> {
    let engines = app.engines();
    match path.split_once('/').unwrap_or((path, "")) {
        ("uploads", rest) => {
            Files::<folder::Uploads, Read>::open(&engines).unwrap().names_in(rest).await.unwrap()
        }
        (_, rest) => {
            Files::<folder::Media, Read>::open(&engines).unwrap().names_in(rest).await.unwrap()
        }
    }
}

/// Sends one of an upload's `parts`, and returns its entry for `complete`.
pub async fn send_part(part: &Value, file: &[u8]) -> Value {
    let [offset, len] =
        ["offsetBytes", "sizeBytes"].map(|field| part[field].as_u64().unwrap() as usize);
    let reply = Reply::to(
        Client::new(&text_of(&part["url"]), None)
            .request(Method::PUT, "")
            .body(file[offset..offset + len].to_vec()),
    )
    .await;
    assert_eq!(reply.status, 200, "{}", reply.body);
    json!({"number": part["number"], "etag": reply.headers["etag"].to_str().unwrap()})
}

impl Client {
    /// Uploads a file through a creator's or an editor's `route`, and returns the reply to `complete`.
    pub async fn try_upload(&self, route: &str, declared: Value, file: &[u8]) -> Reply {
        let upload = self.post(route, declared).await.ok();
        let mut parts = Vec::new();
        for part in upload["parts"].as_array().unwrap() {
            parts.push(send_part(part, file).await);
        }
        self.post(&format!("{route}/{}/complete", text_of(&upload["id"])), json!({"parts": parts}))
            .await
    }

    /// Uploads a file as a creator, and returns the upload's id.
    pub async fn upload(&self, file: &[u8]) -> String {
        text_of(&self.try_upload("/v1/uploads", declared(file), file).await.ok()["id"])
    }

    /// Uploads and posts a video, and returns the video's id.
    pub async fn post_video(&self, title: &str, file: &[u8]) -> String {
        let video = json!({"title": title, "uploadId": self.upload(file).await});
        text_of(&self.post("/v1/videos", video).await.is(201)["id"])
    }

    pub async fn decide(&self, id: &str, revision: u64, reason: Option<&str>) -> Reply {
        let decision = json!({"approve": reason.is_none(), "revision": revision, "reason": reason});
        self.post(&format!("/v1/admin/reviews/{id}/decision"), decision).await
    }
}

impl App {
    /// Uploads a file as an editor, and returns the upload's id.
    pub async fn upload(&self, file: &[u8]) -> String {
        text_of(&self.admin.try_upload("/v1/admin/uploads", declared(file), file).await.ok()["id"])
    }

    /// Drains the queues, and then returns the review.
    pub async fn review(&self, id: &str) -> Value {
        self.drain().await;
        self.admin.get(&format!("/v1/admin/reviews/{id}")).await.ok()
    }

    /// Approves a review, and returns it after the work that follows has finished.
    pub async fn approve(&self, id: &str) -> Value {
        self.admin.decide(id, self.review(id).await["revision"].as_u64().unwrap(), None).await.ok();
        self.review(id).await
    }

    /// Submits a video or a drama, approves it, and waits until it is transcoded.
    pub async fn release(&self, kind: &str, id: &str, submission: Value) {
        self.admin.post(&format!("/v1/admin/{kind}/{id}/submission"), submission).await.ok();
        let review = self.approve(id).await;
        assert_eq!(review["step"], "LIVE", "{review}");
    }
}
