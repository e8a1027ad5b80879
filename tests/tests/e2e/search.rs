//! Searching, and keeping the search index up to date.

use chrono::TimeDelta;
use matinee_tests::{App, Client, Reply, ids, ranked_ids, text_of};
use reqwest::Method;
use serde_json::{Value, json};

async fn search(client: &Client, words: &str) -> Reply {
    Reply::to(client.request(Method::GET, "/v1/search").query(&[("q", words)])).await
}

async fn found_ids(app: &App, words: &str) -> Vec<String> {
    ids(&search(&app.anonymous, words).await.ok())
}

#[tokio::test]
async fn titles_descriptions_tags_and_actors_are_found_in_chinese_and_english() {
    let app = App::start().await;
    app.import(vec![
        json!({"id": "title", "title": "家常美食教程"}),
        json!({"id": "apart", "title": "美食大全，附教程"}),
        json!({"id": "canteen", "title": "美丽的食堂"}),
        json!({"id": "described", "title": "周末", "description": "一份美食教程"}),
        json!({"id": "tagged", "title": "Sunday", "tags": ["Cooking", "猫"]}),
        json!({"id": "english", "title": "She cooks at the Café, 4K"}),
        json!({"id": "private", "title": "美食", "visibility": "PRIVATE"}),
    ])
    .await;
    let episodes = json!([{"title": "重生"}, {"title": "重生"}]);
    app.publish(
        "d",
        json!({"title": "重生之我是厨神", "cast": [{"name": "李雷"}], "episodes": episodes}),
        0,
    )
    .await;
    assert_eq!(app.run("search-index").await["entries"], 7);

    for (words, expected) in [
        ("美食教程", &["title", "apart", "described"][..]),
        ("食堂", &["canteen"]),
        ("猫", &["tagged"]),
        ("李雷", &["d-1"]),
        ("重生", &["d-1"]),
        ("COOKED", &["english", "tagged"]),
        ("cafe ４ｋ", &["english"]),
        ("sunday 猫", &["tagged"]),
        ("sunday dog", &[]),
    ] {
        assert_eq!(found_ids(&app, words).await, expected, "{words}");
    }
    assert_eq!((found_ids(&app, "美食").await.len(), found_ids(&app, "美").await.len()), (3, 4));
}

#[tokio::test]
async fn query_syntax_is_only_text() {
    let app = App::start().await;
    app.import(vec![
        json!({"id": "a", "title": "cats and dogs"}),
        json!({"id": "b", "title": "cats"}),
    ])
    .await;
    for (words, expected) in [
        ("cats -dogs", &["a"][..]),
        ("cats OR dogs", &[]),
        ("cats AND dogs", &["a"]),
        ("\"dogs", &["a"]),
        ("title:cats", &[]),
        ("(dogs)^~ [", &["a"]),
        ("*", &[]),
        ("\\ 🎬 \0", &[]),
        (&"é".repeat(100), &[]),
    ] {
        assert_eq!(found_ids(&app, words).await, expected, "{words}");
    }
    for words in [" ", &"x".repeat(101)] {
        assert_eq!(search(&app.anonymous, words).await.faulty_fields(), ["q"]);
    }
    assert_eq!(app.anonymous.get("/v1/search").await.status, 400);
}

#[tokio::test]
async fn a_change_is_searchable_within_seconds_and_a_large_one_after_the_job() {
    let app = App::start().await;
    app.import(vec![json!({"id": "v", "title": "first", "status": "PENDING"})]).await;
    assert!(found_ids(&app, "first").await.is_empty());
    for (edit, words) in
        [(json!({"status": "APPROVED"}), "first"), (json!({"title": "second"}), "second")]
    {
        app.admin.patch("/v1/admin/videos/v", edit).await.ok();
        app.advance(TimeDelta::seconds(5)).await;
        assert_eq!(found_ids(&app, words).await, ["v"]);
    }
    assert!(found_ids(&app, "first").await.is_empty());

    app.import(
        ranked_ids(0..1_300)
            .iter()
            .map(|id| json!({"id": id, "title": format!("bulk {id}")}))
            .collect(),
    )
    .await;
    assert!(app.run("search-index").await["publishedBytes"].is_u64());
    assert!(app.run("search-index").await["publishedBytes"].is_null());
    app.advance(TimeDelta::seconds(5)).await;
    assert_eq!(found_ids(&app, "v1299").await, ["v1299"]);

    app.fault(json!({"target": "S3", "mode": "DOWN"})).await;
    app.advance(TimeDelta::seconds(5)).await;
    assert_eq!(found_ids(&app, "second").await, ["v"]);
}

#[tokio::test]
async fn a_damaged_index_is_built_again() {
    let app = App::start().await;
    app.import(vec![json!({"id": "v", "title": "kept"})]).await;
    app.run("search-index").await;
    let file = app.file("data/s3/media/search/index-v1");
    let whole = std::fs::read(&file).unwrap();
    std::fs::write(&file, &whole[..whole.len() / 2]).unwrap();
    assert_eq!(found_ids(&app, "kept").await, ["v"]);
    assert_eq!(app.run("search-index").await["changes"], 1);
}

#[tokio::test]
async fn only_search_finds_an_inactive_modules_video_and_its_token_lifts_only_that() {
    let app = App::start().await;
    app.trust_media_hosts().await;
    let row = |id: &str, access: &str| json!({"id": id, "title": "archive", "moduleId": "m", "access": access, "playUrl": "https://m.example/v"});
    app.import(vec![row("free", "FREE"), row("paid", "VIP")]).await;
    app.module("m", json!({"offlineAt": app.now(), "searchOnlyWhenInactive": true})).await;
    app.stop_clock(app.now()).await;
    let ann = app.viewer("ann");
    let bob = app.viewer("bob");
    let hits = search(&ann, "archive").await.ok();
    let [free, paid] = [0, 1].map(|place| text_of(&hits["items"][place]["searchAccessToken"]));
    let statuses = async |viewer: &Client, id: &str, token: &str| {
        let play = viewer
            .post(&format!("/v1/videos/{id}/play"), json!({"searchAccessToken": token}))
            .await;
        (
            viewer.get(&format!("/v1/videos/{id}?searchAccessToken={token}")).await.status,
            play.status,
        )
    };

    assert_eq!(
        (statuses(&ann, "free", &free).await, statuses(&ann, "paid", &paid).await),
        ((200, 200), (200, 402))
    );
    let extended = format!("9{free}");
    for (viewer, token) in
        [(&ann, ""), (&ann, &*paid), (&ann, &extended), (&bob, &free), (&app.anonymous, &free)]
    {
        assert_eq!(statuses(viewer, "free", token).await, (404, 404));
    }
    assert_eq!(
        ann.get(&format!("/v1/videos/free/comments?searchAccessToken={free}")).await.status,
        404
    );
    assert_eq!(app.client(&Value::from(&*free)).get("/v1/me").await.status, 401);
    ann.act(&[("SHARE", "free")]).await;
    app.drain().await;
    assert_eq!(app.video("free").await["shareCount"], 0);

    app.take_down(&["paid"]).await;
    assert_eq!(statuses(&ann, "paid", &paid).await, (404, 404));
    app.stop_clock(app.now() + TimeDelta::seconds(599)).await;
    assert_eq!(statuses(&ann, "free", &free).await, (200, 200));
    app.stop_clock(app.now() + TimeDelta::seconds(1)).await;
    assert_eq!(statuses(&ann, "free", &free).await, (404, 404));
}
