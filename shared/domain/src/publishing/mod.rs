//! From a file to something that plays: uploads, review and transcoding.

pub mod public_file;
pub mod webhook;

mod file_type;
mod ladder;
mod proposal;
mod review;
mod subtitles;
mod transcode;
mod upload;

pub use self::{
    file_type::{FileKind, FileType},
    ladder::{Ladder, Size},
    proposal::{MediaRequest, MediaSource, Proposal, ProposedVideo, SubtitleUpload},
    review::{
        AutomaticCheck, CheckVerdict, Review, ReviewClaim, ReviewError, ReviewHistoryEntry,
        ReviewTarget, Step, Submitter,
    },
    subtitles::to_web_vtt,
    transcode::{Transcode, TranscodeError, TranscodeOutput, TranscodeState},
    upload::{MAX_UPLOAD_BYTES, PART_BYTES, Upload, UploadQuota, UploadStatus, Uploader},
};
