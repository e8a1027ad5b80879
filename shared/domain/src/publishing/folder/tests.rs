use FolderProblemCode::{Clash, Gap, NoNumber, NoVideo, Replaces, TooMany};
use proptest::prelude::*;

use super::*;
use crate::{
    publishing::{MediaRequest, SubtitleUpload},
    testing::seeded,
};

/// `names` are separated by `|`.
fn plan_for(names: &str, existing: &[u32], first_episode: Option<u32>) -> FolderPlan {
    let names = Vec::from_iter(names.split('|').map(str::to_owned));
    let existing = existing.iter().copied().collect();
    FolderPlan::new(&names, &FolderOptions { existing, first_episode, ..FolderOptions::default() })
}

fn plan(names: &str) -> FolderPlan {
    plan_for(names, &[], None)
}

/// Returns the number that each of the names was given, in the order of the names.
#[track_caller]
fn numbers(names: &str, existing: &[u32], first_episode: Option<u32>) -> Vec<u32> {
    let plan = plan_for(names, existing, first_episode);
    assert_eq!(plan.errors, [], "{names}");
    let number_of = |name: &str| {
        let episode = plan.episodes.iter().find(|episode| episode.video.as_deref() == Some(name));
        episode.unwrap_or_else(|| panic!("{name} is not in {plan:?}")).episode_number
    };
    names.split('|').map(number_of).collect()
}

fn codes(problems: &[FolderProblem]) -> Vec<FolderProblemCode> {
    problems.iter().map(|problem| problem.code).collect()
}

#[test]
fn one_name_gives_its_episodes_number() {
    for name in [
        "12.mp4",
        "012.MOV",
        "ＥＰ１２.mp4",
        "Ep. 12.mp4",
        "Episode #12 - The 3 Sisters.mkv",
        "Heiress.S02E12.1080p.WEB-DL.AAC2.0.H.264.mkv",
        "Heiress 2x12.mp4",
        "Heiress_12_1080x1920_30fps_v2_FINAL.mp4",
        "Heiress 12v2.mp4",
        "2025-03-01 Heiress (2025) 12 of 80.mp4",
        "[Studio] Heiress - 12 [4K][A1B2C3D4].mkv",
        "Heiress Season 2 - 12.mp4",
        "Heiress (12).mp4",
        "Heiress 2 - 012.mp4",
        "Trailer Park Bride 12.mp4",
        "S01E12 - Making of a Queen.mp4",
        "第12集.mp4",
        "第 十二 話.mp4",
        "三生三世 第二季 第十二集（全80集）.mp4",
        "三生三世12.mp4",
        "18岁太奶奶12.mp4",
        "总裁（十二）.mp4",
        "12集.mp4",
        "제12화.mp4",
        "Capítulo 12.mp4",
        "Capi\u{301}tulo 12 (los 3).mp4",
        "ตอนที่ ๑๒.mp4",
    ] {
        assert_eq!(numbers(name, &[1], None), [12], "{name}");
    }
    let chinese =
        "第十集.mp4|第二十集.mp4|第一百零一集.mp4|第一〇二集.mp4|第一百一十集.mp4|第两百集.mp4";
    assert_eq!(numbers(chinese, &[], None), [10, 20, 101, 102, 110, 200]);
}

#[test]
fn the_numbers_that_all_names_share_are_the_titles() {
    assert_eq!(numbers("Room 101 - 9.mp4|Room 101 - 10.mp4", &[], None), [9, 10]);
    assert_eq!(numbers("007 Bride 01.mp4|007 Bride 02.mp4", &[], None), [1, 2]);
    assert_eq!(numbers("11 Home.mp4|12 - The 3 Sisters.mp4", &[], None), [11, 12]);
    assert_eq!(codes(&plan_for("Room 101 - 9.mp4", &[1], None).errors), [NoNumber]);
}

