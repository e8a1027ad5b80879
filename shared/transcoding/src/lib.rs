//! Turns an uploaded video into HLS, with ffmpeg on this machine or with AWS MediaConvert.

mod fetcher;
mod ffmpeg;
mod ffmpeg_arguments;
mod ffprobe;
mod input;
mod mediaconvert;
mod mediaconvert_job;

use matinee_base::{ConfigError, Connections, Handle, Need, Needs, variable};

pub use self::{
    fetcher::SourceFetcher, ffmpeg::Ffmpeg, input::TranscodeInput, mediaconvert::MediaConvert,
};

/// ffmpeg finishes within the call. MediaConvert runs a job, and reports its end by an event.
pub enum Transcoder {
    Ffmpeg(Box<Ffmpeg>),
    MediaConvert(MediaConvert),
}

impl Handle for Transcoder {
    fn needs() -> Needs {
        &Ffmpeg::needs() | &[Need::Transcode, Need::Internet].into()
    }

    fn open(connections: &Connections) -> Result<Self, ConfigError> {
        Ok(match connections.environment.optional(variable::MEDIACONVERT_ROLE) {
            Some(role) => Self::MediaConvert(MediaConvert::open(connections, role)?),
            None => Self::Ffmpeg(Box::new(Handle::open(connections)?)),
        })
    }
}
