//! For You keeps the ring's promises, and learns from each event.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use futures::future::join_all;
use matinee_tests::{App, Client, ids, pick, ranked_ids};
use serde_json::{Value, json};

pub async fn for_you(viewer: &Client, limit: usize) -> Value {
    viewer.get(&format!("/v1/feed/for-you?limit={limit}")).await.ok()
}

pub async fn page(viewer: &Client, limit: usize) -> Vec<String> {
    ids(&for_you(viewer, limit).await)
}

/// Returns the first page after the app has loaded.
pub async fn reload(viewer: &Client, limit: usize) -> Vec<String> {
    ids(&viewer.get(&format!("/v1/feed/for-you?limit={limit}&restart=true")).await.ok())
}

fn set(ids: &[String]) -> BTreeSet<&str> {
    ids.iter().map(String::as_str).collect()
}

/// Imports old videos named `<author>-<number>`, the first of which has `likes`.
pub async fn add_works(app: &App, author: &str, category: &str, count: usize, likes: usize) {
    let video = |number: usize| {
        json!({
            "id": format!("{author}-{number}"), "authorId": author, "category": category,
            "likeCount": likes - number, "durationMs": 20_000, "approvedAt": "2020-01-01T00:00:00Z",
        })
    };
    app.import((0..count).map(video).collect()).await;
}

/// Concurrent requests each start a function. On a busy machine that could time out a call to Redis,
/// and the page would be the fallback.
async fn with_patient_feed(videos: usize) -> App {
    let app = App::start_with(&[("MATINEE_REDIS_MIN_TIMEOUT_MS", "5000")]).await;
    app.add_ranked(0..videos).await;
    app.rebuild().await;
    app
}

fn count_of(prefix: &str, ids: &[String]) -> usize {
    ids.iter().filter(|id| id.starts_with(prefix)).count()
}

#[tokio::test]
async fn nothing_repeats_until_everything_was_served_and_the_feed_never_ends() {
    let app = with_patient_feed(200).await;
    let ann = app.viewer("ann");
    let first = for_you(&ann, 20).await;
    assert_eq!(first["source"], "QUEUE");
    assert!(first["items"].as_array().unwrap().iter().all(|card| card["reason"].is_string()));

    let mut served = ids(&first);
    served.extend(join_all((0..4).map(|_| page(&ann, 20))).await.concat());
    app.rebuild().await;
    served.extend(page(&ann, 100).await);
    assert_eq!((served.len(), set(&served)), (200, set(&ranked_ids(0..200))));

    ann.watch(&served[..100], 1_000).await;
    ann.watch(&served[100..195], 1_000).await;
    app.drain().await;
    let again = page(&ann, 10).await;
    assert_eq!(set(&again[..5]), set(&served[195..]), "what was never shown comes first");
    assert_eq!(set(&again).len(), 10);

    ann.watch(&served[195..], 1_000).await;
    app.drain().await;
    let replayed = for_you(&ann, 10).await;
    assert_eq!((&replayed["source"], ids(&replayed).len()), (&json!("FALLBACK"), 10));
    assert!(set(&ids(&replayed)).is_disjoint(&set(&again)));
    assert_eq!(ann.page(3).await, ranked_ids(0..3), "the queue keeps its own order");

    let anonymous = for_you(&app.anonymous, 2).await;
    let next =
        format!("/v1/feed/for-you?limit=2&cursor={}", anonymous["nextCursor"].as_str().unwrap());
    assert_eq!(
        [ids(&anonymous), ids(&app.anonymous.get(&next).await.ok())].concat(),
        ranked_ids(0..4)
    );
    assert_eq!(ann.get("/v1/feed/for-you?cursor=nonsense").await.faulty_fields(), ["cursor"]);
}

