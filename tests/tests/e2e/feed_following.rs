//! The feed of what a viewer follows.

use chrono::TimeDelta;
use matinee_tests::{App, pick};
use serde_json::json;

#[tokio::test]
async fn it_lists_the_works_and_new_episodes_of_what_is_followed_newest_first() {
    let app = App::start().await;
    let work = |id: &str, author: &str, day: u32| json!({"id": id, "authorId": author, "approvedAt": format!("2020-01-{day:02}T00:00:00Z")});
    let tomorrow = app.now() + TimeDelta::days(1);
    app.import(vec![
        work("li-1", "li", 1),
        work("wu-2", "wu", 2),
        json!({"id": "li-3", "authorId": "li", "kind": "LONG", "approvedAt": "2020-01-03T00:00:00Z"}),
        work("wu-4", "wu", 4),
        work("stranger-5", "stranger", 5),
        work("li-6", "li", 6),
        json!({"id": "li-private", "authorId": "li", "visibility": "PRIVATE"}),
        json!({"id": "li-tomorrow", "authorId": "li", "onlineAt": tomorrow}),
    ])
    .await;
    app.publish("d", json!({}), 3).await;
    let li = app.member("li").await;
    app.member("wu").await;
    li.patch("/v1/videos/li-1", json!({"pinned": true})).await.ok();

    let ann = app.member("ann").await;
    let following = async || ann.column("/v1/feed/following?limit=2", "id").await;
    assert_eq!(following().await, json!([]));
    assert_eq!(app.anonymous.get("/v1/feed/following").await.status, 401);
    app.advance(TimeDelta::minutes(1)).await;
    for creator in ["li", "wu"] {
        ann.put(&format!("/v1/me/following/{creator}"), json!({})).await.is(204);
    }
    ann.patch("/v1/me/dramas/d", json!({"followed": true})).await.ok();
    assert_eq!(following().await, json!(["d-3", "li-6", "wu-4", "li-3", "wu-2", "li-1"]));
    let cards = ann.get("/v1/feed/following").await.ok();
    assert_eq!(pick(&cards["items"][0], &["reason", "locked"]), json!(["FOLLOWING", true]));
    assert_eq!(cards["items"][1]["author"]["id"], "li");

    app.take_down(&["li-6"]).await;
    ann.put("/v1/me/blocks/wu", json!({})).await.is(204);
    assert_eq!(following().await, json!(["d-3", "li-3", "li-1"]));

    app.advance(TimeDelta::days(2)).await;
    app.publish("d", json!({}), 5).await;
    app.let_lists_catch_up().await;
    assert_eq!(following().await, json!(["d-5", "d-4", "li-tomorrow", "li-3", "li-1"]));
    ann.patch("/v1/me/dramas/d", json!({"followed": false})).await.ok();
    ann.delete("/v1/me/following/li").await.is(204);
    assert_eq!(following().await, json!([]));
}
