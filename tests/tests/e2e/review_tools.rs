//! Tests what reviewers are shown, the end of a step that cannot run, and decisions on reports.

use chrono::TimeDelta;
use matinee_tests::{
    App,
    media::{PIXEL, addresses_in, clip, declared, download, ffmpeg},
    pick, text_of,
};
use serde_json::{Value, json};

const SUBMISSION: &str = "/v1/admin/videos/v/submission";

async fn upload_subtitles(app: &App, text: &str) -> String {
    app.upload(format!("1\n00:00:00,000 --> 00:00:01,000\n{text}\n").as_bytes()).await
}

#[tokio::test]
async fn a_reviewer_sees_the_schedule_the_subtitles_and_a_file_that_no_browser_plays() {
    let app = App::start().await;
    let path = app.file("clip.avi");
    ffmpeg("ffmpeg", &format!("-f lavfi -i color=s=64x64:r=10:d=1 {}", path.display())).await;
    let english = json!({"language": "en", "uploadId": upload_subtitles(&app, "Hello").await});
    let episode = json!({
        "episodeNumber": 1, "uploadId": app.upload(&std::fs::read(path).unwrap()).await,
        "subtitleUploads": [english],
    });
    let first_at = "2020-01-01T12:00:00Z";
    let schedule = json!({"fromEpisode": 1, "firstAt": first_at, "perDay": 1});
    let drama = App::drama_fields("Baker", json!({"episodes": [episode], "schedule": schedule}), 0);
    app.admin.post("/v1/admin/dramas/d/submission", drama).await.ok();
    let shown = app.review("d").await["videos"][0].clone();
    assert_eq!(pick(&shown, &["onlineAt", "sourceType"]), json!([first_at, "AVI"]));
    assert_eq!(shown["subtitles"][0]["language"], "en");
    assert!(download(&text_of(&shown["subtitles"][0]["sourceUrl"])).await.ends_with(b"Hello\n"));

    let preview = async |video: &str| {
        app.admin.post(&format!("/v1/admin/reviews/d/videos/{video}/preview"), json!({})).await
    };
    assert_eq!(preview("other").await.status, 404);
    assert_eq!(pick(&preview("d-1").await.ok(), &["status", "url"]), json!(["QUEUED", null]));
    app.drain().await;
    let segments = addresses_in(&text_of(&preview("d-1").await.ok()["url"])).await;
    assert!(!download(&segments[0]).await.is_empty());
    assert_eq!(app.anonymous.play("d-1").await.status, 404);
    let approved = app.approve("d").await;
    assert_eq!(approved["step"], "LIVE");
    assert_eq!(approved["videos"][0]["transcode"]["attempts"], 1, "the preview is what goes live");
    assert_eq!(preview("d-1").await.problem(), (409, "WRONG_STEP"));

    // Tracks are added one at a time, also while an earlier one waits.
    let corrected = upload_subtitles(&app, "Hello!").await;
    for (language, upload) in
        [("zh", upload_subtitles(&app, "你好").await), ("en", corrected.clone())]
    {
        let track = json!({"language": language, "uploadId": upload});
        let episode =
            json!({"episodeNumber": 1, "subtitleUploads": [track], "keepSubtitles": true});
        app.admin.post("/v1/admin/dramas/d/submission", json!({"episodes": [episode]})).await.ok();
    }
    app.approve("d").await;
    let french = json!({"language": "fr", "uploadId": upload_subtitles(&app, "Salut").await});
    app.release("videos", "d-1", json!({"subtitleUploads": [french], "keepSubtitles": true})).await;
    let listed = app.admin.list_all("/v1/admin/dramas/d/episodes").await;
    let tracks = listed[0]["subtitleTracks"].as_array().unwrap();
    assert_eq!(Vec::from_iter(tracks.iter().map(|track| &track["language"])), ["zh", "en", "fr"]);
    assert_eq!(tracks[1]["uploadId"], corrected);
    assert_eq!(app.anonymous.play("d-1").await.ok()["subtitles"].as_array().unwrap().len(), 3);
}

