//! Finding the header row, and matching its names to fields.

use std::str::FromStr;

use anyhow::{Result, bail, ensure};

use super::{Column, Layout, grid::Record, refused::OWN_COLUMNS};

/// A title and notes may stand above the header.
pub const MAX_ROWS_ABOVE: usize = 20;
/// `--map theirs=ignore` says that a column does not matter.
const IGNORE: &str = "ignore";
/// Names of a column of coins that do not say which kind they are.
const PLAIN_COIN_NAMES: [&str; 3] = ["coins", "balance", "coinBalance"];

/// `--map theirs=ours`.
#[derive(Clone)]
pub struct Mapping {
    theirs: String,
    ours: String,
}

impl FromStr for Mapping {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (theirs, ours) = text.rsplit_once('=').ok_or("write it as THEIRS=OURS")?;
        Ok(Self { theirs: theirs.to_owned(), ours: ours.to_owned() })
    }
}

#[derive(Clone)]
pub struct Header {
    /// The number of its own row.
    pub row: u64,
    /// Each column's name in the file, and its field if it has one.
    pub columns: Vec<(String, Option<Column>)>,
    layout: &'static Layout,
    /// The places of the columns that `--map` says to ignore.
    ignored: Vec<usize>,
}

/// `Like Count`, `like_count` and `likeCount` are one name.
pub fn is_same_name(a: &str, b: &str) -> bool {
    let letters =
        |name: &str| name.to_lowercase().replace(|mark: char| !mark.is_alphanumeric(), "");
    letters(a) == letters(b)
}

impl Mapping {
    pub fn check(&self, layout: &Layout) -> Result<()> {
        ensure!(
            self.ours == IGNORE
                || layout.columns.iter().any(|column| column.answers_to(&self.ours)),
            "--map names `{}`, which is not a field. The fields are {}",
            self.ours,
            Vec::from_iter(layout.columns.iter().map(|column| column.name)).join(", ")
        );
        Ok(())
    }
}

impl Column {
    fn answers_to(&self, name: &str) -> bool {
        [self.name].iter().chain(self.aliases).any(|own| is_same_name(own, name))
    }
}

impl Header {
    /// What the columns would be, if this were the header.
    pub fn read(record: &Record, layout: &'static Layout, mappings: &[Mapping]) -> Self {
        let names = Vec::from_iter(record.cells.iter().map(clean_name));
        let meant = Vec::from_iter(names.iter().map(|name| meaning(name, mappings)));
        let by_name = |meant: &Option<&str>| {
            layout
                .columns
                .iter()
                .find(|column| meant.is_some_and(|name| is_same_name(column.name, name)))
        };
        let mut columns = Vec::from_iter(meant.iter().map(|meant| by_name(meant).copied()));
        // Another name counts only for a field that no column has by its own.
        for (place, meant) in meant.iter().enumerate() {
            let is_free = |column: &&Column| {
                columns.iter().flatten().all(|taken| taken.field != column.field)
            };
            let by_alias = layout
                .columns
                .iter()
                .filter(is_free)
                .find(|column| meant.is_some_and(|name| column.answers_to(name)));
            columns[place] = columns[place].or(by_alias.copied());
        }
        let is_ignored =
            |place: &usize| meant[*place] == Some(IGNORE) && !is_same_name(&names[*place], IGNORE);
        Self {
            ignored: (0..names.len()).filter(is_ignored).collect(),
            row: record.number,
            columns: std::iter::zip(names.clone(), columns).collect(),
            layout,
        }
    }

    /// Of several rows and delimiters, the likeliest header is the greatest by this.
    pub fn likelihood(&self) -> impl Ord + use<> {
        let named = self.columns.iter().filter(|(name, _)| !name.is_empty()).count();
        (self.has(self.layout.required), self.fields().count(), named, std::cmp::Reverse(self.row))
    }

