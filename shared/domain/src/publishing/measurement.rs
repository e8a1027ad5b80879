//! Measures a rendition from its segments, so that a master playlist can describe it truly.

use crate::catalog::video::RenditionMeasurement;

const PACKET_BYTES: usize = 188;
const START_CODE: [u8; 3] = [0, 0, 1];
const FIRST_VIDEO_STREAM: u8 = 0xE0;
const SEQUENCE_PARAMETER_SET: u8 = 7;

#[derive(Clone, Copy)]
pub struct SegmentSize {
    pub bytes: u64,
    pub seconds: f64,
}

impl RenditionMeasurement {
    /// `head` is the start of the first segment. Returns `None` if the segments have no length.
    pub fn of(segments: &[SegmentSize], target_seconds: f64, head: &[u8]) -> Option<Self> {
        let bytes = segments.iter().map(|segment| segment.bytes).sum();
        let seconds = segments.iter().map(|segment| segment.seconds).sum();
        if seconds <= 0.0 {
            return None;
        }
        let average_bitrate = bitrate(bytes, seconds);
        Some(Self {
            peak_bitrate: peak_bitrate(segments, target_seconds).max(average_bitrate),
            average_bitrate,
            video_codec: video_codec(head),
        })
    }
}

fn bitrate(bytes: u64, seconds: f64) -> u64 {
    (bytes as f64 * 8.0 / seconds).ceil() as u64
}

/// RFC 8216 defines the peak over every run of segments that lasts from half to one and a half times
/// the target. So a last segment of a single key frame does not count alone.
fn peak_bitrate(segments: &[SegmentSize], target_seconds: f64) -> u64 {
    let mut peak = 0;
    for first in 0..segments.len() {
        let mut bytes = 0;
        let mut seconds = 0.0;
        for segment in &segments[first..] {
            bytes += segment.bytes;
            seconds += segment.seconds;
            if seconds > 1.5 * target_seconds {
                break;
            }
            if seconds > 0.0 && seconds >= 0.5 * target_seconds {
                peak = peak.max(bitrate(bytes, seconds));
            }
        }
    }
    peak
}

/// Finds H.264's profile, constraints and level at the start of an MPEG-TS file.
fn video_codec(head: &[u8]) -> Option<String> {
    for window in video_payload(head).windows(7) {
        if let [0, 0, 1, header, profile, constraints, level] = *window
            && header & 0x9F == SEQUENCE_PARAMETER_SET
        {
            return Some(format!("avc1.{profile:02x}{constraints:02x}{level:02x}"));
        }
    }
    None
}

/// Joins the payloads of the packets that carry the picture.
fn video_payload(head: &[u8]) -> Vec<u8> {
    let mut video_id = None;
    let mut joined = Vec::new();
    for packet in head.chunks_exact(PACKET_BYTES) {
        let id = [packet[1] & 0x1F, packet[2]];
        let has_adaptation_field = packet[3] & 0x20 != 0;
        let start = if has_adaptation_field { 5 + usize::from(packet[4]) } else { 4 };
        let payload = packet.get(start..).unwrap_or_default();
        if payload.starts_with(&START_CODE) && payload.get(3) == Some(&FIRST_VIDEO_STREAM) {
            video_id = Some(id);
        }
        if video_id == Some(id) {
            joined.extend_from_slice(payload);
        }
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_last_segment_counts_only_with_the_one_before_it() {
        let segments = [(4_000, 2.0), (1_000, 2.0), (2_000, 0.125)]
            .map(|(bytes, seconds)| SegmentSize { bytes, seconds });
        let measured = RenditionMeasurement::of(&segments, 2.0, b"no picture").unwrap();
        assert_eq!((measured.peak_bitrate, measured.average_bitrate), (16_000, 13_576));
        assert_eq!(measured.video_codec, None);
        assert_eq!(RenditionMeasurement::of(&[], 2.0, &[]), None);
    }
}
