//! A row, together with what is sent to the API for it.

use anyhow::Result;
use matinee_domain::operations::import::MAX_BODY_BYTES;
use serde_json::value::RawValue;

use crate::reader::Row;

/// A batch takes no more rows once it is this large. The reader limits a row to much less than the
/// room that then remains in a request.
pub const FULL_AT_BYTES: usize = MAX_BODY_BYTES / 4;

pub struct Entry {
    pub row: Row,
    /// It is `None` for a row that is faulty or redundant, and so is not sent.
    pub request: Option<Box<RawValue>>,
}

/// Each item holds entries that must go in the same request.
pub type Batches<'a> = Box<dyn Iterator<Item = Result<Vec<Entry>>> + 'a>;

impl Entry {
    pub(super) fn new(
        row: Row,
        make_request: impl FnOnce(&Row) -> serde_json::Result<Box<RawValue>>,
    ) -> Result<Self> {
        if !row.is_valid() || row.is_redundant {
            return Ok(Self { row, request: None });
        }
        let request = make_request(&row)?;
        Ok(Self { row, request: Some(request) })
    }

    pub(super) fn bytes(&self) -> usize {
        self.request.as_ref().map_or(0, |request| request.get().len())
    }
}
