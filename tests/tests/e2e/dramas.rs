//! Publishing, scheduling, browsing and reacting to dramas.

use chrono::{DateTime, TimeDelta, Utc};
use matinee_tests::{App, NOON, ids, pick};
use serde_json::{Value, json};

const ADMIN: &str = "/v1/admin/dramas/d";

fn noon_plus(hours: i64) -> DateTime<Utc> {
    NOON.parse::<DateTime<Utc>>().unwrap() + TimeDelta::hours(hours)
}

async fn detail(app: &App) -> Value {
    app.anonymous.get("/v1/dramas/d").await.ok()
}

#[tokio::test]
async fn a_drama_shows_what_was_written_and_each_episode_its_lock_and_price() {
    let app = App::start().await;
    let cast = json!([{"name": "李雷", "actorId": "li", "roleName": "总裁", "roleType": "LEAD"}]);
    let episodes = json!([
        {"playUrl": "https://m.example/1", "subtitles": [{"language": "en", "url": "https://m.example/1.vtt"}]},
        {"playUrl": "https://m.example/2"},
        {"access": "VIP"},
        {"access": "FREE"},
        {"coinPrice": 99},
        {"episodeNumber": 0, "id": "teaser"},
    ]);
    app.publish("d", json!({"title": "<b>霸总</b>", "licenceNumber": "网微剧审字 001", "cast": cast, "episodes": episodes}), 0).await;

    let drama = app.anonymous.get("/api/dramas/d").await.ok();
    let fields = ["title", "mediaType", "licenceNumber", "episodeCount", "freeEpisodes", "liked"];
    assert_eq!(
        pick(&drama, &fields),
        json!(["<b>霸总</b>", "DRAMA", "网微剧审字 001", 5, 1, false])
    );
    assert_eq!(
        pick(&drama["cast"][0], &["name", "roleName", "roleType"]),
        json!(["李雷", "总裁", "LEAD"])
    );

    let grid = app.anonymous.list_all("/v1/dramas/d/episodes?limit=4").await;
    assert_eq!(app.anonymous.get("/api/dramas/d/episodes/all").await.ok()["items"], json!(grid));
    assert_eq!(
        Value::from_iter(
            grid.iter().map(|one| pick(one, &["id", "locked", "access", "coinPrice", "playUrl"]))
        ),
        json!([
            ["teaser", false, "FREE", null, null],
            ["d-1", false, "FREE", null, "https://m.example/1"],
            ["d-2", true, "COINS", 30, null],
            ["d-3", true, "VIP", null, null],
            ["d-4", false, "FREE", null, null],
            ["d-5", true, "COINS", 99, null],
        ])
    );
    assert_eq!(grid[2]["drama"], json!({"id": "d", "title": "<b>霸总</b>", "episodeCount": 5}));

    let play =
        async |id: &str| app.anonymous.post(&format!("/v1/videos/{id}/play"), json!({})).await;
    assert_eq!(play("d-1").await.ok()["subtitles"][0]["url"], "https://m.example/1.vtt");
    assert_eq!(
        play("d-2").await.is(402)["unlock"],
        json!({"vip": true, "coinPrice": 30, "freeTrial": false})
    );
    app.admin.patch(ADMIN, json!({"freeEpisodes": 2})).await.ok();
    assert_eq!(play("d-2").await.ok()["url"], "https://m.example/2");

    let as_read = app.admin.get(ADMIN).await.ok();
    assert_eq!(app.admin.put(ADMIN, as_read.clone()).await.ok(), as_read);
    assert_eq!(
        app.admin.patch(ADMIN, json!({"title": "Late", "version": 1})).await.problem(),
        (409, "VERSION_CONFLICT")
    );
}

