//! Writes CSV files and workbooks that a spreadsheet opens correctly, and that import unchanged.

use std::io::Write;

use anyhow::{Context, Result};
use matinee_domain::Fields;
use rust_xlsxwriter::{Format, Workbook, Worksheet};
use serde_json::Value;

use crate::{
    cells,
    layout::{Column, Layout},
};

/// Without this mark, Excel reads UTF-8 as the local code page.
pub const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();
/// A spreadsheet keeps 15 digits of a number.
const FIRST_INEXACT: u64 = 1_000_000_000_000_000;

type Output = Box<dyn Write + Send>;

pub struct SheetWriter {
    columns: Vec<Column>,
    target: Target,
}

enum Target {
    Csv(Box<csv::Writer<Output>>),
    /// A workbook's cells have types, so a long id or a phone stays text.
    Workbook {
        book: Box<Workbook>,
        output: Output,
        rows: u32,
    },
}

impl SheetWriter {
    pub fn csv(mut output: Output, layout: &Layout) -> Result<Self> {
        output.write_all(BYTE_ORDER_MARK)?;
        Self::begin(Target::Csv(Box::new(csv::Writer::from_writer(output))), layout)
    }

    pub fn workbook(output: Output, layout: &Layout) -> Result<Self> {
        let mut book = Box::new(Workbook::new());
        book.add_worksheet_with_constant_memory()?.set_freeze_panes(1, 0)?;
        Self::begin(Target::Workbook { book, output, rows: 0 }, layout)
    }

    fn begin(target: Target, layout: &Layout) -> Result<Self> {
        let columns =
            Vec::from_iter(layout.columns.iter().filter(|column| column.is_exported).copied());
        let names =
            columns.iter().map(|column| (column.field.to_owned(), column.name.into())).collect();
        let mut writer = Self { columns, target };
        writer.write(&names)?;
        Ok(writer)
    }

    pub fn write(&mut self, fields: &Fields) -> Result<()> {
        let values =
            self.columns.iter().map(|column| fields.get(column.field).unwrap_or(&Value::Null));
        match &mut self.target {
            Target::Csv(csv) => csv.write_record(values.map(|value| match value {
                Value::Number(number) => number.to_string(),
                _ => cells::escape(cells::write(value)),
            }))?,
            Target::Workbook { book, rows, .. } => {
                let sheet = book.worksheet_from_index(0)?;
                let as_text = Format::new().set_num_format("@");
                for (column, value) in (0..).zip(values) {
                    write_cell(sheet, *rows, column, value, &as_text).with_context(|| {
                        format!("row {} does not fit a workbook; export CSV instead", *rows + 1)
                    })?;
                }
                *rows += 1;
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        match self.target {
            Target::Csv(mut csv) => Ok(csv.flush()?),
            Target::Workbook { mut book, mut output, .. } => {
                Ok(output.write_all(&book.save_to_buffer()?)?)
            }
        }
    }
}

fn write_cell(
    sheet: &mut Worksheet,
    row: u32,
    column: u16,
    value: &Value,
    as_text: &Format,
) -> Result<()> {
    if let Some(number) = value.as_i64()
        && number.unsigned_abs() < FIRST_INEXACT
    {
        sheet.write_number(row, column, number as f64)?;
        return Ok(());
    }
    let mut text = cells::write(value);
    // A cell of text is never run as a formula, so only text that the reader would change is escaped.
    if cells::is_misread(&text) {
        text = cells::escape(text);
    }
    if !text.is_empty() {
        sheet.write_string_with_format(row, column, text, as_text)?;
    }
    Ok(())
}
