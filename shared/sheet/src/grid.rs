//! A file of any format, as numbered rows of cells.

use std::path::Path;

use anyhow::{Context, Result, bail};
use csv::ByteRecord;
use encoding_rs::Encoding;

use super::{
    Header, ReadOptions,
    header::MAX_ROWS_ABOVE,
    json,
    limits::MAX_COLUMNS,
    temp_rows::Spool,
    text::{DELIMITERS, Text},
    unpack, workbook,
};

/// The cell of a key that a JSON row does not have. It is never part of UTF-8.
pub const ABSENT: &[u8] = &[0xFE];

#[derive(Clone, Default)]
pub struct Record {
    /// As a spreadsheet or an editor numbers it.
    pub number: u64,
    pub cells: ByteRecord,
    /// The place of a cell at which the row cannot be trusted, and why.
    pub fault: Option<(usize, String)>,
}

impl Record {
    /// Old Windows tools end a file with Ctrl-Z.
    pub fn is_blank(&self) -> bool {
        let is_nothing = |byte: &u8| byte.is_ascii_whitespace() || [0x1A, ABSENT[0]].contains(byte);
        self.fault.is_none() && self.cells.as_slice().iter().all(is_nothing)
    }
}

pub type Records<'a> = Box<dyn Iterator<Item = Result<Record>> + 'a>;

pub enum Grid {
    Text { text: Text, delimiter: u8 },
    Workbook(Spool),
    Json(Spool),
}

impl Grid {
    /// Also adds to `notices` what the user should know about how it is read.
    pub fn open(
        path: &Path,
        options: &ReadOptions<'_>,
        notices: &mut Vec<String>,
    ) -> Result<(Self, Header)> {
        let read_header =
            |record: &Record| Header::read(record, options.kind.layout(), options.mappings);
        let likeliest = |records: Records<'_>| {
            let records = records.map_while(Result::ok).filter(|record| !record.is_blank());
            let records =
                records.take(MAX_ROWS_ABOVE + 1).filter(|record| record.cells.len() <= MAX_COLUMNS);
            records.map(|record| read_header(&record)).max_by_key(Header::likelihood)
        };
        let mut file = unpack::open(path)?;
        let (grid, header) = match unpack::start_of(&mut file, 4)?.as_slice() {
            b"PK\x03\x04" => {
                let spool = workbook::read(file, options, notices)?;
                let header = likeliest(spool.records()?);
                (Self::Workbook(spool), header)
            }
            [0xD0, 0xCF, 0x11, 0xE0] => {
                bail!("it is an .xls workbook, or has a password; save it as .xlsx or CSV")
            }
            _ => match Text::open(file, options.encoding, notices)? {
                text if json::is_json(text.decoded()?)? => {
                    let (spool, keys) = json::read(&text, &options.kind.name())?;
                    (
                        Self::Json(spool),
                        Some(&keys).filter(|keys| !keys.is_blank()).map(read_header),
                    )
                }
                text => {
                    let mut readings = Vec::new();
                    for delimiter in DELIMITERS {
                        readings.extend(
                            likeliest(text.first_records(delimiter)?)
                                .map(|header| (delimiter, header)),
                        );
                    }
                    let best =
                        readings.into_iter().rev().max_by_key(|(_, header)| header.likelihood());
                    let (delimiter, header) = best.unzip();
                    (Self::Text { text, delimiter: delimiter.unwrap_or(DELIMITERS[0]) }, header)
                }
            },
        };
        let why = || format!("it is empty, or has no header of at most {MAX_COLUMNS} columns");
        Ok((grid, header.with_context(why)?))
    }

    /// From the top. One reading must end before the next begins.
    pub fn records(&self) -> Result<Records<'_>> {
        match self {
            Self::Text { text, delimiter } => text.records(*delimiter),
            Self::Workbook(spool) | Self::Json(spool) => spool.records(),
        }
    }

    pub fn encoding(&self) -> &'static Encoding {
        match self {
            Self::Text { text, .. } => text.encoding,
            Self::Workbook(_) | Self::Json(_) => encoding_rs::UTF_8,
        }
    }
}
