//! The frames that a transcoder captures, one of which becomes the cover.

/// The frames' files are named `frame.0000000.jpg` and so on, as MediaConvert numbers them.
pub const FRAME_NAME: &str = "frame";
pub const FRAME_COUNT: u64 = 12;
const MAX_SPAN_MS: u64 = 24_000;

/// The frames are spread over this much of the video's start. A length of 0 is an unknown one.
pub fn span_ms(duration_ms: u64) -> u64 {
    if duration_ms == 0 { MAX_SPAN_MS } else { duration_ms.min(MAX_SPAN_MS) }
}

pub fn frame_files() -> impl Iterator<Item = String> {
    (0..FRAME_COUNT).map(|number| format!("{FRAME_NAME}.{number:07}.jpg"))
}
