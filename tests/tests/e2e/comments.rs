//! Writing, listing, voting on and deleting comments.

use chrono::TimeDelta;
use futures::future::join_all;
use matinee_tests::{App, Client, Reply, ids, pick, text_of};
use reqwest::Method;
use serde_json::{Value, json};

const LIST: &str = "/v1/videos/v/comments";

/// Starts an app with one video, `v`, whose author is `host`.
async fn set_up() -> (App, Client, Client) {
    let app = App::start().await;
    app.import(vec![json!({"id": "v", "authorId": "host"}), json!({"id": "w"})]).await;
    let ann = app.member("ann").await;
    let bob = app.member("bob").await;
    (app, ann, bob)
}

async fn vote(voter: &Client, comment: &str, choice: Value) {
    voter.put(&format!("/v1/comments/{comment}/vote"), json!({"choice": choice})).await.is(204);
}

async fn reply(author: &Client, parent: &str, text: &str) -> Reply {
    author.post(LIST, json!({"text": text, "parentId": parent})).await
}

#[tokio::test]
async fn text_comes_back_exactly_as_written_and_no_phone_comes_with_it() {
    let (app, ..) = set_up().await;
    let ann = app.sign_in(&app.anonymous, "13800138000").await.client;
    let longest = "👨‍👩‍👧".repeat(400);
    let texts = [
        "  好看！ 🎬 ",
        "\u{2067}مرحبا بالعالم\u{2069}\u{200F}",
        "<script>alert(\"x\")</script>&amp;",
        "a\r\nb\0\u{FFFF}",
        "ＡＢＣ e\u{301}",
        &longest,
    ];
    for text in texts.iter().rev() {
        ann.comment("v", text).await;
    }
    assert_eq!(app.anonymous.column(&format!("{LIST}?sort=LATEST"), "text").await, json!(texts));
    assert!(!json!(app.anonymous.list_all(LIST).await).to_string().contains("13800138000"));

    for text in [json!(""), json!(" \n"), json!(longest + "x"), json!(7)] {
        assert_eq!(ann.post(LIST, json!({"text": text})).await.faulty_fields(), ["text"]);
    }
    app.take_down(&["v"]).await;
    assert_eq!(
        (ann.get(LIST).await.status, ann.post(LIST, json!({"text": "x"})).await.status),
        (404, 404)
    );
}

#[tokio::test]
async fn comments_are_ordered_by_likes_then_time_or_by_time_with_the_pinned_first() {
    let (app, ann, bob) = set_up().await;
    let mut made = Vec::new();
    for text in ["a", "b", "c", "d"] {
        made.push(ann.comment("v", text).await);
    }
    join_all((0..4).map(|_| vote(&ann, &made[1], json!("LIKE")))).await;
    for (comment, choice) in [
        (1, json!("LIKE")),
        (0, json!("LIKE")),
        (2, json!("LIKE")),
        (2, json!("DISLIKE")),
        (3, json!("LIKE")),
        (3, json!(null)),
    ] {
        vote(&bob, &made[comment], choice).await;
    }
    app.audit().await;
    let shown =
        |one: &Value| pick(one, &["text", "likeCount", "dislikeCount", "liked", "disliked"]);
    assert_eq!(
        Value::from_iter(bob.list_all(&format!("{LIST}?limit=3")).await.iter().map(shown)),
        json!([
            ["b", 2, 0, true, false],
            ["a", 1, 0, true, false],
            ["d", 0, 0, false, false],
            ["c", 0, 1, false, true]
        ])
    );
    assert_eq!(app.anonymous.column(LIST, "liked").await, json!([false, false, false, false]));

    let host = app.member("host").await;
    let pin = format!("/v1/comments/{}/pin", made[2]);
    assert_eq!(ann.put(&pin, json!({})).await.problem(), (403, "NOT_YOURS"));
    host.put(&pin, json!({})).await.is(204);
    assert_eq!(bob.column(LIST, "text").await, json!(["c", "b", "a", "d"]));
    assert_eq!(
        bob.column(&format!("{LIST}?sort=LATEST&limit=1"), "text").await,
        json!(["c", "d", "b", "a"])
    );
    host.delete(&pin).await.is(204);
    app.admin.patch(&format!("/v1/admin/comments/{}", made[3]), json!({"pinned": true})).await.ok();
    let second_page = app.anonymous.get("/api/episodes/v/comments?pageNum=2&pageSize=2").await.ok();
    assert_eq!(ids(&second_page), [&*made[0], &made[2]]);

    let cursor = text_of(&bob.get(&format!("{LIST}?limit=1")).await.ok()["nextCursor"]);
    for other in ["/v1/videos/w/comments?", "/v1/videos/v/comments?sort=LATEST&", "/v1/me/history?"]
    {
        assert_eq!(bob.get(&format!("{other}cursor={cursor}")).await.faulty_fields(), ["cursor"]);
    }
}

