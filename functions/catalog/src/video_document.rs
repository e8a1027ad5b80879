//! A video as staff read it.

use chrono::{DateTime, Utc};
use matinee_domain::{
    VideoId,
    catalog::video::{Content, Listing, Media, Rendition, Video},
    interactions::counts::Counts,
    publishing::SubtitleUpload,
};
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Video)]
pub(crate) struct VideoDocument {
    id: VideoId,
    #[serde(flatten)]
    content: Content,
    #[serde(flatten)]
    listing: Listing,
    #[serde(flatten)]
    media: Media,
    #[serde(flatten)]
    counts: Counts,
    version: u64,
    /// The sizes that the video was transcoded to. Media that is hosted elsewhere has none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    renditions: Vec<Rendition>,
    /// The subtitles that were uploaded. A submission changes them, with `subtitleUploads`.
    subtitle_tracks: Vec<SubtitleUpload>,
    /// The score that the next build of the feed will rank the video by.
    recommend_score: u64,
    /// The score that the last build of the feed stored.
    stored_score: Option<u64>,
    created_at: DateTime<Utc>,
    updated_at: DateTime<Utc>,
}

impl From<Video> for VideoDocument {
    fn from(video: Video) -> Self {
        Self {
            id: video.id,
            content: video.content,
            listing: video.listing,
            media: video.media,
            counts: video.tally.shown(video.baseline),
            version: video.version,
            subtitle_tracks: video
                .hosted
                .tracks
                .iter()
                .filter_map(SubtitleUpload::of_track)
                .collect(),
            renditions: video.hosted.stream.map(|stream| stream.renditions).unwrap_or_default(),
            recommend_score: video.tally.score(video.baseline),
            stored_score: video.stored_score,
            created_at: video.created_at,
            updated_at: video.updated_at,
        }
    }
}
