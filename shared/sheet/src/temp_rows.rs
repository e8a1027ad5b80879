//! Keeps the rows of a workbook or of JSON in a temporary file, so that they are parsed only once.

use std::{fs::File, io::Seek};

use anyhow::{Context, Result};

use crate::record::{Record, RecordFault, Records};

/// The file is CSV. The first field of each row is its number and its fault, as JSON.
pub struct TempRows(File);

pub struct TempRowsWriter(csv::Writer<File>);

impl TempRowsWriter {
    pub fn new() -> Result<Self> {
        let file = tempfile::tempfile().context("cannot make a temporary file")?;
        Ok(Self(csv::WriterBuilder::new().flexible(true).from_writer(file)))
    }

    pub fn push(
        &mut self,
        number: u64,
        cells: &[Vec<u8>],
        fault: Option<RecordFault>,
    ) -> Result<()> {
        self.0.write_field(serde_json::to_vec(&(number, fault))?)?;
        Ok(self.0.write_record(cells)?)
    }

    pub fn finish(self) -> Result<TempRows> {
        Ok(TempRows(self.0.into_inner()?))
    }
}

impl TempRows {
    pub fn records(&self) -> Result<Records<'_>> {
        (&self.0).rewind()?;
        let csv = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(&self.0);
        Ok(Box::new(csv.into_byte_records().map(|stored| {
            let stored = stored?;
            let (number, fault) = serde_json::from_slice(stored.get(0).unwrap_or_default())?;
            Ok(Record { number, cells: stored.iter().skip(1).collect(), fault })
        })))
    }
}
