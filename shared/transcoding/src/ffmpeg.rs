//! Transcoding with the ffmpeg that is on `PATH`.
//!
//! Its arguments are constants and numbers. It reads one file, under a name of ours, as the one
//! format that the file's first bytes showed, so a playlist in disguise opens nothing else.

use std::{path::Path, process::Stdio, time::Duration};

use futures::{StreamExt, TryStreamExt, stream};
use matinee_base::handles;
use matinee_domain::{
    catalog::video::{
        AUDIO_BITRATE, COVER_FILE, FIRST_TIMESTAMP_SECONDS, Rendition, SEGMENT_SECONDS,
        duration_ms_of,
    },
    publishing::{FileType, Ladder, Size, TranscodeError, TranscodeOutput},
};
use matinee_store::{
    Read, Write,
    files::{Files, folder},
};
use serde::Deserialize;
use tokio::{fs, io::AsyncWriteExt, process::Command};

use super::TranscodeInput;

const INPUT: &str = "input";
const RUN_WITHIN: Duration = Duration::from_mins(13);
const WRITE_WITHIN: Duration = Duration::from_secs(30);
const PARALLEL_WRITES: usize = 8;
/// 8K.
const MAX_PIXELS: u64 = 8_192 * 4_352;
const MAX_FRAME_RATE: u32 = 60;
const TONE_MAP: &str = "zscale=t=linear:npl=100,format=gbrpf32le,zscale=p=bt709,tonemap=hable:desat=0,zscale=t=bt709:m=bt709:r=tv";

#[derive(Deserialize)]
struct Probe {
    streams: Vec<ProbedStream>,
    format: ProbedFormat,
}

#[derive(Deserialize)]
struct ProbedFormat {
    duration: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ProbedStream {
    index: u32,
    codec_type: String,
    codec_name: Option<String>,
    width: u32,
    height: u32,
    sample_aspect_ratio: String,
    color_transfer: String,
    duration: String,
    disposition: serde_json::Value,
    side_data_list: Vec<serde_json::Value>,
}

impl ProbedStream {
    fn shown_size(&self) -> Size {
        let pixel = self.sample_aspect_ratio.split_once(':');
        let pixel =
            pixel.and_then(|(width, height)| Some((width.parse().ok()?, height.parse().ok()?)));
        let rotation = self.side_data_list.iter().find_map(|data| data["rotation"].as_i64());
        Size { width: self.width, height: self.height }
            .shown(pixel.unwrap_or((1, 1)), rotation.unwrap_or(0))
    }

    fn is_hdr(&self) -> bool {
        ["arib-std-b67", "smpte2084"].contains(&&*self.color_transfer)
    }
}

handles! {
    pub struct Ffmpeg {
        uploads: Files<folder::Uploads, Read>,
        media: Files<folder::Media, Write>,
    }
}

impl Ffmpeg {
    /// Also returns the true duration.
    pub async fn transcode(
        &self,
        work: &TranscodeInput<'_>,
    ) -> Result<(TranscodeOutput, u64), TranscodeError> {
        let scratch = tempfile::tempdir().map_err(TranscodeError::transient)?;
        let (scratch, input) = (scratch.path(), input_arguments(work.file_type)?);
        self.download(work.file, &scratch.join(INPUT)).await?;

        let probe =
            run("ffprobe", scratch, &format!("{input} -of json -show_streams -show_format"))
                .await?;
        let Probe { streams, format } =
            serde_json::from_slice(&probe).map_err(|_| TranscodeError::damaged())?;
        let of_type = |kind: &'static str| {
            streams.iter().filter(move |one| one.codec_type == kind && one.codec_name.is_some())
        };
        // An album's cover is a picture too.
        let picture = of_type("video")
            .find(|one| one.disposition["attached_pic"] != 1)
            .ok_or_else(TranscodeError::no_picture)?;
        if !(1..=MAX_PIXELS).contains(&(u64::from(picture.width) * u64::from(picture.height))) {
            return Err(TranscodeError::Unplayable(
                "The picture has no size, or is larger than 8K.".to_owned(),
            ));
        }
        let seconds =
            format.duration.and_then(|seconds| seconds.parse::<f64>().ok()).unwrap_or(0.0);
        TranscodeError::check_duration((seconds * 1_000.0) as u64)?;

