//! Profiles, levels and devices.

use chrono::TimeDelta;
use futures::future::join_all;
use matinee::local::fault_proxy::Target;
use matinee_tests::{App, pick};
use serde_json::json;

#[tokio::test]
async fn a_profile_is_edited_field_by_field_and_others_see_only_its_public_part() {
    let app = App::start().await;
    let ann = app.sign_in(&app.anonymous, "13800138000").await;
    let edit = json!({"nickname": "<b>安</b> 🎬", "bio": "שלום\nworld", "birthday": "1990-02-03", "preferences": {"autoPlay": false}});
    ann.client.patch("/v1/me", edit).await.ok();
    let me = ann
        .client
        .patch("/v1/me", json!({"preferences": {"language": "zh-CN"}, "version": 2}))
        .await
        .ok();
    assert_eq!(
        pick(&me["preferences"], &["autoPlay", "showDanmaku", "language"]),
        json!([false, true, "zh-CN"])
    );
    assert_eq!(ann.client.patch("/v1/me", json!({"bio": "", "version": 2})).await.status, 409);

    let bad = json!({"nickname": " ", "bio": "x".repeat(501), "avatarUrl": "javascript:alert(1)", "birthday": "2999-01-01"});
    assert_eq!(
        ann.client.patch("/v1/me", bad).await.faulty_fields(),
        ["avatarUrl", "bio", "birthday", "nickname"]
    );
    assert_eq!(ann.client.patch("/v1/me", json!({"isVip": true})).await.faulty_fields(), ["isVip"]);

    let public = app.anonymous.get(&format!("/v1/users/{}", ann.user_id)).await.ok();
    assert_eq!(
        pick(&public, &["nickname", "bio", "birthday", "preferences"]),
        json!(["<b>安</b> 🎬", "שלום\nworld", null, null])
    );
    assert!(!public.to_string().contains("13800138000") && !me.to_string().contains("13800138000"));
}

#[tokio::test]
async fn a_profiles_counts_are_read_all_at_once() {
    let app = App::start().await;
    let ann = app.member("ann").await;
    app.stop_clock(app.now()).await;
    ann.me().await;
    // With no call answered, reads made one after another would never get past the first.
    app.fault(json!({"target": "DYNAMODB", "mode": "HANG"})).await;
    app.stack.fault_proxy.record();
    let watch = async {
        app.until_called(Target::Dynamodb, "Query", 1).await;
        app.until_called(Target::Dynamodb, "GetItem", 3).await;
        let asked: String =
            app.stack.fault_proxy.recorded().into_iter().map(|call| call.request).collect();
        app.clear_fault("DYNAMODB").await;
        assert!(
            ["USER#ann", "MARKS", "HISTORY", "COUNTERS#"].iter().all(|key| asked.contains(key))
        );
    };
    futures::join!(ann.me(), watch);
}

#[tokio::test]
async fn watching_and_commenting_earn_levels_by_the_table() {
    let app = App::start().await;
    app.add_ranked(0..5).await;
    let levels = json!([{"name": "New", "experience": 0}, {"name": "Fan", "experience": 16}, {"name": "Star", "experience": 99}]);
    app.configure(json!({"experience": {"perWatch": 2, "dailyWatchLimit": 3, "perComment": 10, "levels": levels}})).await;
    let ann = app.member("ann").await;
    let progression = async || {
        app.drain().await;
        pick(&ann.me().await, &["experience", "level", "levelName", "nextLevelAt"])
    };
    let stay = |video, ms| json!({"type": "WATCH", "videoId": video, "watchMs": ms});
    ann.send_events(json!([stay("v0", 5000), stay("v0", 9000), stay("v1", 4999)])).await;
    assert_eq!(progression().await, json!([2, 1, "New", 16]));
    ann.send_events(json!([
        stay("v1", 5000),
        stay("v2", 5000),
        stay("v3", 5000),
        stay("v4", 5000)
    ]))
    .await;
    let comment = ann.comment("v0", "Good").await;
    assert_eq!(progression().await, json!([16, 2, "Fan", 99]));

    ann.delete("/v1/me/history").await.is(202);
    ann.delete(&format!("/v1/comments/{comment}")).await.is(204);
    assert_eq!(progression().await, json!([6, 1, "New", 16]));
    let unsorted = json!({"experience": {"levels": [levels[1], levels[0]]}});
    assert_eq!(
        app.admin.patch("/v1/admin/settings", unsorted).await.faulty_fields(),
        ["experience.levels"]
    );
    app.audit().await;
}

