//! Tests that run `matinee dev` as a real process.

use std::{fs, path::Path, process::Stdio, time::Duration};

use matinee::local::DevFile;
use matinee_tests::{Client, Run, ids, matinee, media::ffmpeg, text_of};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    net::TcpStream,
    process::Child,
};

struct Dev {
    process: Child,
    greeting: String,
    file: DevFile,
    admin: Client,
}

impl Dev {
    async fn start(folder: &Path, flags: &[&str]) -> Self {
        let mut command = matinee();
        command.args(["dev", "--port", "0"]).args(flags).current_dir(folder).process_group(0);
        command.stdout(Stdio::piped()).stderr(fs::File::create(folder.join("log")).unwrap());
        let mut process = command.spawn().unwrap();

        let mut stdout = BufReader::new(process.stdout.take().unwrap());
        let mut greeting = String::new();
        while !greeting.contains("Ctrl-C") {
            let read = stdout.read_line(&mut greeting).await.unwrap();
            assert_ne!(read, 0, "{:?}", fs::read_to_string(folder.join("log")));
        }
        let file = DevFile::find(&folder.join(".matinee")).unwrap().unwrap();
        Self { process, greeting, admin: Client::new(&file.url, Some(&file.admin_token)), file }
    }

    async fn viewer(&self, id: &str) -> Client {
        let issued = self.admin.post(&format!("/v1/admin/users/{id}/token"), json!({})).await.ok();
        Client::new(&self.file.url, issued["token"].as_str())
    }

    /// Signals its whole process group, as a terminal does. Returns whether it exited cleanly.
    async fn signal(&mut self, signal: &str) -> bool {
        matinee_tests::signal(signal, &format!("-{}", self.process.id().unwrap())).await;
        self.process.wait().await.unwrap().success()
    }

    async fn is_redis_running(&self) -> bool {
        TcpStream::connect(self.file.redis_url.trim_start_matches("redis://")).await.is_ok()
    }
}

#[tokio::test]
async fn a_first_run_prints_a_curl_line_that_works_and_logs_json_without_secrets() {
    let folder = TempDir::new().unwrap();
    let mut dev = Dev::start(folder.path(), &[]).await;
    let url = dev.greeting.split('\'').nth(1).unwrap();
    let reply = Client::new(url, None).get("").await;
    let request_id = reply.headers["x-request-id"].to_str().unwrap().to_owned();
    let page = reply.ok();
    assert_eq!((ids(&page).len(), &page["source"]), (3, &json!("QUEUE")));

    for video in ["demo-24", "demo-drama-2-1"] {
        let url = text_of(&Client::new(&dev.file.url, None).play(video).await.ok()["url"]);
        assert!(ffmpeg("ffprobe", &format!("-show_streams {url}")).await.contains("height=480"));
    }
    assert_eq!(dev.viewer("bob").await.play("demo-drama-2-3").await.status, 402);

    let reference = dev.admin.get("/docs/").await.ok();
    assert!(
        reference.as_str().unwrap().contains("swagger-ui-bundle.js")
            && !reference.to_string().contains("//")
    );
    assert_eq!(dev.admin.get("/docs/swagger-ui-bundle.js").await.status, 200);
    assert!(dev.admin.get("/openapi.json").await.ok()["paths"]["/v1/feed"].is_object());
    assert_eq!(dev.admin.get("/v2/feed").await.problem(), (404, "NOT_FOUND"));
    assert_eq!(dev.admin.delete("/v1/feed").await.problem(), (405, "METHOD_NOT_ALLOWED"));

    let status = Run::of(matinee().args(["feed", "status"]).current_dir(&folder)).await.ok();
    assert!(status.contains(r#""size": 26"#), "the command finds the running stack: {status}");
    let second = Run::of(matinee().args(["dev", "--port", "0"]).current_dir(&folder)).await;
    assert!(second.code == 2 && second.stderr.contains("another `matinee dev`"), "{second:?}");

    crate::tutorial::follow(folder.path()).await;

    dev.viewer("ann").await.act(&[("LIKE", "demo-01")]).await;
    assert!(dev.signal("INT").await && !dev.is_redis_running().await);
    let log = fs::read_to_string(folder.path().join("log")).unwrap();
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(
        lines
            .iter()
            .any(|line| line["span"]["requestId"] == request_id && line["path"] == "/v1/feed")
    );
    // Every token starts with these letters, which are `{"` in base64.
    assert!(!log.contains("eyJ"));
}

#[tokio::test]
async fn sigterm_drains_the_queues_and_everything_survives_a_restart() {
    let folder = TempDir::new().unwrap();
    let mut dev = Dev::start(folder.path(), &["--empty", "--no-schedules"]).await;
    for id in ["a", "b"] {
        dev.admin
            .put(&format!("/v1/admin/videos/{id}"), json!({"approvedAt": "2020-01-01T00:00:00Z"}))
            .await
            .ok();
    }
    dev.admin.post("/v1/admin/feed/rebuild", json!({})).await.ok();
    let ann = dev.viewer("ann").await;
    assert_eq!(ann.page(1).await, ["a"]);

    dev.admin.post("/_dev/faults", json!({"target": "DYNAMODB", "mode": "DOWN"})).await.ok();
    ann.act(&[("SHARE", "a")]).await;
    assert_eq!(dev.admin.post("/_dev/drain", json!({})).await.ok()["deadLetters"], 3);
    ann.act(&[("LIKE", "b")]).await;
    // This build cannot release its lock, as if it had been killed part of the way through.
    dev.admin
        .post("/_dev/faults", json!({"target": "REDIS", "mode": "DOWN", "operation": "EVAL"}))
        .await
        .ok();
    dev.admin
        .post("/_dev/faults", json!({"target": "DYNAMODB", "mode": "DOWN", "operation": "Query"}))
        .await
        .ok();
    assert_eq!(dev.admin.post("/v1/admin/feed/rebuild", json!({})).await.status, 503);
    assert!(dev.signal("TERM").await && !dev.is_redis_running().await);
    assert!(DevFile::find(&folder.path().join(".matinee")).unwrap().is_none());

    let dev = Dev::start(folder.path(), &["--no-schedules"]).await;
    let page = Client::new(&dev.file.url, ann.token.as_deref()).feed(1).await.ok();
    assert_eq!(json!([page["items"][0]["id"], page["items"][0]["likeCount"]]), json!(["b", 1]));
    assert_eq!(dev.admin.post("/_dev/drain", json!({})).await.ok()["deadLetters"], 3);
    dev.admin.post("/v1/admin/feed/rebuild", json!({})).await.ok();
    assert_eq!(
        ids(&dev.admin.get("/v1/admin/videos").await.ok()),
        ["a", "b"],
        "no demo joins real data"
    );
}

#[tokio::test]
async fn even_sigkill_leaves_no_child_behind() {
    let folder = TempDir::new().unwrap();
    let mut dev = Dev::start(folder.path(), &["--empty"]).await;
    // Redis must stop even when it has nowhere left to save its data.
    folder.close().unwrap();
    assert!(dev.is_redis_running().await && !dev.signal("KILL").await);
    let gone = async {
        while dev.is_redis_running().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(30), gone).await.expect("Redis outlived its parent");
}

#[tokio::test]
async fn without_redis_it_says_what_to_install() {
    let folder = TempDir::new().unwrap();
    let run = Run::of(
        matinee().args(["dev", "--port", "0"]).current_dir(&folder).env("PATH", folder.path()),
    )
    .await;
    assert!(run.code == 2 && run.stderr.contains("apt-get install redis-server"), "{run:?}");
}
