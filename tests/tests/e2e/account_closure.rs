//! Guests who sign up or are merged, the export, and deletion.

use chrono::TimeDelta;
use matinee_tests::{App, Client, Session, media::clip, pick, ranked_ids, text_of};
use serde_json::{Value, json};

const PHONE: &str = "13800138000";
/// This many videos take more than one transaction to move.
const VIDEOS: usize = 45;
const COUNTS: &[&str] = &[
    "likeCount",
    "collectCount",
    "shareCount",
    "commentCount",
    "danmakuCount",
    "followingCount",
    "followerCount",
];

struct Fixture {
    app: App,
    fan: Client,
    /// A comment by `star`, which [`Fixture::add_activity`] likes.
    comment: String,
}

impl Fixture {
    async fn new() -> Self {
        let app = App::start().await;
        // A guest's posts are among what a merge has to move.
        app.configure(json!({"community": {"guestsMayPost": true}})).await;
        app.import(ranked_ids(0..VIDEOS).iter().map(|id| json!({"id": id})).collect()).await;
        app.publish("d", json!({}), 1).await;
        let star = app.member("star").await;
        let fan = app.member("fan").await;
        app.member("pest").await;
        Self { comment: star.comment("v0", "Welcome").await, fan, app }
    }

    /// Has the viewer leave some data in every area.
    async fn add_activity(&self, Session { client, user_id, .. }: &Session) {
        let videos = ranked_ids(0..VIDEOS);
        client
            .send_events(videos.iter().map(|id| json!({"type": "LIKE", "videoId": id})).collect())
            .await;
        let watch =
            |id| json!({"type": "WATCH", "videoId": id, "watchMs": 9000, "positionMs": 9000});
        client.send_events(videos.iter().map(watch).collect()).await;
        client.act(&[("COLLECT", "v1"), ("SHARE", "v2")]).await;
        let mut last = String::new();
        for number in 0..12 {
            last = client.comment("v3", &format!("private words {number}")).await;
        }
        self.fan
            .post("/v1/videos/v3/comments", json!({"text": "answer", "parentId": last}))
            .await
            .is(201);
        client.patch("/v1/me/dramas/d", json!({"followed": true, "myRating": 8})).await.ok();
        client
            .post("/v1/videos/v3/danmaku", json!({"text": "private words", "positionMs": 1}))
            .await
            .is(201);
        client
            .put(&format!("/v1/comments/{}/vote", self.comment), json!({"choice": "LIKE"}))
            .await
            .is(204);
        client.put("/v1/me/following/star", json!({})).await.is(204);
        client.put("/v1/me/blocks/pest", json!({})).await.is(204);
        self.fan.put(&format!("/v1/me/following/{user_id}"), json!({})).await.is(204);
        client
            .put("/v1/me/devices/d1", json!({"platform": "IOS", "pushToken": "private token"}))
            .await
            .ok();
        let report = json!({"targetType": "USER", "targetId": "pest", "reason": "SPAM", "note": "private note"});
        client.post("/v1/reports", report).await.is(201);
        self.app.drain().await;
    }

    async fn assert_has_activity(&self, client: &Client) {
        let me = client.me().await;
        assert_eq!(pick(&me, COUNTS), json!([VIDEOS, 1, 1, 12, 1, 1, 1]));
        assert_eq!(me["experience"], VIDEOS + 3 * 5);
        assert_eq!(
            client.column("/v1/me/continue-watching", "positionMs").await,
            json!([9000; VIDEOS].to_vec())
        );
        assert_eq!(client.column("/v1/me/collections", "liked").await, json!([true]));
        assert_eq!(client.column("/v1/me/blocks", "id").await, json!(["pest"]));
        assert_eq!(client.column("/v1/me/devices", "id").await, json!(["d1"]));
        assert_eq!(client.column("/v1/me/dramas", "rating").await, json!([8.0]));
        assert_eq!(self.fan.column("/v1/me/comments", "replyTo").await[0]["id"], me["id"]);
        let starred = &client.list_all("/v1/videos/v0/comments").await[0];
        assert_eq!(pick(starred, &["liked", "likeCount"]), json!([true, 1]));
        assert!(
            self.fan
                .list_all("/v1/videos/v3/comments")
                .await
                .iter()
                .all(|comment| comment["author"]["id"] == me["id"])
        );
        assert_eq!(self.fan.column("/v1/users/fan/following", "id").await, json!([me["id"]]));
        assert_eq!(
            self.app.admin.column("/v1/admin/reports", "reporterId").await,
            json!([me["id"]])
        );
        self.app.audit().await;
    }

