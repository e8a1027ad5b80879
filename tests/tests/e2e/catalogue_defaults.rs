//! No edit publishes a video, makes it free or sells an unprotected address, unless it asks to.

use chrono::TimeDelta;
use matinee_tests::{App, Mock, merged, pick, text_of};
use serde_json::{Value, json};

const VIDEO: &str = "/v1/admin/videos/v";
const DRAMA: &str = "/v1/admin/dramas/d";
const OUTSIDE: &str = "https://outside.example/a.mp4";

#[track_caller]
fn assert_has(document: &Value, fields: &Value) {
    for (name, value) in fields.as_object().unwrap() {
        assert_eq!(&document[name], value, "{name}");
    }
}

#[tokio::test]
async fn a_put_keeps_what_hides_or_prices_a_video_and_null_is_refused() {
    let app = App::start().await;
    let terms = json!({
        "status": "REJECTED", "visibility": "PRIVATE", "access": "COINS", "coinPrice": 30,
        "onlineAt": "2031-01-01T00:00:00Z", "recommendable": false, "kind": "LONG",
        "moduleId": "m", "authorId": "ann",
    });
    app.admin.put(VIDEO, merged(terms.clone(), json!({"zone": "north"}))).await.ok();
    let replaced = app.admin.put(VIDEO, json!({"title": "x"})).await.ok();
    assert_has(&replaced, &terms);
    assert_has(&replaced, &json!({"title": "x", "zone": null}));

    for field in ["status", "visibility", "access"] {
        let null = json!({field: null});
        assert_eq!(app.admin.put(VIDEO, null.clone()).await.faulty_fields(), [field]);
        assert_eq!(app.admin.patch(VIDEO, null.clone()).await.faulty_fields(), [field]);
        let submitted = app.admin.post("/v1/admin/videos/v/submission", null).await;
        assert_eq!(submitted.faulty_fields(), [field]);
        let rows = json!({"rows": [{"id": "v", field: null}]});
        let imported = app.admin.post("/v1/admin/imports/videos", rows).await.ok();
        assert_eq!(imported["results"][0]["errors"][0]["field"], field);
    }
    assert_eq!(app.video("v").await, replaced);

    app.take_down(&["v"]).await;
    assert_eq!(app.admin.put(VIDEO, json!({"title": "y"})).await.ok()["status"], "REMOVED");
    let restored = app.admin.put(VIDEO, json!({"status": "APPROVED"})).await.ok();
    assert_has(&restored, &json!({"status": "APPROVED", "access": "COINS"}));
}

#[tokio::test]
async fn a_put_keeps_what_hides_or_prices_a_drama_and_its_episodes() {
    let app = App::start().await;
    let terms = json!({
        "visibility": "PRIVATE", "freeEpisodes": 1, "coinPrice": 0, "vipIncluded": false,
        "onlineAt": "2031-01-01T00:00:00Z", "offlineAt": "2032-01-01T00:00:00Z",
        "recommendable": false, "moduleId": "m",
    });
    let episodes = json!([{}, {"coinPrice": 99}, {"access": "VIP"}]);
    app.publish("d", merged(terms.clone(), json!({"episodes": episodes, "director": "Wu"})), 0)
        .await;
    app.admin.delete(DRAMA).await.ok();
    let replaced = app.admin.put(DRAMA, json!({"title": "x", "episodes": [{}, {}, {}]})).await.ok();
    assert_has(&replaced, &terms);
    assert_has(&replaced, &json!({"status": "REMOVED", "director": null}));
    for field in ["status", "visibility", "freeEpisodes", "coinPrice", "vipIncluded"] {
        let null = json!({"title": "x", field: null});
        assert_eq!(app.admin.put(DRAMA, null.clone()).await.faulty_fields(), [field]);
        assert_eq!(app.admin.patch(DRAMA, null).await.faulty_fields(), [field]);
    }

    let episode = app.admin.put("/v1/admin/videos/d-2", json!({"title": "x"})).await.ok();
    assert_eq!(
        pick(&episode, &["kind", "dramaId", "episodeNumber", "coinPrice"]),
        json!(["EPISODE", "d", 2, 99])
    );
    // The drama's own price is nothing, so falling back to it would give these away.
    for (id, field) in [("d-2", "coinPrice"), ("d-3", "access"), ("d-3", "status")] {
        let alone = app.admin.patch(&format!("/v1/admin/videos/{id}"), json!({field: null})).await;
        assert_eq!(alone.faulty_fields(), [field]);
        let in_batch = app.admin.patch(DRAMA, json!({"episodes": [{"id": id, field: null}]})).await;
        assert_eq!(in_batch.faulty_fields(), [format!("episodes[0].{field}")]);
    }
    app.admin.patch(DRAMA, json!({"coinPrice": 30})).await.ok();
    let episode = app.admin.patch("/v1/admin/videos/d-3", json!({"access": null})).await.ok();
    assert_eq!(episode["access"], Value::Null);
}

