//! What a page of cards is made from: some videos, and one viewer's marks and blocks, in a single
//! read.

use std::collections::HashMap;

use chrono::{DateTime, Utc};
use matinee_base::handles;
use matinee_domain::{
    UserId, VideoId,
    catalog::{
        creators::CreatorFilter,
        video::ShownVideo,
        visibility::{Surface, VisibilityContext},
    },
    community::Blocklist,
    interactions::{
        reaction::Reaction,
        recent_reactions::{ReactionFlags, RecentReactions},
    },
};

use crate::{
    Read, Result,
    catalog::{Catalog, SHOWN, VisibilityLoader, video_key},
    community::{CreatorFilters, HiddenCreatorsRevision},
    documents::{Document, is, value_of},
    dynamo::{Consistency, Table, decode, read_across},
    schema::{ActivityTable, CatalogTable, CommunityTable},
};

handles! {
    pub struct VideoLoader {
        catalog: Table<CatalogTable, Read>,
        activity: Table<ActivityTable, Read>,
        community: Table<CommunityTable, Read>,
        videos: Catalog<Read>,
        pub visibility_loader: VisibilityLoader,
        pub creators: CreatorFilters,
    }
}

/// The videos that one request has read so far, and the marks of its viewer.
pub struct VideoBatch<'a> {
    pub viewer: Option<&'a UserId>,
    videos: HashMap<VideoId, ShownVideo>,
    recent_reactions: Option<RecentReactions>,
    pub context: VisibilityContext,
    /// Whether the backdrop's filter of creators has been read.
    has_creators: bool,
    /// Whether the hidden works that the viewer has bought are shown.
    pub shows_purchases: bool,
}

impl<'a> VideoBatch<'a> {
    pub fn new(viewer: Option<&'a UserId>) -> Self {
        Self {
            viewer,
            videos: HashMap::new(),
            recent_reactions: None,
            context: VisibilityContext::default(),
            has_creators: false,
            shows_purchases: false,
        }
    }

    /// A shelf for a page where a buyer looks for what they bought, such as their history.
    pub fn with_purchases(viewer: Option<&'a UserId>) -> Self {
        Self { shows_purchases: true, ..Self::new(viewer) }
    }

    /// Uses a filter that was read some other way, in place of the one that lists use.
    pub fn set_creators(&mut self, creators: CreatorFilter) {
        self.context.creators = creators;
        self.has_creators = true;
    }

    pub fn video(&self, id: &VideoId) -> Option<&ShownVideo> {
        self.videos.get(id)
    }

    /// For a video that was read some other way.
    pub fn put(&mut self, video: ShownVideo) {
        self.videos.insert(video.id.clone(), video);
    }

    pub fn shows(&self, id: &VideoId, surface: Surface, now: DateTime<Utc>) -> bool {
        self.video(id).is_some_and(|video| self.context.shows_video(video, surface, now))
    }

    /// Whether the video is on the shelf, and its creator is blocked or hidden.
    pub fn excludes_creator_of(&self, id: &VideoId) -> bool {
        let Some(video) = self.video(id) else { return false };
        !self.context.creators.shows(id, video.content.author_id.as_ref())
    }

    pub fn take(&mut self, id: &VideoId) -> Option<ShownVideo> {
        self.videos.remove(id)
    }

    /// `None` without a viewer, and before the first read.
    pub fn recent_reactions(&self) -> Option<&RecentReactions> {
        self.recent_reactions.as_ref()
    }
}

impl VideoLoader {
    /// Reads those of `ids` that the shelf lacks, and the viewer's marks and blocks the first time.
    /// Then it adds dramas, modules and hidden creators, which the process seldom has to read.
    pub async fn load(&self, video_batch: &mut VideoBatch<'_>, ids: &[VideoId]) -> Result<()> {
        let videos = ids.iter().filter(|id| !video_batch.videos.contains_key(id)).map(video_key);
        let recent_reactions = video_batch
            .viewer
            .filter(|_| video_batch.recent_reactions.is_none())
            .map(RecentReactions::key);
        let mut known_hidden = None;
        let mut community = Vec::new();
        if !video_batch.has_creators {
            community.extend(video_batch.viewer.map(Blocklist::key));
            known_hidden = self.creators.fresh_hidden();
            if known_hidden.is_none() {
                community.push(HiddenCreatorsRevision::key(()));
            }
        }
        let wanted = [
            self.catalog.keys(videos.collect()).only(SHOWN),
            self.activity.keys(Vec::from_iter(recent_reactions)),
            self.community.keys(community),
        ];

        let mut blocked = Blocklist::default();
        let mut revision = None;
        video_batch.videos.reserve(ids.len());
        for item in read_across(wanted, Consistency::Eventual).await? {
            if is::<RecentReactions>(&item) {
                video_batch.recent_reactions = Some(value_of(item)?);
                continue;
            }
            if is::<Blocklist>(&item) {
                blocked = value_of(item)?;
                continue;
            }
            if is::<HiddenCreatorsRevision>(&item) {
                revision = Some(value_of(item)?);
                continue;
            }
            match decode::<ShownVideo>(item) {
                Ok(video) => video_batch.put(video),
                // One damaged video must not stop every viewer who reaches it.
                Err(error) => tracing::error!(%error, "left out a video that cannot be read"),
            }
        }
        if video_batch.viewer.is_some() {
            video_batch.recent_reactions.get_or_insert_default();
        }
        if !video_batch.has_creators {
            let hidden = match known_hidden {
                Some(hidden) => hidden,
                None => self.creators.hidden_at(revision).await?,
            };
            video_batch.set_creators(CreatorFilter { hidden, blocked, ..CreatorFilter::default() });
        }
        let listings =
            ids.iter().filter_map(|id| Some(&video_batch.videos.get(id)?.listing)).collect();
        self.visibility_loader.extend(&mut video_batch.context, listings).await?;
        self.add_trailer_creators(video_batch, ids).await
    }

    /// Finds who made the trailers that name no author. The process keeps the answers as long as it
    /// keeps their dramas.
    async fn add_trailer_creators(
        &self,
        video_batch: &mut VideoBatch<'_>,
        ids: &[VideoId],
    ) -> Result<()> {
        if video_batch.context.creators.is_empty() {
            return Ok(());
        }
        let mut sources = HashMap::new();
        for id in ids {
            if let Some(video) = video_batch.videos.get(id)
                && let Some(episode) =
                    video_batch.context.author_source(&video.listing, &video.content)
            {
                sources.insert(episode.clone(), id.clone());
            }
        }
        let episodes = self.videos.summaries(sources.keys().collect()).await?;
        for (episode, outline) in episodes {
            if let Some(trailer) = sources.remove(&episode)
                && let Some(author) = outline.author_id
            {
                video_batch.context.creators.trailer_creators.insert(trailer, author);
            }
        }
        Ok(())
    }

    /// For the videos that the viewer's marks are too short to speak for.
    pub async fn look_up_reactions(
        &self,
        viewer: &UserId,
        videos: &[&VideoId],
    ) -> Result<HashMap<VideoId, ReactionFlags>> {
        let keys = videos.iter().map(|video| Reaction::key((viewer, video))).collect();
        let items = self.activity.get_many(keys, Consistency::Eventual).await?;
        let marked = |reaction: Reaction| (reaction.video_id.clone(), reaction.flags());
        items.into_iter().map(|item| value_of(item).map(marked)).collect()
    }
}
