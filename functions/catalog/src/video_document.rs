//! A video as staff write it and read it.

use chrono::{DateTime, Utc};
use matinee_domain::{
    VideoId,
    catalog::video::{Content, Listing, Media, Rendition, Video},
    interactions::counts::Counts,
};
use serde::Serialize;
use utoipa::ToSchema;

/// The fields that staff write. None is required, and `null` resets a field. Once the video exists,
/// `status` and `visibility` cannot be `null`, and `access` can be only in an episode.
///
/// The counts are stored when the video is created, and are ignored afterwards.
#[derive(Serialize, ToSchema)]
pub(crate) struct VideoFields {
    #[serde(flatten)]
    content: Content,
    #[serde(flatten)]
    listing: Listing,
    #[serde(flatten)]
    media: Media,
    #[serde(flatten)]
    counts: Counts,
    /// An edit that sends any version but the current one is refused.
    #[schema(required = false)]
    version: u64,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Video)]
pub(crate) struct VideoDocument {
    id: VideoId,
    #[serde(flatten)]
    fields: VideoFields,
    /// The sizes that the video was transcoded to. Media that is hosted elsewhere has none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    renditions: Vec<Rendition>,
    /// The score that the next build of the feed will rank the video by.
    recommend_score: u64,
    /// The score that the last build of the feed stored.
    stored_score: Option<u64>,
    created_at: DateTime<Utc>,
    updated_at: DateTime<Utc>,
}

impl From<Video> for VideoDocument {
    fn from(video: Video) -> Self {
        let fields = VideoFields {
            content: video.content,
            listing: video.listing,
            media: video.media,
            counts: video.tally.shown(video.baseline),
            version: video.version,
        };
        Self {
            id: video.id,
            fields,
            renditions: video.hosted.stream.map(|stream| stream.renditions).unwrap_or_default(),
            recommend_score: video.tally.score(video.baseline),
            stored_score: video.stored_score,
            created_at: video.created_at,
            updated_at: video.updated_at,
        }
    }
}
