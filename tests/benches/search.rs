//! Times the release `search` on 100,000 videos. Each kind of query is compared with the cheapest:
//! a word that exactly 20 videos have, which costs little more than reading their cards.

use std::{process::ExitCode, time::Instant};

use chrono::Utc;
use matinee_tests::{App, LambdaProcess, Targets, built_program};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

const VIDEOS: usize = 100_000;
const ROUNDS: usize = 300;
const CHARACTERS: f64 = 3_000.0;
const WORDS: f64 = 20_000.0;

/// Draws a number below `count`. Low numbers come far more often, as common words do.
fn zipf(random: &mut StdRng, count: f64) -> u32 {
    count.powf(random.random()) as u32 - 1
}

fn character(rank: u32) -> char {
    char::from_u32(0x4E00 + rank).unwrap()
}

fn chinese(random: &mut StdRng, len: usize) -> String {
    (0..len).map(|_| character(zipf(random, CHARACTERS))).collect()
}

fn english(random: &mut StdRng, len: usize) -> String {
    Vec::from_iter((0..len).map(|_| format!("w{}", zipf(random, WORDS)))).join(" ")
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let app = App::start().await;
    let random = &mut StdRng::seed_from_u64(1);
    app.set_clock(Utc::now()).await;
    let titles = Vec::from_iter((0..VIDEOS).map(|_| chinese(random, 16)));
    let rows = titles.iter().enumerate().map(|(place, title)| {
        let description = format!("{} {}", chinese(random, 30), english(random, 10));
        json!({"id": format!("v{place}"), "title": title, "description": description, "tags": [format!("group{}", place / 20)]})
    });
    app.import(rows.collect()).await;
    let began = Instant::now();
    let report = app.run("search-index").await;
    let megabytes = report["publishedBytes"].as_f64().unwrap() / 1e6;
    println!(
        "\nSearch, {} videos: indexed in {:.1?}, {megabytes:.0} MB",
        report["entries"],
        began.elapsed()
    );

    let mut search = LambdaProcess::start(&built_program("search"), &app.stack.direct).await;
    println!("  cold start and first query: {:.0?}", ask(&mut search, "group0").await);
    let kinds = [
        "a word of 20 videos",
        "one character",
        "two characters",
        "six characters",
        "two English words",
        "the commonest character",
    ];
    let mut times = kinds.map(|_| Vec::new());
    for round in 0..ROUNDS {
        let part = |len| String::from_iter(titles[round * 97].chars().take(len));
        let queries = [
            format!("group{round}"),
            part(1),
            part(2),
            part(6),
            format!("w{} w{}", round % 5, round % 20),
            character(0).into(),
        ];
        for (times, query) in std::iter::zip(&mut times, queries) {
            times.push(ask(&mut search, &query).await);
        }
    }

    let mut targets = Targets::default();
    let mut floor = None;
    let mut slowest = 0.0_f64;
    for (kind, mut times) in std::iter::zip(kinds, times) {
        times.sort_unstable();
        let [p50, p95] = [50, 95].map(|rank| times[ROUNDS * rank / 100].as_secs_f64() * 1e3);
        println!(
            "  {kind:24} p50 {p50:.2} ms ({:.1}×)   p95 {p95:.2} ms",
            p50 / *floor.get_or_insert(p50)
        );
        slowest = slowest.max(p95);
    }
    search.peak_memory_mb().inspect(|megabytes| println!("  peak memory {megabytes:.0} MB"));
    targets.check("the slowest kind's p95, in ms", slowest, 20.0);
    targets.verdict()
}

async fn ask(search: &mut LambdaProcess, words: &str) -> std::time::Duration {
    let mut event: Value = serde_json::from_str(include_str!("../../events/search.json")).unwrap();
    event["rawQueryString"] =
        form_urlencoded::Serializer::new(String::new()).append_pair("q", words).finish().into();
    let (time, reply) = search.invoke(&event).await;
    let page: Value = serde_json::from_str(reply["body"].as_str().unwrap()).unwrap();
    assert!(page["items"][0].is_object(), "{words}: {page}");
    time
}
