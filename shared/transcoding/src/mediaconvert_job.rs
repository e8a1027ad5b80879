//! Builds the `settings` of a MediaConvert job.

use matinee_domain::{
    catalog::video::{
        AUDIO_BITRATE, FIRST_TIMESTAMP_SECONDS, PUBLIC_PREFIX, Rendition, SEGMENT_SECONDS,
    },
    publishing::TranscodeOutput,
};
use serde_json::{Value, json};

/// `input_url` is the video file in S3, and `folder_url` is the folder that the job writes to.
pub fn job_settings(input_url: &str, folder_url: &str, output: &TranscodeOutput) -> Value {
    let TranscodeOutput { ladder, has_audio } = output;
    let mut input = json!({
        "fileInput": input_url,
        "timecodeSource": "ZEROBASED",
        "videoSelector": {"rotate": "AUTO"},
    });
    if *has_audio {
        input["audioSelectors"] = json!({"Audio Selector 1": {"defaultSelection": "DEFAULT"}});
    }
    let mut streams = Vec::new();
    for rendition in ladder.all() {
        let is_cropped = ladder.feed.as_ref() == Some(rendition);
        streams.push(stream_output(rendition, is_cropped, *has_audio));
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
    let cover_name = PUBLIC_PREFIX.trim_end_matches('.');
    let cover = json!({
        "outputGroupSettings": {
            "type": "FILE_GROUP_SETTINGS",
            "fileGroupSettings": {"destination": format!("{folder_url}/{cover_name}")},
        },
        "outputs": Vec::from_iter(ladder.cover().map(cover_output)),
    });
    json!({"inputs": [input], "outputGroups": [hls, cover]})
}

fn video_description(
    Rendition { width, height, .. }: &Rendition,
    is_cropped: bool,
    codec: Value,
) -> Value {
    json!({
        "width": width,
        "height": height,
        "scalingBehavior": if is_cropped { "FILL" } else { "STRETCH_TO_OUTPUT" },
        "videoPreprocessors": {"colorCorrector": {"colorSpaceConversion": "FORCE_709"}},
        "codecSettings": codec,
    })
}

fn stream_output(rendition: &Rendition, is_cropped: bool, has_audio: bool) -> Value {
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
        "videoDescription": video_description(rendition, is_cropped, json!({"codec": "H_264", "h264Settings": h264})),
    });
    if has_audio {
        let aac = json!({"bitrate": AUDIO_BITRATE, "codingMode": "CODING_MODE_2_0", "sampleRate": 48_000});
        output["audioDescriptions"] = json!([{"audioSourceName": "Audio Selector 1", "codecSettings": {"codec": "AAC", "aacSettings": aac}}]);
    }
    output
}

fn cover_output(size: &Rendition) -> Value {
    let still = json!({"framerateNumerator": 1, "framerateDenominator": 1, "maxCaptures": 1, "quality": 80});
    json!({
        "containerSettings": {"container": "RAW"},
        "videoDescription": video_description(size, false, json!({"codec": "FRAME_CAPTURE", "frameCaptureSettings": still})),
    })
}
