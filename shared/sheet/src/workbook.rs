//! One sheet of an xlsx workbook, with each cell as the text that says exactly what it holds.

use std::{
    fs::File,
    io::{self, BufReader, Seek},
};

use anyhow::{Context, Result, bail};
use calamine::{DataRef, Dimensions, Reader, SheetType, SheetVisible, Xlsx};

use super::{
    ReadOptions,
    header::is_same_name,
    limits::MAX_COLUMNS,
    temp_rows::{Spool, SpoolWriter},
    unpack::Allowance,
};

const NOT_XLSX: &str =
    "it is an archive, but not an xlsx workbook; unpack it, or save the sheet as CSV";
/// A spreadsheet keeps 15 digits of a number.
const FIRST_INEXACT: f64 = 1e15;

type Book = Xlsx<BufReader<File>>;

pub fn read(mut file: File, options: &ReadOptions<'_>, notices: &mut Vec<String>) -> Result<Spool> {
    check_size(&mut file)?;
    let mut book = Book::new(BufReader::new(file)).context(NOT_XLSX)?;
    let name = choose_sheet(&mut book, options, notices)?;
    let mut merged = Merged::new(book.merge_cells_by_sheet_name(&name)?);
    let (mut cells, mut spool) = (book.worksheet_cells_reader(&name)?, SpoolWriter::new()?);
    let (mut row, mut texts, mut fault) = (0, Vec::new(), None);
    loop {
        let cell = cells
            .next_cell_with_formula()
            .with_context(|| format!("its sheet is damaged after row {row}"))?;
        if cell.as_ref().is_none_or(|cell| cell.pos.0 != row) && !texts.is_empty() {
            merged.fill_down(row, &mut texts);
            spool.push(u64::from(row) + 1, &texts, fault.take())?;
            texts.clear();
        }
        let Some(cell) = cell else { return spool.finish() };
        let (place, text) = (cell.pos.1 as usize, text_of(&cell.value));
        row = cell.pos.0;
        let uncomputed = cell.formula.filter(|_| cell.value == DataRef::Empty);
        if uncomputed.is_some() {
            fault = Some((
                place,
                "its formula has no value yet; open the workbook and save it".to_owned(),
            ));
        }
        let text = uncomputed.map_or(text, |_| "#N/A".to_owned());
        if text.is_empty() {
            continue;
        }
        if place >= MAX_COLUMNS {
            bail!("row {} has a cell beyond the limit of {MAX_COLUMNS} columns", row + 1);
        }
        *cell_at(&mut texts, place) = text.into_bytes();
    }
}

fn cell_at(texts: &mut Vec<Vec<u8>>, place: usize) -> &mut Vec<u8> {
    texts.resize(texts.len().max(place + 1), Vec::new());
    &mut texts[place]
}

/// By what the archive declares, which is quick, and then by what it holds.
fn check_size(file: &mut File) -> Result<()> {
    let mut allowance = Allowance::for_packed(file.metadata()?.len());
    let mut archive = zip::ZipArchive::new(BufReader::new(&*file)).context(NOT_XLSX)?;
    allowance.admit(
        archive.decompressed_size().map_or(0, |bytes| bytes.try_into().unwrap_or(u64::MAX)),
    )?;
    for index in 0..archive.len() {
        allowance.copy(archive.by_index(index).context(NOT_XLSX)?, &mut io::sink())?;
    }
    Ok(file.rewind()?)
}

/// The one that was asked for, the only one with anything in it, or the one named after the kind.
fn choose_sheet(
    book: &mut Book,
    options: &ReadOptions<'_>,
    notices: &mut Vec<String>,
) -> Result<String> {
    let (all, mut filled) = (book.sheets_metadata().to_vec(), Vec::new());
    if let Some(asked) = options.sheet {
        let names = Vec::from_iter(all.iter().map(|sheet| sheet.name.clone()));
        let found = names.iter().find(|name| *name == asked).cloned();
        return found.with_context(|| {
            format!("--sheet names `{asked}`, and its sheets are {}", names.join(", "))
        });
    }
    for sheet in all
        .into_iter()
        .filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible)
    {
        let mut cells = book.worksheet_cells_reader(&sheet.name)?;
        if std::iter::from_fn(|| cells.next_cell().ok()?)
            .any(|cell| *cell.get_value() != DataRef::Empty)
        {
            filled.push(sheet.name);
        }
    }
    match (filled.as_slice(), filled.iter().find(|name| is_same_name(name, &options.kind.name()))) {
        ([], _) => bail!("it is empty"),
        ([only], _) => Ok(only.clone()),
        (_, Some(named)) => {
            notices.push(format!("Only the sheet `{named}` is read. Use --sheet for another."));
            Ok(named.clone())
        }
        _ => bail!("it has the sheets {}; name one with --sheet", filled.join(", ")),
    }
}

fn text_of(value: &DataRef<'_>) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) if number.abs() >= FIRST_INEXACT => format!("{number:.14E}"),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(flag) => flag.to_string(),
        // Without a date it would pass for a small number.
        DataRef::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            format!("{} days", time.as_f64())
        }
        DataRef::DateTime(time) => match time.as_datetime() {
            // A workbook stores a date as its midnight, which as an end would lose the day.
            Some(local) if local.time() == chrono::NaiveTime::MIN => local.date().to_string(),
            Some(local) => local.to_string(),
            None => time.as_f64().to_string(),
        },
        DataRef::Error(error) => error.to_string(),
    }
}

/// A cell that is merged down a column is stored in its first row, and is seen in all of them.
struct Merged {
    /// The last to begin comes first.
    coming: Vec<Dimensions>,
    open: Vec<(Dimensions, Vec<u8>)>,
}

impl Merged {
    fn new(mut regions: Vec<Dimensions>) -> Self {
        regions.retain(|region| {
            region.start.0 < region.end.0 && (region.start.1 as usize) < MAX_COLUMNS
        });
        regions.sort_by_key(|region| std::cmp::Reverse(region.start));
        Self { coming: regions, open: Vec::new() }
    }

    fn fill_down(&mut self, row: u32, texts: &mut Vec<Vec<u8>>) {
        while let Some(region) = self.coming.pop_if(|region| region.start.0 <= row) {
            let text = texts.get(region.start.1 as usize).filter(|_| region.start.0 == row);
            self.open.push((region, text.cloned().unwrap_or_default()));
        }
        self.open.retain(|(region, _)| region.end.0 >= row);
        for (region, text) in &self.open {
            cell_at(texts, region.start.1 as usize).clone_from(text);
        }
    }
}
