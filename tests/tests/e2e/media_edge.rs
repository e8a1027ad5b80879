//! Tests playlists from the CDN, and for how long a URL outlives a takedown or a refund.

use chrono::{DateTime, TimeDelta, Utc};
use matinee_base::variable;
use matinee_tests::{
    App, Client, Run,
    media::{PIXEL, clip, declared, fetch, ffmpeg, files_of, statuses},
    merged, pick, text_of,
};
use serde_json::{Value, json};

const SUBTITLES: &[u8] = b"1\n00:00:00,100 --> 00:00:00,900\n{\\an8}Up here\n";
const TEN_MINUTES: TimeDelta = TimeDelta::minutes(10);

/// Publishes a drama whose second episode costs 30 coins, and has Ann buy it.
async fn app_with_buyer(file: &[u8]) -> (App, Client) {
    let app = App::start().await;
    let subtitles = json!([{"uploadId": app.upload(SUBTITLES).await}]);
    let video = app.upload(file).await;
    let episode =
        |number| json!({"episodeNumber": number, "uploadId": video, "subtitleUploads": subtitles});
    let episodes = json!({"episodes": [episode(1), episode(2)]});
    app.release("dramas", "d", App::drama_fields("Baker", episodes, 0)).await;
    let ann = app.member("ann").await;
    app.grant("ann", "PAID", 30).await;
    ann.unlock("d-2", "key", 30).await.ok();
    app.drain().await;
    app.stop_clock(app.now()).await;
    (app, ann)
}

async fn play_at_edge(viewer: &Client, video: &str) -> Value {
    viewer.post(&format!("/v1/videos/{video}/play"), json!({"delivery": "EDGE"})).await.ok()
}

/// Returns every URL that a play leads to, on both of its CDNs.
async fn urls_of(play: &Value) -> Vec<String> {
    let mut urls = files_of(&text_of(&play["url"])).await;
    urls.extend(files_of(&text_of(&play["backupUrl"])).await);
    urls.push(text_of(&play["subtitles"][0]["url"]));
    urls
}

async fn refund(app: &App) {
    let request = json!({"reason": "Disputed", "videoIds": ["d-2"], "returnCoins": true});
    app.admin.post_with_key("/v1/admin/users/ann/unlock-revocations", "k", request).await.ok();
}

async fn wait(app: &App, time: TimeDelta) {
    app.stop_clock(app.now() + time).await;
}

/// Returns the status and the `Location` of the first reply, without following it.
async fn first_reply(url: &str) -> (u16, String) {
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]);
    let client = client.redirect(reqwest::redirect::Policy::none()).build().unwrap();
    let reply = client.get(url).header("origin", "null").send().await.unwrap();
    assert_eq!(reply.headers()["access-control-allow-origin"], "*", "{url}");
    let location = reply.headers().get("location").map(|location| location.to_str().unwrap());
    (reply.status().as_u16(), location.unwrap_or_default().to_owned())
}

