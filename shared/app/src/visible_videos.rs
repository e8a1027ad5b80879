//! Reads a single video and applies the visibility rule. Unlike a list, this uses no cached video,
//! drama or account, so a takedown applies at once.

use matinee_base::{Clock, handles};
use matinee_domain::{
    UserId, VideoId,
    catalog::{
        video::Video,
        visibility::{Surface, VisibilityContext},
    },
    wallet::unlocks::Unlocks,
};
use matinee_store::{
    Read, Result,
    catalog::{Catalog, VisibilityLoader},
};

use crate::{cards::CardLoader, creators::CreatorReader};

handles! {
    pub struct VisibleVideos {
        clock: Clock,
        pub catalog: Catalog<Read>,
        visibility_loader: VisibilityLoader,
        creators: CreatorReader,
    }
}

impl VisibleVideos {
    /// Returns the video if it is public right now.
    pub async fn video(&self, id: &VideoId) -> Result<Option<Video>> {
        Ok(self.on_surface(id, Surface::Browse).await?.map(|(video, _)| video))
    }

    /// Returns the video and its context, if the surface shows it and its creator is not hidden.
    pub async fn on_surface(
        &self,
        id: &VideoId,
        surface: Surface,
    ) -> Result<Option<(Video, VisibilityContext)>> {
        let found = self.for_buyer(id, surface).await?;
        Ok(found.filter(is_creator_shown))
    }

    /// Works like [`on_surface`](Self::on_surface), but also finds a hidden video that the viewer
    /// bought.
    pub async fn for_viewer(
        &self,
        id: &VideoId,
        surface: Surface,
        viewer: Option<&UserId>,
        cards: &CardLoader,
    ) -> Result<Option<(Video, VisibilityContext)>> {
        let Some((video, mut context)) = self.for_buyer(id, surface).await? else {
            return Ok(None);
        };
        let creator = context.creators.creator_of(id, video.content.author_id.as_ref());
        if context.creators.is_hidden(creator) {
            let scopes = Unlocks::scopes_of(id, &video.listing, &video.former_scopes);
            let purchased = cards.purchased_among(viewer, vec![(id, scopes)]).await?;
            context.creators.purchased.extend(purchased);
        }
        Ok(Some((video, context)).filter(is_creator_shown))
    }

    /// Works like [`on_surface`](Self::on_surface), but ignores whether the creator is hidden. It
    /// is for a caller who already knows that the viewer bought the video.
    pub async fn for_buyer(
        &self,
        id: &VideoId,
        surface: Surface,
    ) -> Result<Option<(Video, VisibilityContext)>> {
        let Some(video) = self.catalog.video(id).await? else { return Ok(None) };
        let drama = async {
            let Some(drama_id) = &video.listing.drama_id else { return Ok(None) };
            self.visibility_loader.dramas.get(drama_id).await
        };
        let creators =
            self.creators.filters.current(Vec::from_iter(&video.content.author_id), None);
        let (drama, creators) = futures::try_join!(drama, creators)?;
        let mut context = VisibilityContext { creators, ..VisibilityContext::default() };
        context.dramas.extend(drama.map(|drama| (drama.id.clone(), drama.into())));
        if video.content.author_id.is_none() {
            let drama = context.drama_of(&video.listing);
            context.creators = self.creators.of_episodes(drama, &[(id, None)]).await?;
        }
        self.visibility_loader.extend(&mut context, vec![&video.listing]).await?;
        if !context.shows_ignoring_creator(id, &video.listing, surface, self.clock.now()) {
            return Ok(None);
        }
        Ok(Some((video, context)))
    }
}

fn is_creator_shown((video, context): &(Video, VisibilityContext)) -> bool {
    context.creators.shows(&video.id, video.content.author_id.as_ref())
}
