//! Tests signed playback URLs: who gets them, and which CDN they lead to.

use std::collections::BTreeSet;

use chrono::{DateTime, TimeDelta, Utc};
use matinee_tests::{
    App,
    media::{addresses_in, clip, declared, fetch, ffmpeg, files_of, statuses},
    merged, pick, text_of,
};
use serde_json::{Value, json};

async fn app_with_drama() -> App {
    let app = App::start().await;
    let subtitles = encoding_rs::GBK
        .encode("1\r\n00:00:00,100 --> 00:00:00,900\r\n你好，今天我们一起去菜市场买菜\r\n")
        .0;
    let in_gbk = merged(declared(&subtitles), json!({"encoding": "gbk"}));
    let stored = app.admin.try_upload("/v1/admin/uploads", in_gbk, &subtitles).await.ok();
    let subtitles = text_of(&stored["id"]);
    let video = app.upload(&clip("320x180", 1, "").await).await;
    let episode = |number| json!({"episodeNumber": number, "uploadId": video, "subtitleUploads": [{"language": "zh", "label": "\"中文\"", "uploadId": subtitles}]});
    app.release(
        "dramas",
        "d",
        App::drama_fields("Baker", json!({"episodes": [episode(1), episode(2)]}), 0),
    )
    .await;
    app
}

async fn app_with_videos(ids: &[&str]) -> App {
    let app = App::start().await;
    let upload = app.upload(&clip("64x64", 1, "").await).await;
    for id in ids {
        app.release("videos", id, json!({"uploadId": upload, "authorId": "ann"})).await;
    }
    app
}

/// Returns five URLs: the master, subtitle and rendition playlists, the subtitles, and a segment.
async fn all_urls(master: &Value) -> Vec<String> {
    let addresses = files_of(&text_of(master)).await;
    assert_eq!(addresses.len(), 5);
    addresses
}

async fn hosts(app: &App, video: &str, plays: usize) -> Vec<String> {
    let mut hosts = Vec::new();
    for _ in 0..plays {
        let play = app.anonymous.play(video).await.ok();
        assert!(play["backupCdn"].is_string() && play["backupCdn"] != play["cdn"]);
        hosts.push(text_of(&play["cdn"]));
    }
    hosts
}

fn distinct(hosts: Vec<String>) -> String {
    Vec::from_iter(BTreeSet::from_iter(hosts)).join(" ")
}

fn with_later_expiry(url: &str, expiries: [DateTime<Utc>; 2]) -> String {
    let mut url = url.to_owned();
    for seconds in expiries.map(|expiry| expiry.timestamp()) {
        url = url.replace(&seconds.to_string(), &(seconds + 60).to_string());
    }
    url
}

#[tokio::test]
async fn expired_altered_and_foreign_addresses_are_refused_on_every_host() {
    let app = app_with_drama().await;
    let play = app.anonymous.play("d-1").await.ok();
    let addresses = [all_urls(&play["url"]).await, all_urls(&play["backupUrl"]).await].concat();
    assert!(addresses[4].contains("/_cdn/main/edge/") && addresses[9].contains("auth_key"));
    assert_eq!(statuses(addresses.clone()).await, [200].into());
    assert!(
        text_of(&fetch(&addresses[3]).await.ok())
            .ends_with("00:00:00.100 --> 00:00:00.900\n你好，今天我们一起去菜市场买菜\n")
    );
    assert_eq!(
        fetch(&text_of(&play["subtitles"][0]["url"])).await.headers["content-type"],
        "text/vtt; charset=utf-8"
    );
    let start =
        ffmpeg("ffprobe", &format!("-of csv=p=0 -show_entries format=start_time {}", addresses[4]))
            .await;
    assert_eq!(start.trim(), "10.000000", "where the subtitles' clock begins");
    assert!(text_of(&fetch(&text_of(&play["feedUrl"])).await.ok()).contains("RESOLUTION=102x180"));

    let expiries: [DateTime<Utc>; 2] =
        ["expiresAt", "backupExpiresAt"].map(|field| text_of(&play[field]).parse().unwrap());
    let changes: [&dyn Fn(&String) -> String; 4] = [
        &|url| url.split('?').next().unwrap().to_owned(),
        &|url| with_later_expiry(url, expiries),
        &|url| format!("{}{}", &url[..url.len() - 1], if url.ends_with('0') { 1 } else { 0 }),
        &|url| url.replace("/d-1/", "/d-2/"),
    ];
    for change in changes {
        assert_eq!(
            statuses(addresses.iter().map(change)).await,
            [403].into(),
            "{}",
            change(&addresses[4])
        );
    }
    // A signature opens no file but its own, and a token none of another attempt at transcoding.
    let (subtitles_path, _) = addresses[8].split_once('?').unwrap();
    let (_, segment_query) = addresses[9].split_once('?').unwrap();
    let foreign =
        [format!("{subtitles_path}?{segment_query}"), addresses[4].replace("-1/hls", "-2/hls")];
    let unsigned = [
        "/media/media/videos/d-1",
        "/media/uploads/..%2Fmedia",
        "/_cdn/main/videos/d-1/..%2F..%2F..%2Fpublic.x",
    ]
    .map(|path| format!("{}{path}", app.stack.dev.url));
    assert_eq!(statuses(foreign.into_iter().chain(unsigned)).await, [403, 404].into());

    for (expires_at, addresses) in [(expiries[1], &addresses[5..]), (expiries[0], &addresses[..5])]
    {
        app.stop_clock(expires_at - TimeDelta::seconds(1)).await;
        assert_eq!(statuses(addresses.to_vec()).await, [200].into());
        app.stop_clock(expires_at).await;
        assert_eq!(statuses(addresses.to_vec()).await, [403].into());
    }
}

