//! Viewers act at random while the stores fail at random. Nothing accepted is lost or doubled.

use std::collections::BTreeSet;

use matinee_tests::{App, ranked_ids};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::json;

const FAULTS: [(&str, &str); 9] = [
    ("DYNAMODB", "DOWN"),
    ("DYNAMODB", "LOSE_REPLY"),
    ("DYNAMODB", "THROTTLE"),
    ("DYNAMODB", "CONFLICT"),
    ("DYNAMODB", "UNPROCESSED"),
    ("SQS", "DOWN"),
    ("SQS", "LOSE_REPLY"),
    ("SQS", "THROTTLE"),
    ("SQS", "UNPROCESSED"),
];

/// The seed fixes the actions and the faults. Which call a fault meets is up to the scheduler.
#[tokio::test]
async fn counts_equal_a_recount_whatever_fails() {
    let app = App::start().await;
    let videos = ranked_ids(0..4);
    app.import(videos.iter().map(|id| json!({"id": id})).collect()).await;
    let mut random = StdRng::seed_from_u64(1);
    let mut is_on = BTreeSet::new();

    for step in 0..150 {
        if step % 3 == 0 {
            let (target, mode) = FAULTS.choose(&mut random).unwrap();
            let count = random.random_range(1..=4);
            let skip = random.random_range(0..4);
            app.fault(json!({"target": target, "mode": mode, "count": count, "skip": skip})).await;
        }
        let viewer = format!("viewer{}", random.random_range(0..8));
        let mut events = Vec::new();
        for _ in 0..random.random_range(1..=4) {
            let video = videos.choose(&mut random).unwrap();
            let (action, count) =
                [("LIKE", "likeCount"), ("COLLECT", "collectCount")].choose(&mut random).unwrap();
            let state = (video, *count, viewer.clone());
            let turns_on = random.random_bool(0.6);
            events.push(json!({"type": format!("{}{action}", if turns_on { "" } else { "UN" }), "videoId": video}));
            if turns_on {
                is_on.insert(state)
            } else {
                is_on.remove(&state)
            };
        }
        // The request is repeated until it is accepted, as an app would repeat it. A fault lasts
        // four calls at most.
        let client = app.viewer(&viewer);
        let body = json!({"events": events});
        let mut statuses = Vec::new();
        while statuses.last() != Some(&202) {
            assert!(statuses.len() < 5, "{statuses:?}");
            statuses.push(client.post("/v1/interactions", body.clone()).await.status);
        }
    }

    app.clear_fault("DYNAMODB").await;
    app.clear_fault("SQS").await;
    if app.drain_to_dead_letters().await > 0 {
        app.command(&["dead-letters", "redrive"]).await.ok();
    }
    app.drain().await;
    for video in &videos {
        for count in ["likeCount", "collectCount"] {
            let expected =
                is_on.iter().filter(|state| (state.0, state.1) == (video, count)).count();
            assert_eq!(app.video(video).await[count], expected, "{count} of {video}");
        }
    }
    assert!(app.command(&["audit"]).await.ok().contains("12 checked, 0 differing, 0 too busy"));
}
