//! Turns an uploaded video into HLS, with ffmpeg on this machine or with AWS MediaConvert.

mod cover_frames;
mod fetcher;
mod ffmpeg;
mod ffmpeg_arguments;
mod ffprobe;
mod input;
mod mediaconvert;
mod mediaconvert_job;
mod mp4_tracks;
mod stored_output;

use matinee_base::{ConfigError, Connections, Handle, Need, Needs, variable};

pub use self::{
    fetcher::SourceFetcher, ffmpeg::Ffmpeg, input::TranscodeInput, mediaconvert::MediaConvert,
    mediaconvert_job::JobPlan, stored_output::StoredOutput,
};

/// ffmpeg finishes within the call. MediaConvert runs a job, and reports its end by an event.
pub enum Transcoder {
    Ffmpeg(Box<Ffmpeg>),
    MediaConvert(Box<MediaConvert>),
}

impl Handle for Transcoder {
    fn needs() -> Needs {
        &Ffmpeg::needs() | &[Need::Transcode, Need::Internet].into()
    }

    fn open(connections: &Connections) -> Result<Self, ConfigError> {
        Ok(match connections.environment.optional(variable::MEDIACONVERT_ROLE) {
            Some(role) => Self::MediaConvert(Box::new(MediaConvert::open(connections, role)?)),
            None => Self::Ffmpeg(Box::new(Handle::open(connections)?)),
        })
    }
}