    /// Returns the stored items that name a user.
    async fn items_naming(&self, user: &str) -> Vec<String> {
        let mut items = self.app.dump(&["accounts", "activity", "community", "credentials"]).await;
        items.retain(|item| item.contains(user) && !item.contains("COUNTERS#"));
        items
    }
}

async fn return_as_guest(app: &App, secret: &Value) -> matinee_tests::Reply {
    app.anonymous.post("/v1/auth/guest", json!({"deviceSecret": secret})).await
}

#[tokio::test]
async fn a_guest_comes_back_by_their_secret_and_keeps_everything_on_signing_up() {
    let fixture = Fixture::new().await;
    let app = &fixture.app;
    let guest = fixture.app.guest().await;
    let secret = &guest.reply["deviceSecret"];
    app.advance(TimeDelta::days(400)).await;
    let guest_again = app.session(return_as_guest(app, secret).await);
    assert_eq!(
        pick(&guest_again.client.me().await, &["id", "isGuest"]),
        json!([guest.user_id, true])
    );
    assert_eq!(return_as_guest(app, &json!("made up")).await.problem(), (401, "CREDENTIALS_WRONG"));
    fixture.add_activity(&guest_again).await;

    let member = app.sign_in(&guest_again.client, PHONE).await;
    assert_eq!(pick(&member.client.me().await, &["id", "isGuest"]), json!([guest.user_id, false]));
    assert_eq!(return_as_guest(app, secret).await.status, 401);
    fixture.assert_has_activity(&member.client).await;
}

#[tokio::test]
async fn a_guest_is_frozen_and_merged_and_their_late_events_are_forwarded() {
    let fixture = Fixture::new().await;
    let app = &fixture.app;
    let owner = app.sign_in(&app.anonymous, PHONE).await;
    let guest = app.guest().await;
    let older = json!({"type": "WATCH", "videoId": "v0", "watchMs": 9000, "positionMs": 1});
    owner.client.send_events(json!([{"type": "LIKE", "videoId": "v0"}, older])).await;
    owner
        .client
        .put(&format!("/v1/comments/{}/vote", fixture.comment), json!({"choice": "LIKE"}))
        .await
        .is(204);
    owner.client.put("/v1/me/following/pest", json!({})).await.is(204);
    owner.client.put(&format!("/v1/me/following/{}", guest.user_id), json!({})).await.is(204);
    fixture.add_activity(&guest).await;
    assert_eq!(app.video("v0").await["likeCount"], 2);

    let merged = app.sign_in(&guest.client, PHONE).await;
    assert_eq!(merged.user_id, owner.user_id);
    let comment = guest.client.post("/v1/videos/v0/comments", json!({"text": "late"})).await;
    assert_eq!(comment.problem(), (401, "ACCOUNT_MERGED"));
    assert_eq!(
        app.anonymous
            .post("/v1/auth/refresh", json!({"refreshToken": guest.refresh_token}))
            .await
            .status,
        401
    );
    assert_eq!(return_as_guest(app, &guest.reply["deviceSecret"]).await.status, 401);
    app.drain().await;
    fixture.assert_has_activity(&merged.client).await;
    assert_eq!(app.video("v0").await["likeCount"], 1);

    guest.client.act(&[("COLLECT", "v9")]).await;
    guest.client.delete("/v1/me/history").await.is(202);
    app.drain().await;
    assert_eq!(merged.client.list_all("/v1/me/history").await.len(), VIDEOS);
    assert_eq!(merged.client.column("/v1/me/collections", "id").await, json!(["v9", "v1"]));
    let [pointer] = fixture.items_naming(&guest.user_id).await.try_into().unwrap();
    assert!(pointer.contains("MERGED") && pointer.contains(&owner.user_id));
}

