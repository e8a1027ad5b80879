//! Transcoding with AWS Elemental MediaConvert.
//!
//! The file is probed first, so that the job asks for the very renditions that ffmpeg would make. An
//! EventBridge rule brings the job's last event to `transcode-finish`.

use std::time::Duration;

use matinee_base::{ConfigError, Connections, Handle, variable};
use matinee_domain::{
    catalog::video::{
        AUDIO_BITRATE, FIRST_TIMESTAMP_SECONDS, PUBLIC_PREFIX, Rendition, SEGMENT_SECONDS,
    },
    publishing::{Ladder, Size, Transcode, TranscodeError, TranscodeOutput},
};
use matinee_providers::AwsClient;
use matinee_store::files::folder::{Folder, Media, Uploads};
use reqwest::StatusCode;
use serde_json::{Value, json};

use super::TranscodeInput;

/// The codes for an input that it cannot open, decode or find a track in.
const INPUT_ERRORS: [u64; 5] = [1010, 1020, 1021, 1030, 1076];
const MIN_EDGE: u32 = 32;
/// A drama's episodes come all at once, and being throttled should not use up one's attempts.
const THROTTLED_RETRIES: u32 = 7;
const FIRST_PAUSE: Duration = Duration::from_millis(250);

pub struct MediaConvert {
    endpoint: String,
    role: String,
    bucket: String,
    aws: AwsClient,
}

impl MediaConvert {
    pub(super) fn open(connections: &Connections, role: &str) -> Result<Self, ConfigError> {
        let (aws, environment) = (AwsClient::open(connections)?, &connections.environment);
        let usual = || format!("https://mediaconvert.{}.amazonaws.com", aws.region);
        Ok(Self {
            endpoint: environment
                .optional(variable::MEDIACONVERT_ENDPOINT)
                .map_or_else(usual, str::to_owned),
            role: role.to_owned(),
            bucket: environment.required(variable::BUCKET)?.to_owned(),
            aws,
        })
    }

    pub fn fault_of(error_code: Option<u64>) -> TranscodeError {
        match error_code {
            Some(code) if INPUT_ERRORS.contains(&code) => TranscodeError::damaged(),
            code => TranscodeError::transient(format!(
                "MediaConvert ended with the code {}",
                code.unwrap_or(0)
            )),
        }
    }

    /// What a job would make of the file.
    pub async fn plan(&self, work: &TranscodeInput<'_>) -> Result<TranscodeOutput, TranscodeError> {
        let probe =
            self.call("probe", json!({"inputFiles": [{"fileUrl": self.input(work)}]})).await?;
        let container = &probe["probeResults"][0]["container"];
        let track = |kind: &str| {
            container["tracks"].as_array()?.iter().find(|track| track["trackType"] == kind)
        };
        let picture = &track("video").ok_or_else(TranscodeError::no_picture)?["videoProperties"];
        TranscodeError::check_duration(
            (container["duration"].as_f64().unwrap_or(0.0) * 1_000.0) as u64,
        )?;

        let whole = |number: &Value| number.as_u64().and_then(|number| u32::try_from(number).ok());
        let (width, height) = whole(&picture["width"])
            .zip(whole(&picture["height"]))
            .ok_or_else(TranscodeError::damaged)?;
        let pixel = [picture, &picture["codecMetadata"]].into_iter().find_map(|source| {
            whole(&source["sampleAspectRatio"]["numerator"])
                .zip(whole(&source["sampleAspectRatio"]["denominator"]))
        });
        let shown = Size { width, height }
            .shown(pixel.unwrap_or((1, 1)), picture["rotation"].as_i64().unwrap_or(0));
        let ladder = Ladder::of(shown, work.transcode.wants_feed);
        if ladder.all().any(|one| one.width.min(one.height) < MIN_EDGE) {
            return Err(TranscodeError::Unplayable("The picture is too small to play.".to_owned()));
        }
        Ok(TranscodeOutput { ladder, has_audio: track("audio").is_some() })
    }

    pub async fn start(
        &self,
        work: &TranscodeInput<'_>,
        TranscodeOutput { ladder, has_audio }: &TranscodeOutput,
    ) -> Result<(), TranscodeError> {
        let Transcode { id, attempt, .. } = work.transcode;
        let folder = format!("s3://{}/{}/{}", self.bucket, Media::NAME, work.transcode.folder());
        let mut input = json!({"fileInput": self.input(work), "timecodeSource": "ZEROBASED", "videoSelector": {"rotate": "AUTO"}});
        if *has_audio {
            input["audioSelectors"] = json!({"Audio Selector 1": {"defaultSelection": "DEFAULT"}});
        }
        let outputs = ladder
            .all()
            .map(|one| stream_output(one, ladder.feed.as_ref() == Some(one), *has_audio));
        let hls = json!({
            "outputGroupSettings": {
                "type": "HLS_GROUP_SETTINGS",
                "hlsGroupSettings": {"destination": format!("{folder}/hls"), "segmentLength": SEGMENT_SECONDS, "minSegmentLength": 0, "manifestDurationFormat": "FLOATING_POINT"},
            },
            "outputs": Vec::from_iter(outputs),
        });
        let cover = json!({
            "outputGroupSettings": {
                "type": "FILE_GROUP_SETTINGS",
                "fileGroupSettings": {"destination": format!("{folder}/{}", PUBLIC_PREFIX.trim_end_matches('.'))},
            },
            "outputs": Vec::from_iter(ladder.cover().map(cover_output)),
        });
        let job = json!({
            "role": self.role,
            "clientRequestToken": format!("{id}-{attempt}"),
            // The rule takes only its own stack's events, which it tells by the bucket.
            "userMetadata": {"bucket": self.bucket, "transcodeId": id, "attempt": attempt.to_string()},
            "settings": {"inputs": [input], "outputGroups": [hls, cover]},
        });
        self.call("jobs", job).await.map(drop)
    }

    fn input(&self, work: &TranscodeInput<'_>) -> String {
        format!("s3://{}/{}/{}", self.bucket, Uploads::NAME, work.file)
    }

    async fn call(&self, path: &str, body: Value) -> Result<Value, TranscodeError> {
        let url = format!("{}/2017-08-29/{path}", self.endpoint);
        let post = || {
            self.aws.post(
                ("mediaconvert", &self.aws.region),
                &url,
                "application/json",
                body.to_string(),
            )
        };
        let (mut status, mut reply) = post().await.map_err(TranscodeError::transient)?;
        for pause in 0..THROTTLED_RETRIES {
            if status != StatusCode::TOO_MANY_REQUESTS {
                break;
            }
            tokio::time::sleep(FIRST_PAUSE * (1 << pause)).await;
            (status, reply) = post().await.map_err(TranscodeError::transient)?;
        }
        let reply: Value = serde_json::from_slice(&reply).unwrap_or_default();
        match status {
            _ if status.is_success() && reply.is_object() => Ok(reply),
            StatusCode::UNPROCESSABLE_ENTITY => Err(TranscodeError::damaged()),
            _ => Err(TranscodeError::transient(format!(
                "MediaConvert answered {status}: {}",
                reply["message"]
            ))),
        }
    }
}

fn picture(Rendition { width, height, .. }: &Rendition, is_cropped: bool, codec: Value) -> Value {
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
        "videoDescription": picture(rendition, is_cropped, json!({"codec": "H_264", "h264Settings": h264})),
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
        "videoDescription": picture(size, false, json!({"codec": "FRAME_CAPTURE", "frameCaptureSettings": still})),
    })
}
