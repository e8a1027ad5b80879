#![allow(clippy::unwrap_used, reason = "it is how a test fails")]

use matinee_domain::{
    catalog::video::Edit,
    discovery::behaviour::Behaviour,
    settings::PicksModel::{self, Affinity, Collaborative},
};
use matinee_recommender::{Item, ItemIndex, Model, Trainer, ViewerHistory};
use serde_json::{Value, json};

fn index(rows: impl IntoIterator<Item = Value>) -> ItemIndex {
    let video = |row: Value| {
        Edit::Import(&serde_json::from_value(row.clone()).unwrap()).apply(
            &row["id"].as_str().unwrap().parse().unwrap(),
            None,
            chrono::DateTime::UNIX_EPOCH,
        )
    };
    rows.into_iter().map(|row| Item::new(&video(row).unwrap().into(), None)).collect()
}

/// Each event is a video, with the type of the event or the length of a watch.
fn history(
    index: &ItemIndex,
    events: impl IntoIterator<Item = (impl ToString, Value)>,
) -> ViewerHistory {
    let events = events.into_iter().zip(0..).map(|((video, what), second)| {
        let (action, watch_ms) = if what.is_number() { (json!("WATCH"), what) } else { (what, Value::Null) };
        let at = chrono::DateTime::from_timestamp(second, 0);
        serde_json::from_value(json!({"userId": "u", "videoId": video.to_string(), "type": action, "watchMs": watch_ms, "at": at})).unwrap()
    });
    ViewerHistory::of(&events.collect::<Vec<Behaviour>>(), index)
}

fn ranked(
    model: &Model,
    history: &ViewerHistory,
    wanted: PicksModel,
    len: usize,
) -> (PicksModel, String) {
    let picks = model.rank(history, wanted, len);
    (picks.model, Vec::from_iter(picks.videos.iter().map(|id| id.as_str())).join(" "))
}

/// Trains on two groups of videos, `a…` and `b…`, whose labels do not tell them apart. Each viewer
/// finishes some videos of one group and skips some of the other.
fn two_groups(videos: usize, viewers: impl Iterator<Item = usize>) -> Model {
    let id =
        |group: usize, number: usize| format!("{}{:03}", ["a", "b"][group % 2], number % videos);
    let index = index((0..2 * videos).map(|position| json!({"id": id(position, position / 2)})));
    let mut trainer = Trainer::default();
    for viewer in viewers {
        let pick = |step: usize| (viewer * 7 + step * (viewer % 5 * 2 + 1) * 13) / 2;
        let events = (0..12).map(|step| {
            if step < 8 {
                (id(viewer, pick(step)), json!(20_000))
            } else {
                (id(viewer + 1, pick(step)), json!(500))
            }
        });
        trainer.add(&format!("u{viewer}").parse().unwrap(), history(&index, events));
    }
    trainer.train(index)
}

#[test]
fn a_new_viewer_gets_what_those_like_them_finish_in_a_small_library_and_a_larger_one() {
    for (videos, viewers) in [(20, 30), (150, 600)] {
        let model = two_groups(videos, 0..viewers);
        for (own, other) in [("a", "b"), ("b", "a")] {
            let finished = (1..4).map(|number| (format!("{own}00{number}"), json!(20_000)));
            let skipped = (1..6).map(|number| (format!("{other}00{number}"), json!(300)));
            let (used, picks) =
                ranked(&model, &history(&model.index, finished.chain(skipped)), Collaborative, 5);
            assert!(used == Collaborative && picks.matches(own).count() == 5, "{picks}");
            let similar = model
                .similar(&format!("{own}005").parse().unwrap(), Collaborative, 3)
                .unwrap()
                .videos;
            assert!(
                similar
                    .iter()
                    .all(|id| id.as_str().starts_with(own) && !id.as_str().ends_with("005")),
                "{similar:?}"
            );
        }
    }
}

#[test]
fn a_model_does_not_depend_on_the_order_of_viewers_and_survives_its_file() {
    let model = two_groups(40, 0..90);
    assert_eq!(two_groups(40, (0..90).rev()), model);
    let bytes = model.to_bytes();
    assert_eq!(Model::from_bytes(&bytes), Some(model));
    assert_eq!(Model::from_bytes(&bytes[..bytes.len() - 4]), None);
}

#[test]
fn affinity_weighs_creator_category_and_zone_and_is_the_fallback_without_data() {
    let model = Trainer::default().train(index([
        json!({"id": "seen", "authorId": "li", "category": "food", "zone": "south"}),
        json!({"id": "a-none"}),
        json!({"id": "b-zone", "zone": "south"}),
        json!({"id": "c-category", "category": "food"}),
        json!({"id": "d-creator", "authorId": "li"}),
        json!({"id": "e-creator-zone", "authorId": "li", "zone": "south"}),
    ]));
    for (wanted, what) in
        [(Affinity, json!("LIKE")), (Collaborative, json!(18_000)), (Collaborative, json!("VIEW"))]
    {
        let picks = ranked(&model, &history(&model.index, [("seen", what)]), wanted, 9);
        assert_eq!(
            picks,
            (Affinity, "e-creator-zone d-creator c-category b-zone a-none".to_owned())
        );
    }
    let undone = [
        ("seen", json!("LIKE")),
        ("seen", json!("UNLIKE")),
        ("b-zone", json!("COLLECT")),
        ("c-category", json!("NOT_INTERESTED")),
    ];
    assert_eq!(
        ranked(&model, &history(&model.index, undone), Affinity, 9).1,
        "e-creator-zone a-none d-creator"
    );
}

#[test]
fn a_drama_comes_once_by_its_next_episode_and_not_after_a_rejection() {
    let episodes = ["d", "e", "f"].into_iter().flat_map(|drama| {
        (1..=11).map(move |number| json!({"id": format!("{drama}{number}"), "kind": "EPISODE", "dramaId": drama, "episodeNumber": number}))
    });
    let model = Trainer::default().train(index(episodes));
    let events = [("e1", json!(30_000)), ("e8", json!(30_000)), ("f2", json!("NOT_INTERESTED"))];
    assert_eq!(ranked(&model, &history(&model.index, events), Affinity, 9).1, "e9 d1");
    assert_eq!(model.similar(&"e1".parse().unwrap(), Affinity, 9).unwrap().videos.len(), 2);
}