#[tokio::test]
async fn only_what_was_shown_counts_as_seen_and_it_follows_a_guest_into_their_account() {
    let app = App::with_feed(300).await;
    let guest = app.guest().await;
    let first = page(&guest.client, 10).await;
    guest.client.act(&[("VIEW", &first[0]), ("VIEW", &first[1])]).await;
    app.drain().await;
    assert!(set(&page(&guest.client, 10).await).is_disjoint(&set(&first)));

    let assert_returns_unshown = |ids: Vec<String>| {
        assert!(set(&ids).is_superset(&set(&first[2..])), "{ids:?}");
        assert!(set(&ids).is_disjoint(&set(&first[..2])), "{ids:?}");
    };
    assert_returns_unshown(reload(&guest.client, 30).await);
    app.advance(TimeDelta::minutes(30)).await;
    assert_returns_unshown(page(&app.viewer(&guest.user_id), 30).await);

    // These are more than the record of a viewer's interests holds.
    let guest_client = app.viewer(&guest.user_id);
    for videos in ranked_ids(0..200).chunks(100) {
        guest_client.watch(videos, 1_000).await;
    }
    app.drain().await;
    let account = app.sign_in(&app.anonymous, "13900001001").await;
    app.advance(TimeDelta::minutes(2)).await;
    app.sign_in(&guest_client, "13900001001").await;
    app.drain().await;
    let ann = app.viewer(&account.user_id);
    assert_eq!(set(&page(&ann, 100).await), set(&ranked_ids(200..300)));
    let guests_keys = format!("{{viewer:{}}}:v1:*[dn]", guest.user_id);
    let mut left: Vec<String> = app.redis(&["KEYS", &guests_keys]).await;
    // A page is kept for retries for 30 seconds, under a hash that may match the pattern.
    left.retain(|key| !key.contains(":receipt:"));
    assert_eq!(left, [""; 0]);

    app.advance(TimeDelta::days(7)).await;
    app.rebuild().await;
    assert!(page(&ann, 100).await.contains(&"v2".to_owned()), "after `feed.skipSeenDays`");
}

#[tokio::test]
async fn a_retry_gets_the_same_page_and_a_failure_loses_none() {
    let app = with_patient_feed(40).await;
    let ann = app.viewer("ann");
    app.stop_clock(app.now()).await;
    let retrying = ann.with_request_id("r1");
    let pages = join_all((0..3).map(|_| for_you(&retrying, 5))).await;
    assert!(pages.iter().all(|page| *page == pages[0]));
    let mut served = ids(&pages[0]);
    app.take_down(&served[..1]).await;
    assert_eq!(page(&retrying, 5).await, served[1..]);
    assert_eq!(retrying.page(2).await.len(), 2, "the queue has retries of its own");

    let down = json!({"target": "DYNAMODB", "mode": "DOWN", "operation": "BatchGetItem"});
    app.fault(down).await;
    assert_eq!(ann.get("/v1/feed/for-you").await.problem(), (503, "UNAVAILABLE"));
    app.clear_fault("DYNAMODB").await;
    for skip in [0, 1] {
        let lost = json!({"target": "REDIS", "mode": "LOSE_REPLY", "operation": "EVALSHA", "skip": skip, "count": 1});
        app.fault(lost).await;
        served.extend(page(&ann, 5).await);
    }
    served.extend(page(&ann, 100).await);
    assert_eq!((served.len(), set(&served)), (40, set(&ranked_ids(0..40))));
}

#[tokio::test]
async fn without_redis_or_a_queue_there_is_still_a_page_of_what_is_new_to_the_viewer() {
    let app = App::start().await;
    let ann = app.viewer("ann");
    assert_eq!(pick(&for_you(&ann, 5).await, &["items", "source"]), json!([[], "FALLBACK"]));
    app.add_ranked(0..12).await;
    let without_queue = [page(&ann, 6).await, page(&ann, 6).await].concat();
    assert_eq!(set(&without_queue), set(&ranked_ids(0..12)));

    app.rebuild().await;
    ann.watch(&["v0"], 9_000).await;
    ann.act(&[("NOT_INTERESTED", "v1")]).await;
    app.drain().await;
    app.take_down(&["v2"]).await;
    for mode in ["DOWN", "HANG", "LOSE_REPLY"] {
        app.fault(json!({"target": "REDIS", "mode": mode})).await;
        let page = for_you(&ann, 20).await;
        assert_eq!(page["source"], "FALLBACK", "{mode}");
        assert_eq!(set(&ids(&page)), set(&ranked_ids(3..12)), "{mode}");
        app.clear_fault("REDIS").await;
    }

    app.redis::<()>(&["FLUSHALL"]).await;
    app.let_lists_catch_up().await;
    let page = for_you(&ann, 20).await;
    assert_eq!((&page["source"], set(&ids(&page))), (&json!("PERSONAL"), set(&ranked_ids(3..12))));
}