#[tokio::test]
async fn a_comics_pages_go_only_to_those_who_may_read_them() {
    let app = App::start().await;
    let pages = json!({"pages": ["https://m.example/a.png", "https://m.example/b.png"]});
    app.publish("d", json!({"mediaType": "COMIC", "episodes": [pages, pages]}), 0).await;
    assert_eq!(
        app.anonymous.post("/v1/videos/d-1/play", json!({})).await.ok()["pages"],
        pages["pages"]
    );
    let locked = [
        app.anonymous.post("/v1/videos/d-2/play", json!({})).await,
        app.anonymous.get("/v1/videos/d-2").await,
    ];
    assert!(locked.iter().all(|reply| !reply.body.to_string().contains("a.png")));
    assert_eq!(app.listed("/v1/dramas?mediaType=COMIC").await, json!(["d"]));
}

#[tokio::test]
async fn a_bad_drama_is_refused_whole_and_an_episode_number_is_unique() {
    let app = App::start().await;
    app.import(vec![json!({"id": "other"})]).await;
    for (changes, fields) in [
        (json!({"coinPrice": null, "vipIncluded": null}), vec!["coinPrice", "vipIncluded"]),
        (json!({"titel": "x"}), vec!["titel"]),
        (json!({"categoryIds": ["none"]}), vec!["categoryIds"]),
        (json!({"onlineAt": noon_plus(2), "offlineAt": noon_plus(1)}), vec!["offlineAt"]),
        (
            json!({"episodes": [{}, {"coverUrl": "ftp://x"}, {"id": "other"}]}),
            vec!["episodes[1].coverUrl", "episodes[2].id"],
        ),
        (json!({"episodes": [{}, {"episodeNumber": 1}]}), vec!["episodes"]),
        (json!({"episodes": [{}, {"episodeNumber": 1, "id": "twin"}]}), vec!["episodeNumber"]),
        (json!({"episodes": vec![json!({}); 401]}), vec!["episodes"]),
    ] {
        assert_eq!(
            app.admin.put(ADMIN, App::drama_fields("d", changes, 2)).await.faulty_fields(),
            fields
        );
    }
    assert_eq!(app.admin.column("/v1/admin/videos", "id").await, json!(["other"]));

    app.publish("d", json!({}), 2).await;
    let episode = |number| json!({"kind": "EPISODE", "dramaId": "d", "episodeNumber": number});
    let (a, b) = futures::join!(
        app.admin.put("/v1/admin/videos/a", episode(3)),
        app.admin.put("/v1/admin/videos/b", episode(3))
    );
    assert_eq!(a.status + b.status, 200 + 400);
    assert_eq!(
        app.admin.put("/v1/admin/videos/c", episode(2)).await.faulty_fields(),
        ["episodeNumber"]
    );
    app.take_down(&["d-2"]).await;
    app.admin.put("/v1/admin/videos/c", episode(2)).await.ok();
    assert_eq!(
        app.admin.column(&format!("{ADMIN}/episodes?limit=2"), "episodeNumber").await,
        json!([1, 2, 3])
    );
}

#[tokio::test]
async fn four_hundred_episodes_show_all_at_once_and_a_retry_makes_no_copy() {
    let app = App::start().await;
    app.trust_media_hosts().await;
    let fields = App::drama_fields("d", json!({}), 400);
    for fault in [
        json!({"containing": "VIDEO#d-250", "operation": "UpdateItem"}),
        json!({"operation": "TransactWriteItems"}),
    ] {
        app.fault(matinee_tests::merged(json!({"target": "DYNAMODB", "mode": "DOWN"}), fault))
            .await;
        assert_eq!(app.admin.put(ADMIN, fields.clone()).await.status, 503);
        app.clear_fault("DYNAMODB").await;
        assert_eq!(app.video("d-1").await["dramaId"], "d");
        for path in
            ["/v1/dramas/d", "/v1/dramas/d/episodes", "/v1/videos/d-1", "/v1/videos/d-1/comments"]
        {
            assert_eq!(app.anonymous.get(path).await.status, 404, "{path}");
        }
        assert_eq!(app.listed("/v1/latest").await, json!([]));
    }
    let first = app.admin.put(ADMIN, fields.clone()).await.ok();
    assert_eq!(app.admin.put(ADMIN, fields).await.ok(), first);
    assert_eq!(app.anonymous.list_all("/v1/dramas/d/episodes?limit=100").await.len(), 400);
    assert_eq!(app.admin.list_all("/v1/admin/videos?limit=100").await.len(), 400);

    app.fault(json!({"target": "DYNAMODB", "mode": "DOWN", "operation": "TransactWriteItems"}))
        .await;
    assert_eq!(
        app.admin.patch(ADMIN, json!({"episodes": [{"episodeNumber": 401}]})).await.status,
        503
    );
    assert_eq!(app.anonymous.get("/v1/videos/d-401").await.status, 404);
}

