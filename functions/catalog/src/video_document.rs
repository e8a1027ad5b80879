//! A video as staff read it.

use chrono::{DateTime, Utc};
use matinee_domain::{
    VideoId,
    catalog::{
        placement::{Placement, PlacementContext},
        price::EffectivePrice,
        video::{Content, Listing, Media, Rendition, ShownVideo, Video},
    },
    interactions::counts::Counts,
    publishing::SubtitleUpload,
};
use matinee_store::{Paged, Result};
use serde::Serialize;
use utoipa::ToSchema;

use crate::placement_loader::PlacementLoader;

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
    effective_price: EffectivePrice,
    /// Where viewers are shown the video, and why not. `BROWSE` comes first.
    placements: Vec<Placement>,
    /// Whether the video has a stream, a `playUrl` or `pages`.
    has_media: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    drama_title: Option<String>,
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

impl PlacementLoader {
    pub(crate) async fn video_document(&self, video: Video) -> Result<VideoDocument> {
        let context = self.load(&[ShownVideo::from(video.clone())], &[]).await?;
        Ok(VideoDocument::new(video, &context))
    }

    pub(crate) async fn video_documents(&self, page: Paged<Video>) -> Result<Paged<VideoDocument>> {
        let shown = Vec::from_iter(page.items().cloned().map(ShownVideo::from));
        let context = self.load(&shown, &[]).await?;
        Ok(page.map(|video| VideoDocument::new(video, &context)))
    }
}

impl VideoDocument {
    fn new(video: Video, context: &PlacementContext) -> Self {
        let drama = context.visibility.drama_of(&video.listing).map(|drama| &drama.details);
        Self {
            effective_price: EffectivePrice::of(video.listing.kind, &video.content, drama),
            placements: context.of_video(&ShownVideo::from(video.clone())),
            has_media: video.has_media(),
            drama_title: drama.map(|drama| drama.title.clone()),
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
