//! Keeps an ambiguous cell ambiguous in the file of refused rows.

/// This is written before an ambiguous cell in the file of refused rows. That file lacks the other
/// rows that made the cell ambiguous, so without the mark the cell would be guessed at.
pub const AMBIGUOUS_MARK: char = '?';
