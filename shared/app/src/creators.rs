//! Reads whether the creators of the videos that a request opens or buys are hidden right now.

use matinee_base::handles;
use matinee_domain::{
    UserId, VideoId,
    catalog::{creators::CreatorFilter, drama::Drama},
};
use matinee_store::{Read, Result, catalog::Catalog, community::CreatorFilters};

handles! {
    pub struct CreatorReader {
        catalog: Catalog<Read>,
        pub filters: CreatorFilters,
    }
}

impl CreatorReader {
    /// Returns a filter that is exact for these videos of a drama, each given with its author. One
    /// that names no author counts as a work of the drama's creator.
    pub async fn of_episodes(
        &self,
        drama: Option<&Drama>,
        episodes: &[(&VideoId, Option<&UserId>)],
    ) -> Result<CreatorFilter> {
        let mut authors = Vec::new();
        let mut unattributed = Vec::new();
        for (id, author) in episodes {
            match author {
                Some(author) => authors.push(*author),
                None => unattributed.push(*id),
            }
        }
        let mut drama_creator = None;
        if let Some(drama) = drama
            && !unattributed.is_empty()
        {
            drama_creator = self.creator_of(drama).await?;
        }
        authors.extend(drama_creator.as_ref());

        let mut filter = self.filters.current(authors, None).await?;
        if let Some(creator) = drama_creator {
            for id in unattributed {
                filter.drama_creators.insert(id.clone(), creator.clone());
            }
        }
        Ok(filter)
    }

    /// Who made a drama hardly ever changes, so the answer may come from the process's cache.
    async fn creator_of(&self, drama: &Drama) -> Result<Option<UserId>> {
        let naming = drama.videos_naming_creator();
        let summaries = self.catalog.summaries(naming.clone()).await?;
        Ok(naming.into_iter().find_map(|id| summaries.get(id)?.author_id.clone()))
    }
}