#[tokio::test]
async fn a_cover_that_is_unfinished_gone_or_out_of_reach_ends_with_a_reason() {
    let app = App::start().await;
    let file = app.upload(&clip("64x64", 1, "").await).await;
    let cover = app.admin.post("/v1/admin/uploads", declared(PIXEL)).await.ok()["id"].clone();
    let submission = json!({"uploadId": file, "coverUploadId": cover});
    let too_early = app.admin.post(SUBMISSION, submission.clone()).await;
    assert_eq!(too_early.faulty_fields(), ["coverUploadId"]);
    assert_eq!(app.admin.get("/v1/admin/videos/v").await.status, 404);

    app.upload(PIXEL).await;
    app.admin.post(SUBMISSION, submission).await.ok();
    let uploads = std::fs::read_dir(app.file("data/s3/media/uploads")).unwrap();
    let mut paths = uploads.map(|entry| entry.unwrap().path());
    let object = paths.find(|path| std::fs::read(path).is_ok_and(|bytes| bytes == PIXEL)).unwrap();
    std::fs::remove_file(&object).unwrap();

    let review = app.approve("v").await;
    assert_eq!(review["step"], "FAILED");
    assert_eq!(review["reason"], "The cover of v is gone. Submit another.");

    // An outage gets five tries. Draining the queues fails the test if there is a dead letter.
    std::fs::write(object, PIXEL).unwrap();
    let retry = async || {
        app.admin.post("/v1/admin/reviews/v/retry", json!({"revision": 1})).await.ok();
        app.review("v").await
    };
    app.fault(json!({"target": "S3", "mode": "DOWN"})).await;
    let mut review = retry().await;
    for _ in 0..3 {
        assert_eq!(review["step"], "PUBLISHING");
        app.advance(TimeDelta::minutes(1)).await;
        app.run("publishing-sweep").await;
        review = app.review("v").await;
    }
    assert_eq!(review["step"], "FAILED");
    assert!(text_of(&review["reason"]).contains("try again"), "{review}");
    assert!(text_of(&review["lastFault"]).contains("S3"), "{review}");
    app.advance(TimeDelta::hours(1)).await;
    assert_eq!(app.run("publishing-sweep").await["reviews"], 0);

    app.clear_fault("S3").await;
    assert_eq!(retry().await["step"], "LIVE");
}

#[tokio::test]
async fn a_report_shows_its_author_and_video_and_one_call_upholds_it_and_takes_down() {
    let app = App::start().await;
    let ann = app.member("ann").await;
    let bob = app.member("bob").await;
    let video = json!({"id": "v", "title": "Pirated", "authorId": "ann", "playUrl": "https://media.example/v"});
    app.import(vec![video]).await;
    let comment = bob.comment("v", "Rude").await;
    let report = async |reporter: &str, kind: &str, target: &str| {
        let report = json!({"targetType": kind, "targetId": target, "reason": "COPYRIGHT"});
        app.viewer(reporter).post("/v1/reports", report).await.is(201)
    };
    let decide = async |report: &Value, decision: Value| {
        let path = format!("/v1/admin/reports/{}/decision", text_of(&report["id"]));
        app.admin.post(&path, decision).await
    };
    let of_comment = report("ann", "COMMENT", &comment).await;
    let dismissed = report("bob", "VIDEO", "v").await;
    let mut listed = Vec::new();
    for item in app.admin.list_all("/v1/admin/reports").await {
        listed.push(json!([item["author"]["id"], item["video"]["title"]]));
    }
    assert_eq!(listed, [json!(["bob", "Pirated"]), json!(["ann", "Pirated"])]);

    let take_down = json!({"uphold": true, "takeDown": true});
    assert_eq!(decide(&of_comment, take_down.clone()).await.faulty_fields(), ["takeDown"]);
    assert_eq!(decide(&of_comment, json!({"uphold": true})).await.ok()["action"], "POST_REMOVED");
    assert_eq!(decide(&dismissed, json!({"uphold": false})).await.ok()["action"], "NONE");
    assert_eq!(decide(&dismissed, take_down.clone()).await.problem(), (409, "ALREADY_DECIDED"));
    ann.play("v").await.ok();

    app.member("cat").await;
    let upheld = report("cat", "VIDEO", "v").await;
    for _ in 0..2 {
        let reply = decide(&upheld, take_down.clone()).await.ok();
        assert_eq!(pick(&reply, &["status", "action"]), json!(["UPHELD", "VIDEO_TAKEN_DOWN"]));
    }
    assert_eq!(bob.play("v").await.status, 404);
    app.audit().await;
}
