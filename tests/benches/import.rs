//! Times the reader on a million rows, and compares `matinee import videos` with plain batch writes
//! of the same items.

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::Path,
    process::ExitCode,
    time::Instant,
};

use aws_sdk_dynamodb::types::{PutRequest, WriteRequest};
use futures::{StreamExt, stream};
use matinee_sheet::{ReadOptions, Sheet, SheetKind};
use matinee_store::StoreClients;
use matinee_tests::{App, Targets, peak_memory_mb};

const PARSED: usize = 1_000_000;
const LOADED: usize = 20_000;
const PARALLEL_BATCHES: usize = 8;

fn write_videos(path: &Path, count: usize) {
    let mut file = BufWriter::new(File::create(path).unwrap());
    writeln!(
        file,
        "id,title,authorId,category,tags,durationMs,approvedAt,access,likeCount,playUrl"
    )
    .unwrap();
    for n in 0..count {
        let author = n % 5_000;
        let category = n % 40;
        let day = n % 28 + 1;
        let title = format!("\"晚饭后, 运动一下 number {n}\"");
        let rest = format!(
            "{},2026-03-{day:02} 08:30:00,free,{},https://media.example/{n}.mp4",
            9_000 + n % 80_000,
            n * 7 % 9_999
        );
        writeln!(file, "v{n},{title},a{author},c{category},food|quick,{rest}").unwrap();
    }
}

#[tokio::main]
async fn main() -> ExitCode {
    let folder = tempfile::tempdir().unwrap();
    let mut targets = Targets::default();
    let path = folder.path().join("videos.csv");

    write_videos(&path, PARSED);
    println!("\nReading {PARSED} videos, {} MB, both passes", path.metadata().unwrap().len() >> 20);
    let began = Instant::now();
    let sheet = Sheet::open(
        &path,
        &ReadOptions::new(SheetKind::Videos, "Asia/Shanghai".parse().unwrap(), "CN"),
    )
    .unwrap();
    assert_eq!(
        sheet.rows().unwrap().filter(|row| row.as_ref().unwrap().is_valid()).count(),
        PARSED
    );
    targets.check("seconds", began.elapsed().as_secs_f64(), 5.0);
    if let Some(megabytes) = peak_memory_mb(std::process::id()) {
        targets.check("peak MB", megabytes, 100.0);
    }

    write_videos(&path, LOADED);
    let (imported, bare) = tokio::join!(App::start(), App::start());
    let began = Instant::now();
    imported.command(&["import", "videos", path.to_str().unwrap()]).await.ok();
    let by_import = began.elapsed().as_secs_f64();

    // Each video has its own item, and another that lists it among its author's works.
    let scan = imported.engines().dynamodb().unwrap().scan().table_name("matinee-catalog");
    let items: Vec<_> = scan.into_paginator().items().send().try_collect().await.unwrap();
    let puts = Vec::from_iter(items.into_iter().map(|item| {
        WriteRequest::builder()
            .put_request(PutRequest::builder().set_item(Some(item)).build().unwrap())
            .build()
    }));
    let dynamodb = bare.engines().dynamodb().unwrap();
    let began = Instant::now();
    let write = async |puts: &[WriteRequest]| {
        drop(
            dynamodb
                .batch_write_item()
                .request_items("matinee-catalog", puts.to_vec())
                .send()
                .await
                .unwrap(),
        )
    };
    stream::iter(puts.chunks(25)).for_each_concurrent(PARALLEL_BATCHES, write).await;
    let by_batches = began.elapsed().as_secs_f64();

    let rate = |seconds: f64| LOADED as f64 / seconds;
    println!("\nLoading {LOADED} videos, which are {} items", puts.len());
    println!(
        "  matinee import {:.0} videos/s, BatchWriteItem {:.0} videos/s",
        rate(by_import),
        rate(by_batches)
    );
    targets.check("import's time / batch writes'", by_import / by_batches, 2.0);
    targets.verdict()
}
