//! Streams a file's rows as fields.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use chrono_tz::Tz;
use encoding_rs::{Encoding, UTF_8};
use matinee_domain::{Fields, Invalid};
use serde_json::Value;

use super::{
    Column, DateOrder, Dates, DecimalMark, DuplicatePolicy, Header, Kind, Mapping, Numbers,
    PhoneStyle,
    cells::{self, CellKind, DOUBT, Notation},
    conflicts::Clashes,
    grid::{ABSENT, Grid, Record},
    limits::{MAX_CELL_BYTES, MAX_ROW_BYTES},
    notation_detector::Survey,
};

const MOVED_AT: &str = "movedAt";

pub struct ReadOptions<'a> {
    pub kind: Kind,
    /// Of a time that names none.
    pub zone: Tz,
    pub phone_region: &'a str,
    pub mappings: &'a [Mapping],
    pub sheet: Option<&'a str>,
    pub encoding: Option<&'static Encoding>,
    pub date_order: Option<DateOrder>,
    pub decimal: Option<DecimalMark>,
    pub phones: Option<PhoneStyle>,
    pub duplicates: Option<DuplicatePolicy>,
    /// The `movedAt` of the rows that have none, as it was typed.
    pub moved_at: Option<&'a str>,
}

impl<'a> ReadOptions<'a> {
    /// With no flag.
    pub fn new(kind: Kind, zone: Tz, phone_region: &'a str) -> Self {
        Self {
            kind,
            zone,
            phone_region,
            mappings: &[],
            sheet: None,
            encoding: None,
            date_order: None,
            decimal: None,
            phones: None,
            duplicates: None,
            moved_at: None,
        }
    }

    fn read_moved_at(&self) -> Result<Option<Value>> {
        let Some(typed) = self.moved_at else { return Ok(None) };
        let has_field = self.kind.layout().columns.iter().any(|column| column.field == MOVED_AT);
        ensure!(has_field, "--moved-at is only for users and balances");
        let dates = Dates { zone: self.zone, order: self.date_order };
        let time = dates.read(typed.trim()).map_err(|why| anyhow!("--moved-at `{typed}` {why}"))?;
        Ok(Some(serde_json::json!(time)))
    }
}

pub struct Row {
    /// Those that could be read.
    pub fields: Fields,
    pub faults: Invalid,
    /// Another row with its id is taken in its place.
    pub is_redundant: bool,
    pub(super) record: Record,
}

impl Row {
    /// As a spreadsheet numbers it. In JSON it is the line, or the place in the list.
    pub fn number(&self) -> u64 {
        self.record.number
    }

    pub fn is_valid(&self) -> bool {
        self.faults.0.is_empty()
    }
}

pub struct Sheet {
    pub(super) grid: Grid,
    pub header: Header,
    pub row_count: u64,
    /// What the user should know about how it is read.
    pub notices: Vec<String>,
    required: &'static str,
    notations: Vec<Notation>,
    /// The fewest cells that a row has.
    narrowest: usize,
    clashes: Clashes,
    moved_at: Option<Value>,
}

