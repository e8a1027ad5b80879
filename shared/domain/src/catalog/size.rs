//! Keeps a document within what one stored item holds. Its fields may each be within their limits,
//! and still be too large together.

use serde::Serialize;

use crate::Invalid;

/// Refuses an edit that makes a document grow past `max_bytes`. One that is already larger can
/// still be changed in any way that does not add to it.
pub(super) fn check_size(
    field: &str,
    before: &impl Serialize,
    after: &impl Serialize,
    max_bytes: usize,
) -> Result<(), Invalid> {
    let bytes = json_len(after);
    if bytes <= max_bytes || bytes <= json_len(before) {
        return Ok(());
    }
    let why = format!("the fields come to {bytes} bytes together, and the limit is {max_bytes}");
    Err(Invalid::field(field, why))
}

fn json_len(document: &impl Serialize) -> usize {
    serde_json::to_vec(document).map_or(0, |json| json.len())
}