#[test]
fn a_gap_is_a_warning_and_a_clash_is_an_error() {
    let gapped = "01.mp4|02.mp4|04.mp4|08.mp4";
    assert_eq!(numbers(gapped, &[], None), [1, 2, 4, 8]);
    assert_eq!(plan(gapped).warnings[0].message, "There is no episode 3, 5 to 7.");

    for copy in ["02 (1).mp4", "02 - Copy (2).mp4", "02 copy 2.mp4", "02 - 副本.mp4", "EP2.mov"] {
        let errors = plan(&format!("01.mp4|02.mp4|{copy}")).errors;
        assert_eq!(codes(&errors), [Clash], "{copy}");
        assert!(errors[0].message.contains(copy) && errors[0].episode_numbers == [2]);
    }
    for clashing in [
        "1.mp4|1.mp4",
        "第1集上.mp4|第1集下.mp4",
        "S1E1.mp4|S2E1.mp4",
        "trailer 1.mp4|trailer 2.mp4",
    ] {
        assert_eq!(codes(&plan(clashing).errors), [Clash], "{clashing}");
    }
}

#[test]
fn a_later_folder_adds_to_the_drama_and_says_what_it_replaces() {
    let later = plan_for("第2集.mp4", &[1], None);
    assert_eq!(later.episodes[0].episode_number, 2);
    assert_eq!(later.warnings, []);
    let again = plan_for("第1集.mp4|第4集.mp4", &[1, 2], None);
    assert_eq!(codes(&again.warnings), [Gap, Replaces]);
    assert_eq!(again.warnings[1].episode_numbers, [1]);
}

#[test]
fn the_finale_is_last_and_the_trailer_is_first() {
    for (names, expected) in [
        ("第1集.mp4|第2集.mp4|大结局.mp4|Heiress Trailer.mp4", [1, 2, 3, 0]),
        ("The Promo 01.mp4|The Promo 02.mp4|The Promo 03.mp4|The Promo Trailer.mp4", [1, 2, 3, 0]),
        ("1.mp4|2.mp4|5 大結局.mp4|预告片30s.mp4", [1, 2, 5, 0]),
        ("18岁奶奶1.mp4|18岁奶奶2.mp4|18岁奶奶大结局.mp4|18岁奶奶预告.mp4", [1, 2, 3, 0]),
        ("Heiress 2 E1.mp4|Heiress 2 E2.mp4|Heiress 2 Finale.mp4|00.mp4", [1, 2, 3, 0]),
        ("Trailer Park 1.mp4|2 final.mp4|大结局 第9集.mp4|Trailer Park Teaser.mp4", [1, 2, 9, 0]),
    ] {
        assert_eq!(numbers(names, &[], None), expected, "{names}");
    }
    assert_eq!(plan("第3集.mp4|第3集预告.mp4|花絮1.mp4").skipped, ["第3集预告.mp4", "花絮1.mp4"]);
}

#[test]
fn what_cannot_be_ordered_is_refused_unless_its_start_is_given() {
    assert_eq!(plan("01.mp4|Wedding.mp4").errors[0].files, ["Wedding.mp4"]);
    for names in ["b.mp4|a.mp4", "大结局.mp4", "Wedding.mp4", "第1集.mp4|大结局.mp4"] {
        assert_eq!(codes(&plan_for(names, &[1, 2, 3], None).errors), [NoNumber], "{names}");
    }
    assert_eq!(numbers("b.mp4|A.mp4|大结局.mp4", &[], Some(4)), [5, 4, 6]);
    assert_eq!(numbers("01.mp4|03.mp4|Finale.mp4|trailer.mp4", &[], Some(11)), [11, 13, 14, 0]);
    assert_eq!(numbers("Wedding.mp4", &[], None), [1]);

    assert_eq!(codes(&plan("notes.txt|._01.mp4").errors), [NoVideo]);
    let many = Vec::from_iter((1..=401).map(|number| format!("{number}.mp4")));
    assert_eq!(codes(&plan(&many.join("|")).errors), [TooMany]);
}

#[test]
fn a_number_that_the_editor_chose_wins_and_takes_the_subtitles_along() {
    let names = ["1.mp4", "EP2 HD.mp4", "EP2.srt", "Wedding.mp4", "花絮.mp4", "Finale.mp4"];
    let chosen = [("EP2 HD.mp4", 3), ("Wedding.mp4", 2), ("花絮.mp4", 0)];
    let chosen = chosen.map(|(name, number)| (name.to_owned(), number)).into();
    let options = FolderOptions { chosen, ..FolderOptions::default() };
    let plan = FolderPlan::new(&names.map(str::to_owned), &options);
    let videos =
        Vec::from_iter(plan.episodes.iter().filter_map(|episode| episode.video.as_deref()));
    assert_eq!(videos, ["花絮.mp4", "1.mp4", "Wedding.mp4", "EP2 HD.mp4", "Finale.mp4"]);
    assert_eq!(plan.episodes[3].subtitles[0].file, "EP2.srt");
    assert!(plan.errors.is_empty() && plan.warnings.is_empty());
}

