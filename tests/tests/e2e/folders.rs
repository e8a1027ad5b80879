//! Folders as studios deliver them: `matinee upload`, and the route that plans for the console.

use std::{fs, path::PathBuf};

use matinee_tests::{
    App, Run,
    media::{PIXEL, clip},
    pick, text_of,
};
use serde_json::{Value, json};

const SUBTITLES: &[u8] = b"1\n00:00:00,000 --> 00:00:01,000\nCaf\xE9\n";

/// Makes a folder of clips, each of which lasts its number of seconds.
async fn folder_of(app: &App, name: &str, clips: &[(&str, u32)]) -> PathBuf {
    let folder = app.file(name);
    fs::create_dir(&folder).unwrap();
    for (name, seconds) in clips {
        fs::write(folder.join(name), clip("64x64", *seconds, "").await).unwrap();
    }
    folder
}

/// Returns the number and the length in seconds of each episode that viewers get.
async fn live_episodes(app: &App, drama: &str) -> Value {
    app.drain().await;
    app.let_lists_catch_up().await;
    let episodes = app.anonymous.list_all(&format!("/v1/dramas/{drama}/episodes")).await;
    let seconds = |episode: &Value| episode["durationMs"].as_u64().unwrap() / 1_000;
    episodes.iter().map(|episode| json!([episode["episodeNumber"], seconds(episode)])).collect()
}

#[track_caller]
fn assert_fails(run: &Run, words: &[&str]) {
    assert!(run.code == 2 && words.iter().all(|word| run.stderr.contains(word)), "{run:?}");
}

#[tokio::test]
async fn episodes_keep_the_numbers_in_their_names_and_a_second_run_sends_nothing_again() {
    let app = App::start().await;
    let clips = [("04.MP4", 3), ("02.mp4", 2), ("01.mov", 1), ("Baker Trailer.mp4", 4)];
    let folder = folder_of(&app, "Night Baker", &clips).await;
    for (name, content) in [("._02.mp4", "junk"), ("notes.txt", ""), ("02 (1).mp4", "Not a video")]
    {
        fs::write(folder.join(name), content).unwrap();
    }
    fs::write(folder.join("Cover.gif"), PIXEL).unwrap();
    fs::write(folder.join("01.en.sdh.srt"), SUBTITLES).unwrap();
    let upload = ["upload", "Night Baker", "--free-episodes", "1", "--encoding", "latin1"];
    let (clash, calls) = app.calls_during(app.command(&upload)).await;
    assert_fails(&clash, &["episode 2: 02.mp4, 02 (1).mp4", "There is no episode 3"]);
    assert!(calls.is_empty(), "nothing was sent");

    fs::rename(folder.join("02 (1).mp4"), folder.join("03.mp4")).unwrap();
    assert_fails(
        &app.command(&upload).await,
        &["notes.txt", "cannot upload 03.mp4", "not a video"],
    );
    assert_eq!(app.admin.get("/v1/admin/dramas/night-baker").await.status, 404);

    fs::remove_file(folder.join("03.mp4")).unwrap();
    let report = app.command(&upload).await.ok();
    assert!(
        report.contains("   4  04.MP4")
            && report.contains("4 episodes of the drama night-baker wait")
    );
    assert_eq!(app.review("night-baker").await["step"], "WAITING");
    assert_fails(&app.command(&upload).await, &["add --id night-baker"]);

    let approve = [&upload[..], &["--approve", "--id", "night-baker"]].concat();
    fs::rename(folder.join("04.MP4"), app.file("aside")).unwrap();
    assert_fails(&app.command(&approve).await, &["episode 4 waits in the same review"]);
    fs::rename(app.file("aside"), folder.join("04.MP4")).unwrap();
    let (run, calls) = app.calls_during(app.command(&approve)).await;
    assert!(run.ok().contains("go live") && !calls.iter().any(|call| call.operation == "POST"));

    assert_eq!(live_episodes(&app, "night-baker").await, json!([[0, 4], [1, 1], [2, 2], [4, 3]]));
    let locked = app.anonymous.column("/v1/dramas/night-baker/episodes", "locked").await;
    assert_eq!(locked, json!([false, false, true, true]));
    let drama = app.anonymous.get("/v1/dramas/night-baker").await.ok();
    assert!(drama["title"] == "Night Baker" && text_of(&drama["coverUrl"]).ends_with("public.gif"));
    let track = &app.anonymous.play("night-baker-1").await.ok()["subtitles"][0];
    assert_eq!(pick(track, &["language", "label"]), json!(["en", "English (SDH)"]));
}

#[tokio::test]
async fn later_deliveries_add_to_a_live_drama() {
    let app = App::start().await;
    let upload = async |folder: &str, flags: &[&str]| {
        app.command(&[&["upload", folder, "--id", "d", "--approve"], flags].concat()).await
    };
    let first = folder_of(&app, "first", &[("第1集.mp4", 1)]).await;
    fs::write(first.join("第1集.chs.srt"), "1\n00:00:00,000 --> 00:00:01,000\n你好\n").unwrap();
    upload("first", &[]).await.ok();
    assert_eq!(live_episodes(&app, "d").await, json!([[1, 1]]));

    let second = folder_of(&app, "second", &[("大结局.mp4", 3)]).await;
    assert_fails(&upload("second", &[]).await, &["which episode to make of 大结局.mp4"]);
    fs::write(second.join("第2集.mp4"), clip("64x64", 2, "").await).unwrap();
    fs::write(second.join("第1集 English.srt"), SUBTITLES).unwrap();
    upload("second", &["--encoding", "latin1"]).await.ok();
    assert_eq!(live_episodes(&app, "d").await, json!([[1, 1], [2, 2], [3, 3]]));
    let tracks = app.anonymous.play("d-1").await.ok()["subtitles"].clone();
    assert_eq!(json!([tracks[0]["language"], tracks[1]["language"]]), json!(["zh-Hans", "en"]));

    let dry_run = upload("first", &["--dry-run"]).await;
    assert!(dry_run.stderr.contains("replaces the video of episode 1"), "{dry_run:?}");

    let editor = app.service_key("editor").await;
    let request =
        json!({"files": ["01.mp4", "01.jpg", "a.txt"], "dramaId": "d", "numbers": {"01.mp4": 5}});
    let plan = editor.post("/v1/admin/folder-plans", request).await.ok();
    let episode = json!({"episodeNumber": 5, "video": "01.mp4", "exists": false, "cover": "01.jpg", "subtitles": []});
    let gap = json!({"code": "GAP", "message": "There is no episode 4.", "files": [], "episodeNumbers": [4]});
    assert_eq!(
        plan,
        json!({"episodes": [episode], "cover": null, "skipped": ["a.txt"], "warnings": [gap], "errors": []})
    );
    let wrong = json!({"files": ["a".repeat(256)], "firstEpisode": 0});
    let refused = editor.post("/v1/admin/folder-plans", wrong).await;
    assert_eq!(refused.faulty_fields(), ["files", "firstEpisode"]);
}