#[tokio::test]
async fn replies_form_one_thread_under_their_comment() {
    let (app, ann, bob) = set_up().await;
    let root = ann.comment("v", "root").await;
    let first = text_of(&reply(&bob, &root, "first").await.is(201)["id"]);
    let second = reply(&ann, &first, "second").await.is(201);
    assert_eq!(
        json!([second["rootId"], second["parentId"], second["replyTo"]["id"]]),
        json!([root, first, "bob"])
    );
    assert_eq!(reply(&bob, &ann.comment("w", "elsewhere").await, "x").await.status, 404);
    app.drain().await;
    let replies = format!("/v1/comments/{root}/replies?limit=1");
    assert_eq!(bob.column(LIST, "replyCount").await, json!([2]));
    assert_eq!(bob.column(&replies, "text").await, json!(["first", "second"]));
    assert_eq!(app.video("v").await["commentCount"], 3);

    assert_eq!(ann.delete(&format!("/v1/comments/{first}")).await.problem(), (403, "NOT_YOURS"));
    bob.delete(&format!("/v1/comments/{first}")).await.is(204);
    assert_eq!(reply(&ann, &first, "too late").await.status, 404);
    app.audit().await;
    assert_eq!(
        (bob.column(LIST, "replyCount").await, bob.column(&replies, "text").await),
        (json!([1]), json!(["second"]))
    );

    app.admin.delete(&format!("/v1/admin/comments/{root}")).await.ok();
    let late = reply(&bob, &text_of(&second["id"]), "too late").await;
    assert_eq!(late.status, 404);
}

#[tokio::test]
async fn a_comment_that_is_gone_shows_as_deleted_while_it_has_replies() {
    let (app, ann, bob) = set_up().await;
    app.configure(json!({"community": {"postsPerMinute": 100}})).await;
    let cat = app.member("cat").await;
    let reviewer = app.service_key("reviewer").await;
    let mut roots = Vec::new();
    let mut answers = Vec::new();
    for (author, text) in [(&ann, "deleted"), (&ann, "removed"), (&cat, "disabled")] {
        let root = author.comment("v", text).await;
        answers.push(text_of(&reply(&bob, &root, "answer").await.is(201)["id"]));
        roots.push(root);
    }
    // Cat has more posts than one transaction marks.
    for _ in 0..11 {
        reply(&cat, &roots[0], "spam").await.is(201);
    }
    let set_status = async |path: String, status: &str| {
        app.admin.patch(&format!("/v1/admin/{path}"), json!({"status": status})).await.ok();
    };
    ann.delete(&format!("/v1/comments/{}", roots[0])).await.is(204);
    set_status(format!("comments/{}", roots[1]), "REMOVED").await;
    set_status("users/cat".to_owned(), "DISABLED").await;

    let seen = async || {
        app.audit().await;
        let comments = app.anonymous.list_all(&format!("{LIST}?sort=LATEST")).await;
        let shown = |one: &Value| {
            json!([one["status"], one["text"], one["author"]["id"], one["replyCount"]])
        };
        json!([Value::from_iter(comments.iter().map(shown)), app.video("v").await["commentCount"]])
    };
    let placeholder = json!(["DELETED", "", null, 1]);
    assert_eq!(seen().await, json!([[placeholder, placeholder, placeholder], 3]));
    for root in &roots {
        let replies = app.anonymous.list_all(&format!("/v1/comments/{root}/replies")).await;
        let shown = replies.iter().map(|one| pick(one, &["text", "replyTo"]));
        assert_eq!(Value::from_iter(shown), json!([["answer", null]]));
    }

    // Staff see what viewers do not, and can find what they removed.
    let for_staff = "/v1/admin/videos/v/comments";
    assert_eq!(reviewer.column(for_staff, "text").await, json!(["disabled", "removed", ""]));
    let thread = format!("{for_staff}?rootId={}", roots[1]);
    assert_eq!(reviewer.column(&thread, "id").await, json!([answers[1]]));
    set_status(format!("comments/{}", answers[1]), "REMOVED").await;
    assert_eq!(seen().await, json!([[placeholder, placeholder], 2]));
    let removed = reviewer.column(&format!("{for_staff}?removed=true"), "id").await;
    assert_eq!(removed, json!([answers[1], roots[1]]));

    set_status(format!("comments/{}", roots[1]), "VISIBLE").await;
    set_status("users/cat".to_owned(), "ACTIVE").await;
    let restored = json!([
        ["VISIBLE", "disabled", "cat", 1],
        ["VISIBLE", "removed", "ann", 0],
        ["DELETED", "", null, 12]
    ]);
    assert_eq!(seen().await, json!([restored, 15]));
}

