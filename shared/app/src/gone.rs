//! Telling a buyer why a video that they unlocked cannot be found.

use matinee_domain::{UserId, VideoId, gone::Gone, holdings::Unlocks};
use matinee_store::{
    Clock, Read, Result,
    catalog::{Catalog, Dramas},
    handles,
    ledger::HoldingsReader,
};

handles! {
    pub struct GoneVideos {
        clock: Clock,
        catalog: Catalog<Read>,
        dramas: Dramas<Read>,
        holdings: HoldingsReader,
    }
}

impl GoneVideos {
    /// Returns `None` for anyone but a buyer, so that others do not learn that the video exists.
    pub async fn reason(&self, viewer: Option<&UserId>, id: &VideoId) -> Result<Option<Gone>> {
        let Some(viewer) = viewer else { return Ok(None) };
        let Some(video) = self.catalog.video(id).await? else { return Ok(None) };
        let scopes = Unlocks::scopes_of(id, &video.listing, &video.former_scopes);
        if !self.holdings.of(viewer, scopes).await?.standing(id).has_unlocked {
            return Ok(None);
        }
        let drama = match &video.listing.drama_id {
            Some(drama_id) => self.dramas.get(drama_id).await?,
            None => None,
        };
        let details = drama.as_ref().map(|drama| &drama.details);
        Ok(Gone::of_video(&video.listing, details, self.clock.now()))
    }
}
