//! The shape of the repository: its generated files, the layers of its crates, and its manual's links.

#![allow(clippy::panic, clippy::unwrap_used)]

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use matinee::{cli, functions, generate};
use serde_json::Value;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn the_generated_files_are_up_to_date() {
    let mut stale = Vec::new();
    for (path, text) in generate::files(&root(), cli::command()).unwrap() {
        if fs::read_to_string(root().join(&path)).unwrap_or_default() != text {
            stale.push(path);
        }
    }
    assert!(stale.is_empty(), "run `make generate` for {stale:?}");
}

#[test]
fn there_is_no_binary_without_a_function() {
    for (area, functions) in functions::by_area() {
        let binaries = files_in(&root().join(format!("functions/{area}/src/bin")));
        assert_eq!(binaries.len(), functions.len(), "{area}: {binaries:?}");
    }
}

#[test]
fn every_setting_is_described() {
    let page = fs::read_to_string(root().join("docs/settings.md")).unwrap();
    let undescribed = Vec::from_iter(page.lines().filter(|row| row.ends_with("|  |")));
    assert_eq!(undescribed, [""; 0]);
}

/// A crate may depend only on crates of lower layers.
fn layer_of(name: &str) -> u8 {
    match name.trim_start_matches("matinee-") {
        "domain" => 0,
        "base" | "images" | "recommender" | "sheet" => 1,
        "providers" | "store" => 2,
        "app" | "runtime" | "transcoding" => 3,
        area if functions::by_area().iter().any(|(known, _)| *known == area) => 4,
        "matinee" => 5,
        "tests" => 6,
        _ => panic!("{name} has no layer"),
    }
}

#[test]
fn the_crates_depend_on_each_other_in_one_direction() {
    let mut cargo = Command::new(env!("CARGO"));
    let output = cargo.args(["metadata", "--no-deps", "--format-version", "1"]).output().unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let mut checked = 0;
    for package in metadata["packages"].as_array().unwrap() {
        let name = package["name"].as_str().unwrap();
        for dependency in package["dependencies"].as_array().unwrap() {
            let other = dependency["name"].as_str().unwrap();
            if other.starts_with("matinee") && dependency["kind"] != "dev" {
                assert!(layer_of(other) < layer_of(name), "{name} must not depend on {other}");
                checked += 1;
            }
        }
    }
    assert!(checked > 0);
}

/// The anchors that GitHub gives to a page's headings.
fn anchors_of(page: &str) -> BTreeSet<String> {
    let headings = page.lines().filter(|line| line.starts_with('#'));
    let anchor = |heading: &str| {
        let title = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        title.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
    };
    headings.map(anchor).collect()
}

#[test]
fn every_link_in_the_manual_leads_somewhere_and_every_page_is_in_its_index() {
    let index = fs::read_to_string(root().join("docs/README.md")).unwrap();
    let mut faults = Vec::new();
    let mut pages = [files_in(&root()), files_in(&root().join("docs"))].concat();
    pages.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
    for page in &pages {
        let name = page.file_name().unwrap().to_str().unwrap();
        if name != "README.md" && !index.contains(&format!("{name})")) {
            faults.push(format!("{name} is not in the index"));
        }
        for after_label in fs::read_to_string(page).unwrap().split("](").skip(1) {
            let link = after_label.split(')').next().unwrap();
            if link.starts_with("http") {
                continue;
            }
            let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if path.is_empty() { page.clone() } else { page.with_file_name(path) };
            let text = fs::read_to_string(&target).unwrap_or_default();
            if !target.exists() || !(anchor.is_empty() || anchors_of(&text).contains(anchor)) {
                faults.push(format!("{name}: {link}"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
