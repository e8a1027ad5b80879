//! Edits of episodes that must not lose one, or give one away.

use chrono::TimeDelta;
use futures::future::join_all;
use matinee_tests::App;
use serde_json::{Value, json};

#[tokio::test]
async fn an_episode_that_leaves_its_drama_must_be_priced() {
    let app = App::start().await;
    app.publish("d", json!({}), 2).await;
    let leave = |fields| app.admin.patch("/v1/admin/videos/d-2", fields);
    assert_eq!(leave(json!({"dramaId": null})).await.faulty_fields(), ["access"]);
    leave(json!({"dramaId": null, "access": "VIP"})).await.ok();
}

#[tokio::test]
async fn adding_an_episode_never_lands_on_another() {
    let app = App::start().await;
    app.publish("d", json!({}), 3).await;
    let add =
        |episode: Value| app.admin.patch("/v1/admin/dramas/d", json!({"episodes": [episode]}));
    assert_eq!(add(json!({"title": "New"})).await.faulty_fields(), ["episodes[0].episodeNumber"]);

    add(json!({"id": "d-2", "episodeNumber": 9})).await.ok();
    add(json!({"id": "d-2", "title": "Moved"})).await.ok();
    app.take_down(&["d-3"]).await;
    for number in [2, 3] {
        assert_eq!(
            add(json!({"episodeNumber": number, "title": "New"})).await.faulty_fields(),
            ["episodes[0].id"]
        );
        add(json!({"id": format!("new-{number}"), "episodeNumber": number})).await.ok();
    }
    let episodes = app.admin.column("/v1/admin/dramas/d/episodes", "id").await;
    assert_eq!(episodes, json!(["d-1", "new-2", "new-3", "d-2"]));

    let schedule = json!({"schedule": {"fromEpisode": 2, "firstAt": app.now(), "perDay": 1}});
    assert_eq!(app.admin.patch("/v1/admin/dramas/d", schedule).await.faulty_fields(), ["schedule"]);
}

#[tokio::test]
async fn an_episode_that_comes_out_early_is_news() {
    let app = App::start().await;
    let episodes = json!([{}, {"onlineAt": app.now() + TimeDelta::days(9)}]);
    app.publish("d", json!({"episodes": episodes}), 0).await;
    app.stop_clock("2030-05-03T00:00:00Z".parse().unwrap()).await;
    app.admin.patch("/v1/admin/videos/d-2", json!({"onlineAt": null})).await.ok();
    assert_eq!(
        app.admin.get("/v1/admin/dramas/d").await.ok()["latestPublishedAt"],
        json!(app.now())
    );
}

const DRAMA: &str = "/v1/admin/dramas/d";

/// An edit that gives the drama and its first episodes one title.
fn retitling(title: &str, episodes: usize, version: u64) -> Value {
    let episodes = (1..=episodes).map(|number| json!({"episodeNumber": number, "title": title}));
    json!({"title": title, "episodes": Vec::from_iter(episodes), "version": version})
}

async fn episode_titles(app: &App) -> Value {
    app.admin.column("/v1/admin/dramas/d/episodes", "title").await
}

#[tokio::test]
async fn of_several_edits_of_one_version_one_lands_whole_and_the_rest_change_nothing() {
    let app = App::start().await;
    app.publish("d", json!({}), 12).await;
    let edits = ["A", "B", "C", "D"].map(|title| app.admin.patch(DRAMA, retitling(title, 12, 1)));
    let (won, lost): (Vec<_>, Vec<_>) =
        join_all(edits).await.into_iter().partition(|reply| reply.status == 200);
    assert_eq!(won.len(), 1);
    assert!(lost.iter().all(|reply| reply.problem() == (409, "VERSION_CONFLICT")));
    assert_eq!(episode_titles(&app).await, json!(vec![&won[0].body["title"]; 12]));

    // An edit of episodes alone moves the version, unless it changes nothing.
    let edit = |title: &str, version: u64| {
        let episodes = json!([{"episodeNumber": 1, "title": title}]);
        app.admin.patch(DRAMA, json!({"episodes": episodes, "version": version}))
    };
    assert_eq!(edit("First", 2).await.ok()["version"], 3);
    assert_eq!(edit("Second", 2).await.problem(), (409, "VERSION_CONFLICT"));
    assert_eq!(edit("First", 3).await.ok()["version"], 3);
    assert_eq!(edit("Second", 3).await.ok()["version"], 4);
}

#[tokio::test]
async fn an_edit_that_failed_part_of_the_way_can_be_sent_again_and_blocks_others_only_briefly() {
    let app = App::start().await;
    app.publish("d", json!({}), 2).await;
    let fail_midway = async |edit: Value| {
        let fault = json!({"target": "DYNAMODB", "mode": "DOWN", "operation": "UpdateItem", "containing": "VIDEO#d-2"});
        app.fault(fault).await;
        assert_eq!(app.admin.patch(DRAMA, edit).await.status, 503);
        app.clear_fault("DYNAMODB").await;
    };
    fail_midway(retitling("A", 2, 1)).await;
    assert_eq!(app.admin.patch(DRAMA, retitling("B", 2, 1)).await.status, 409);
    assert_eq!(app.admin.patch(DRAMA, retitling("A", 2, 1)).await.ok()["version"], 2);
    assert_eq!(episode_titles(&app).await, json!(["A", "A"]));

    fail_midway(retitling("Abandoned", 2, 2)).await;
    app.advance(TimeDelta::minutes(1)).await;
    app.admin.patch(DRAMA, retitling("B", 2, 2)).await.ok();
    assert_eq!(episode_titles(&app).await, json!(["B", "B"]));
}

#[tokio::test]
async fn staff_find_episodes_by_their_dramas_name() {
    let app = App::start().await;
    app.publish("d", json!({"title": "The Heiress"}), 2).await;
    app.publish("e", json!({"title": "The Baker"}), 1).await;
    app.import(vec![json!({"id": "v", "title": "An heiress bakes"})]).await;
    let found = "/v1/admin/videos?q=HEIRESS";
    assert_eq!(app.admin.column(found, "id").await, json!(["d-1", "d-2", "v"]));
    assert_eq!(
        app.admin.column(found, "dramaTitle").await,
        json!(["The Heiress", "The Heiress", null])
    );
}