        let (sound, ladder) =
            (of_type("audio").next(), Ladder::of(picture.shown_size(), work.transcode.wants_feed));
        let outputs = output_arguments(&ladder, picture, sound);
        // A Mac's ffmpeg may lack zscale, and pale colours are better than no video.
        let can_tone_map = picture.is_hdr()
            && run("ffmpeg", scratch, "-filters").await?.windows(6).any(|word| word == b"zscale");
        let graph = filter_graph(&ladder, picture, can_tone_map);
        run("ffmpeg", scratch, &format!("-nostdin {input} -filter_complex {graph} {outputs}"))
            .await?;

        let first = ladder.renditions.first().map(Rendition::playlist_file).unwrap_or_default();
        let duration_ms =
            duration_ms_of(&fs::read_to_string(scratch.join(first)).await.unwrap_or_default());
        if duration_ms == 0 || !scratch.join(COVER_FILE).exists() {
            return Err(TranscodeError::damaged());
        }
        // ffmpeg ends without complaint where the file does, whatever its index promised.
        if picture
            .duration
            .parse()
            .is_ok_and(|seconds: f64| (duration_ms + 1_000) as f64 / 1_000.0 < 0.9 * seconds)
        {
            return Err(TranscodeError::Unplayable(
                "The file is cut off before its end. Upload it again.".to_owned(),
            ));
        }
        TranscodeError::check_duration(duration_ms)?;
        self.upload(scratch, &work.transcode.folder()).await?;
        Ok((TranscodeOutput { ladder, has_audio: sound.is_some() }, duration_ms))
    }

    async fn download(&self, file: &str, to: &Path) -> Result<(), TranscodeError> {
        let chunks = self.uploads.chunks(file).await.map_err(TranscodeError::transient)?;
        let mut chunks =
            chunks.ok_or_else(|| TranscodeError::transient("the uploaded file is gone"))?;
        let mut copy = fs::File::create(to).await.map_err(TranscodeError::transient)?;
        while let Some(chunk) = chunks.try_next().await.map_err(TranscodeError::transient)? {
            copy.write_all(&chunk).await.map_err(TranscodeError::transient)?;
        }
        copy.flush().await.map_err(TranscodeError::transient)
    }

    async fn upload(&self, scratch: &Path, folder: &str) -> Result<(), TranscodeError> {
        let files = std::fs::read_dir(scratch)
            .and_then(Iterator::collect::<Result<Vec<_>, _>>)
            .map_err(TranscodeError::transient)?;
        let files = Vec::from_iter(files.into_iter().filter(|file| file.file_name() != INPUT));
        let write = |file: std::fs::DirEntry| async move {
            let content = fs::read(file.path()).await.map_err(TranscodeError::transient)?;
            let name = format!("{folder}/{}", file.file_name().display());
            self.media.write(&name, content, WRITE_WITHIN).await.map_err(TranscodeError::transient)
        };
        stream::iter(files).map(Ok).try_for_each_concurrent(PARALLEL_WRITES, write).await
    }
}

fn input_arguments(file_type: FileType) -> Result<String, TranscodeError> {
    let demuxer = match file_type {
        FileType::Mp4 => "mov",
        FileType::Matroska => "matroska",
        FileType::Avi => "avi",
        FileType::Asf => "asf",
        FileType::MpegTs => "mpegts",
        FileType::MpegPs => "mpeg",
        _ => return Err(TranscodeError::damaged()),
    };
    Ok(format!("-protocol_whitelist file -f {demuxer} -i {INPUT}"))
}

