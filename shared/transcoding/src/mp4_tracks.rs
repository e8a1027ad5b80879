//! Finds an MP4's default sound track, which MediaConvert's probe does not report.

use matinee_store::{
    Read, Result,
    files::{Files, folder},
};

const MAX_HEADER_BYTES: u64 = 16;
/// The index is among the first few boxes of any real file.
const MAX_BOXES_READ: usize = 16;
const MAX_INDEX_BYTES: u64 = 64 * 1024 * 1024;

struct BoxHeader {
    kind: [u8; 4],
    header_len: u64,
    /// The length of the whole box.
    len: u64,
}

impl BoxHeader {
    fn parse(bytes: &[u8]) -> Option<Self> {
        let kind = bytes.get(4..8)?.try_into().ok()?;
        let (header_len, len) = match u32::from_be_bytes(bytes.get(..4)?.try_into().ok()?) {
            1 => (16, u64::from_be_bytes(bytes.get(8..16)?.try_into().ok()?)),
            len => (8, u64::from(len)),
        };
        if len < header_len {
            return None;
        }
        Some(Self { kind, header_len, len })
    }
}

/// Returns the number, from 1 and among the sound tracks, of the first that is marked to be played.
pub async fn default_sound_track(
    uploads: &Files<folder::Uploads, Read>,
    key: &str,
) -> Result<Option<usize>> {
    let mut offset: u64 = 0;
    for _ in 0..MAX_BOXES_READ {
        let bytes = uploads.part(key, offset, MAX_HEADER_BYTES).await?.unwrap_or_default();
        let Some(header) = BoxHeader::parse(&bytes) else { return Ok(None) };
        if &header.kind == b"moov" && header.len <= MAX_INDEX_BYTES {
            let index = uploads.part(key, offset, header.len).await?.unwrap_or_default();
            return Ok(first_enabled_sound_track(&index));
        }
        offset = offset.saturating_add(header.len);
    }
    Ok(None)
}

fn first_enabled_sound_track(index: &[u8]) -> Option<usize> {
    let mut tracks = children(child(index, b"moov")?, b"trak");
    tracks.retain(|track| is_sound(track));
    Some(tracks.iter().position(|track| is_enabled(track))? + 1)
}

fn is_sound(track: &[u8]) -> bool {
    let handler = child(track, b"mdia").and_then(|media| child(media, b"hdlr"));
    handler.and_then(|handler| handler.get(8..12)) == Some(b"soun".as_slice())
}

fn is_enabled(track: &[u8]) -> bool {
    let flags = child(track, b"tkhd").and_then(|header| header.get(3));
    flags.is_some_and(|flags| flags & 1 == 1)
}

fn child<'a>(boxes: &'a [u8], kind: &[u8; 4]) -> Option<&'a [u8]> {
    children(boxes, kind).first().copied()
}

/// Returns the contents of each box of this kind.
fn children<'a>(mut boxes: &'a [u8], kind: &[u8; 4]) -> Vec<&'a [u8]> {
    let mut found = Vec::new();
    while let Some(header) = BoxHeader::parse(boxes)
        && let Some((whole, rest)) = boxes.split_at_checked(header.len as usize)
    {
        if &header.kind == kind {
            found.push(&whole[header.header_len as usize..]);
        }
        boxes = rest;
    }
    found
}
