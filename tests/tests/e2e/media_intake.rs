//! Tests the two ways to publish many videos at once: `matinee upload`, and an import's `sourceUrl`.

use std::fs;

use axum::{Router, response::Redirect, routing::get};
use matinee_base::Handle;
use matinee_store::{
    Read,
    files::{Files, folder},
};
use matinee_tests::{
    App, Mock,
    media::{PIXEL, clip},
    pick, text_of,
};
use serde_json::json;

#[tokio::test]
async fn a_folder_becomes_a_drama_in_natural_order_and_a_second_run_sends_nothing_again() {
    let app = App::start().await;
    let folder = app.file("Night Baker");
    fs::create_dir(&folder).unwrap();
    for (name, seconds) in [("ep10.MP4", 3), ("ep2.mp4", 2), ("Ep1.mov", 1), ("trailer.mp4", 4)] {
        fs::write(folder.join(name), clip("64x64", seconds, "").await).unwrap();
    }
    for (name, content) in [("._ep2.mp4", "junk"), ("notes.txt", ""), ("ep3.mp4", "Not a video")] {
        fs::write(folder.join(name), content).unwrap();
    }
    fs::write(folder.join("Cover.gif"), PIXEL).unwrap();
    fs::write(folder.join("Ep1.en.srt"), b"1\n00:00:00,000 --> 00:00:01,000\nCaf\xE9\n").unwrap();
    let upload = ["upload", "Night Baker", "--free-episodes", "1", "--encoding", "latin1"];
    let stopped = app.command(&upload).await;
    assert!(
        stopped.code == 2
            && ["notes.txt", "cannot upload ep3.mp4", "not a video"]
                .iter()
                .all(|word| stopped.stderr.contains(word)),
        "{stopped:?}"
    );
    assert_eq!(app.admin.get("/v1/admin/dramas/night-baker").await.status, 404);

    fs::remove_file(folder.join("ep3.mp4")).unwrap();
    assert!(
        app.command(&upload)
            .await
            .ok()
            .contains("4 episodes of the drama night-baker wait for review")
    );
    assert_eq!(app.review("night-baker").await["step"], "WAITING");
    let again = app.command(&upload).await;
    assert!(again.code == 2 && again.stderr.contains("add --id night-baker"), "{again:?}");
    fs::rename(folder.join("ep10.MP4"), app.file("aside")).unwrap();
    let shorter = app.command(&[&upload[..], &["--id", "night-baker"]].concat()).await;
    assert!(
        shorter.code == 2 && shorter.stderr.contains("night-baker-3 is in the review"),
        "{shorter:?}"
    );
    fs::rename(app.file("aside"), folder.join("ep10.MP4")).unwrap();
    let (run, calls) = app
        .calls_during(app.command(&[&upload[..], &["--approve", "--id", "night-baker"]].concat()))
        .await;
    assert!(run.ok().contains("go live") && !calls.iter().any(|call| call.operation == "POST"));
    app.drain().await;
    app.let_lists_catch_up().await;
    let episodes = app.anonymous.list_all("/v1/dramas/night-baker/episodes").await;
    let episodes = Vec::from_iter(
        episodes.iter().map(|one| pick(one, &["episodeNumber", "durationMs", "locked"])),
    );
    assert_eq!(
        json!(episodes),
        json!([[0, 4_000, false], [1, 1_000, false], [2, 2_000, true], [3, 3_000, true]])
    );
    let drama = app.anonymous.get("/v1/dramas/night-baker").await.ok();
    assert!(drama["title"] == "Night Baker" && text_of(&drama["coverUrl"]).ends_with("public.gif"));
    assert_eq!(app.anonymous.play("night-baker-1").await.ok()["subtitles"][0]["language"], "en");
}

