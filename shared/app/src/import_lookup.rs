//! Finding the user and the videos that imported rows are about.

use std::collections::HashMap;

use matinee_base::handles;
use matinee_domain::{
    DramaId, Invalid, UserId, VideoId,
    accounts::Account,
    catalog::{drama::Drama, video::Video},
};
use matinee_store::{
    Draft, Read, Result,
    accounts::Accounts,
    catalog::{Catalog, Dramas},
};

handles! {
    pub struct ImportLookup {
        accounts: Accounts<Read>,
        catalog: Catalog<Read>,
        dramas: Dramas<Read>,
    }
}

/// How a row names a video, an episode by its number, or all of a drama.
#[derive(Clone, Copy)]
pub struct VideoReference<'a> {
    pub video: Option<&'a VideoId>,
    pub drama: Option<&'a DramaId>,
    pub number: Option<u32>,
}

type Found<T> = std::result::Result<T, Invalid>;

impl ImportLookup {
    /// The draft guards a write for the user. A mistyped id must not become an account.
    pub async fn user(&self, id: &UserId) -> Result<Found<Draft<Account, Read>>> {
        let draft = self.accounts.load(id).await?;
        Ok(draft
            .is_some()
            .then_some(draft)
            .ok_or_else(|| Invalid::field("userId", "is not a user; import the users first")))
    }

    /// For each naming, its videos. One that names nothing has none.
    pub async fn videos(
        &self,
        references: &[VideoReference<'_>],
    ) -> Result<Vec<Found<Vec<Video>>>> {
        let by_number = references.iter().filter(|reference| reference.video.is_none());
        let dramas =
            self.dramas.each(by_number.filter_map(|reference| reference.drama).collect()).await?;
        let ids = Vec::from_iter(references.iter().map(|reference| reference.ids(&dramas)));
        let stored =
            self.catalog.videos(&Vec::from_iter(ids.iter().flatten().flatten().cloned())).await?;
        let stored = HashMap::<_, _>::from_iter(stored.iter().map(|video| (&video.id, video)));
        let found = std::iter::zip(references, ids).map(|(reference, ids)| {
            ids?.iter().map(|id| reference.confirm(stored.get(id).copied())).collect()
        });
        Ok(found.collect())
    }
}

impl VideoReference<'_> {
    fn ids(self, dramas: &[Drama]) -> Found<Vec<VideoId>> {
        let drama = match (self.video, self.drama, self.number) {
            (Some(video), ..) => return Ok(vec![video.clone()]),
            (None, None, None) => return Ok(Vec::new()),
            (None, None, Some(_)) => {
                return Err(Invalid::field("dramaId", "is required with episodeNumber"));
            }
            (None, Some(id), _) => dramas.iter().find(|drama| drama.id == *id),
        };
        let drama = drama
            .ok_or_else(|| Invalid::field("dramaId", "is not a drama; import the dramas first"))?;
        let slots = drama
            .roster()
            .iter()
            .filter(|slot| self.number.is_none_or(|number| number == slot.number));
        let ids = Vec::from_iter(slots.map(|slot| slot.id.clone()));
        if ids.is_empty() {
            Err(Invalid::field("episodeNumber", format!("is not an episode of {}", drama.id)))
        } else {
            Ok(ids)
        }
    }

    fn confirm(self, video: Option<&Video>) -> Found<Video> {
        let video = video.ok_or_else(|| {
            Invalid::field("videoId", "is not a video; import the catalogue first")
        })?;
        if self.drama.is_some_and(|drama| Some(drama) != video.listing.drama_id.as_ref())
            || self.number.is_some_and(|number| Some(number) != video.content.episode_number)
        {
            return Err(Invalid::field(
                "videoId",
                "is not the episode that dramaId and episodeNumber name",
            ));
        }
        Ok(video.clone())
    }
}
