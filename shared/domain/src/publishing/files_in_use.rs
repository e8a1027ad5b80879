//! Which of a video's files are live or proposed, so that the others can be deleted.

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};

use super::{MediaSource, PendingProposal, Step, SubtitleUpload};
use crate::{TranscodeId, UploadId, catalog::video::Video};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FilesInUse {
    pub live: FileSet,
    pub proposed: FileSet,
    /// Since when no review has been open for what is proposed. It can still be submitted again.
    /// A proposal that has failed is not idle, because it waits for staff to retry or reject it.
    pub idle_since: Option<DateTime<Utc>>,
}

/// The files that one version of a video needs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FileSet {
    pub transcodes: BTreeSet<TranscodeId>,
    pub uploads: BTreeSet<UploadId>,
    /// The addresses of its cover and its pages, which may be on any host.
    pub urls: Vec<String>,
}

impl FilesInUse {
    /// `live_source` is the file that the video's stream was made from.
    pub fn of(
        video: &Video,
        live_source: Option<MediaSource>,
        pending: Option<PendingProposal>,
    ) -> Self {
        let live = FileSet::live(video, live_source);
        let Some(pending) = pending else { return Self { live, ..Self::default() } };
        let idle_since = if pending.step == Step::Failed { None } else { pending.idle_since };
        Self { live, proposed: FileSet::proposed(&pending), idle_since }
    }
}

impl FileSet {
    fn live(video: &Video, source: Option<MediaSource>) -> Self {
        let mut files = Self::default();
        files.transcodes.extend(video.hosted.stream.iter().map(|one| one.transcode_id.clone()));
        if let Some(MediaSource::Upload(id)) = source {
            files.uploads.insert(id);
        }
        let subtitles = video.hosted.tracks.iter().filter_map(SubtitleUpload::of_track);
        files.uploads.extend(subtitles.map(|subtitle| subtitle.upload_id));
        files.urls.extend(video.content.cover_url.clone());
        files.urls.extend(video.media.pages.clone());
        files
    }

    fn proposed(PendingProposal { changes, review_ids, .. }: &PendingProposal) -> Self {
        let mut files = Self::default();
        files.transcodes.extend(review_ids.iter().filter_map(|id| changes.transcode_id(id)));
        files.uploads.extend(changes.media.uploads().into_iter().map(|(_, id, _)| id.clone()));
        files.urls.extend(changes.fields.cover_url.value().cloned());
        files.urls.extend(changes.fields.pages.value().cloned().unwrap_or_default());
        files
    }
}
