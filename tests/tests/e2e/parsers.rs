//! Fuzzes the hand-written parsers with mutations of valid input. No parser may panic, and no
//! altered token or cursor may be accepted.

use std::time::Duration;

use chrono::DateTime;
use matinee_base::{Clock, Connections, Environment, Handle, variable};
use matinee_domain::{
    accounts::{Phone, RefreshToken},
    feed::{QueuePosition, QueueVersion},
    publishing::to_web_vtt,
    staff::ServiceKey,
};
use matinee_runtime::{
    http::Cursor,
    signed_tokens::{ScopedTokenSigner, TokenScope},
};
use matinee_sheet::{ReadOptions, Sheet, SheetKind, batches};
use rand::{prelude::*, rngs::StdRng};
use serde_json::json;

const FRAGMENTS: &str = "0 9 - + . , : / ; ' \" = [ ] { } % e E+ T Z 00 1e999 -0 NaN 99999999999999999999 9223372036854775807 -9223372036854775808 \
    4294967296 262143 年 月 日 万 是 １ ٣ ½ \u{a0} \u{200b} \u{feff} \u{301} \u{202e} 😀 \0 \t \n \r --> PM +08:00 -23:59 \\u0000";
const CELLS: &str = "007|=\"007\"|1,234.00|1.234,5|1.38E+10|2024-03-04T05:06:07.8+08:00|03/04/2024 5:06 PM|2024年3月4日|45355.25|1709500000000|\
    +86 138 0013 8000|8613800138000|TRUE|是|APPROVED|[\"a\", \"b\"]|[{\"name\": \"a\"}]|a;b|01:30:00";
const KINDS: [SheetKind; 7] = [
    SheetKind::Videos,
    SheetKind::Dramas,
    SheetKind::Users,
    SheetKind::Balances,
    SheetKind::Entitlements,
    SheetKind::Progress,
    SheetKind::Interactions,
];
const ROWS_PER_FILE: usize = 10;

fn mutated(text: &str, random: &mut StdRng) -> String {
    let mut characters = Vec::from_iter(text.chars());
    for _ in 0..random.random_range(1..4) {
        let start = random.random_range(0..=characters.len());
        let end = (start + [0, 1, 2, 1_000].choose(random).unwrap()).min(characters.len());
        let fragment = FRAGMENTS.split(' ').chain([" ", ""]).choose(random).unwrap();
        characters.splice(start..end, fragment.chars());
    }
    characters.into_iter().collect()
}

fn fuzz_tokens(rounds: usize, random: &mut StdRng) {
    let cursors = Cursor::<QueuePosition>::of("feed");
    let position = json!({"version": "20300501-7", "offset": 20});
    let cursor = cursors.encode(&serde_json::from_value(position.clone()).unwrap());
    let environment = Environment([(variable::TICKET_KEY.to_owned(), "k".repeat(32))].into());
    let signed_tokens =
        ScopedTokenSigner::open(&Connections::new(environment, Clock::default(), Duration::ZERO))
            .unwrap();
    let video = "v".parse().unwrap();
    let scope = TokenScope::SearchResult(None, &video);
    let expiry = DateTime::from_timestamp(1 << 35, 0).unwrap();
    let ticket = signed_tokens.issue_until(&scope, expiry);
    let refresh_token =
        RefreshToken::new("ann".parse().unwrap(), "s".to_owned(), "secret".to_owned()).to_string();

    for _ in 0..rounds {
        let altered = mutated(&cursor, random);
        assert_eq!(cursors.decode(&altered).is_ok(), altered == cursor, "{altered}");
        // Anyone can make the checksum, so what is behind it is outside input too.
        if let Ok(place) = serde_json::from_str(&mutated(&position.to_string(), random)) {
            let _ = cursors.decode(&Cursor::<serde_json::Value>::of("feed").encode(&place));
        }
        let altered = mutated(&ticket, random);
        let has_its_signature = altered.split_once('.').map(|parts| parts.1)
            == ticket.split_once('.').map(|parts| parts.1);
        assert!(
            signed_tokens
                .valid_until(&altered, &scope)
                .is_none_or(|until| until == expiry && has_its_signature),
            "{altered}"
        );
        let _ = mutated(&refresh_token, random).parse::<RefreshToken>();
        let _ = ServiceKey::id_of(&mutated("mk_0123456789abcdef", random));
        let _ = mutated("20300501-7", random).parse::<QueueVersion>();
        let _ = Phone::parse(&mutated("+86 138-0013-8000", random), "CN");
        let _ = to_web_vtt(&mutated("1\n00:00:01,000 --> 00:00:02,500\n<b>Hi</b>\n", random));
    }
}

/// Returns how many cells were read.
fn fuzz_cells(files: usize, random: &mut StdRng) -> usize {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut cells = 0;
    for kind in KINDS.into_iter().cycle().take(files) {
        let columns = kind.layout().columns;
        let mut csv = csv::Writer::from_path(&file).unwrap();
        csv.write_record(columns.iter().map(|column| column.name)).unwrap();
        for _ in 0..ROWS_PER_FILE {
            let row =
                columns.iter().map(|_| mutated(CELLS.split('|').choose(random).unwrap(), random));
            csv.write_record(row).unwrap();
        }
        csv.flush().unwrap();
        let Ok(sheet) = Sheet::open(
            file.path(),
            &ReadOptions::new(kind, "America/Havana".parse().unwrap(), "CN"),
        ) else {
            continue;
        };
        cells += columns.len()
            * batches::of(&sheet, kind).unwrap().map(|batch| batch.unwrap().len()).sum::<usize>();
    }
    cells
}

fn fuzz(seed: u64, rounds: usize) {
    let random = &mut StdRng::seed_from_u64(seed);
    fuzz_tokens(rounds, random);
    let cells = fuzz_cells(rounds / 20, random);
    println!("{rounds} mutations of each token, and {cells} cells");
    assert!(cells > rounds, "the files were refused before their cells were read");
}

#[test]
fn mutations_are_read_or_refused() {
    fuzz(0, 1_000);
}

#[test]
#[ignore = "takes minutes; `make fuzz` runs it"]
fn many_mutations_are_read_or_refused() {
    fuzz(1, 200_000);
}