#[tokio::test]
async fn one_author_never_fills_a_page_and_what_is_hidden_is_never_on_it() {
    let app = App::start().await;
    add_works(&app, "star", "dance", 60, 9_000).await;
    let others = Vec::from_iter((0..10).map(|number| format!("maker{number}")));
    for maker in &others {
        add_works(&app, maker, "food", 3, 100).await;
    }
    app.rebuild().await;
    app.member("star").await;
    app.member("maker0").await;

    // The first round has no model, so only reading the videos tells who made them.
    for viewer in ["ann", "bob"] {
        let viewer = app.member(viewer).await;
        let first = page(&viewer, 10).await;
        assert!(first.len() == 10 && (1..=5).contains(&count_of("star", &first)), "{first:?}");
        viewer.put("/v1/me/blocks/star", json!({})).await.is(204);
        let blocked = reload(&viewer, 100).await;
        assert_eq!((blocked.len(), count_of("star", &blocked)), (30, 0));
        app.run("picks-build").await;
        app.let_lists_catch_up().await;
    }

    app.admin.patch("/v1/admin/users/maker0", json!({"status": "DISABLED"})).await.ok();
    app.let_lists_catch_up().await;
    app.stop_clock(app.now()).await;
    let cat = app.viewer("cat");
    let before = page(&cat, 100).await;
    assert_eq!((before.len(), count_of("maker0", &before)), (87, 0));
    // The clock stands still, so these videos are in the function's cache.
    app.take_down(&["star-0"]).await;
    app.admin.patch("/v1/admin/videos/star-1", json!({"visibility": "PRIVATE"})).await.ok();
    let after = reload(&cat, 100).await;
    assert_eq!(Vec::from_iter(set(&before).difference(&set(&after))), [&"star-0", &"star-1"]);
}

#[tokio::test]
async fn a_drama_is_served_once_at_the_episode_that_the_viewer_would_watch_next() {
    let app = App::start().await;
    app.add_ranked(0..5).await;
    let episodes = Vec::from_iter((1..=3).map(|number| {
        json!({"playUrl": format!("https://media.example/{number}"), "durationMs": 60_000})
    }));
    app.publish("d", json!({"freeEpisodes": 2, "episodes": episodes}), 0).await;
    app.rebuild().await;
    let ann = app.member("ann").await;
    let watch = async |id: &str, ms: u64| {
        let event = json!({"type": "WATCH", "videoId": id, "watchMs": ms, "positionMs": ms});
        ann.send_events(json!([event])).await;
        app.drain().await;
        app.let_lists_catch_up().await;
    };
    let episodes_in =
        |ids: Vec<String>| Vec::from_iter(ids.into_iter().filter(|id| id.starts_with("d-")));
    assert_eq!(episodes_in(reload(&ann, 20).await), ["d-1"]);

    watch("d-1", 60_000).await;
    assert_eq!(episodes_in(reload(&ann, 20).await), ["d-2"]);
    app.run("picks-build").await;
    watch("d-2", 20_000).await;
    let mut session = reload(&ann, 3).await;
    session.extend(page(&ann, 3).await);
    assert_eq!(episodes_in(session), ["d-2"], "an episode that was left halfway");

    watch("d-2", 60_000).await;
    let cards = ann.get("/v1/feed/for-you?restart=true").await.ok();
    let card = cards["items"].as_array().unwrap().iter().find(|card| card["dramaId"] == "d");
    assert_eq!(pick(card.unwrap(), &["id", "locked"]), json!(["d-3", true]));
    watch("d-3", 60_000).await;
    assert_eq!(episodes_in(reload(&ann, 20).await), [""; 0], "a drama that is finished");

    let bob = app.member("bob").await;
    assert_eq!(episodes_in(reload(&bob, 20).await), ["d-1"]);
    let swipe = json!({"type": "WATCH", "videoId": "d-1", "watchMs": 2_000, "positionMs": 2_000});
    bob.send_events(json!([swipe])).await;
    app.drain().await;
    assert_eq!(episodes_in(reload(&bob, 20).await), [""; 0], "a drama that was swiped past");
}