#[tokio::test]
async fn scheduled_episodes_come_out_two_a_night_and_move_the_drama_up() {
    let app = App::start().await;
    let schedule = json!({"fromEpisode": 2, "firstAt": noon_plus(8), "perDay": 2});
    app.publish("d", json!({"schedule": schedule, "offlineAt": noon_plus(40)}), 6).await;
    app.publish("later", json!({}), 1).await;
    for (hours, count, featured) in
        [(7, 1, ["later-1", "d-1"]), (8, 3, ["d-1", "later-1"]), (32, 5, ["d-1", "later-1"])]
    {
        app.stop_clock(noon_plus(hours)).await;
        assert_eq!(
            (
                app.anonymous.list_all("/v1/dramas/d/episodes").await.len(),
                detail(&app).await["episodeCount"].clone()
            ),
            (count, json!(count))
        );
        assert_eq!(app.run("drama-release").await["dramas"], usize::from(hours > 7));
        assert_eq!(
            (app.listed("/v1/dramas/featured").await, app.listed("/v1/latest").await),
            (json!(featured), json!(featured))
        );
    }
    assert_eq!(detail(&app).await["latestPublishedAt"], json!(noon_plus(32)));
    assert_eq!(app.anonymous.get("/v1/videos/d-6").await.status, 404);
    app.stop_clock(noon_plus(40)).await;
    assert_eq!(
        (app.anonymous.get("/v1/videos/d-1").await.status, app.listed("/v1/dramas").await),
        (404, json!(["later"]))
    );
}

#[tokio::test]
async fn latest_published_at_moves_on_listing_and_on_a_new_episode_and_on_nothing_else() {
    let app = App::start().await;
    app.stop_clock(noon_plus(0)).await;
    assert_eq!(
        app.publish("d", json!({"status": "PENDING"}), 0).await["latestPublishedAt"],
        Value::Null
    );
    let activate = ("POST", "/v1/admin/drama-activations", json!({"ids": ["d"]}));
    let steps = [
        (("PATCH", ADMIN, json!({"status": "APPROVED"})), 1),
        (("PATCH", ADMIN, json!({"title": "Renamed", "pinRank": 3})), 1),
        (("PATCH", ADMIN, json!({"episodes": [{"episodeNumber": 1}]})), 3),
        (("PATCH", "/v1/admin/videos/d-1", json!({"title": "Renamed"})), 3),
        (
            (
                "PUT",
                "/v1/admin/videos/d-2",
                json!({"kind": "EPISODE", "dramaId": "d", "episodeNumber": 2, "status": "PENDING"}),
            ),
            3,
        ),
        (("PATCH", "/v1/admin/videos/d-2", json!({"status": "APPROVED"})), 6),
        (("DELETE", "/v1/admin/videos/d-2", json!({})), 6),
        (("DELETE", ADMIN, json!({})), 6),
        (activate.clone(), 9),
        (activate, 9),
        (("PATCH", ADMIN, json!({"visibility": "PRIVATE"})), 9),
        (("PATCH", ADMIN, json!({"visibility": "PUBLIC"})), 12),
    ];
    for (hour, ((method, path, body), expected)) in (1..).zip(steps) {
        app.stop_clock(noon_plus(hour)).await;
        matinee_tests::Reply::to(app.admin.request(method.parse().unwrap(), path).json(&body))
            .await
            .ok();
        assert_eq!(
            app.admin.get(ADMIN).await.ok()["latestPublishedAt"],
            json!(noon_plus(expected)),
            "step {hour}"
        );
    }
}

