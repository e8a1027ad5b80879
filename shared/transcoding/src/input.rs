//! The input of one attempt at transcoding.

use matinee_domain::publishing::{FileType, Transcode};

pub struct TranscodeInput<'a> {
    pub transcode: &'a Transcode,
    /// The key of the video file in the bucket's `uploads` folder.
    pub file: &'a str,
    pub file_type: FileType,
}