#[tokio::test]
async fn play_names_the_next_episode_and_no_other_reply_leads_to_paid_media() {
    let app = app_with_drama().await;
    let bob = app.member("bob").await;
    let next =
        async || pick(&bob.play("d-1").await.ok()["next"], &["id", "episodeNumber", "locked"]);
    assert_eq!(next().await, json!(["d-2", 2, true]));
    app.rebuild().await;
    let mut replies =
        vec![bob.play("d-2").await.is(402), bob.play("d-1").await.ok()["next"].clone()];
    for path in [
        "/v1/videos/d-2",
        "/v1/dramas/d",
        "/v1/dramas/d/episodes",
        "/v1/feed",
        "/v1/search?q=baker",
    ] {
        replies.push(bob.get(path).await.ok());
    }
    assert!(
        ["m3u8", ".ts", ".vtt", "ticket"]
            .iter()
            .all(|word| !json!(replies).to_string().contains(word))
    );
    // A cover is public, but the other files in its folder are not.
    let cover = text_of(&replies[2]["coverUrl"]);
    assert_eq!(
        (
            fetch(&cover).await.status,
            fetch(&cover.replace("public.0000000.jpg", "hls-180p_00000.ts")).await.status
        ),
        (200, 403)
    );

    app.grant("bob", "PAID", 30).await;
    bob.unlock("d-2", "key", 30).await.ok();
    assert_eq!(next().await, json!(["d-2", 2, false]));
    let last = bob.play("d-2").await.ok();
    assert_eq!(pick(&last, &["next", "feedUrl"]), json!([null, null]));
    assert_eq!(statuses(all_urls(&last["url"]).await).await, [200].into());
}

#[tokio::test]
async fn a_takedown_stops_playlists_hides_covers_and_purges_every_cdn_once() {
    let app = app_with_drama().await;
    let url = text_of(&app.anonymous.play("d-1").await.ok()["url"]);
    let cover = text_of(&app.video("d-1").await["coverUrl"]);
    let purges = async || {
        app.run("catalog-follow").await;
        app.drain().await;
        app.admin.get("/_dev/purges").await.ok()
    };
    assert_eq!(purges().await, json!([]));
    app.admin.delete("/v1/admin/dramas/d").await.ok();
    assert_eq!(fetch(&url).await.status, 404);
    let sent = purges().await;
    assert_eq!((sent.as_array().unwrap().len(), fetch(&cover).await.status), (6, 404));
    let cover_path = format!("<Path>{}</Path>", cover.split_once("/_cdn/main").unwrap().1);
    assert!(
        [cover_path.as_str(), "/_cdn/third/videos/d-1/"]
            .iter()
            .all(|path| sent.to_string().contains(path)),
        "{sent}"
    );

    app.admin.patch("/v1/admin/dramas/d", json!({"status": "APPROVED"})).await.ok();
    assert_eq!(purges().await, sent);
    assert_eq!(statuses([url, cover]).await, [200].into());
}

#[tokio::test]
async fn a_video_goes_from_the_long_tail_host_to_its_own_and_then_to_all() {
    let app = app_with_videos(&["old", "new"]).await;
    hosts(&app, "old", 2).await;
    let own = distinct(hosts(&app, "old", 98).await);
    assert!(!own.contains(' '), "{own}");
    assert_eq!(distinct(hosts(&app, "old", 40).await), "main second third");
    assert_eq!(
        distinct(hosts(&app, "new", 40).await),
        "main second third",
        "its creator's last one was hot"
    );

    let long_tail = ["second", "third"].into_iter().find(|host| *host != own).unwrap();
    app.configure(json!({"playback": {"longTailCdn": long_tail}})).await;
    app.advance(TimeDelta::days(30)).await;
    assert_eq!(hosts(&app, "old", 4).await, [long_tail, long_tail, &own, &own]);

    app.configure(
        json!({"playback": {"hotPlays": 4, "cdnWeights": [{"id": "main", "weight": 0}]}}),
    )
    .await;
    assert_eq!(distinct(hosts(&app, "old", 30).await), "second third");
    app.configure(json!({"playback": {"cdnWeights": null}})).await;
    app.fault(json!({"target": "REDIS", "mode": "DOWN"})).await;
    assert_eq!(distinct(hosts(&app, "old", 3).await), own);
}

