//! Grouping rows into requests.

mod dramas;

use anyhow::Result;
use matinee_domain::operations::import::{MAX_BODY_BYTES, MAX_INTERACTION_ROWS, MAX_ROWS};
use serde_json::value::{RawValue, to_raw_value};

use crate::{Kind, Row, Sheet};

/// The reader bounds a row well below the rest.
const FULL_AT_BYTES: usize = MAX_BODY_BYTES / 4;

pub struct Entry {
    pub row: Row,
    /// `None` for a row that is faulty or redundant.
    pub request: Option<Box<RawValue>>,
}

impl Entry {
    fn new(
        row: Row,
        request: impl FnOnce(&Row) -> serde_json::Result<Box<RawValue>>,
    ) -> Result<Self> {
        let request = (row.is_valid() && !row.is_redundant).then(|| request(&row)).transpose()?;
        Ok(Self { row, request })
    }

    fn bytes(&self) -> usize {
        self.request.as_ref().map_or(0, |request| request.get().len())
    }
}

/// Entries that go in one request.
pub type Parcels<'a> = Box<dyn Iterator<Item = Result<Vec<Entry>>> + 'a>;

pub fn of(sheet: &Sheet, kind: Kind) -> Result<Parcels<'_>> {
    let parcels: Parcels<'_> = match kind {
        Kind::Dramas => dramas::parcels(sheet)?,
        _ => Box::new(
            sheet.rows()?.map(|row| Ok(vec![Entry::new(row?, |row| to_raw_value(&row.fields))?])),
        ),
    };
    let max_rows = if kind == Kind::Interactions { MAX_INTERACTION_ROWS } else { MAX_ROWS };
    let mut parcels = parcels.peekable();
    let mut next = move || {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        loop {
            let fits = |parcel: &Result<Vec<_>>| {
                batch.len() + parcel.as_ref().map_or(0, Vec::len) <= max_rows
                    && bytes < FULL_AT_BYTES
            };
            let Some(parcel) =
                parcels.next_if(|parcel| batch.is_empty() || fits(parcel)).transpose()?
            else {
                return Ok((!batch.is_empty()).then_some(batch));
            };
            bytes += parcel.iter().map(Entry::bytes).sum::<usize>();
            batch.extend(parcel);
        }
    };
    Ok(Box::new(std::iter::from_fn(move || next().transpose())))
}