#[tokio::test]
async fn a_merge_that_is_cut_off_resumes() {
    let fixture = Fixture::new().await;
    let app = &fixture.app;
    app.sign_in(&app.anonymous, PHONE).await;
    let guest = app.guest().await;
    fixture.add_activity(&guest).await;

    // Its event is lost, and then the store fails three transactions into the work.
    app.fault(json!({"target": "SQS", "mode": "DOWN"})).await;
    let merged = app.sign_in(&guest.client, PHONE).await;
    app.clear_fault("SQS").await;
    app.fault(json!({"target": "DYNAMODB", "mode": "DOWN", "operation": "TransactWriteItems", "containing": guest.user_id, "skip": 3})).await;
    assert!(app.drain_to_dead_letters().await > 0);
    assert!(fixture.items_naming(&guest.user_id).await.len() > 20);
    app.command(&["audit"]).await.ok();

    app.clear_fault("DYNAMODB").await;
    app.command(&["dead-letters", "redrive"]).await.ok();
    app.drain().await;
    fixture.assert_has_activity(&merged.client).await;
}

#[tokio::test]
async fn a_block_of_a_guest_follows_them_into_their_account() {
    let fixture = Fixture::new().await;
    let app = &fixture.app;
    let guest = fixture.app.guest().await;
    app.sign_in(&app.anonymous, PHONE).await.client.comment("v1", "Same person").await;
    fixture.fan.put(&format!("/v1/me/blocks/{}", guest.user_id), json!({})).await.is(204);
    assert_eq!(fixture.fan.list_all("/v1/videos/v1/comments").await.len(), 1);
    app.sign_in(&guest.client, PHONE).await;
    app.drain().await;
    assert_eq!(fixture.fan.list_all("/v1/videos/v1/comments").await.len(), 0);
}

#[tokio::test]
async fn the_export_holds_all_of_ones_own_data_and_no_secret() {
    let fixture = Fixture::new().await;
    let app = &fixture.app;
    let ann = fixture.app.sign_in(&fixture.app.anonymous, PHONE).await;
    fixture.add_activity(&ann).await;
    ann.client.put("/v1/me/password", json!({"password": "long enough"})).await.is(204);
    app.member("hater")
        .await
        .put(&format!("/v1/me/blocks/{}", ann.user_id), json!({}))
        .await
        .is(204);
    app.add_ranked(VIDEOS..200).await;
    for batch in ranked_ids(VIDEOS..200).chunks(100) {
        ann.client
            .send_events(batch.iter().map(|id| json!({"type": "VIEW", "videoId": id})).collect())
            .await;
    }
    app.drain().await;

    let records = ann.client.list_all("/v1/me/export").await;
    let kinds = [
        "ACCOUNT", "LOGINS", "DEVICE", "REACTION", "WATCH", "DRAMA", "POST", "VOTE", "RELATION",
        "REPORT",
    ];
    let count = |kind| records.iter().filter(|record| record["kind"] == kind).count();
    assert_eq!(kinds.map(count), [1, 1, 1, VIDEOS, 200, 1, 13, 1, 3, 1]);
    let text = json!(records).to_string();
    assert!(text.contains("+8613800138000") && text.contains("private words 11"));
    assert!(!text.contains("argon2") && !text.contains("hater"));

    let cursor = text_of(&ann.client.get("/v1/me/export").await.ok()["nextCursor"]);
    assert_eq!(
        fixture.fan.get(&format!("/v1/me/export?cursor={cursor}")).await.faulty_fields(),
        ["cursor"]
    );
}