#[test]
fn subtitles_get_their_language_and_label() {
    for (name, language, label) in [
        ("01.srt", "und", None),
        ("01.en.srt", "en", None),
        ("01.en.sdh.srt", "en", Some("English (SDH)")),
        ("01.forced.FRE.vtt", "fr", Some("Français (forced)")),
        ("01_pt_BR.srt", "pt-BR", None),
        ("01.zh-hant-hk.srt", "zh-Hant-HK", None),
        ("01 [Chinese Traditional].srt", "zh-Hant", None),
        ("01.chs.srt", "zh-Hans", None),
        ("01英文字幕.srt", "en", None),
        ("01.sw.srt", "sw", None),
        ("01.director.srt", "und", Some("director")),
        ("Heiress EP01 Spanish.srt", "es", None),
        ("Heiress EP01 Here we go.srt", "und", None),
    ] {
        let plan = plan(&format!("01.mp4|010.mp4|{name}"));
        let expected = PlannedSubtitles {
            file: name.to_owned(),
            language: language.to_owned(),
            label: label.map(str::to_owned),
        };
        assert_eq!(plan.episodes[0].subtitles, [expected]);
    }
    let plan = plan_for("1.mp4|1.en.srt|1.en.vtt|1.5.srt|2.ja.srt|3.ja.srt", &[2], None);
    assert_eq!(plan.skipped, ["1.5.srt", "1.en.vtt", "3.ja.srt"]);
    assert_eq!(plan.episodes[1].video, None);
    assert_eq!(plan.episodes[1].subtitles[0].language, "ja");
}

#[test]
fn covers_are_found_by_their_names() {
    let plan =
        plan("01.mp4|02.mp4|01.jpg|EP02 cover.png|海报横版.jpg|海报竖版.jpg|Undercover 2.jpg");
    assert_eq!(plan.cover.as_deref(), Some("海报竖版.jpg"));
    assert_eq!(plan.episodes[0].cover.as_deref(), Some("01.jpg"));
    assert_eq!(plan.episodes[1].cover.as_deref(), Some("EP02 cover.png"));
    assert_eq!(plan.skipped, ["Undercover 2.jpg", "海报横版.jpg"]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_file_is_accounted_for_in_any_order(
        names in prop::collection::btree_set(
            "(1|2|ep|第|十|集|trailer|大结局|cover|en|-|é|\u{2028}| |\\.|\\(1\\)|99999999999){1,5}\\.(mp4|srt|jpg|txt)",
            1..8,
        ),
        first_episode in prop::option::of(1..4_u32),
    ) {
        let mut names = Vec::from_iter(names.into_iter().filter(|name| !name.starts_with('.')));
        let options = FolderOptions { existing: [1].into(), first_episode, ..FolderOptions::default() };
        let plan = FolderPlan::new(&names, &options);
        names.reverse();
        prop_assert_eq!(&plan, &FolderPlan::new(&names, &options));

        let mut listed = BTreeSet::from_iter(plan.skipped.iter().chain(&plan.cover));
        listed.extend(plan.errors.iter().flat_map(|error| &error.files));
        for episode in &plan.episodes {
            listed.extend(episode.video.iter().chain(&episode.cover));
            for track in &episode.subtitles {
                listed.insert(&track.file);
                let upload = serde_json::json!({"language": track.language, "label": track.label, "uploadId": "u"});
                let upload: SubtitleUpload = serde_json::from_value(upload).unwrap();
                let request = MediaRequest { subtitle_uploads: Some(vec![upload]), ..MediaRequest::default() };
                prop_assert!(request.checked().is_ok(), "{:?}", track);
            }
        }
        prop_assert_eq!(listed, BTreeSet::from_iter(&names));
    }
}