#[tokio::test]
async fn an_edge_play_is_one_invocation_and_its_token_opens_only_its_own_files() {
    let (app, ann) = app_with_buyer(&clip("320x180", 1, "").await).await;
    // Any invocation after the first would fail.
    app.fault(json!({"target": "LAMBDA", "mode": "DOWN", "skip": 1})).await;
    let play = play_at_edge(&ann, "d-2").await;
    let urls = files_of(&text_of(&play["url"])).await;
    assert_eq!(statuses(urls.clone()).await, [200].into());
    app.clear_fault("LAMBDA").await;
    assert_eq!(pick(&play, &["delivery", "cdn"]), json!(["EDGE", "main"]));
    assert!(urls.len() == 5 && urls.iter().all(|url| url.contains("/_cdn/main/edge/")), "{urls:?}");
    assert!(!urls[0].contains(".ann."), "a shared URL does not name its viewer");

    let master = text_of(&fetch(&urls[0]).await.ok());
    assert!(
        master.contains(r#"LANGUAGE="und""#) && master.contains(r#"NAME="Subtitles""#),
        "{master}"
    );
    assert!(text_of(&fetch(&urls[3]).await.ok()).ends_with("\nUp here\n"));
    ffmpeg("ffmpeg", &format!("-i {} -map 0:v -f null -", urls[0])).await;

    let free = play_at_edge(&app.anonymous, "d-1").await;
    assert!(text_of(&fetch(&text_of(&free["feedUrl"])).await.ok()).contains("RESOLUTION=102x180"));
    let token_of =
        |url: &str| url.split("/edge/").nth(1).unwrap().split('/').next().unwrap().to_owned();
    let paid_token = token_of(&urls[0]);
    let free_token = token_of(&text_of(&free["url"]));
    for url in &urls {
        let without_token = url.replace(&format!("/edge/{paid_token}"), "");
        let refused = [url.replace(&paid_token, &free_token), without_token];
        assert_eq!(statuses(refused).await, [403].into(), "{url}");
    }
    let locked =
        app.member("bob").await.post("/v1/videos/d-2/play", json!({"delivery": "EDGE"})).await;
    assert_eq!(locked.status, 402);

    app.configure(json!({"playback": {"cdnWeights": [{"id": "main", "weight": 0}]}})).await;
    let elsewhere = play_at_edge(&ann, "d-2").await;
    assert!(elsewhere["delivery"] == "API" && elsewhere["cdn"] != "main", "{elsewhere}");
}

#[tokio::test]
async fn a_refund_or_a_takedown_stops_every_url_within_ten_minutes() {
    let (app, ann) = app_with_buyer(&clip("64x64", 1, "").await).await;
    let mut paid = urls_of(&play_at_edge(&ann, "d-2").await).await;
    paid.extend(urls_of(&ann.play("d-2").await.ok()).await);
    assert_eq!(statuses(paid.clone()).await, [200].into());
    refund(&app).await;
    wait(&app, TEN_MINUTES).await;
    assert_eq!(statuses(paid).await, [402, 403].into());

    app.configure(json!({"playback": {"takedownMinutes": 2}})).await;
    let mut free = urls_of(&play_at_edge(&ann, "d-1").await).await;
    free.extend(urls_of(&ann.play("d-1").await.ok()).await);
    app.take_down(&["d-1"]).await;
    wait(&app, TimeDelta::minutes(2)).await;
    assert_eq!(statuses(free).await, [403, 404].into());
}

#[tokio::test]
async fn a_long_video_plays_on_after_an_hours_pause_on_every_cdn_and_still_stops() {
    // At one frame in two seconds, this is short work for ffmpeg.
    let (app, ann) = app_with_buyer(&clip("64x64", 32, "-r 0.5").await).await;
    app.configure(json!({"playback": {"takedownMinutes": 1}})).await;
    let mut urls = urls_of(&play_at_edge(&ann, "d-2").await).await;
    urls.extend(urls_of(&ann.play("d-2").await.ok()).await);
    wait(&app, TimeDelta::hours(1)).await;
    assert_eq!(statuses(urls.clone()).await, [200].into());

    let (status, at_api) = first_reply(&urls[4]).await;
    assert!(status == 302 && at_api.contains("/v1/videos/d-2/files/"), "{at_api}");
    let (_, renewed) = first_reply(&at_api).await;
    assert_eq!(first_reply(&renewed).await.0, 200);

    let replacement = app.upload(&clip("64x64", 1, "").await).await;
    app.release("videos", "d-2", json!({"uploadId": replacement})).await;
    wait(&app, TimeDelta::minutes(1)).await;
    urls.push(renewed);
    urls.retain(|url| url.contains(".ts"));
    assert_eq!(statuses(urls).await, [403].into(), "a replaced file stops too");
}

#[tokio::test]
async fn a_card_plays_with_no_further_call_and_a_locked_one_has_no_url() {
    let file = clip("64x64", 1, "").await;
    let (app, ann) = app_with_buyer(&file).await;
    let upload = app.upload(&file).await;
    app.release("videos", "paid", json!({"uploadId": upload, "coinPrice": 5})).await;
    app.grant("ann", "PAID", 5).await;
    ann.unlock("paid", "another", 5).await.ok();
    app.drain().await;
    wait(&app, TimeDelta::seconds(15)).await;
    app.rebuild().await;
    let playback = async |viewer: &Client, query: &str, id: &str| {
        let page = viewer.get(&format!("/v1/feed{query}")).await.ok();
        let card = page["items"].as_array().unwrap().iter().find(|card| card["id"] == id);
        card.unwrap()["playback"].clone()
    };
    let with_playback = "?include=playback";
    assert!(playback(&app.member("bob").await, with_playback, "paid").await.is_null());
    assert!(playback(&app.member("cat").await, "", "d-1").await.is_null());
    let free = playback(&app.member("dan").await, with_playback, "d-1").await;
    let bought = playback(&ann, with_playback, "paid").await;

    app.fault(json!({"target": "LAMBDA", "mode": "DOWN"})).await;
    let mut urls = vec![text_of(&free["subtitles"][0]["url"])];
    for master in [&free["url"], &free["feedUrl"], &bought["url"]] {
        urls.extend(files_of(&text_of(master)).await);
    }
    assert_eq!(statuses(urls.clone()).await, [200].into());
    app.clear_fault("LAMBDA").await;

    wait(&app, TimeDelta::hours(1)).await;
    assert_eq!(statuses(urls.clone()).await, [200].into());
    app.take_down(&["d-1", "paid"]).await;
    assert_eq!(statuses(urls).await, [404].into());
}

/// Runs the template's function on each URL, and prints what it answers.
const RUN_GATE: &str = r#"
const [code, now, ...urls] = process.argv.slice(1);
Date.now = () => Number(now);
const handler = new Function("require", code + "; return handler;")(require);
const answers = urls.map((text) => {
  const url = new URL(text);
  const querystring = Object.fromEntries([...url.searchParams].map(([name, value]) => [name, { value }]));
  const reply = handler({ request: { uri: url.pathname.replace("/_cdn/main", ""), querystring } });
  return reply.uri ? [200, reply.uri] : [reply.statusCode, reply.headers.location?.value ?? ""];
});
console.log(JSON.stringify(answers));
"#;

/// Returns `CdnGate`'s code as CloudFormation would deploy it.
fn gate_code(key: &str) -> String {
    let template = include_str!("../../../template.yaml");
    let resource = template.split("\n  CdnGate:\n").nth(1).unwrap();
    let code = resource.split("Fn::Sub: |\n").nth(1).unwrap().split("\n\n  #").next().unwrap();
    let code = code.replace("{{resolve:secretsmanager:${TicketKey}}}", key);
    assert!(code.len() < 10_000, "CloudFront takes at most 10 KB");
    assert!(!code.contains("${"), "Fn::Sub would change it");
    code
}

#[tokio::test]
async fn cloudfronts_function_answers_as_the_local_cdn_does() {
    let (app, ann) = app_with_buyer(&clip("64x64", 1, "").await).await;
    let play = play_at_edge(&ann, "d-2").await;
    let valid = files_of(&text_of(&play["url"])).await;
    let segment = &valid[4];
    let with_query = text_of(&play["subtitles"][0]["url"]);
    let mut urls = [&valid[..], std::slice::from_ref(&with_query)].concat();
    urls.extend([
        segment.replace("/d-2/", "/d-1/"),
        segment.replace("-1/hls", "-2/hls"),
        segment.replace("/edge/1", "/edge/2"),
        segment.replace(".main.", ".third."),
        segment.replace("hls-64p_00000.ts", "public.0000000.jpg"),
        segment.replace("hls-64p_00000.ts", "inside.vtt"),
        with_query.replace(".vtt", ".ts"),
        with_query.split('?').next().unwrap().to_owned(),
        format!("{with_query}0"),
    ]);

    let code = gate_code(app.stack.direct.required(variable::TICKET_KEY).unwrap());
    let expires_at: DateTime<Utc> = text_of(&play["expiresAt"]).parse().unwrap();
    let checked_until = app.now() + TEN_MINUTES;
    let second = TimeDelta::seconds(1);
    for (now, status) in [
        (checked_until - second, 200),
        (checked_until, 302),
        (expires_at - second, 302),
        (expires_at, 403),
    ] {
        app.stop_clock(now).await;
        let mut node = tokio::process::Command::new("node");
        node.args(["-e", RUN_GATE, "--", &code, &now.timestamp_millis().to_string()]).args(&urls);
        let answers: Vec<(u16, String)> =
            serde_json::from_str(&Run::of(&mut node).await.ok()).unwrap();
        assert_eq!(answers.len(), urls.len());
        for (index, (url, answer)) in urls.iter().zip(answers).enumerate() {
            let mut local = first_reply(url).await;
            if local.0 == 200 {
                let path = url.split('?').next().unwrap();
                local.1 = path[path.find("/videos/").unwrap()..].to_owned();
            }
            assert_eq!(answer, local, "{url}");
            assert_eq!(answer.0, if index <= valid.len() { status } else { 403 }, "{url}");
        }
    }
}

#[tokio::test]
async fn a_paid_comics_pages_open_only_as_play_signs_them() {
    let app = App::start().await;
    let upload = async |request: Value| {
        text_of(&app.admin.try_upload("/v1/admin/uploads", request, PIXEL).await.ok()["url"])
    };
    let protected_request = merged(declared(PIXEL), json!({"protected": true}));
    let public = upload(declared(PIXEL)).await;
    let protected = upload(protected_request.clone()).await;
    let ann = app.member("ann").await;
    assert_eq!(ann.post("/v1/uploads", protected_request).await.faulty_fields(), ["protected"]);

    let publish = async |first: &str, second: &str| {
        let episodes =
            json!({"mediaType": "COMIC", "episodes": [{"pages": [first]}, {"pages": [second]}]});
        app.admin.put("/v1/admin/dramas/d", App::drama_fields("Comic", episodes, 0)).await
    };
    let lookalike = protected.replace(&app.stack.dev.url, "https://other.example");
    for open in ["https://other.example/a.png", &public, &lookalike] {
        assert_eq!(publish(&public, open).await.faulty_fields(), ["episodes[1].pages"]);
    }
    publish(&public, &protected).await.ok();
    let all_paid = app.admin.patch("/v1/admin/dramas/d", json!({"freeEpisodes": 0})).await;
    assert_eq!(all_paid.faulty_fields(), ["freeEpisodes"]);
    let opened = app.admin.patch("/v1/admin/videos/d-2", json!({"pages": [public]})).await;
    assert_eq!(opened.faulty_fields(), ["pages"]);

    app.grant("ann", "PAID", 30).await;
    ann.unlock("d-2", "key", 30).await.ok();
    for _ in 0..2 {
        app.advance(TimeDelta::days(8)).await;
        app.run("publishing-sweep").await;
        app.run("media-sweep").await;
    }
    let signed = text_of(&ann.play("d-2").await.ok()["pages"][0]);
    assert_eq!((fetch(&protected).await.status, fetch(&signed).await.status), (403, 200));
    app.advance(TEN_MINUTES).await;
    assert_eq!(fetch(&signed).await.status, 403);
}
