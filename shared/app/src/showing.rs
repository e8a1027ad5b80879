//! One video, if the public may know of it.

use matinee_domain::{
    UserId, VideoId,
    holdings::Unlocks,
    video::Video,
    visibility::{Backdrop, Scene},
};
use matinee_store::{
    Clock, Read, Result,
    catalog::{Backdrops, Catalog},
    community::CreatorFilters,
    handles,
};

use crate::cards::Cards;

handles! {
    pub struct Showing {
        clock: Clock,
        pub catalog: Catalog<Read>,
        backdrops: Backdrops,
        creators: CreatorFilters,
    }
}

impl Showing {
    /// As of now, so nothing is added to a video that was just taken down.
    pub async fn video(&self, id: &VideoId) -> Result<Option<Video>> {
        Ok(self.in_scene(id, Scene::Browse).await?.map(|(video, _)| video))
    }

    /// The video and its drama as of now, if the scene shows it and its creator is not hidden.
    pub async fn in_scene(&self, id: &VideoId, scene: Scene) -> Result<Option<(Video, Backdrop)>> {
        let found = self.for_buyer(id, scene).await?;
        Ok(found.filter(is_creator_shown))
    }

    /// Like [`in_scene`](Self::in_scene), but a viewer also finds a hidden video that they bought.
    pub async fn for_viewer(
        &self,
        id: &VideoId,
        scene: Scene,
        viewer: Option<&UserId>,
        cards: &Cards,
    ) -> Result<Option<(Video, Backdrop)>> {
        let Some((video, mut backdrop)) = self.for_buyer(id, scene).await? else { return Ok(None) };
        if backdrop.creators.is_hidden(video.content.author_id.as_ref()) {
            let scopes = Unlocks::scopes_of(id, &video.listing, &video.former_scopes);
            let purchased = cards.purchased_among(viewer, vec![(id, scopes)]).await?;
            backdrop.creators.purchased.extend(purchased);
        }
        Ok(Some((video, backdrop)).filter(is_creator_shown))
    }

    /// The video as its buyer may see it, which is even while its creator is hidden.
    pub async fn for_buyer(&self, id: &VideoId, scene: Scene) -> Result<Option<(Video, Backdrop)>> {
        let Some(video) = self.catalog.video(id).await? else { return Ok(None) };
        let drama = async {
            let Some(drama_id) = &video.listing.drama_id else { return Ok(None) };
            self.backdrops.dramas.get(drama_id).await
        };
        let creators = self.creators.current(Vec::from_iter(&video.content.author_id), None);
        let (drama, creators) = futures::try_join!(drama, creators)?;
        let mut backdrop = Backdrop { creators, ..Backdrop::default() };
        backdrop.dramas.extend(drama.map(|drama| (drama.id.clone(), drama.into())));
        if let Some(episode_id) = backdrop.author_source(&video.listing, &video.content).cloned()
            && let Some(episode) = self.catalog.video(&episode_id).await?
            && let Some(author) = episode.content.author_id
        {
            backdrop.creators = self.creators.current(vec![&author], None).await?;
            backdrop.creators.trailer_creators.insert(id.clone(), author);
        }
        self.backdrops.extend(&mut backdrop, vec![&video.listing]).await?;
        Ok(backdrop.shows(id, &video.listing, scene, self.clock.now()).then_some((video, backdrop)))
    }
}

fn is_creator_shown((video, backdrop): &(Video, Backdrop)) -> bool {
    backdrop.creators.shows(&video.id, video.content.author_id.as_ref())
}