#[tokio::test]
async fn an_import_fetches_only_from_allowed_hosts_and_counts_unprotected_media() {
    let app = App::start().await;
    let elsewhere = Mock::start().await;
    let file = clip("64x64", 1, "").await;
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let host = listener.local_addr().unwrap().to_string();
    let other = elsewhere.url.clone();
    let routes = (Router::new().route("/a.mp4", get(file)).route("/page", get("<html>")))
        .route("/moved", get(Redirect::temporary("/a.mp4")))
        .route("/damaged", get(b"\0\0\0\x08ftyp and no more".to_vec()))
        .route("/away", get(Redirect::temporary(&other)));
    tokio::spawn(axum::serve(listener, routes).into_future());
    app.configure(json!({"uploads": {"sourceHosts": [host]}})).await;
    app.trust_media_hosts().await;

    let sheet = format!(
        "id,status,access,playUrl,sourceUrl\nmoved,APPROVED,VIP,https://old.example/1,http://{host}/moved\ndraft,DRAFT,,,http://{host}/a.mp4\n\
         page,,,,http://{host}/page\naway,,,,http://{host}/away\ngone,,,,http://{host}/gone\nopen,,VIP,https://media.example/2,\nforeign,,,,{other}/a.mp4\n"
    );
    for flags in [&["--dry-run"][..], &[]] {
        let run = app.load("videos", &sheet, flags).await;
        assert!(
            run.stderr.contains("row 8, column sourceUrl: is on 127.0.0.1")
                && run.stderr.contains("uploads.sourceHosts"),
            "{run:?}"
        );
        assert!(
            ["have their sourceUrl fetched", "5 videos", "1 paid videos play from a playUrl"]
                .iter()
                .all(|words| run.stdout.contains(words)),
            "{run:?}"
        );
    }
    for (id, reason) in [("page", "not a video"), ("away", "does not allow"), ("gone", "404")] {
        assert!(text_of(&app.review(id).await["reason"]).contains(reason));
    }
    assert!(elsewhere.take().is_empty());
    assert_eq!(
        app.admin.column("/v1/admin/videos", "status").await,
        json!(["REJECTED", "DRAFT", "REJECTED", "APPROVED", "APPROVED", "REJECTED"])
    );
    assert_eq!(app.video("draft").await["renditions"][0]["name"], "64p");
    assert!(
        app.load("videos", &sheet, &[])
            .await
            .stdout
            .contains("3 videos have their sourceUrl fetched"),
        "only those that failed"
    );

    app.drain().await;
    app.admin.put("/v1/admin/videos/held", json!({"status": "PENDING"})).await.ok();
    app.load(
        "videos",
        format!("id,sourceUrl\ngone,http://{host}/a.mp4\nheld,http://{host}/a.mp4\n"),
        &[],
    )
    .await
    .ok();
    app.drain().await;
    assert_eq!(
        [&app.video("gone").await["status"], &app.video("held").await["status"]],
        ["APPROVED", "PENDING"]
    );

    let originals: Files<folder::Uploads, Read> = Handle::open(&app.engines()).unwrap();
    assert_eq!(originals.names_in("fetched").await.unwrap().len(), 4, "one for each that arrived");
    for _ in 0..2 {
        let sheet = format!("id,sourceUrl\ndamaged,http://{host}/damaged\n");
        assert!(app.load("videos", sheet, &[]).await.ok().contains("have their sourceUrl fetched"));
        assert_eq!(app.review("damaged").await["step"], "FAILED");
    }
    assert_eq!(originals.names_in("fetched").await.unwrap().len(), 5, "only its last copy stays");

    let dramas = format!(
        "dramaId,title,freeEpisodes,coinPrice,vipIncluded,episodeNumber,sourceUrl\nd,Baker,1,30,yes,1,http://{host}/a.mp4\n"
    );
    assert!(app.load("dramas", &dramas, &[]).await.ok().contains("0 videos go live"));
    app.drain().await;
    assert!(text_of(&app.anonymous.play("d-1").await.ok()["feedUrl"]).contains("m3u8"));
    assert!(app.load("dramas", &dramas, &[]).await.ok().contains("1 unchanged"));
}