impl Sheet {
    /// Reads the whole file once, since a later row may settle a date or contradict an earlier one.
    /// So a file that is cut off or past a limit is refused before any of it is used.
    pub fn open(path: &Path, options: &ReadOptions<'_>) -> Result<Self> {
        let (layout, mut notices) = (options.kind.layout(), Vec::new());
        options.mappings.iter().try_for_each(|mapping| mapping.check(layout))?;
        let (grid, header) = Grid::open(path, options, &mut notices)?;
        header.check(options.mappings)?;
        let unknown: Vec<&str> = header.unknown().into_iter().map(|(_, name)| name).collect();
        if !unknown.is_empty() {
            let unknown = unknown.join(", ");
            notices.push(format!(
                "Unknown columns are ignored: {unknown}. Use --map THEIRS=OURS to read one."
            ));
        }

        let mut survey =
            Survey::new(&header, options, matches!(grid, Grid::Text { delimiter: b';', .. }));
        let new_clashes = || Clashes::new(layout, &header, options.duplicates);
        let (mut clashes, unused, mut row_count) = (new_clashes(), new_clashes(), 0);
        let (required, notations) = (layout.required, survey.notations());
        let mut sheet = Self {
            grid,
            header,
            row_count,
            notices,
            required,
            notations,
            narrowest: 0,
            clashes: unused,
            moved_at: options.read_moved_at()?,
        };
        let places = 0..sheet.header.columns.len();
        let is_key = |place: &usize| {
            sheet.header.columns[*place].1.is_some_and(|column| clashes.is_key(column.field))
        };
        let key_places = Vec::from_iter(places.filter(is_key));
        let mut narrowest = usize::MAX;
        for record in sheet.records()? {
            let record = record?;
            survey.hear(&record);
            clashes.note_keys(&sheet.read(&record, key_places.iter().copied()).0);
            (row_count, narrowest) = (row_count + 1, narrowest.min(record.cells.len()));
        }
        (sheet.row_count, sheet.notations, sheet.narrowest) =
            (row_count, survey.notations(), narrowest);
        if survey.has_mixed_phones() && options.phones.is_none() {
            let notice = "Some phones have lost their +. One that could also be national is read as that; --phones international changes it.";
            sheet.notices.push(notice.to_owned());
        }

        if clashes.has_shared_keys() {
            // A row that is passed over contradicts nothing, so those are found first.
            for is_identity in [true, false] {
                for row in sheet.rows()?.take_while(|_| is_identity || layout.has_agreements()) {
                    let row = row?;
                    clashes.compare(row.number(), &row.fields, is_identity);
                }
            }
        }
        Ok(Self { clashes, ..sheet })
    }

    /// How the column at this place writes its dates.
    pub(super) fn dates_of(&self, place: usize) -> Dates {
        self.notations[place].dates
    }

    /// From the top. One reading must end before the next begins.
    pub fn rows(&self) -> Result<impl Iterator<Item = Result<Row>>> {
        Ok(self.records()?.map(|record| Ok(self.row(record?))))
    }

    pub(super) fn records(&self) -> Result<impl Iterator<Item = Result<Record>>> {
        let is_data = |record: &Record| {
            record.number > self.header.row
                && !record.is_blank()
                && !self.header.is_repeated_by(record)
        };
        Ok(self.grid.records()?.filter(move |record| record.as_ref().map_or(true, is_data)))
    }

    fn row(&self, record: Record) -> Row {
        let (mut fields, mut faults) = self.read(&record, 0..self.header.columns.len());
        if let Some(moved_at) = &self.moved_at {
            fields.entry(MOVED_AT).or_insert_with(|| moved_at.clone());
        }
        if let Err(misshapen) = self.check_shape(&record) {
            let fields =
                Fields::from_iter(fields.into_iter().filter(|(field, _)| field == self.required));
            return Row { fields, faults: misshapen, is_redundant: false, record };
        }
        let is_redundant = self.clashes.is_redundant(record.number, &fields) && faults.0.is_empty();
        if faults.0.is_empty() && !is_redundant {
            faults =
                self.clashes.check(record.number, &fields, &self.header).err().unwrap_or_default();
        }
        Row { fields, faults, is_redundant, record }
    }

    fn read(&self, record: &Record, places: impl Iterator<Item = usize>) -> (Fields, Invalid) {
        let (mut fields, mut invalid) = (Fields::new(), Invalid::default());
        // A workbook does not store the empty cells that end a row.
        let beyond_the_end = if matches!(self.grid, Grid::Workbook(_)) { b"" } else { ABSENT };
        for place in places {
            let cell = record.cells.get(place).unwrap_or(beyond_the_end);
            let column = self.header.columns[place].1.filter(|_| cell != ABSENT);
            let Some(Column { field, kind, is_cleared_by_empty, .. }) = column else { continue };
            match self.text(cell).and_then(|cell| kind.read(cell, &self.notations[place])) {
                Ok(Some(value)) => drop(fields.insert(field.to_owned(), value)),
                Ok(None) if is_cleared_by_empty => {
                    drop(fields.insert(field.to_owned(), Value::Null))
                }
                Ok(None) => {}
                Err(cause) => invalid.add(field, cause),
            }
        }
        (fields, invalid)
    }

