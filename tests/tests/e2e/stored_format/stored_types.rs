//! The list of everything that each format stores, so that a fixture cannot leave a type out.

use serde_json::Value;

/// Each table, with the `kind` of each of its documents.
const DOCUMENTS: [(&str, &str); 12] = [
    ("accounts", "account devices"),
    ("activity", "fandom history marks reaction watch"),
    ("behaviour", "abuse"),
    (
        "catalog",
        "activeExperiment banner categories drama dramaCensus experiment guide module tagHeats",
    ),
    (
        "community",
        "authorship blocklist commentCredits filing filterEdition filterList post relation report vote",
    ),
    ("conversion", "counted impressions participant reach sale"),
    ("credentials", "code identity logins staffPassword"),
    (
        "ledger",
        "adReward callback entry order payment product receipt subscriber transfer unlocks wallet",
    ),
    ("publishing", "authorship bookmark purge release review transcode upload uploadAllowance"),
    ("staff", "member serviceKey"),
    ("staff-log", "logEntry"),
    ("webhooks", "delivery webhook"),
];

/// The items that are not documents: a table, and how the partition key and the sort key begin.
const OTHER_ITEMS: [(&str, &str, &str); 19] = [
    ("activity", "COUNTERS#", ""),
    ("activity", "LIMIT#", ""),
    ("activity", "OUTBOX#", ""),
    ("behaviour", "COUNTED", ""),
    ("behaviour", "DAILY#", "DAY#"),
    ("behaviour", "TOTALS", "DAY#"),
    ("behaviour", "VIEWER#", "ARCHIVED#"),
    ("behaviour", "VIEWER#", "EVENT#"),
    ("behaviour", "VIEWER#", "FOREBEAR#"),
    ("catalog", "DRAMA#", "FACET#"),
    ("catalog", "DRAMAS", "ID#"),
    ("catalog", "FEED", "REVISION"),
    ("catalog", "VIDEO#", "VIDEO"),
    ("catalog", "WORKS#", "COUNTS#"),
    ("catalog", "WORKS#", "SCHEDULED#"),
    ("catalog", "WORKS#", "shorts#"),
    ("conversion", "SHEET#", ""),
    ("operations", "AUDIT#", "AUDIT"),
    ("operations", "SETTINGS", "SETTINGS"),
];

const FORMAT_2_DOCUMENTS: [(&str, &str); 10] = [
    ("accounts", "openSessions"),
    ("activity", "resumePoint startedDramas"),
    ("behaviour", "eventClaim"),
    ("catalog", "feedAdjustments versionClaim"),
    ("community", "hiddenCreators hiddenCreatorsBackfill hiddenCreatorsRevision"),
    ("conversion", "feedParticipant subscriptionOrigin"),
    ("credentials", "formerIdentity spentIdToken"),
    ("ledger", "dailyGrants reconciliation renewalBackfill"),
    ("publishing", "importHold lastUse proposal sweepPass"),
    ("staff-log", "loggedRequest"),
];

const FORMAT_2_OTHER_ITEMS: [(&str, &str, &str); 3] = [
    ("behaviour", "PERIODS", ""),
    ("behaviour", "VIEWER#", "INTERESTS"),
    ("catalog", "VIDEO-REVISION", "REVISION"),
];

const FORMAT_2_EVENTS: [&str; 4] =
    ["ACCOUNT_STATUS_SET", "AVATAR_REPLACED", "EPISODES_VIEWED", "VIEWED"];

const BUCKET_FOLDERS: [&str; 5] = ["archive", "media", "picks", "search", "uploads"];

fn starts_with(value: &Value, prefix: &str) -> bool {
    value.as_str().is_some_and(|text| text.starts_with(prefix))
}

/// Names the stored types of which a fixture's lines hold no example.
pub fn missing_from(lines: &[Value], format: u32) -> Vec<String> {
    let items_of = |table: &str| {
        let name = format!("matinee-{table}");
        lines.iter().filter(move |line| line["table"] == name).map(|line| &line["item"])
    };
    let mut missing = Vec::new();
    let mut documents = DOCUMENTS.to_vec();
    let mut other_items = OTHER_ITEMS.to_vec();
    let mut folders = BUCKET_FOLDERS.to_vec();
    if format >= 2 {
        documents.extend(FORMAT_2_DOCUMENTS);
        other_items.extend(FORMAT_2_OTHER_ITEMS);
        folders.push("erasures");
        for event in FORMAT_2_EVENTS {
            if !lines.iter().any(|line| line["message"]["event"]["type"] == event) {
                missing.push(format!("a message: {event}"));
            }
        }
        if !items_of("behaviour").any(|item| item["event"]["B"].is_string()) {
            missing.push("behaviour: a batch of views".to_owned());
        }
    }
    for (table, kinds) in documents {
        for kind in kinds.split(' ') {
            if !items_of(table).any(|item| item["kind"]["S"] == kind) {
                missing.push(format!("{table}: {kind}"));
            }
        }
    }
    for (table, partition, sort) in other_items {
        let is_example = |item: &Value| {
            starts_with(&item["pk"]["S"], partition) && starts_with(&item["sk"]["S"], sort)
        };
        if !items_of(table).any(is_example) {
            missing.push(format!("{table}: {partition} {sort}"));
        }
    }
    for folder in folders {
        if !lines.iter().any(|line| starts_with(&line["file"], &format!("media/{folder}/"))) {
            missing.push(format!("the bucket: {folder}"));
        }
    }
    missing
}
