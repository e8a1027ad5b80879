//! Rows that say different things about the same thing. Neither is believed, unless a flag says which.
//!
//! So that a large file fits in memory, a first reading keeps only a fingerprint of each row's keys.
//! Only if some repeat does a second compare their rows.

use matinee_domain::{Fields, Fingerprint, Invalid};
use rustc_hash::FxHashMap;

use super::{Header, Layout};

/// Which of several different rows with one id to take.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum, serde::Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum DuplicatePolicy {
    First,
    Last,
}

/// The layout's key, or one of its agreements, as far as the file has its columns.
struct Rule {
    key: Vec<&'static str>,
    fields: Vec<&'static str>,
    /// For the layout's key, by which a gap differs from a value too.
    is_identity: bool,
}

impl Rule {
    fn key_of(&self, index: usize, fields: &Fields) -> Option<u64> {
        let values = Vec::from_iter(
            self.key.iter().map(|field| fields.get(*field).filter(|value| !value.is_null())),
        );
        values.first()?.map(|_| fingerprint(&(index, values)))
    }
}

fn fingerprint(value: &impl serde::Serialize) -> u64 {
    Fingerprint::of_bytes(&serde_json::to_vec(value).unwrap_or_default()).0
}

/// The rows that share a key.
#[derive(Default)]
struct Sharers {
    first: u64,
    last: u64,
    /// For each of the rule's fields, the first value that was given, and its row.
    values: Vec<Option<(u64, u64)>>,
    /// A field, and two rows that differ in it.
    clash: Option<(&'static str, [u64; 2])>,
}

pub struct Clashes {
    rules: Vec<Rule>,
    keys: Vec<u64>,
    shared: FxHashMap<u64, Sharers>,
    keep: Option<DuplicatePolicy>,
}

impl Clashes {
    pub fn new(layout: &Layout, header: &Header, keep: Option<DuplicatePolicy>) -> Self {
        let present =
            || layout.columns.iter().map(|column| column.field).filter(|field| header.has(field));
        let identity =
            Rule { key: layout.key.to_vec(), fields: present().collect(), is_identity: true };
        let agreements = layout.rules.iter().map(|rule| {
            let fields =
                present().filter(|field| rule.fields.iter().any(|start| field.starts_with(start)));
            Rule { key: rule.key.to_vec(), fields: fields.collect(), is_identity: false }
        });
        let rules = [identity].into_iter().chain(agreements);
        let rules = rules.filter(|rule| {
            rule.key.first().is_some_and(|field| header.has(field)) && !rule.fields.is_empty()
        });
        Self { rules: rules.collect(), keys: Vec::new(), shared: FxHashMap::default(), keep }
    }

    pub fn is_key(&self, field: &str) -> bool {
        self.rules.iter().any(|rule| rule.key.contains(&field))
    }

    /// The first reading, which needs only the fields of keys.
    pub fn note_keys(&mut self, fields: &Fields) {
        self.keys.extend(
            self.rules.iter().enumerate().filter_map(|(index, rule)| rule.key_of(index, fields)),
        );
    }

    /// Ends the first reading, and says whether a second is needed.
    pub fn has_shared_keys(&mut self) -> bool {
        let mut keys = std::mem::take(&mut self.keys);
        keys.sort_unstable();
        self.shared = keys
            .array_windows()
            .filter(|[one, next]| one == next)
            .map(|[key, _]| (*key, Sharers::default()))
            .collect();
        !self.shared.is_empty()
    }

    /// A later reading: one for the layout's key, and then one for its agreements.
    pub fn compare(&mut self, row: u64, fields: &Fields, is_identity: bool) {
        if !is_identity && self.is_redundant(row, fields) {
            return;
        }
        for (index, rule) in
            self.rules.iter().enumerate().filter(|(_, rule)| rule.is_identity == is_identity)
        {
            let Some(sharers) =
                rule.key_of(index, fields).and_then(|key| self.shared.get_mut(&key))
            else {
                continue;
            };
            if sharers.values.is_empty() {
                (sharers.first, sharers.values) = (row, vec![None; rule.fields.len()]);
            }
            sharers.last = row;
            for (field, first) in std::iter::zip(&rule.fields, &mut sharers.values) {
                let value = fields.get(*field);
                if value.is_none() && !rule.is_identity {
                    continue;
                }
                let value = fingerprint(&(value.is_some(), value));
                let (first_value, first_row) = *first.get_or_insert((value, row));
                if first_value != value {
                    sharers.clash.get_or_insert((field, [first_row, row]));
                }
            }
        }
    }

    /// Whether another row stands in for this one: its twin, or the one that was chosen.
    pub fn is_redundant(&self, row: u64, fields: &Fields) -> bool {
        self.sharers(fields).any(|(rule, sharers)| {
            let chosen = match (sharers.clash, self.keep) {
                (Some(_), None) => row,
                (Some(_), Some(DuplicatePolicy::Last)) => sharers.last,
                _ => sharers.first,
            };
            rule.is_identity && chosen != row
        })
    }

    pub fn check(&self, row: u64, fields: &Fields, header: &Header) -> Result<(), Invalid> {
        let mut clashes =
            self.sharers(fields).filter(|(rule, _)| !rule.is_identity || self.keep.is_none());
        let Some((rule, (field, [one, other]))) =
            clashes.find_map(|(rule, sharers)| Some((rule, sharers.clash?)))
        else {
            return Ok(());
        };
        let key = rule
            .key
            .iter()
            .filter(|field| fields.contains_key(**field))
            .map(|field| header.name_of(field));
        let key = Vec::from_iter(key).join(" and ");
        let remedy = if rule.is_identity {
            "remove one, or choose with --duplicates first or last"
        } else {
            "mend one of them"
        };
        let rows = if row == one || row == other {
            format!("row {} has", one + other - row)
        } else {
            format!("rows {one} and {other} have")
        };
        Err(Invalid::field(
            field,
            format!("{rows} the same {key} and another value here; {remedy}"),
        ))
    }

    fn sharers(&self, fields: &Fields) -> impl Iterator<Item = (&Rule, &Sharers)> {
        let rules = self.rules.iter().enumerate().filter(|_| !self.shared.is_empty());
        rules.filter_map(|(index, rule)| {
            Some((rule, self.shared.get(&rule.key_of(index, fields)?)?))
        })
    }
}