#[tokio::test]
async fn a_video_that_joins_a_drama_takes_its_price_and_its_author_cannot_hide_or_publish_it() {
    let app = App::start().await;
    app.publish("d", json!({}), 1).await;
    app.import(vec![json!({"id": "v", "authorId": "ann"}), json!({"id": "gift"})]).await;
    let joining = json!({"kind": "EPISODE", "dramaId": "d", "episodeNumber": 2});
    app.admin.patch(VIDEO, joining.clone()).await.ok();
    assert_eq!(app.anonymous.play("v").await.is(402)["unlock"]["coinPrice"], 30);
    let as_gift = merged(joining, json!({"episodeNumber": 3, "access": "FREE"}));
    app.admin.patch("/v1/admin/videos/gift", as_gift).await.ok();
    app.anonymous.play("gift").await.ok();

    let ann = app.member("ann").await;
    ann.patch("/v1/videos/v", json!({"pinned": true})).await.ok();
    let hidden = ann.patch("/v1/videos/v", json!({"visibility": "PRIVATE"})).await;
    assert_eq!(hidden.problem(), (403, "NOT_YOURS"));
    app.admin.patch(VIDEO, json!({"visibility": "PRIVATE", "status": "DRAFT"})).await.ok();
    for change in [json!({"visibility": "PUBLIC"}), json!({"title": "Approve this"})] {
        assert_eq!(ann.patch("/v1/videos/v", change).await.problem(), (403, "NOT_YOURS"));
    }
    assert_has(&app.video("v").await, &json!({"visibility": "PRIVATE", "status": "DRAFT"}));
}

#[tokio::test]
async fn no_path_sells_a_play_url_on_an_untrusted_host_and_what_is_stored_goes_on() {
    let app = App::start().await;
    let paid = json!({"access": "VIP", "playUrl": OUTSIDE});
    assert_eq!(app.admin.put(VIDEO, paid.clone()).await.faulty_fields(), ["playUrl"]);
    let submitted = app.admin.post("/v1/admin/videos/v/submission", paid.clone()).await;
    assert_eq!(submitted.faulty_fields(), ["playUrl"]);
    let run = app.load("videos", format!("id,coinPrice,playUrl\nv,30,{OUTSIDE}\n"), &[]).await;
    assert!(run.stderr.contains("outside.example to the setting playback.trustedHosts"), "{run:?}");
    app.admin.put(VIDEO, json!({"playUrl": OUTSIDE})).await.ok();
    assert_eq!(app.admin.patch(VIDEO, json!({"access": "VIP"})).await.faulty_fields(), ["playUrl"]);

    let episodes = json!([{"playUrl": OUTSIDE}, {"playUrl": OUTSIDE}]);
    let drama = App::drama_fields("d", json!({"episodes": episodes}), 0);
    assert_eq!(app.admin.put(DRAMA, drama.clone()).await.faulty_fields(), ["episodes[1].playUrl"]);
    app.admin.put(DRAMA, merged(drama.clone(), json!({"freeEpisodes": 2}))).await.ok();
    let fewer_free = json!({"freeEpisodes": 1});
    assert_eq!(app.admin.patch(DRAMA, fewer_free.clone()).await.faulty_fields(), ["freeEpisodes"]);
    let submitted = app.admin.post("/v1/admin/dramas/d/submission", fewer_free.clone()).await;
    assert_eq!(submitted.faulty_fields(), ["freeEpisodes"]);
    let run = app.load("dramas", "dramaId,freeEpisodes\nd,1\n", &[]).await;
    assert!(run.stderr.contains("column freeEpisodes: the playUrl of d-2"), "{run:?}");
    let third = json!({"kind": "EPISODE", "dramaId": "d", "episodeNumber": 3});
    for path in [VIDEO, "/v1/admin/videos/d-2"] {
        assert_eq!(app.admin.patch(path, third.clone()).await.faulty_fields(), ["playUrl"]);
    }

    app.configure(json!({"playback": {"trustedHosts": ["Outside.example"]}})).await;
    app.admin.put(VIDEO, paid.clone()).await.ok();
    app.admin.patch(DRAMA, fewer_free).await.ok();
    let lookalike = json!({"playUrl": "https://outside.example.net/a.mp4"});
    assert_eq!(app.admin.patch(VIDEO, lookalike).await.faulty_fields(), ["playUrl"]);

    app.configure(json!({"playback": {"trustedHosts": null}})).await;
    app.take_down(&["d-2"]).await;
    app.admin.patch("/v1/admin/videos/d-2", json!({"status": "APPROVED"})).await.ok();
    app.admin.put(VIDEO, merged(paid, json!({"title": "Renamed"}))).await.ok();
    let offline_at = app.now() + TimeDelta::days(30);
    app.admin
        .put(DRAMA, merged(drama, json!({"coinPrice": 40, "offlineAt": offline_at})))
        .await
        .ok();
    let ann = app.member("ann").await;
    app.grant("ann", "BONUS", 40).await;
    ann.unlock("d-2", "k", 40).await.ok();
    assert_eq!(ann.play("d-2").await.ok()["url"], OUTSIDE);
}

