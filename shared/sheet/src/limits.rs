//! The limits on what a file may hold.

const KB: usize = 1024;
const MB: usize = 1024 * KB;

/// A row with a larger cell is refused, and the other rows are read.
pub const MAX_CELL_BYTES: usize = 256 * KB;
/// A larger row is refused, and the other rows are read.
pub const MAX_ROW_BYTES: usize = 512 * KB;
/// The whole file is refused if a row has not ended after this many bytes.
pub const MAX_UNENDED_ROW_BYTES: usize = 16 * MB;
pub const MAX_COLUMNS: usize = 1_000;
pub const MAX_UNPACKED_BYTES: u64 = 2_048 * MB as u64;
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
