//! The laws that a video's patches follow.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{Edit, Video, VideoPatch, VideoStatus};
use crate::{
    Fields,
    catalog::texts::Texts,
    patch_as_text,
    testing::{noon, seeded, video_id},
};

/// Each of these fields is absent, `null` or one of two values.
fn patches() -> impl Strategy<Value = VideoPatch> {
    let choices = [
        ("title", json!("A"), json!("B")),
        ("zone", json!("north"), json!("")),
        ("tags", json!(["a"]), json!([])),
        ("access", json!("VIP"), json!("COINS")),
        ("coinPrice", json!(7), json!(25)),
        ("recommendable", json!(true), json!(false)),
        ("onlineAt", json!(noon()), json!("2020-01-01T08:00:00+08:00")),
    ];
    prop::array::uniform7(0..4).prop_map(move |picks: [i32; 7]| {
        let mut fields = Fields::new();
        for ((name, first, second), pick) in std::iter::zip(choices.clone(), picks) {
            let value = match pick {
                0 => continue,
                1 => Value::Null,
                2 => first,
                _ => second,
            };
            fields.insert(name.to_owned(), value);
        }
        VideoPatch::parse(fields).unwrap()
    })
}

fn new_video(patch: &VideoPatch) -> Video {
    Edit::Import(patch).apply(&video_id(1), None, noon()).unwrap()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_merged_patch_does_what_both_do(start in patches(), first in patches(), second in patches()) {
        let video = new_video(&VideoPatch::default()).patched(&start);
        let merged = second.clone().merged_onto(first.clone());
        prop_assert_eq!(video.patched(&merged), video.patched(&first).patched(&second));
    }

    #[test]
    fn the_patch_between_two_videos_turns_one_into_the_other(first in patches(), second in patches()) {
        let before = new_video(&VideoPatch::default()).patched(&first);
        let after = before.patched(&second);
        prop_assert_eq!(before.patched(&VideoPatch::between(&before, &after)), after);
    }

    #[test]
    fn a_stored_patch_keeps_absent_apart_from_null(patch in patches()) {
        let stored = patch_as_text::serialize(&patch, serde_json::value::Serializer).unwrap();
        let read: VideoPatch = patch_as_text::deserialize(stored).unwrap();
        prop_assert_eq!(read, patch);
    }
}

#[test]
fn a_proposal_of_format_1_opens_without_its_read_only_fields() {
    let stored = json!(r#"{"createdAt":7,"renditions":[],"title":"After","zone":null}"#);
    let patch: VideoPatch = patch_as_text::deserialize(stored).unwrap();
    assert_eq!(json!(patch), json!({"title": "After", "zone": null}));
}

#[test]
fn erasing_leaves_no_text() {
    let subtitles = json!([{"language": "en", "label": "Ann", "url": "https://m.example/s"}]);
    let fields = json!({
        "title": "Ann", "description": "Ann", "tags": ["Ann"], "category": "Ann", "zone": "Ann",
        "subtitles": subtitles,
    });
    let video = new_video(&serde_json::from_value(fields).unwrap());
    assert_eq!(video.texts().len(), 6);
    let erased = Edit::Erase.apply(&video.id, Some(&video), noon()).unwrap();
    assert!(!json!(erased).to_string().contains("Ann"));
    assert_eq!(erased.listing.status, VideoStatus::Removed);
}
