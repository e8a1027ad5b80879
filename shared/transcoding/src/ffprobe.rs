//! What ffprobe reports about a file.

use matinee_domain::publishing::PictureSize;
use serde::Deserialize;

/// These arguments make ffprobe print the times of every packet.
pub const PACKET_ARGUMENTS: &str =
    "-of csv=p=0 -show_entries packet=stream_index,pts_time,dts_time,duration_time";

#[derive(Deserialize)]
pub struct ProbeResult {
    streams: Vec<ProbedStream>,
    format: ProbedFormat,
}

#[derive(Deserialize)]
struct ProbedFormat {
    duration: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ProbedStream {
    pub index: u32,
    codec_type: String,
    codec_name: Option<String>,
    width: u32,
    height: u32,
    sample_aspect_ratio: String,
    color_transfer: String,
    field_order: String,
    duration: String,
    disposition: serde_json::Value,
    side_data_list: Vec<serde_json::Value>,
}

impl ProbeResult {
    /// The first video stream. An album's cover is a video stream too, and is skipped.
    pub fn video(&self) -> Option<&ProbedStream> {
        self.streams
            .iter()
            .find(|stream| stream.is("video") && stream.disposition["attached_pic"] != 1)
    }

    /// The sound track that is marked as the default, or else the first.
    pub fn audio(&self) -> Option<&ProbedStream> {
        let tracks = || self.streams.iter().filter(|stream| stream.is("audio"));
        tracks().find(|track| track.disposition["default"] == 1).or(tracks().next())
    }

    /// The length that the file states, or 0 if it states none.
    pub fn duration_ms(&self) -> u64 {
        let seconds = self.format.duration.as_deref().and_then(|text| text.parse::<f64>().ok());
        (seconds.unwrap_or(0.0) * 1_000.0) as u64
    }
}

impl ProbedStream {
    fn is(&self, codec_type: &str) -> bool {
        self.codec_type == codec_type && self.codec_name.is_some()
    }

    pub fn pixel_count(&self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    pub fn duration_seconds(&self) -> Option<f64> {
        self.duration.parse().ok()
    }

    pub fn displayed_size(&self) -> PictureSize {
        let rotation = self.side_data_list.iter().find_map(|data| data["rotation"].as_i64());
        let stored = PictureSize { width: self.width, height: self.height };
        stored.displayed(self.pixel_ratio().unwrap_or((1, 1)), rotation.unwrap_or(0))
    }

    fn pixel_ratio(&self) -> Option<(u32, u32)> {
        let (width, height) = self.sample_aspect_ratio.split_once(':')?;
        Some((width.parse().ok()?, height.parse().ok()?))
    }

    pub fn is_interlaced(&self) -> bool {
        matches!(self.field_order.as_str(), "tt" | "bb" | "tb" | "bt")
    }

    /// The time in seconds at which the stream's last packet ends. `packets` is what ffprobe prints
    /// for [`PACKET_ARGUMENTS`]. Many files state no length for a stream, or a wrong one.
    pub fn end_seconds(&self, packets: &str) -> f64 {
        let index = self.index.to_string();
        let mut end: f64 = 0.0;
        for line in packets.lines() {
            let fields = Vec::from_iter(line.split(','));
            let [stream, shown_at, decoded_at, duration, ..] = fields[..] else { continue };
            if stream == index {
                let start = shown_at.parse::<f64>().or(decoded_at.parse()).unwrap_or(0.0);
                end = end.max(start + duration.parse().unwrap_or(0.0));
            }
        }
        end
    }

    pub fn is_hdr(&self) -> bool {
        matches!(self.color_transfer.as_str(), "arib-std-b67" | "smpte2084")
    }
}
