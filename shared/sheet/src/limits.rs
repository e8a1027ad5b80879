//! The limits on what a file may hold. Each is checked while the file is read, because a small archive
//! can unpack to any amount.

use std::fmt;

use anyhow::{Result, ensure};

const KB: usize = 1024;
const MB: usize = 1024 * KB;

/// A row with a larger cell is refused, and the other rows are read.
pub const MAX_CELL_BYTES: usize = 256 * KB;
/// A larger row is refused, and the other rows are read.
pub const MAX_ROW_BYTES: usize = 512 * KB;
/// The whole file is refused if a row has not ended after this many bytes.
pub const MAX_UNENDED_ROW_BYTES: usize = 16 * MB;
pub const MAX_COLUMNS: usize = 1_000;
const MAX_UNPACKED_BYTES: u64 = 2_048 * MB as u64;
/// Real data packs to a tenth or a fiftieth of its size, so this ratio stops a decompression bomb early.
pub const MAX_PACKING_RATIO: u64 = 400;
/// A file that unpacks to at most this size may have any ratio.
pub const ANY_RATIO_UP_TO_BYTES: u64 = 32 * MB as u64;

pub fn unended_row_message() -> String {
    format!(
        "a row runs on for over {} MB, and the limit is {} KB; is a quote left open?",
        MAX_UNENDED_ROW_BYTES / MB,
        MAX_ROW_BYTES / KB
    )
}

/// The limits that depend on who reads the file.
#[derive(Clone, Copy)]
pub struct SizeLimits {
    pub max_rows: u64,
    pub max_unpacked_bytes: u64,
}

impl Default for SizeLimits {
    fn default() -> Self {
        Self { max_rows: u64::MAX, max_unpacked_bytes: MAX_UNPACKED_BYTES }
    }
}

/// The error for a file with more than [`SizeLimits::max_rows`].
#[derive(Debug)]
pub struct TooManyRows;

impl fmt::Display for TooManyRows {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("it has too many rows")
    }
}

impl std::error::Error for TooManyRows {}

/// Counts rows as they are read, and stops a file that is little but blank ones.
pub struct BlankRowCounter {
    /// How many more blank rows may come. Each filled row allows two, for a file with doubled line ends.
    allowed: u64,
    limit: u64,
}

impl BlankRowCounter {
    /// A spreadsheet may save every row that it has room for.
    pub fn for_csv() -> Self {
        Self::with_limit(1_048_576)
    }

    pub fn for_json() -> Self {
        Self::with_limit(10_000)
    }

    fn with_limit(limit: u64) -> Self {
        Self { allowed: limit, limit }
    }

    pub fn count(&mut self, is_blank: bool) -> Result<()> {
        if is_blank {
            ensure!(self.allowed > 0, "it has over {} blank rows; delete them", self.limit);
            self.allowed -= 1;
        } else {
            self.allowed += 2;
        }
        Ok(())
    }
}
