//! Sending and listing danmaku.

use matinee_tests::{App, Client, pick, text_of};
use serde_json::json;

const LIST: &str = "/v1/videos/v/danmaku";

async fn set_up() -> (App, Client) {
    let app = App::start().await;
    app.import(vec![json!({"id": "v", "durationMs": 90_000})]).await;
    let ann = app.member("ann").await;
    (app, ann)
}

async fn send(author: &Client, text: &str, position_ms: u64) -> String {
    text_of(
        &author.post(LIST, json!({"text": text, "positionMs": position_ms})).await.is(201)["id"],
    )
}

#[tokio::test]
async fn danmaku_keep_their_style_and_are_read_by_segment() {
    let (app, ann) = set_up().await;
    let styled = json!({"text": "<i>前方高能</i> 🔥", "positionMs": 29_999, "color": "#ff8800", "position": "TOP", "size": "LARGE", "speed": "SLOW"});
    ann.post(LIST, styled).await.is(201);
    send(&ann, "second segment", 30_000).await;
    let first = send(&ann, "first", 0).await;

    let fields = ["text", "positionMs", "color", "position", "size", "speed"];
    let shown =
        Vec::from_iter(app.anonymous.list_all(LIST).await.iter().map(|one| pick(one, &fields)));
    assert_eq!(
        json!(shown),
        json!([
            ["first", 0, "#FFFFFF", "SCROLL", "MEDIUM", "NORMAL"],
            ["<i>前方高能</i> 🔥", 29_999, "#ff8800", "TOP", "LARGE", "SLOW"]
        ])
    );
    assert_eq!(ann.column(&format!("{LIST}?segment=1"), "text").await, json!(["second segment"]));
    assert_eq!(ann.column(&format!("{LIST}?segment=4294967295"), "text").await, json!([]));
    assert_eq!(ann.get(&format!("{LIST}?segment=-1")).await.faulty_fields(), ["segment"]);
    let bad = json!({"text": "x".repeat(101), "positionMs": 90_001, "color": "red;x:y"});
    assert_eq!(ann.post(LIST, bad).await.faulty_fields(), ["color", "positionMs", "text"]);

    assert_eq!(ann.delete(&format!("/v1/comments/{first}")).await.status, 404);
    ann.delete(&format!("/v1/danmaku/{first}")).await.is(204);
    app.audit().await;
    let totals = ann.get("/v1/videos/v/totals").await.ok();
    assert_eq!(pick(&totals, &["danmakuCount", "commentCount"]), json!([2, 0]));
}

#[tokio::test]
async fn a_crowded_moment_shows_its_best_and_leaves_room_for_the_rest() {
    let (app, ann) = set_up().await;
    app.configure(json!({"community": {"danmakuPerSegment": 12}})).await;
    let bob = app.member("bob").await;
    let liked = send(&ann, "liked", 1_000).await;
    send(&ann, "alone", 20_000).await;
    for number in 0..20 {
        send(&ann, &format!("crowd {number}"), 2_000).await;
    }
    bob.put(&format!("/v1/danmaku/{liked}/vote"), json!({"choice": "LIKE"})).await.is(204);
    app.drain().await;
    let shown = Vec::from_iter(
        bob.list_all(LIST).await.iter().map(|one| pick(one, &["text", "likeCount", "liked"])),
    );
    assert_eq!(
        json!(shown),
        json!([["liked", 1, true], ["crowd 19", 0, false], ["alone", 0, false]])
    );

    app.admin.delete(&format!("/v1/admin/danmaku/{liked}")).await.ok();
    assert_eq!(ann.list_all(LIST).await[0]["positionMs"], 2_000);
    bob.put("/v1/me/blocks/ann", json!({})).await.is(204);
    assert_eq!(bob.list_all(LIST).await.len(), 0);
}
