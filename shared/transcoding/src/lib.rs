//! Turning an uploaded file into HLS: by ffmpeg on this machine, or by MediaConvert.

mod fetcher;
mod ffmpeg;
mod mediaconvert;

use matinee_base::{ConfigError, Connections, Handle, Need, Needs, variable};
use matinee_domain::publishing::{FileType, Transcode};

pub use self::{fetcher::SourceFetcher, ffmpeg::Ffmpeg, mediaconvert::MediaConvert};

/// One attempt, and the file in the bucket's `uploads` folder that it reads.
pub struct TranscodeInput<'a> {
    pub transcode: &'a Transcode,
    pub file: &'a str,
    pub file_type: FileType,
}

/// One finishes within the call, and the other reports by an event.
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