#[tokio::test]
async fn a_play_url_is_not_sold_by_way_of_a_failed_fetch_or_of_prices_that_waited_for_review() {
    let app = App::start().await;
    let source = Mock::start().await;
    let host = source.url.trim_start_matches("http://");
    app.configure(json!({"uploads": {"sourceHosts": [host]}})).await;
    let source_url = format!("{}/not-a-video", source.url);
    let row = json!({"id": "v", "access": "VIP", "playUrl": OUTSIDE, "sourceUrl": source_url});
    app.import(vec![row]).await;
    assert_eq!(app.review("v").await["step"], "FAILED");
    let approved = app.admin.patch(VIDEO, json!({"status": "APPROVED"})).await;
    assert_eq!(approved.faulty_fields(), ["playUrl"]);
    app.take_down(&["v"]).await;
    let restored = app.admin.patch(VIDEO, json!({"status": "APPROVED"})).await;
    assert_eq!(restored.faulty_fields(), ["playUrl"]);

    app.publish("d", json!({"episodes": [{}]}), 0).await;
    app.admin.post("/v1/admin/dramas/d/submission", json!({"freeEpisodes": 0})).await.ok();
    app.admin.patch("/v1/admin/videos/d-1", json!({"playUrl": OUTSIDE})).await.ok();
    app.approve("d").await;
    assert!(text_of(&app.review("d").await["reason"]).contains("playback.trustedHosts"));
    assert_eq!(app.admin.get(DRAMA).await.ok()["freeEpisodes"], 1);
}

#[tokio::test]
async fn a_put_does_not_turn_a_module_a_product_or_a_promotion_on_again() {
    let app = App::start().await;
    let past = "2020-01-01T00:00:00Z";
    let product = json!({"title": "P", "amountMinor": 499, "currency": "USD", "coins": 5});
    let banner = json!({"scene": "HOME", "imageUrl": "https://media.example/b.png"});
    for (path, fields, off) in [
        (
            "modules/m",
            json!({"title": "M"}),
            json!({"offlineAt": past, "searchOnlyWhenInactive": true}),
        ),
        ("products/p", product, json!({"enabled": false})),
        ("banners/b", banner, json!({"enabled": false, "endAt": past})),
    ] {
        let path = format!("/v1/admin/{path}");
        app.admin.put(&path, merged(fields.clone(), off.clone())).await.ok();
        assert_has(&app.admin.put(&path, fields).await.ok(), &off);
    }
}