#[tokio::test]
async fn a_guests_third_swipe_and_a_follow_change_the_next_page() {
    let app = App::start().await;
    for number in 0..8 {
        add_works(&app, &format!("driver{number}"), "cars", 5, 1_000).await;
        add_works(&app, &format!("cook{number}"), "food", 5, 500).await;
    }
    add_works(&app, "poet", "books", 2, 10).await;
    app.rebuild().await;
    let guest = app.guest().await.client;
    let before = page(&guest, 10).await;

    guest.watch(&["driver0-0"], 500).await;
    guest.watch(&["cook0-0", "cook1-0"], 20_000).await;
    app.drain().await;
    let after = for_you(&guest, 10).await;
    assert_eq!(after["source"], "PERSONAL");
    assert!(count_of("cook", &ids(&after)) >= 5 + count_of("cook", &before), "{before:?} {after}");

    app.member("poet").await;
    let ann = app.member("ann").await;
    ann.put("/v1/me/following/poet", json!({})).await.is(204);
    let cards = for_you(&ann, 10).await;
    let followed =
        cards["items"].as_array().unwrap().iter().find(|card| card["authorId"] == "poet");
    let followed = followed.unwrap_or_else(|| panic!("{cards}"));
    assert_eq!(
        (&followed["reason"], &followed["author"]["id"]),
        (&json!("FOLLOWING"), &json!("poet"))
    );
}

#[tokio::test]
async fn a_warm_page_reads_the_viewer_once_and_only_the_videos_that_are_not_cached() {
    let app = App::with_feed(100).await;
    let viewers = ["ann", "bob"].map(|id| app.viewer(id));
    for viewer in &viewers {
        viewer.watch(&["v99"], 20_000).await;
    }
    app.drain().await;
    app.stop_clock(app.now()).await;
    for viewer in &viewers {
        page(viewer, 20).await;
    }

    let (_, calls) = app.calls_during(page(&viewers[0], 60)).await;
    let mut operations = Vec::from_iter(calls.iter().map(|call| call.operation.as_str()));
    operations[..2].sort_unstable();
    assert_eq!(operations, ["BatchGetItem", "EVALSHA", "BatchGetItem", "EVALSHA"]);

    let (served, calls) = app.calls_during(page(&viewers[1], 20)).await;
    let videos_read: usize = calls.iter().map(|call| call.request.matches("VIDEO#").count()).sum();
    assert!(served.len() == 20 && videos_read <= 4, "{videos_read} videos were read");
}

#[tokio::test]
async fn an_episode_without_an_author_is_hidden_with_its_dramas_creator() {
    let app = App::start().await;
    app.add_ranked(0..5).await;
    let url = "https://media.example/episode";
    let episodes =
        json!([{"playUrl": url, "durationMs": 60_000, "authorId": "maker"}, {"playUrl": url}]);
    app.publish("d", json!({"episodes": episodes}), 0).await;
    app.rebuild().await;
    app.member("maker").await;
    let ann = app.member("ann").await;
    let finished =
        json!({"type": "WATCH", "videoId": "d-1", "watchMs": 60_000, "positionMs": 60_000});
    ann.send_events(json!([finished])).await;
    ann.patch("/v1/me/dramas/d", json!({"followed": true})).await.ok();
    app.drain().await;
    let lists_with_next_episode = async || {
        app.let_lists_catch_up().await;
        let mut count = 0;
        for path in ["feed/for-you?restart=true", "feed/following", "me/continue-watching"] {
            count += count_of("d-2", &ids(&ann.get(&format!("/v1/{path}")).await.ok()));
        }
        count
    };
    assert_eq!(lists_with_next_episode().await, 3);

    ann.put("/v1/me/blocks/maker", json!({})).await.is(204);
    assert_eq!(lists_with_next_episode().await, 0);
    ann.delete("/v1/me/blocks/maker").await.is(204);
    assert_eq!(lists_with_next_episode().await, 3);
    let buyer = app.member("buyer").await;
    for viewer in ["ann", "buyer"] {
        app.grant(viewer, "PAID", 100).await;
    }
    buyer.unlock("d-2", "key-1", 30).await.ok();
    app.admin.patch("/v1/admin/users/maker", json!({"status": "DISABLED"})).await.ok();
    assert_eq!(lists_with_next_episode().await, 0);
    assert_eq!(ann.get("/v1/videos/d-2").await.status, 404);
    assert_eq!(ann.play("d-2").await.status, 404);
    assert_eq!(ann.unlock("d-2", "key-1", 30).await.status, 404);
    buyer.play("d-2").await.ok();
}