#[tokio::test]
async fn dramas_that_move_in_sort_among_new_ones_and_ties_go_by_update_creation_and_id() {
    let app = App::start().await;
    app.stop_clock(noon_plus(0)).await;
    app.publish("new", json!({}), 1).await;
    let episodes = json!([{}, {"approvedAt": noon_plus(-20)}]);
    let derived = app
        .publish("derived", json!({"createdAt": noon_plus(-900), "episodes": episodes}), 0)
        .await;
    assert_eq!(derived["latestPublishedAt"], json!(noon_plus(-20)));
    for (id, created) in [("a", -70), ("b", -60), ("c", -60), ("edited", -80)] {
        app.publish(
            id,
            json!({"createdAt": noon_plus(created), "latestPublishedAt": noon_plus(-30)}),
            1,
        )
        .await;
    }
    app.admin.patch("/v1/admin/dramas/edited", json!({"title": "Edited"})).await.ok();
    assert_eq!(
        app.listed("/v1/dramas?limit=2").await,
        json!(["new", "derived", "edited", "c", "b", "a"])
    );
    assert_eq!(
        ids(&app.anonymous.get("/api/episodes/featured?pageNum=2&pageSize=2").await.ok()),
        ["edited-1", "c-1"]
    );
}

#[tokio::test]
async fn a_drama_is_liked_collected_followed_rated_and_played() {
    let app = App::start().await;
    app.publish("d", json!({"tags": ["revenge", "city"], "playCount": 100}), 2).await;
    app.publish("e", json!({"tags": ["city"], "playCount": 5}), 1).await;
    let ann = app.member("ann").await;
    let bob = app.member("bob").await;
    let all = json!({"liked": true, "collected": true, "followed": true, "myRating": 10});
    for (viewer, change) in [
        (&ann, all.clone()),
        (&ann, all.clone()),
        (&bob, all),
        (&bob, json!({"liked": false, "myRating": 7})),
    ] {
        viewer.patch("/v1/me/dramas/d", change).await.ok();
    }
    assert_eq!(
        ann.patch("/v1/me/dramas/d", json!({"myRating": 11})).await.faulty_fields(),
        ["myRating"]
    );
    assert_eq!(ann.patch("/v1/me/dramas/none", json!({"liked": true})).await.status, 404);
    ann.act(&[
        ("VIEW", "d-1"),
        ("VIEW", "d-1"),
        ("VIEW", "d-2"),
        ("LIKE", "d-1"),
        ("SHARE", "d-2"),
    ])
    .await;
    bob.act(&[("VIEW", "d-1")]).await;
    bob.comment("d-2", "More!").await;
    app.audit().await;
    app.run("drama-digest").await;

    let seen = bob.get("/v1/dramas/d").await.ok();
    let counts = [
        "likeCount",
        "collectCount",
        "followCount",
        "rating",
        "ratingCount",
        "playCount",
        "commentCount",
        "shareCount",
    ];
    assert_eq!(pick(&seen, &counts), json!([1, 2, 2, 8.5, 2, 103, 1, 1]));
    assert_eq!(
        pick(&seen, &["liked", "followed", "myRating", "tagHeat"]),
        json!([false, true, 7, {"city": 108, "revenge": 103}])
    );
    assert_eq!(app.anonymous.column("/v1/tags?limit=1", "heat").await, json!([108, 103]));
    assert_eq!(app.admin.get(ADMIN).await.ok()["recommendScore"], 1 + 2 * 2 + 1 + 5 + 3);
    assert_eq!(
        (
            ann.column("/v1/me/dramas?list=LIKED", "id").await,
            bob.column("/v1/me/dramas?list=LIKED", "id").await
        ),
        (json!(["d"]), json!([]))
    );
    assert_eq!(ann.column("/v1/dramas/featured", "liked").await, json!([false, true]));
}