#[tokio::test]
async fn a_comment_earns_a_credit_and_leaves_the_count_once_whoever_takes_it_away() {
    let (app, ann, _) = set_up().await;
    let counts = async || {
        app.audit().await;
        pick(&app.video("v").await, &["commentCount", "recommendScore"])
    };
    let made = join_all((0..5).map(|_| ann.comment("v", "again"))).await;
    let paths = |place: usize| {
        (format!("/v1/admin/comments/{}", made[place]), format!("/v1/comments/{}", made[place]))
    };
    assert_eq!(counts().await, json!([5, 15]));

    let (by_staff, by_author) = paths(0);
    app.admin.delete(&by_staff).await.ok();
    ann.delete(&by_author).await.is(204);
    assert_eq!(
        app.admin.patch(&by_staff, json!({"status": "VISIBLE"})).await.ok()["status"],
        "DELETED"
    );
    let (by_staff, by_author) = paths(1);
    futures::join!(app.admin.delete(&by_staff), ann.delete(&by_author), ann.delete(&by_author));
    assert_eq!(counts().await, json!([3, 9]));

    // Three of the five earned a credit, and credits never fall.
    for place in 2..5 {
        app.admin.delete(&paths(place).0).await.ok();
    }
    assert_eq!(counts().await, json!([0, 9]));
    app.admin.patch(&paths(2).0, json!({"status": "VISIBLE"})).await.ok();
    assert_eq!((counts().await, ann.column(LIST, "id").await), (json!([1, 9]), json!([made[2]])));
}

#[tokio::test]
async fn a_blocked_users_comments_are_hidden_and_they_cannot_answer() {
    let (app, ann, bob) = set_up().await;
    let own = ann.comment("v", "mine").await;
    reply(&bob, &own, "rude").await.is(201);
    for _ in 0..8 {
        bob.comment("v", "rude").await;
    }
    ann.put("/v1/me/blocks/bob", json!({})).await.is(204);
    assert_eq!(ann.column(&format!("{LIST}?limit=2"), "text").await, json!(["mine"]));
    assert_eq!(ann.column(&format!("/v1/comments/{own}/replies"), "text").await, json!([]));
    assert_eq!(app.anonymous.list_all(LIST).await.len(), 9);
    assert_eq!(reply(&bob, &own, "again").await.problem(), (403, "BLOCKED"));

    app.member("host").await.put("/v1/me/blocks/bob", json!({})).await.is(204);
    assert_eq!(bob.post(LIST, json!({"text": "x"})).await.problem(), (403, "BLOCKED"));
    bob.comment("w", "elsewhere").await;
}

#[tokio::test]
async fn a_comment_that_is_sent_again_with_its_key_is_written_once() {
    let (app, ann, bob) = set_up().await;
    let send = |author: &Client, text: &str| {
        Reply::to(
            author
                .request(Method::POST, LIST)
                .header("Idempotency-Key", "k")
                .json(&json!({"text": text})),
        )
    };
    let made = Vec::from_iter(
        join_all((0..5).map(|_| send(&ann, "once")))
            .await
            .into_iter()
            .map(|one| one.is(201)["id"].clone()),
    );
    assert!(made.iter().all(|id| *id == made[0]));
    assert_eq!(send(&ann, "other").await.problem(), (422, "IDEMPOTENCY_KEY_REUSED"));
    assert_ne!(send(&bob, "once").await.is(201)["id"], made[0]);
    app.drain().await;
    assert_eq!(app.video("v").await["commentCount"], 2);
}

#[tokio::test]
async fn posting_is_limited_in_rate_and_can_be_closed_to_guests() {
    let (app, ann, bob) = set_up().await;
    app.configure(json!({"community": {"postsPerMinute": 2, "postsPerDay": 3}})).await;
    let refusal = async || ann.post(LIST, json!({"text": "x"})).await.is(429)["detail"].clone();
    app.stop_clock(app.now()).await;
    join_all([&ann, &ann, &bob].map(|author| author.comment("v", "x"))).await;
    assert_eq!(refusal().await, "The limit on one viewer's comments is 2 a minute.");
    app.advance(TimeDelta::minutes(1)).await;
    ann.comment("v", "x").await;
    assert_eq!(refusal().await, "The limit on one viewer's comments is 3 a day.");
    assert_eq!(
        app.guest().await.client.post(LIST, json!({"text": "x"})).await.problem(),
        (403, "SIGN_UP_REQUIRED")
    );
}
