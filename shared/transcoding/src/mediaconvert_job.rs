//! Builds the `settings` of a MediaConvert job.

use matinee_domain::{
    catalog::video::{AUDIO_BITRATE, FIRST_TIMESTAMP_SECONDS, Rendition, SEGMENT_SECONDS},
    publishing::TranscodeOutput,
};
use serde_json::{Value, json};

use crate::cover_frames::{FRAME_COUNT, FRAME_NAME, span_ms};

/// Frames are captured no faster than a video has them.
const MIN_SPAN_MS: u64 = 1_000;

/// What a job should make of a file, and what it must know of the file to do so.
pub struct JobPlan {
    pub output: TranscodeOutput,
    pub(crate) duration_ms: u64,
    /// The clockwise turn that makes the picture upright.
    pub(crate) rotation_degrees: i64,
    pub(crate) is_interlaced: bool,
    /// The sound track to use, counted from 1. Without it, MediaConvert uses the first.
    pub(crate) sound_track: Option<usize>,
}

/// `input_url` is the video file in S3, and `folder_url` is the folder that the job writes to.
pub fn job_settings(input_url: &str, folder_url: &str, plan: &JobPlan) -> Value {
    let ladder = &plan.output.ladder;
    let mut streams = Vec::new();
    for rendition in ladder.all() {
        let is_cropped = ladder.feed.as_ref() == Some(rendition);
        streams.push(stream_output(rendition, is_cropped, plan));
    }
    let hls = json!({
        "outputGroupSettings": {
            "type": "HLS_GROUP_SETTINGS",
            "hlsGroupSettings": {
                "destination": format!("{folder_url}/hls"),
                "segmentLength": SEGMENT_SECONDS,
                "minSegmentLength": 0,
                "manifestDurationFormat": "FLOATING_POINT",
            },
        },
        "outputs": streams,
    });
    // MediaConvert adds a dot, the frame's number and the extension to this name.
    let cover = json!({
        "outputGroupSettings": {
            "type": "FILE_GROUP_SETTINGS",
            "fileGroupSettings": {"destination": format!("{folder_url}/{FRAME_NAME}")},
        },
        "outputs": Vec::from_iter(ladder.cover().map(|size| cover_output(size, plan))),
    });
    json!({"inputs": [input(input_url, plan)], "outputGroups": [hls, cover]})
}

fn input(url: &str, plan: &JobPlan) -> Value {
    // `AUTO` reads the rotation only of MP4 and MOV, so the angle that the probe found is named.
    let rotate = match plan.rotation_degrees.rem_euclid(360) {
        90 => "DEGREES_90",
        180 => "DEGREES_180",
        270 => "DEGREES_270",
        _ => "DEGREE_0",
    };
    let mut input = json!({
        "fileInput": url,
        "timecodeSource": "ZEROBASED",
        // MediaConvert cannot hold the last frame while the sound goes on, but it can show black.
        "videoSelector": {"rotate": rotate, "padVideo": "BLACK"},
    });
    if plan.output.has_audio {
        let mut selector = json!({"defaultSelection": "DEFAULT"});
        if let Some(track) = plan.sound_track {
            selector["selectorType"] = json!("TRACK");
            selector["tracks"] = json!([track]);
        }
        input["audioSelectors"] = json!({"Audio Selector 1": selector});
    }
    input
}

fn video_description(size: &Rendition, is_cropped: bool, plan: &JobPlan, codec: Value) -> Value {
    let mut preprocessors = json!({"colorCorrector": {"colorSpaceConversion": "FORCE_709"}});
    if plan.is_interlaced {
        preprocessors["deinterlacer"] = json!({"mode": "DEINTERLACE"});
    }
    json!({
        "width": size.width,
        "height": size.height,
        "scalingBehavior": if is_cropped { "FILL" } else { "STRETCH_TO_OUTPUT" },
        "videoPreprocessors": preprocessors,
        "codecSettings": codec,
    })
}

fn stream_output(rendition: &Rendition, is_cropped: bool, plan: &JobPlan) -> Value {
    let h264 = json!({
        "rateControlMode": "QVBR",
        "maxBitrate": rendition.bitrate,
        "gopSize": SEGMENT_SECONDS,
        "gopSizeUnits": "SECONDS",
        "parControl": "SPECIFIED",
        "parNumerator": 1,
        "parDenominator": 1,
    });
    let mut output = json!({
        "nameModifier": format!("-{}", rendition.name),
        "containerSettings": {"container": "M3U8", "m3u8Settings": {"ptsOffsetMode": "SECONDS", "ptsOffset": FIRST_TIMESTAMP_SECONDS}},
        "videoDescription": video_description(rendition, is_cropped, plan, json!({"codec": "H_264", "h264Settings": h264})),
    });
    if plan.output.has_audio {
        let aac = json!({"bitrate": AUDIO_BITRATE, "codingMode": "CODING_MODE_2_0", "sampleRate": 48_000});
        output["audioDescriptions"] = json!([{"audioSourceName": "Audio Selector 1", "codecSettings": {"codec": "AAC", "aacSettings": aac}}]);
    }
    output
}

fn cover_output(size: &Rendition, plan: &JobPlan) -> Value {
    let still = json!({
        "framerateNumerator": FRAME_COUNT * 1_000,
        "framerateDenominator": span_ms(plan.duration_ms).max(MIN_SPAN_MS),
        "maxCaptures": FRAME_COUNT,
        "quality": 80,
    });
    json!({
        "containerSettings": {"container": "RAW"},
        "videoDescription": video_description(size, false, plan, json!({"codec": "FRAME_CAPTURE", "frameCaptureSettings": still})),
    })
}
