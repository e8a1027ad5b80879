//! Creators' own lists of videos.

use chrono::TimeDelta;
use futures::future::join_all;
use matinee_tests::{App, Client, merged, ranked_ids};
use serde_json::{Value, json};

const LIST: &str = "/v1/users/ann/videos";

fn work(id: &str, day: u32, changes: Value) -> Value {
    merged(
        json!({"id": id, "authorId": "ann", "approvedAt": format!("2030-04-{day:02}T00:00:00Z")}),
        changes,
    )
}

async fn seen_by(reader: &Client, query: &str) -> Value {
    let path = format!("{LIST}?limit=2&{query}");
    json!([reader.column(&path, "id").await, reader.get(&path).await.ok()["count"]])
}

#[tokio::test]
async fn an_owner_sees_everything_at_once_and_a_guest_what_is_out() {
    let app = App::start().await;
    app.import(vec![
        work("old", 1, json!({})),
        work("long", 2, json!({"kind": "LONG"})),
        work("new", 3, json!({})),
        work("private", 4, json!({"visibility": "PRIVATE"})),
        work("pending", 5, json!({"status": "PENDING"})),
        work("draft", 6, json!({"status": "DRAFT", "kind": "LONG"})),
        work("removed", 7, json!({"status": "REMOVED"})),
        work("coming", 8, json!({"onlineAt": app.now() + TimeDelta::hours(1)})),
        work("bobs", 9, json!({"authorId": "bob"})),
    ])
    .await;
    let ann = app.member("ann").await;
    let bob = app.member("bob").await;
    assert_eq!(seen_by(&bob, "").await, json!([["new", "long", "old"], 3]));
    assert_eq!(seen_by(&ann, "view=GUEST").await, seen_by(&app.anonymous, "").await);
    assert_eq!(
        seen_by(&ann, "").await,
        json!([["coming", "draft", "pending", "private", "new", "long", "old"], 7])
    );
    assert_eq!(seen_by(&ann, "kind=LONG").await, json!([["draft", "long"], 2]));
    assert_eq!(bob.get(&format!("{LIST}?view=OWNER")).await.problem(), (403, "NOT_YOURS"));

    assert_eq!(bob.patch("/v1/videos/old", json!({"pinned": true})).await.status, 404);
    assert_eq!(ann.patch("/v1/videos/pending", json!({"status": "APPROVED"})).await.status, 400);
    ann.patch("/v1/videos/old", json!({"pinned": true, "version": 1})).await.ok();
    assert_eq!(
        ann.patch("/v1/videos/old", json!({"pinned": false, "version": 1})).await.status,
        409
    );
    ann.patch("/v1/videos/new", json!({"visibility": "PRIVATE"})).await.ok();
    assert_eq!(seen_by(&bob, "kind=SHORT").await, json!([["old"], 1]));
    app.advance(TimeDelta::hours(1)).await;
    app.admin.patch("/v1/admin/videos/bobs", json!({"authorId": "ann"})).await.ok();
    assert_eq!(seen_by(&bob, "").await, json!([["old", "coming", "bobs", "long"], 4]));
    app.audit().await;
}

#[tokio::test]
async fn a_filter_reads_none_of_what_it_leaves_out() {
    let app = App::start().await;
    app.import(vec![work("rare", 1, json!({"kind": "LONG"}))]).await;
    let cost = async || {
        let (page, calls) = app.calls_during(app.anonymous.get(&format!("{LIST}?kind=LONG"))).await;
        assert_eq!(page.ok()["items"][0]["id"], "rare");
        (calls.len(), calls.iter().map(|call| call.request.len()).sum::<usize>())
    };
    // The first page fills the caches, and a stopped clock keeps them fresh.
    app.stop_clock(app.now()).await;
    cost().await;
    let alone = cost().await;
    let crowd = ranked_ids(0..300)
        .into_iter()
        .zip([json!({}), json!({"kind": "LONG", "visibility": "PRIVATE"})].into_iter().cycle());
    app.import(crowd.map(|(id, changes)| work(&id, 2, changes)).collect()).await;
    assert_eq!(cost().await, alone);
}

#[tokio::test]
async fn counts_stay_exact_through_races_lost_replies_and_conflicts() {
    let app = App::start().await;
    let path = "/v1/admin/videos/v";
    for mode in ["LOSE_REPLY", "CONFLICT", "OFF"] {
        app.fault(json!({"target": "DYNAMODB", "mode": mode, "operation": "TransactWriteItems", "count": 4})).await;
        let edits = ["PUBLIC", "PRIVATE"]
            .repeat(4)
            .into_iter()
            .map(|to| app.admin.put(path, work("v", 1, json!({"visibility": to}))));
        assert!(join_all(edits).await.iter().all(|reply| [200, 503].contains(&reply.status)));
    }
    let version =
        app.admin.patch(path, json!({"visibility": "PUBLIC"})).await.ok()["version"].clone();
    let editors = join_all(["a", "b", "c"].map(|title| {
        app.admin.patch(path, json!({"title": title, "kind": "LONG", "version": version}))
    }));
    assert_eq!(editors.await.iter().map(|reply| reply.status).sum::<u16>(), 200 + 409 + 409);
    assert_eq!(
        (seen_by(&app.anonymous, "").await, seen_by(&app.viewer("ann"), "kind=LONG").await),
        (json!([["v"], 1]), json!([["v"], 1]))
    );
    app.audit().await;
}