    /// The cell for a file that lacks the other rows: spelled out, if they told how to read it, and
    /// marked if they left it in doubt.
    pub(super) fn standing_alone(&self, place: usize, cell: &[u8]) -> Option<String> {
        let kind = self.header.columns.get(place)?.1?.kind;
        let text = str::from_utf8(cell).ok().filter(|_| {
            [CellKind::Whole, CellKind::Phone, CellKind::Time, CellKind::End, CellKind::Day]
                .contains(&kind)
        })?;
        match kind.read(text, &self.notations[place]) {
            Ok(value) => value.as_ref().map(cells::write),
            Err(cause) if cause.contains("--decimal") || cause.contains("--phones") => {
                Some(format!("{DOUBT}{}", text.trim().trim_start_matches(DOUBT)))
            }
            Err(_) => None,
        }
    }

    fn check_shape(&self, Record { cells, fault, .. }: &Record) -> Result<(), Invalid> {
        let columns = &self.header.columns;
        let refuse = |place: usize, cause: &str| {
            let name = columns.get(place).map(|(name, _)| name.clone());
            Err(Invalid::field(
                name.unwrap_or_else(|| place.wrapping_add(1).max(1).to_string()),
                cause,
            ))
        };
        let is_ignored = |place: &usize| {
            matches!(self.grid, Grid::Workbook(_))
                && columns.get(*place).is_none_or(|(_, column)| column.is_none())
        };
        if let Some((place, cause)) = fault.as_ref().filter(|(place, _)| !is_ignored(place)) {
            return refuse(*place, cause);
        }
        let last = cells.len().saturating_sub(1);
        if cells.as_slice().len() > MAX_CELL_BYTES {
            match cells.iter().position(|cell| cell.len() > MAX_CELL_BYTES) {
                Some(place) => {
                    return refuse(
                        place,
                        &format!("the cell is over the limit of {MAX_CELL_BYTES} bytes"),
                    );
                }
                None if cells.as_slice().len() > MAX_ROW_BYTES => {
                    return refuse(
                        last,
                        &format!("the row is over the limit of {MAX_ROW_BYTES} bytes"),
                    );
                }
                None => {}
            }
        }
        if is_totals_row(cells) {
            return Err(Invalid::field(
                self.required,
                "this looks like a row of totals; delete it",
            ));
        }
        if !matches!(self.grid, Grid::Text { .. }) {
            return Ok(());
        }
        // An empty one too many is an unquoted `1,200` before an empty last cell, unless all rows have it.
        let is_wider = cells.len() > columns.len().max(self.narrowest);
        if is_wider || cells.iter().skip(columns.len()).any(|cell| !cell.trim_ascii().is_empty()) {
            let advice = "put quotes around text that holds a separator";
            return refuse(
                last,
                &format!("the header has only {} columns; {advice}", columns.len()),
            );
        }
        // Some programs leave off empty cells at the end. But a row that was cut short must not
        // get the defaults of these columns, which approve a video, make it free or lose coins.
        let has_default = |(_, column): &(_, Option<Column>)| {
            column.is_some_and(|column| !column.is_cleared_by_empty)
        };
        match columns.iter().skip(cells.len()).position(has_default) {
            Some(missing) => refuse(cells.len() + missing, "the row ends before this column"),
            None => Ok(()),
        }
    }

    fn text<'a>(&self, cell: &'a [u8]) -> Result<&'a str, String> {
        let encoding = self.grid.encoding();
        (str::from_utf8(cell).ok())
            .filter(|text| encoding == UTF_8 || !text.contains(char::REPLACEMENT_CHARACTER))
            .ok_or_else(|| {
                format!("is not {} text; name the encoding with --encoding", encoding.name())
            })
    }
}

/// "Total" would pass for an id, and its sums would rank it first.
fn is_totals_row(cells: &csv::ByteRecord) -> bool {
    let mut cells = cells
        .iter()
        .filter_map(|cell| str::from_utf8(cell).ok())
        .map(str::trim)
        .filter(|cell| !cell.is_empty());
    let is_total = |first: &str| {
        ["total", "totals", "sum", "合计", "总计"]
            .iter()
            .any(|word| first.eq_ignore_ascii_case(word))
    };
    cells.next().is_some_and(is_total) && cells.all(|cell| Numbers::default().read(cell).is_ok())
}