#[tokio::test]
async fn dramas_are_browsed_by_nested_category_tag_and_actor() {
    let app = App::start().await;
    let put = async |id: &str, parent: Value| {
        app.admin
            .put(&format!("/v1/admin/categories/{id}"), json!({"name": id, "parentId": parent}))
            .await
    };
    for (id, parent) in [("love", json!(null)), ("city", json!("love")), ("office", json!("city"))]
    {
        put(id, parent).await.ok();
    }
    for (id, parent) in [("deep", "office"), ("orphan", "none"), ("city", "office")] {
        assert_eq!(put(id, json!(parent)).await.faulty_fields(), ["parentId"]);
    }
    assert_eq!(app.admin.delete("/v1/admin/categories/city").await.faulty_fields(), ["id"]);
    assert_eq!(
        app.anonymous.column("/v1/categories", "parentId").await,
        json!(["love", null, "city"])
    );

    let cast = Vec::from_iter(
        (0..40).map(|number| json!({"name": "An actor", "actorId": format!("a{number}")})),
    );
    app.publish("d", json!({"categoryIds": ["office"], "tags": ["甜 宠#"], "cast": cast}), 1).await;
    app.publish("e", json!({"categoryIds": ["love"]}), 1).await;
    assert_eq!(detail(&app).await["categories"][0]["name"], "office");
    for (query, expected) in [
        ("categoryId=love", json!(["e", "d"])),
        ("categoryId=city", json!(["d"])),
        ("tag=甜%20宠%23", json!(["d"])),
        ("actorId=a39", json!(["d"])),
    ] {
        assert_eq!(app.listed(&format!("/v1/dramas?{query}")).await, expected, "{query}");
    }

    let recast = Vec::from_iter(
        (0..40).map(|number| json!({"name": "Another", "actorId": format!("b{number}")})),
    );
    let tags = Vec::from_iter((0..20).map(|number| format!("tag {number}")));
    app.admin.patch(ADMIN, json!({"categoryIds": [], "cast": recast, "tags": tags})).await.ok();
    for (query, expected) in [
        ("categoryId=love", json!(["e"])),
        ("actorId=a39", json!([])),
        ("actorId=b39", json!(["d"])),
    ] {
        assert_eq!(app.listed(&format!("/v1/dramas?{query}")).await, expected, "{query}");
    }
}

#[tokio::test]
async fn each_drama_has_one_entry_in_the_feed_scored_on_all_its_episodes() {
    let app = App::start().await;
    let old = |likes: [u32; 3]| json!({"createdAt": noon_plus(-99), "episodes": likes.map(|count| json!({"likeCount": count}))});
    app.publish("front", old([50, 0, 0]), 0).await;
    app.publish("deep", old([0, 30, 30]), 0).await;
    let fallback = app.anonymous.feed(5).await.ok();
    assert_eq!((&fallback["source"], ids(&fallback).len()), (&json!("FALLBACK"), 2));
    app.import(vec![json!({"id": "short", "likeCount": 55, "approvedAt": noon_plus(-99)})]).await;
    app.rebuild().await;
    assert_eq!(app.anonymous.page(9).await, ["deep-1", "short", "front-1"]);

    app.take_down(&["deep-1"]).await;
    app.advance(TimeDelta::minutes(61)).await;
    assert_eq!(app.run("queue-build").await["found"], "VIDEOS_WAITING");
    assert_eq!(app.anonymous.page(9).await, ["deep-2", "short", "front-1"]);
    assert_eq!(app.run("queue-build").await["found"], "HEALTHY");

    app.configure(json!({"feed": {"includeDramas": false}})).await;
    assert_eq!(app.anonymous.page(9).await, ["short"]);
    assert_eq!(
        pick(&app.run("queue-build").await, &["found", "size"]),
        json!(["RULES_CHANGED", 1])
    );
}
