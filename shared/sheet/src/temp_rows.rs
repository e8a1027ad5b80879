//! The rows of a workbook or of JSON in a temporary file, so that they are parsed only once.

use std::{fs::File, io::Seek};

use anyhow::{Context, Result};

use super::grid::{Record, Records};

pub struct Spool(File);

pub struct SpoolWriter(csv::Writer<File>);

impl SpoolWriter {
    pub fn new() -> Result<Self> {
        let file = tempfile::tempfile().context("cannot make a temporary file")?;
        Ok(Self(csv::WriterBuilder::new().flexible(true).from_writer(file)))
    }

    pub fn push(
        &mut self,
        number: u64,
        cells: &[Vec<u8>],
        fault: Option<(usize, String)>,
    ) -> Result<()> {
        self.0.write_field(serde_json::to_vec(&(number, fault))?)?;
        Ok(self.0.write_record(cells)?)
    }

    pub fn finish(self) -> Result<Spool> {
        Ok(Spool(self.0.into_inner()?))
    }
}

impl Spool {
    pub fn records(&self) -> Result<Records<'_>> {
        (&self.0).rewind()?;
        let csv = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(&self.0);
        Ok(Box::new(csv.into_byte_records().map(|spooled| {
            let spooled = spooled?;
            let (number, fault) = serde_json::from_slice(spooled.get(0).unwrap_or_default())?;
            Ok(Record { number, cells: spooled.iter().skip(1).collect(), fault })
        })))
    }
}