    pub fn check(&self, mappings: &[Mapping]) -> Result<()> {
        let names = Vec::from_iter(self.columns.iter().map(|(name, _)| name.as_str()));
        let listed = names.join(", ");
        let listed = &listed[..listed.floor_char_boundary(500)];
        for Mapping { theirs, .. } in mappings {
            let is_present = names.iter().any(|name| is_same_name(name, theirs));
            ensure!(is_present, "--map names `{theirs}`, and the columns are {listed}");
        }
        let Layout { required, one_of, .. } = *self.layout;
        ensure!(
            self.has(required),
            "it has no `{required}` column. Name one with --map THEIRS={required}; the columns are {listed}"
        );
        self.check_coin_kind()?;
        ensure!(
            one_of.is_empty() || one_of.iter().any(|field| self.has(field)),
            "it has none of the columns {}. Name one with --map THEIRS=OURS; the columns are {listed}",
            one_of.join(", ")
        );
        for Column { field, name, .. } in self.columns.iter().filter_map(|(_, column)| *column) {
            let is_single = self.fields().filter(|other| *other == field).count() == 1;
            ensure!(is_single, "more than one column is `{name}`; remove or rename the others");
        }
        Ok(())
    }

    /// Paid coins can be transferred and bonus coins cannot, so the kind is never guessed.
    fn check_coin_kind(&self) -> Result<()> {
        if !self.layout.one_of.contains(&"paidCoins") {
            return Ok(());
        }
        let is_plain = |name: &str| PLAIN_COIN_NAMES.iter().any(|plain| is_same_name(plain, name));
        let Some((_, theirs)) = self.unknown().into_iter().find(|(_, name)| is_plain(name)) else {
            return Ok(());
        };
        match (self.has("paidCoins"), self.has("bonusCoins")) {
            (true, true) => Ok(()),
            (false, true) => bail!(
                "`{theirs}` may or may not include the bonus coins; say which with --map {theirs}=totalCoins or --map {theirs}=paidCoins"
            ),
            (true, false) => bail!(
                "`{theirs}` may or may not include the paid coins; say which with --map {theirs}=totalCoins or --map {theirs}=bonusCoins"
            ),
            (false, false) => bail!(
                "`{theirs}` does not say whether the coins were paid for, and so can be transferred; say which with --map {theirs}=paidCoins or --map {theirs}=bonusCoins"
            ),
        }
    }

    fn fields(&self) -> impl Iterator<Item = &'static str> {
        self.columns.iter().filter_map(|(_, column)| column.map(|column| column.field))
    }

    pub fn place_of(&self, field: &str) -> Option<usize> {
        self.columns
            .iter()
            .position(|(_, column)| column.is_some_and(|column| column.field == field))
    }

    pub fn has(&self, field: &str) -> bool {
        self.place_of(field).is_some()
    }

    /// What the file calls a field, or would have to.
    pub fn name_of<'a>(&'a self, field: &'a str) -> &'a str {
        let whole = field.split('[').next().unwrap_or(field);
        let ours = self
            .layout
            .columns
            .iter()
            .find(|column| column.field == whole)
            .map_or(field, |column| column.name);
        self.place_of(whole).map_or(ours, |place| &self.columns[place].0)
    }

    /// Files that were joined repeat their header.
    pub fn is_repeated_by(&self, record: &Record) -> bool {
        record.cells.len() == self.columns.len()
            && self.columns.len() > 1
            && std::iter::zip(&record.cells, &self.columns).all(|(cell, (name, _))| {
                cell.trim_ascii().ends_with(name.as_bytes()) && cell.len() <= name.len() + 3
            })
    }

    /// The columns that are neither read nor meant to be ignored, each with its place.
    pub fn unknown(&self) -> Vec<(usize, &str)> {
        let mut unknown = Vec::new();
        for (place, (name, column)) in self.columns.iter().enumerate() {
            let is_ignored = self.ignored.contains(&place) || OWN_COLUMNS.contains(&name.as_str());
            if column.is_none() && !name.is_empty() && !is_ignored {
                unknown.push((place, name.as_str()));
            }
        }
        unknown
    }
}

fn clean_name(cell: &[u8]) -> String {
    String::from_utf8_lossy(cell).replace(char::is_control, " ").trim().to_owned()
}

/// The name of ours that a name of theirs stands for.
fn meaning<'a>(name: &'a str, mappings: &'a [Mapping]) -> Option<&'a str> {
    match mappings.iter().find(|mapping| is_same_name(&mapping.theirs, name)) {
        Some(mapping) => Some(&mapping.ours),
        // A field that --map gives to another column is not this one's.
        None if mappings.iter().any(|mapping| is_same_name(&mapping.ours, name)) => None,
        None => Some(name),
    }
}
