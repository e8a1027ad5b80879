//! Builds ffmpeg's command line.
//!
//! It holds only constants and numbers. ffmpeg reads one file, under a name that we chose, in the one
//! format that the file's first bytes showed. So a playlist disguised as a video opens no other file.

use matinee_domain::{
    catalog::video::{AUDIO_BITRATE, FIRST_TIMESTAMP_SECONDS, Rendition, SEGMENT_SECONDS},
    publishing::{FileType, RenditionLadder, TranscodeError},
};

use crate::{
    cover_frames::{FRAME_COUNT, FRAME_NAME, span_ms},
    ffprobe::ProbedStream,
};

pub const INPUT_FILE: &str = "input";
const MAX_FRAME_RATE: u32 = 60;
/// These filters convert HDR to SDR.
const TONE_MAP: &str = "zscale=t=linear:npl=100,format=gbrpf32le,zscale=p=bt709,tonemap=hable:desat=0,zscale=t=bt709:m=bt709:r=tv";
/// This filter crops the middle of the picture to 9:16.
const CROP_TO_PORTRAIT: &str =
    "crop='max(1,min(iw,ih*9/16/sar))':'max(1,min(ih,iw*sar*16/9))':exact=1";

/// How the picture is treated before it is scaled.
pub struct PicturePlan {
    pub tone_maps: bool,
    /// For how long the last frame is held, because the sound goes on.
    pub hold_ms: u64,
    /// The length of the picture with that hold.
    pub duration_ms: u64,
}

pub fn input_arguments(file_type: FileType) -> Result<String, TranscodeError> {
    let demuxer = match file_type {
        FileType::Mp4 => "mov",
        FileType::Matroska => "matroska",
        FileType::Avi => "avi",
        FileType::Asf => "asf",
        FileType::MpegTs => "mpegts",
        FileType::MpegPs => "mpeg",
        _ => return Err(TranscodeError::damaged()),
    };
    Ok(format!("-protocol_whitelist file -f {demuxer} -i {INPUT_FILE}"))
}

/// Splits the picture into one branch for each rendition, and one for the cover. ffmpeg has already
/// turned the picture upright.
pub fn filter_graph(ladder: &RenditionLadder, video: &ProbedStream, plan: &PicturePlan) -> String {
    let scale = |size: &Rendition| format!("scale={}:{},setsar=1", size.width, size.height);
    let mut branches = Vec::new();
    for rendition in &ladder.renditions {
        branches.push((rendition.name.as_str(), scale(rendition)));
    }
    if let Some(feed) = &ladder.feed {
        branches.push((feed.name.as_str(), format!("{CROP_TO_PORTRAIT},{}", scale(feed))));
    }
    if let Some(size) = ladder.cover() {
        let rate = format!("{}/{}", FRAME_COUNT * 1_000, span_ms(plan.duration_ms));
        branches.push(("cover", format!("fps={rate}:eof_action=pass,{}", scale(size))));
    }

    let mut graph = format!("[0:{}]", video.index);
    if video.is_interlaced() {
        graph += "yadif,";
    }
    if plan.tone_maps {
        graph += &format!("{TONE_MAP},");
    }
    if plan.hold_ms > 0 {
        graph += &format!("tpad=stop_mode=clone:stop_duration={}ms,", plan.hold_ms);
    }
    graph += &format!("format=yuv420p,split={}", branches.len());
    for (name, _) in &branches {
        graph += &format!("[in{name}]");
    }
    for (name, filters) in &branches {
        graph += &format!(";[in{name}]{filters}[out{name}]");
    }
    graph
}

pub fn output_arguments(
    ladder: &RenditionLadder,
    video: &ProbedStream,
    audio: Option<&ProbedStream>,
) -> String {
    let audio = match audio {
        Some(audio) => {
            format!("-map 0:{} -c:a aac -b:a {AUDIO_BITRATE} -ac 2 -ar 48000", audio.index)
        }
        None => String::new(),
    };
    let colour = if video.is_hdr() {
        "-color_primaries bt709 -color_trc bt709 -colorspace bt709"
    } else {
        ""
    };
    let mut arguments = String::new();
    for rendition in ladder.all() {
        let Rendition { name, bitrate, .. } = rendition;
        let playlist = rendition.playlist_file();
        // No metadata is copied, because a phone records where the video was taken.
        arguments += &format!(
            "-map [out{name}] {audio} -map_metadata -1 -c:v libx264 -preset veryfast -crf 23 {colour} \
             -maxrate {bitrate} -bufsize {bitrate} -fpsmax {MAX_FRAME_RATE} -sc_threshold 0 \
             -force_key_frames expr:gte(t,n_forced*{SEGMENT_SECONDS}) -muxdelay 0 \
             -output_ts_offset {FIRST_TIMESTAMP_SECONDS} -f hls -hls_time {SEGMENT_SECONDS} \
             -hls_playlist_type vod -hls_segment_filename hls-{name}_%05d.ts {playlist} "
        );
    }
    format!(
        "{arguments}-map [outcover] -frames:v {FRAME_COUNT} -q:v 3 -start_number 0 {FRAME_NAME}.%07d.jpg"
    )
}
