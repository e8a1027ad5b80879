//! The importers' reader, on each of its formats with mutated bytes. It may read a file or refuse it,
//! and may not panic.

use std::{
    io::{Cursor, Read, Write},
    panic::catch_unwind,
    path::Path,
};

use encoding_rs::{Encoding, GBK};
use flate2::{Compression, write::GzEncoder};
use matinee_sheet::{ReadOptions, Sheet, SheetKind, batches};
use rand::{prelude::*, rngs::StdRng};
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Formula, Workbook};
use serde_json::{Value, json};
use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

const GBK_SAMPLE: &str = "CSV in GBK";
const HEADER: [&str; 4] = ["id", "title", "likeCount", "approvedAt"];
const ROWS: [[&str; 4]; 3] = [
    ["a", "你好, \"world\"", "1200", "2024-03-04T05:06:07Z"],
    ["b", "Two\nlines", "7", "2024-03-05T00:00:00Z"],
    ["c", "霸道总裁爱上我", "0", "2024-03-06T00:00:00Z"],
];
/// Bytes that mean something in one of the formats, or that no text may hold.
const SCRAPS: [&[u8]; 20] = [
    b"",
    b"\0",
    b"\xFF",
    b"\xFE",
    b"\x01",
    b"\x1A",
    b"\xE4\xBD",
    b"\xEF\xBB\xBF",
    b"\x00\xD8",
    b"\"",
    b",",
    b"\r",
    b"\n",
    b"{",
    b"]",
    b"\\",
    b"<",
    b"&#0;",
    b"-1",
    b"99999999999",
];