#[tokio::test]
async fn many_viewers_take_a_host_out_of_the_rotation_and_one_cannot() {
    let app = app_with_videos(&["v"]).await;
    app.configure(json!({"playback": {"warmPlays": 100, "minBadReports": 3}})).await;
    let report = async |viewer: u8, address: u8, body: Value| {
        let token = app.viewer(&format!("u{viewer}")).token.unwrap();
        let edit = |event: &mut Value| {
            event["headers"]["authorization"] = format!("Bearer {token}").into();
            event["requestContext"]["http"]["sourceIp"] = format!("192.0.2.{address}").into();
            event["body"] = body.to_string().into();
        };
        assert_eq!(app.invoke_sample("cdn-health", &[], edit).await["statusCode"], 202);
    };
    let host = async || {
        app.advance(TimeDelta::seconds(5)).await;
        distinct(hosts(&app, "v", 3).await)
    };
    let failed = json!({"cdn": "main", "failed": true});
    let stalled = json!({"cdn": "main", "stalledMs": 3_000, "watchMs": 9_000});
    for number in 1..8 {
        report(1, number, failed.clone()).await;
        report(number, 1, failed.clone()).await;
    }
    report(2, 2, stalled.clone()).await;
    assert_eq!(host().await, "main");
    report(3, 3, stalled).await;
    assert!(!host().await.contains("main"));
    assert_eq!(
        app.admin.get("/v1/admin/cdns").await.ok()["items"][0],
        json!({"id": "main", "weight": 100, "inRotation": false, "reports": {"good": 0, "bad": 3}})
    );

    for number in 10..18 {
        report(number, number, json!({"cdn": "main", "stalledMs": 500, "watchMs": 2_000})).await;
    }
    assert_eq!(host().await, "main", "good plays outweigh them");
    report(20, 20, failed).await;
    assert!(!host().await.contains("main"));
    app.advance(TimeDelta::minutes(10)).await;
    assert_eq!(host().await, "main");
    assert_eq!(
        app.viewer("u1")
            .post("/v1/playback-reports", json!({"cdn": "other"}))
            .await
            .faulty_fields(),
        ["cdn"]
    );
}

#[tokio::test]
async fn a_private_video_plays_for_its_author_and_a_removed_one_only_for_staff() {
    let app = app_with_videos(&["v"]).await;
    let ann = app.member("ann").await;
    let bob = app.member("bob").await;
    let segment_status = async |playback: Value| {
        let rendition = addresses_in(&text_of(&playback["url"])).await.remove(0);
        statuses(addresses_in(&rendition).await).await
    };
    ann.patch("/v1/videos/v", json!({"visibility": "PRIVATE"})).await.ok();
    let authors = ann.play("v").await.ok();
    assert_eq!(segment_status(authors.clone()).await, [200].into());
    assert_eq!((bob.play("v").await.status, app.anonymous.play("v").await.status), (404, 404));

    app.take_down(&["v"]).await;
    assert_eq!(
        (ann.play("v").await.status, statuses([text_of(&authors["url"])]).await),
        (404, [404].into())
    );
    let preview = async |client: matinee_tests::Client| {
        client.post("/v1/admin/videos/v/play", json!({})).await
    };
    assert_eq!(
        segment_status(preview(app.service_key("reviewer").await).await.ok()).await,
        [200].into()
    );
    assert_eq!(
        (preview(ann).await.status, preview(app.service_key("support").await).await.status),
        (403, 403)
    );
}

#[tokio::test]
async fn play_says_where_the_viewer_left_off() {
    let app = App::start().await;
    app.import(vec![json!({"id": "v", "durationMs": 60_000})]).await;
    let ann = app.member("ann").await;
    for (position_ms, resumes_at) in [(9_000, json!(9_000)), (60_000, json!(null))] {
        ann.send_events(
            json!([{"type": "WATCH", "videoId": "v", "watchMs": 9_000, "positionMs": position_ms}]),
        )
        .await;
        app.drain().await;
        assert_eq!(ann.play("v").await.ok()["positionMs"], resumes_at);
    }
}
