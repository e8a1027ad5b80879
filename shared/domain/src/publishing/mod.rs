//! The rules that take a file to a playable video: uploads, review and transcoding.

pub mod folder;
pub mod hls;
pub mod public_file;
pub mod webhook;

mod announce;
mod automatic_check;
mod file_type;
mod ladder;
mod proposal;
mod review;
mod subtitles;
mod transcode;
mod upload;

pub use self::{
    automatic_check::{AutomaticCheck, CheckVerdict},
    file_type::{FileKind, FileType, MAX_UPLOAD_BYTES},
    ladder::{PictureSize, RenditionLadder},
    proposal::{MediaRequest, MediaSource, ProposedVideo, ReviewProposal, SubtitleUpload},
    review::{Review, ReviewClaim, ReviewError, ReviewHistoryEntry, ReviewTarget, Step, Submitter},
    subtitles::to_web_vtt,
    transcode::{Transcode, TranscodeError, TranscodeOutput, TranscodeState},
    upload::{PART_BYTES, Upload, UploadQuota, UploadStatus, Uploader},
};