#[tokio::test]
async fn the_export_has_posted_videos_and_every_event_of_each_merged_guest() {
    let app = App::with_feed(1).await;
    let ann = app.sign_in(&app.anonymous, PHONE).await.client;
    let work = json!({"title": "Mine", "uploadId": ann.upload(&clip("64x64", 1, "").await).await});
    let posted = ann.post("/v1/videos", work).await.is(201)["id"].clone();
    // More than a page, none, and a few.
    for watches in [0..230, 0..0, 230..233] {
        let guest = app.guest().await.client;
        for batch in Vec::from_iter(watches).chunks(50) {
            let watch = |ms| json!({"type": "WATCH", "videoId": "v0", "watchMs": ms});
            guest.send_events(batch.iter().map(watch).collect()).await;
        }
        app.advance(TimeDelta::minutes(1)).await;
        app.sign_in(&guest, PHONE).await;
    }
    app.drain().await;

    let records = ann.list_all("/v1/me/export").await;
    let column = |kind: &str, field: &str| {
        let of_kind = records.iter().filter(|record| record["kind"] == kind);
        Vec::from_iter(of_kind.map(|record| record["data"][field].clone()))
    };
    assert_eq!(column("POSTED_VIDEO", "videoId"), [posted]);
    let mut watches = column("GUEST_BEHAVIOUR", "watchMs");
    watches.sort_by_key(Value::as_u64);
    assert_eq!(watches, Vec::from_iter(0..233));
}

#[tokio::test]
async fn deletion_erases_the_person_and_leaves_every_count_right() {
    let fixture = Fixture::new().await;
    let app = &fixture.app;
    let ann = fixture.app.sign_in(&fixture.app.anonymous, PHONE).await;
    fixture.add_activity(&ann).await;
    ann.client.patch("/v1/me", json!({"nickname": "private name"})).await.ok();
    app.mark_seen(&ann.user_id, vec!["v1".to_owned()]);
    let seen = format!("{{viewer:{}}}:v1:seen", ann.user_id);
    let score = app.video("v1").await["recommendScore"].clone();

    ann.client.delete("/v1/me").await.is(202);
    ann.client.delete("/v1/me").await.is(202);
    assert_eq!(ann.client.get("/v1/me").await.problem(), (401, "ACCOUNT_DELETED"));
    ann.client.act(&[("LIKE", "v1"), ("VIEW", "v1")]).await;
    app.audit().await;

    let everything = app.dump(&["accounts", "activity", "community", "credentials"]).await.concat();
    assert!(!everything.contains("private") && !everything.contains(PHONE));
    let [tombstone, phone_record] = fixture.items_naming(&ann.user_id).await.try_into().unwrap();
    assert!(tombstone.contains("DELETED") && phone_record.contains("formerIdentity"));
    assert_eq!(app.anonymous.get(&format!("/v1/users/{}", ann.user_id)).await.status, 404);
    assert_eq!(
        pick(&app.video("v1").await, &["likeCount", "collectCount", "recommendScore"]),
        json!([0, 0, score])
    );
    assert_eq!(app.video("v3").await["commentCount"], 1, "the fan's answer");
    assert_eq!(app.redis::<u32>(&["EXISTS", &seen]).await, 0);
    assert_eq!(fixture.fan.me().await["followingCount"], 0);
    assert_eq!(fixture.fan.column("/v1/videos/v0/comments", "likeCount").await, json!([0]));
    assert_eq!(app.admin.column("/v1/admin/reports", "reporterId").await, json!([null]));
    assert_eq!(app.sign_in(&app.anonymous, PHONE).await.reply["isNew"], true);
}

#[tokio::test]
async fn an_account_that_is_deleted_before_the_merge_gets_nothing_of_the_guest() {
    let fixture = Fixture::new().await;
    let app = &fixture.app;
    app.sign_in(&app.anonymous, PHONE).await;
    let guest = app.guest().await;
    fixture.add_activity(&guest).await;
    app.fault(json!({"target": "SQS", "mode": "DOWN"})).await;
    let account = app.sign_in(&guest.client, PHONE).await;
    app.clear_fault("SQS").await;
    app.admin.delete(&format!("/v1/admin/users/{}", account.user_id)).await.is(202);
    app.audit().await;
    // What remains is the two closed accounts, and the record of the phone.
    assert_eq!(fixture.items_naming(&account.user_id).await.len(), 3);
    assert!(!app.dump(&["accounts", "community"]).await.concat().contains("private"));
}
