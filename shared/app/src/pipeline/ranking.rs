//! Loads what ranking needs: a viewer's own inputs, and the model and live data that all share.

use std::sync::Arc;

use matinee_base::handles;
use matinee_domain::{discovery::interests::Interests, settings::Settings};
use matinee_store::{
    Read, Result,
    discovery::interests::InterestRecords,
    feed::{FeedControls, FeedControlsCache},
};

use super::{
    draft::PageDraft,
    fill::Pipeline,
    ranked_source::{RankedSource, RankingInputs},
};
use crate::{interests::InterestReader, ranking_data::RankingData};

/// A viewer who has interacted with fewer videos is better served by the default picks.
const MIN_VIDEOS_FOR_PICKS: usize = 2;

handles! {
    pub struct Ranking {
        pub data: RankingData,
        pub controls: FeedControlsCache,
        interest_records: InterestRecords<Read>,
        interest_reader: InterestReader,
    }
}

pub struct ViewerInputs {
    interests: Interests,
    controls: Arc<FeedControls>,
}

impl Ranking {
    /// Reads what is known of the page's viewer. With warm caches that is one call.
    pub async fn viewer_inputs(
        &self,
        pipeline: &Pipeline,
        page: &mut PageDraft<'_>,
    ) -> Result<ViewerInputs> {
        let (interests, controls) =
            futures::try_join!(self.interests(pipeline, page), self.controls.recent())?;
        page.controls = Some(Arc::clone(&controls));
        Ok(ViewerInputs { interests, controls })
    }

    /// Prepares the viewer's ranked source. A new process loads the model here, which keeps its one
    /// thread busy, so no call with a short timeout may be waiting meanwhile.
    pub async fn source(
        &self,
        ViewerInputs { interests, controls }: ViewerInputs,
        page: &PageDraft<'_>,
        settings: &Arc<Settings>,
    ) -> RankedSource {
        let (model, live) = self.data.recent().await;
        let settings = Arc::clone(settings);
        RankedSource::new(RankingInputs { model, live, interests, controls, settings }, page)
    }

    /// Scores the viewer's picks, which have no queue, trials or exploration. Returns `None` if too
    /// little is known of the viewer.
    pub async fn picks(
        &self,
        pipeline: &Pipeline,
        page: &mut PageDraft<'_>,
        settings: &Arc<Settings>,
    ) -> Result<Option<RankedSource>> {
        let inputs = self.viewer_inputs(pipeline, page).await?;
        if inputs.interests.len() < MIN_VIDEOS_FOR_PICKS {
            return Ok(None);
        }
        let mut source = self.source(inputs, page, settings).await;
        source.weights = source.weights.without_exploration();
        source.score(page, &[]);
        Ok(Some(source))
    }

    /// Keeps what staff have buried wholly off a page that is not ranked.
    pub async fn apply_burials(&self, page: &mut PageDraft<'_>) -> Result<()> {
        page.controls = Some(self.controls.recent().await?);
        Ok(())
    }

    async fn interests(&self, pipeline: &Pipeline, page: &mut PageDraft<'_>) -> Result<Interests> {
        let Some(viewer) = page.viewer() else { return Ok(Interests::default()) };
        match pipeline.read_viewer(page, &self.interest_records).await? {
            Some(interests) => Ok(interests),
            None => self.interest_reader.from_log(viewer).await,
        }
    }
}