/// ffmpeg has turned the picture upright before the first filter.
fn filter_graph(ladder: &Ladder, picture: &ProbedStream, tone_maps: bool) -> String {
    let scale = |one: &Rendition| format!("scale={}:{},setsar=1", one.width, one.height);
    let mut branches = Vec::from_iter(ladder.renditions.iter().map(|one| (&*one.name, scale(one))));
    let middle = "crop='max(1,min(iw,ih*9/16/sar))':'max(1,min(ih,iw*sar*16/9))':exact=1";
    branches.extend(ladder.feed.iter().map(|one| (&*one.name, format!("{middle},{}", scale(one)))));
    // The most typical of the first frames, so that a fade from black is not the cover.
    branches.extend(ladder.cover().map(|one| ("cover", format!("{},thumbnail=50", scale(one)))));

    let colour = if tone_maps { TONE_MAP } else { "null" };
    let inputs = String::from_iter(branches.iter().map(|(name, _)| format!("[in{name}]")));
    let chains = branches.iter().map(|(name, filters)| format!(";[in{name}]{filters}[out{name}]"));
    format!(
        "[0:{}]{colour},format=yuv420p,split={}{inputs}{}",
        picture.index,
        branches.len(),
        String::from_iter(chains)
    )
}

fn output_arguments(
    ladder: &Ladder,
    picture: &ProbedStream,
    sound: Option<&ProbedStream>,
) -> String {
    let sound = sound
        .map(|sound| {
            format!("-map 0:{} -c:a aac -b:a {AUDIO_BITRATE} -ac 2 -ar 48000", sound.index)
        })
        .unwrap_or_default();
    let colour = if picture.is_hdr() {
        "-color_primaries bt709 -color_trc bt709 -colorspace bt709"
    } else {
        ""
    };
    // No metadata is copied: a phone writes where it was.
    let renditions = ladder.all().map(|rendition @ Rendition { name, bitrate, .. }| {
        format!(
            "-map [out{name}] {sound} -map_metadata -1 -c:v libx264 -preset veryfast -crf 23 {colour} \
             -maxrate {bitrate} -bufsize {bitrate} -fpsmax {MAX_FRAME_RATE} -sc_threshold 0 \
             -force_key_frames expr:gte(t,n_forced*{SEGMENT_SECONDS}) -muxdelay 0 \
             -output_ts_offset {FIRST_TIMESTAMP_SECONDS} -f hls -hls_time {SEGMENT_SECONDS} \
             -hls_playlist_type vod -hls_segment_filename hls-{name}_%05d.ts {} ",
            rendition.playlist_file()
        )
    });
    format!(
        "{}-map [outcover] -frames:v 1 -q:v 3 -update 1 {COVER_FILE}",
        String::from_iter(renditions)
    )
}

/// No argument holds a space, and no shell reads them.
async fn run(program: &str, folder: &Path, arguments: &str) -> Result<Vec<u8>, TranscodeError> {
    let mut command = Command::new(program);
    command
        .args(["-v", "error"])
        .args(arguments.split_whitespace())
        .current_dir(folder)
        .stdin(Stdio::null())
        .kill_on_drop(true);
    let output = tokio::time::timeout(RUN_WITHIN, command.output()).await;
    let output =
        output.map_err(|_| TranscodeError::transient(format!("{program} ran out of time")))?;
    let output = output
        .map_err(|error| TranscodeError::transient(format!("cannot run {program}: {error}")))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    match output.status.code() {
        Some(0) => Ok(output.stdout),
        Some(_) if !complaint.contains("No space left") => {
            tracing::info!(
                program,
                last_words = complaint.lines().last(),
                "could not read a video"
            );
            Err(TranscodeError::damaged())
        }
        _ => Err(TranscodeError::transient(format!("{program} was stopped, or the disk is full"))),
    }
}