/// What is done to a file's bytes after they are mutated, so that they get past its checksums.
#[derive(Clone, Copy)]
enum Container {
    None,
    Gzip,
    /// They take the place of this file in the workbook.
    WorkbookPart(&'static str),
}

struct Sample {
    name: &'static str,
    bytes: Vec<u8>,
    packing: Container,
}

fn delimited(delimiter: u8) -> String {
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
    writer.write_record(HEADER).unwrap();
    for row in ROWS {
        writer.write_record(row).unwrap();
    }
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

fn workbook() -> Vec<u8> {
    let mut book = Workbook::new();
    let date = ExcelDateTime::from_ymd(2024, 3, 4).unwrap();
    // The time of writing would make each run's file another.
    book.set_properties(&DocProperties::new().set_creation_datetime(&date));
    let sheet = book.add_worksheet();
    sheet.merge_range(0, 0, 0, 3, "Our videos", &Format::new()).unwrap();
    sheet.write_row(1, 0, HEADER).unwrap();
    sheet.write_row_matrix(2, 0, ROWS).unwrap();
    sheet.write(2, 2, 1_200).unwrap();
    sheet.write_formula(3, 2, Formula::new("=3+4").set_result("7")).unwrap();
    let as_date = Format::new().set_num_format("yyyy-mm-dd");
    sheet.write_datetime_with_format(2, 3, &date, &as_date).unwrap();
    book.save_to_buffer().unwrap()
}

fn part_of(workbook: &[u8], name: &str) -> Vec<u8> {
    let mut archive = ZipArchive::new(Cursor::new(workbook)).unwrap();
    let mut part = Vec::new();
    archive.by_name(name).unwrap().read_to_end(&mut part).unwrap();
    part
}

fn with_part(workbook: &[u8], name: &str, part: &[u8]) -> Vec<u8> {
    let mut archive = ZipArchive::new(Cursor::new(workbook)).unwrap();
    let replaced = archive.index_for_name(name).unwrap();
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for index in (0..archive.len()).filter(|index| *index != replaced) {
        writer.raw_copy_file(archive.by_index_raw(index).unwrap()).unwrap();
    }
    writer.start_file(name, SimpleFileOptions::default()).unwrap();
    writer.write_all(part).unwrap();
    writer.finish().unwrap().into_inner()
}

fn samples(workbook: &[u8]) -> Vec<Sample> {
    let csv = delimited(b',');
    let objects = ROWS.map(|[id, title, likes, approved_at]| {
        json!({"id": id, "title": title, "likeCount": likes, "approvedAt": approved_at, "tags": [id]})
    });
    let utf16 = format!("\u{FEFF}{}", delimited(b'\t'));
    let plain: [(&'static str, Vec<u8>); 9] = [
        ("CSV", csv.clone().into_bytes()),
        ("CSV with semicolons", delimited(b';').into_bytes()),
        (GBK_SAMPLE, GBK.encode(&csv).0.into_owned()),
        ("TSV in UTF-16", utf16.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("JSON", json!(objects).to_string().into_bytes()),
        ("JSON in a wrapper", json!({"items": objects}).to_string().into_bytes()),
        ("JSON Lines", objects.each_ref().map(Value::to_string).join("\n").into_bytes()),
        ("gzip", gzipped(csv.as_bytes())),
        ("xlsx", workbook.to_vec()),
    ];
    let mut samples =
        Vec::from(plain.map(|(name, bytes)| Sample { name, bytes, packing: Container::None }));
    samples.push(Sample { name: "CSV in gzip", bytes: csv.into_bytes(), packing: Container::Gzip });
    for name in
        ["xl/worksheets/sheet1.xml", "xl/sharedStrings.xml", "xl/styles.xml", "xl/workbook.xml"]
    {
        let bytes = part_of(workbook, name);
        samples.push(Sample { name, bytes, packing: Container::WorkbookPart(name) });
    }
    samples
}

fn packed(bytes: Vec<u8>, packing: Container, workbook: &[u8]) -> Vec<u8> {
    match packing {
        Container::None => bytes,
        Container::Gzip => gzipped(&bytes),
        Container::WorkbookPart(name) => with_part(workbook, name, &bytes),
    }
}

fn mutated(original: &[u8], random: &mut StdRng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..random.random_range(1..4) {
        let start = random.random_range(0..=bytes.len());
        let end = bytes.len().min(start + random.random_range(0..9_usize));
        let replacement: Vec<u8> = match random.random_range(0..10) {
            0 => {
                bytes.truncate(start);
                continue;
            }
            1 => bytes[start..end].repeat(3),
            2..=5 => bytes[start..end]
                .iter()
                .map(|byte| byte ^ (1_u8 << random.random_range(0..8_u8)))
                .collect(),
            _ => SCRAPS.choose(random).unwrap().to_vec(),
        };
        bytes.splice(start..end, replacement);
    }
    bytes
}

/// Returns the number of rows that would be sent, or `None` if the file is refused.
fn count_valid_rows(path: &Path, encoding: Option<&'static Encoding>) -> Option<usize> {
    let mut options = ReadOptions::new(SheetKind::Videos, "Asia/Shanghai".parse().unwrap(), "CN");
    options.encoding = encoding;
    let sheet = Sheet::open(path, &options).ok()?;
    let mut rows = 0;
    for batch in batches::of(&sheet, SheetKind::Videos).ok()? {
        rows += batch.ok()?.iter().filter(|entry| entry.request.is_some()).count();
    }
    Some(rows)
}

fn fuzz(seed: u64, rounds: usize) {
    let mut random = StdRng::seed_from_u64(seed);
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path();
    let workbook = workbook();
    let mut panics = Vec::new();
    for Sample { name, bytes, packing } in samples(&workbook) {
        let encoding = if name == GBK_SAMPLE { Some(GBK) } else { None };
        std::fs::write(path, packed(bytes.clone(), packing, &workbook)).unwrap();
        assert_eq!(
            count_valid_rows(path, encoding),
            Some(ROWS.len()),
            "{name} is not read even when whole"
        );

        let mut read_whole = 0;
        for _ in 0..rounds {
            let damaged = mutated(&bytes, &mut random);
            std::fs::write(path, packed(damaged.clone(), packing, &workbook)).unwrap();
            match catch_unwind(|| count_valid_rows(path, encoding)) {
                Ok(rows) => read_whole += usize::from(rows == Some(ROWS.len())),
                Err(_) => panics.push(format!("{name}: {}", damaged.escape_ascii())),
            }
        }
        println!("{name}: {read_whole} of {rounds} mutations were read whole");
        assert!(read_whole < rounds, "no damage to {name} was noticed");
    }
    assert!(panics.is_empty(), "{} panics, the first on {:?}", panics.len(), panics.first());
}

#[test]
fn mutations_of_every_format_are_read_or_refused() {
    fuzz(0, 100);
}

#[test]
#[ignore = "takes minutes; `make fuzz` runs it"]
fn many_mutations_of_every_format_are_read_or_refused() {
    fuzz(1, 5_000);
}
