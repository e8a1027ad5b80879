//! Files of rows, as people and spreadsheets save them.
//!
//! ```text
//! file ─ unpack ─┬ text ──────────────┬ grid ─ header ─ survey ─ rows of fields
//!                └ workbook, json ─ spool
//! ```

pub mod batches;

mod cells;
mod conflicts;
mod dates;
mod encoding;
mod exposure;
mod grid;
mod header;
mod json;
mod layouts;
mod limits;
mod mend;
mod notation_detector;
mod numbers;
mod phones;
mod reader;
mod refused;
mod temp_rows;
mod text;
mod unpack;
mod workbook;
mod writer;

use self::{cells::CellKind, numbers::Numbers, phones::Phones};
pub use self::{
    conflicts::DuplicatePolicy,
    dates::{DateOrder, Dates},
    exposure::{ExposureCheck, SuspectCell, SuspectColumns},
    header::{Header, Mapping},
    layouts::Kind,
    numbers::DecimalMark,
    phones::PhoneStyle,
    reader::{ReadOptions, Row, Sheet},
    refused::RefusedRows,
    writer::SheetWriter,
};

#[derive(Clone, Copy, Debug)]
pub struct Column {
    /// What an export calls it.
    pub name: &'static str,
    /// Its path in the API's row.
    pub field: &'static str,
    aliases: &'static [&'static str],
    kind: CellKind,
    /// Whether an empty cell clears the field. Where clearing would approve a video, make it free,
    /// give it a new date or lock someone out, an empty cell changes nothing.
    is_cleared_by_empty: bool,
    is_exported: bool,
}

/// What one kind of file holds.
pub struct Layout {
    /// In the order of an export.
    pub columns: &'static [Column],
    required: &'static str,
    /// A file with none of these columns would load nothing.
    one_of: &'static [&'static str],
    /// What tells one row from another. An export is sorted by it.
    pub key: &'static [&'static str],
    rules: &'static [Agreement],
}

impl Layout {
    fn has_agreements(&self) -> bool {
        !self.rules.is_empty()
    }
}

/// Rows that give the same values for `key` must not give different ones for a field that begins
/// with one of `fields`.
struct Agreement {
    key: &'static [&'static str],
    fields: &'static [&'static str],
}
