//! Groups a sheet's rows into the requests of an import.

mod dramas;
mod entry;

use std::iter::Peekable;

use anyhow::Result;
use matinee_domain::operations::import::{MAX_INTERACTION_ROWS, MAX_ROWS};
use serde_json::value::to_raw_value;

use self::entry::FULL_AT_BYTES;
pub use self::entry::{Batches, Entry};
use crate::{layouts::SheetKind, reader::Sheet};

/// Returns the sheet's rows in batches, each of which is one request.
pub fn of(sheet: &Sheet, kind: SheetKind) -> Result<Batches<'_>> {
    let groups = match kind {
        SheetKind::Dramas => dramas::group_by_drama(sheet)?,
        _ => one_group_per_row(sheet)?,
    };
    let max_rows = if kind == SheetKind::Interactions { MAX_INTERACTION_ROWS } else { MAX_ROWS };
    let mut groups = groups.peekable();
    Ok(Box::new(std::iter::from_fn(move || next_batch(&mut groups, max_rows).transpose())))
}

fn one_group_per_row(sheet: &Sheet) -> Result<Batches<'_>> {
    Ok(Box::new(sheet.rows()?.map(|row| {
        let entry = Entry::new(row?, |row| to_raw_value(&row.fields))?;
        Ok(vec![entry])
    })))
}

/// Joins groups until the batch is full. A group is never split, even if it is over `max_rows`.
fn next_batch(groups: &mut Peekable<Batches<'_>>, max_rows: usize) -> Result<Option<Vec<Entry>>> {
    let mut batch = Vec::new();
    let mut bytes = 0;
    loop {
        if let Some(Ok(group)) = groups.peek() {
            let fits = batch.len() + group.len() <= max_rows && bytes < FULL_AT_BYTES;
            if !fits && !batch.is_empty() {
                break;
            }
        }
        let Some(group) = groups.next().transpose()? else { break };
        bytes += group.iter().map(Entry::bytes).sum::<usize>();
        batch.extend(group);
    }
    if batch.is_empty() { Ok(None) } else { Ok(Some(batch)) }
}