#[tokio::test]
async fn an_account_keeps_its_twenty_latest_devices() {
    let app = App::start().await;
    let ann = app.member("ann").await;
    for number in (0..21).chain([1]) {
        let details = json!({"platform": "ANDROID", "pushToken": format!("token {number}")});
        ann.put(&format!("/v1/me/devices/d{number}"), details).await.ok();
    }
    ann.delete("/v1/me/devices/d20").await.is(204);
    let expected =
        Vec::from_iter([1].into_iter().chain((2..20).rev()).map(|number| format!("d{number}")));
    assert_eq!(ann.column("/v1/me/devices", "id").await, json!(expected));
    assert_eq!(
        ann.put("/v1/me/devices/d", json!({"platform": "TOASTER"})).await.faulty_fields(),
        ["platform"]
    );
}

#[tokio::test]
async fn follows_count_once_and_a_block_ends_them_both_ways() {
    let app = App::start().await;
    let ann = app.member("ann").await;
    let bob = app.member("bob").await;
    let cat = app.member("cat").await;
    for reply in join_all((0..5).map(|_| ann.put("/v1/me/following/bob", json!({})))).await {
        reply.is(204);
    }
    cat.put("/v1/me/following/bob", json!({})).await.is(204);
    bob.put("/v1/me/following/ann", json!({})).await.is(204);
    app.drain().await;
    let seen_by_ann = async || {
        pick(
            &ann.get("/v1/users/bob").await.ok(),
            &["followerCount", "followingCount", "followed", "followsYou", "blocked"],
        )
    };
    assert_eq!(seen_by_ann().await, json!([2, 1, true, true, false]));
    assert_eq!(
        app.anonymous.column("/v1/users/bob/followers?limit=1", "id").await,
        json!(["cat", "ann"])
    );
    assert_eq!(
        app.anonymous.column("/v1/users/bob/followers", "mutual").await,
        json!([false, true])
    );
    assert_eq!(ann.put("/v1/me/following/ann", json!({})).await.faulty_fields(), ["id"]);
    assert_eq!(ann.put("/v1/me/following/nobody", json!({})).await.status, 404);

    ann.put("/v1/me/blocks/bob", json!({})).await.is(204);
    assert_eq!(bob.put("/v1/me/following/ann", json!({})).await.problem(), (403, "BLOCKED"));
    cat.delete("/v1/me/following/bob").await.is(204);
    app.audit().await;
    assert_eq!(seen_by_ann().await, json!([0, 0, false, false, true]));
    assert_eq!(
        (ann.column("/v1/me/blocks", "id").await, bob.column("/v1/me/blocks", "id").await),
        (json!(["bob"]), json!([]))
    );
    ann.delete("/v1/me/blocks/bob").await.is(204);
    bob.put("/v1/me/following/ann", json!({})).await.is(204);

    bob.patch("/v1/me", json!({"preferences": {"hideFollows": true}})).await.ok();
    assert_eq!(ann.get("/v1/users/bob/following").await.problem(), (403, "LIST_HIDDEN"));
    assert_eq!(bob.column("/v1/users/bob/following", "id").await, json!(["ann"]));
}

#[tokio::test]
async fn one_address_makes_only_so_many_guests() {
    let app = App::start().await;
    app.configure(json!({"accounts": {"guestsPerAddressPerHour": 1}})).await;
    let secret = app.guest().await.reply["deviceSecret"].clone();
    assert_eq!(
        app.anonymous.post("/v1/auth/guest", json!({})).await.problem(),
        (429, "RATE_LIMITED")
    );
    app.anonymous.post("/v1/auth/guest", json!({"deviceSecret": secret})).await.ok();
    for status in [200, 200, 200, 200, 429] {
        app.advance(TimeDelta::hours(1)).await;
        assert_eq!(app.anonymous.post("/v1/auth/guest", json!({})).await.status, status);
    }
    app.advance(TimeDelta::days(1)).await;
    app.guest().await;
}
