//! The word filter, and the queue of reports.

use chrono::TimeDelta;
use matinee_tests::{App, Client, pick, text_of};
use serde_json::{Value, json};

const LIST: &str = "/v1/videos/v/comments";

async fn set_up() -> (App, Client, Client) {
    let app = App::start().await;
    app.import(vec![json!({"id": "v"})]).await;
    let ann = app.member("ann").await;
    let reviewer = app.service_key("reviewer").await;
    (app, ann, reviewer)
}

#[tokio::test]
async fn the_filter_refuses_or_holds_and_sees_through_disguises() {
    let (app, ann, reviewer) = set_up().await;
    ann.comment("v", "a scam, before it was listed").await;
    let many = (0..9_990).map(|number| format!("word{number}x"));
    let words = Vec::from_iter(many.chain(["scam, puta; penis".to_owned(), "赌博".to_owned()]));
    reviewer
        .put("/v1/admin/filters/banned", json!({"action": "REFUSE", "words": words}))
        .await
        .ok();
    reviewer
        .put("/v1/admin/filters/doubtful", json!({"action": "HOLD", "words": ["free coins"]}))
        .await
        .ok();
    app.advance(TimeDelta::seconds(5)).await;

    for text in [
        "SCAM!",
        "ｓｃａｍ",
        "a s c a m here",
        "s\u{200B}cam",
        "来赌　博吧",
        "賭博",
        "赌-博",
        "hijo de puta",
        "free coins scam",
        "Word9989X",
    ] {
        assert_eq!(
            ann.post(LIST, json!({"text": text})).await.problem(),
            (422, "TEXT_REFUSED"),
            "{text}"
        );
    }
    assert_eq!(
        ann.patch("/v1/me", json!({"nickname": "Free Coins"})).await.problem(),
        (422, "TEXT_REFUSED")
    );
    ann.comment("v", "Scampi and his camera. Put a ring on it. This pen is great").await;

    let held = ann.post(LIST, json!({"text": "ＦＲＥＥ  coins"})).await.is(201);
    ann.post("/v1/videos/v/danmaku", json!({"text": "freecoins", "positionMs": 0})).await.is(201);
    app.drain().await;
    assert_eq!(
        json!([
            held["status"],
            app.video("v").await["commentCount"],
            ann.list_all(LIST).await.len()
        ]),
        json!(["HELD", 2, 2])
    );
    assert_eq!(
        ann.column("/v1/me/comments", "status").await,
        json!(["HELD", "VISIBLE", "VISIBLE"])
    );
    assert_eq!(ann.list_all("/v1/videos/v/danmaku").await.len(), 0);
    assert_eq!(reviewer.column("/v1/admin/held-comments", "id").await, json!([held["id"]]));
    assert_eq!(reviewer.column("/v1/admin/held-danmaku", "text").await, json!(["freecoins"]));
    assert_eq!(reviewer.list_all("/v1/admin/users/ann/posts?limit=3").await.len(), 4);

    reviewer
        .patch(
            &format!("/v1/admin/comments/{}", text_of(&held["id"])),
            json!({"status": "VISIBLE"}),
        )
        .await
        .ok();
    app.audit().await;
    assert_eq!(ann.list_all(LIST).await[0]["text"], "ＦＲＥＥ  coins");
    assert_eq!(pick(&app.video("v").await, &["commentCount", "recommendScore"]), json!([3, 9]));
    assert_eq!(reviewer.list_all("/v1/admin/held-comments").await.len(), 0);

    reviewer.delete("/v1/admin/filters/banned").await.is(204);
    app.advance(TimeDelta::seconds(5)).await;
    ann.comment("v", "scam").await;
}

#[tokio::test]
async fn a_list_of_words_is_checked_and_versioned() {
    let (_app, _, reviewer) = set_up().await;
    let put =
        async |id: &str, list: Value| reviewer.put(&format!("/v1/admin/filters/{id}"), list).await;
    assert_eq!(
        put("a", json!({"action": "HOLD", "words": ["ok", " \u{200B}"]})).await.faulty_fields(),
        ["words[1]"]
    );
    let read = put("a", json!({"action": "HOLD", "words": ["casino, poker"]})).await.ok();
    assert_eq!(read["words"], json!(["casino", "poker"]));
    put("a", read.clone()).await.ok();
    assert_eq!(put("a", read).await.problem(), (409, "VERSION_CONFLICT"));
    for number in 1..20 {
        put(&format!("l{number}"), json!({"action": "HOLD", "words": []})).await.ok();
    }
    assert_eq!(
        put("b", json!({"action": "HOLD", "words": []})).await.problem(),
        (409, "LIMIT_REACHED")
    );
    assert_eq!(reviewer.list_all("/v1/admin/filters").await.len(), 20);
}

#[tokio::test]
async fn reports_wait_in_a_queue_and_upholding_one_removes_the_comment() {
    let (app, ann, reviewer) = set_up().await;
    let bob = app.member("bob").await;
    let cat = app.member("cat").await;
    let comment = ann.comment("v", "rude").await;
    let about = |kind: &str, id: &str| json!({"targetType": kind, "targetId": id, "reason": "ABUSE", "note": "<b>看</b>"});
    let first = bob.post("/v1/reports", about("COMMENT", &comment)).await.is(201);
    assert_eq!(bob.post("/v1/reports", about("COMMENT", &comment)).await.is(201), first);
    cat.post("/v1/reports", about("COMMENT", &comment)).await.is(201);
    let of_video = bob.post("/v1/reports", about("VIDEO", "v")).await.is(201);
    for (kind, id) in [("VIDEO", "none"), ("USER", "none"), ("DANMAKU", &comment)] {
        assert_eq!(bob.post("/v1/reports", about(kind, id)).await.status, 404);
    }

    let other_reason = json!({"targetType": "VIDEO", "targetId": "v", "reason": "CHILD_SAFETY"});
    let queue = reviewer.list_all("/v1/admin/reports?limit=2").await;
    assert_eq!(
        json!([queue.len(), queue[0]["note"], queue[1]["quote"], queue[2]["post"]]),
        json!([3, "<b>看</b>", "rude", null])
    );
    let decide = async |report: &Value, uphold: bool| {
        reviewer
            .post(
                &format!("/v1/admin/reports/{}/decision", text_of(&report["id"])),
                json!({"uphold": uphold}),
            )
            .await
    };
    assert_eq!(decide(&first, true).await.ok(), decide(&first, true).await.ok());
    assert_eq!(decide(&first, false).await.problem(), (409, "ALREADY_DECIDED"));
    assert_eq!(reviewer.column("/v1/admin/reports", "id").await, json!([of_video["id"]]));
    assert_eq!(
        reviewer
            .list_all(&format!("/v1/admin/reports?status=UPHELD&targetId={comment}"))
            .await
            .len(),
        2
    );
    let graver = cat.post("/v1/reports", other_reason).await.is(201);
    decide(&of_video, false).await.ok();
    assert_eq!(reviewer.column("/v1/admin/reports", "id").await, json!([graver["id"]]));

    app.audit().await;
    assert_eq!(
        json!([ann.list_all(LIST).await, app.video("v").await["commentCount"]]),
        json!([[], 0])
    );
    let outcome = bob.post("/v1/reports", about("COMMENT", &comment)).await.is(201);
    assert_eq!(pick(&outcome, &["status", "decidedBy"]), json!(["UPHELD", null]));
}
