//! Loads what ranking needs for one viewer.

use std::sync::Arc;

use matinee_base::handles;
use matinee_domain::{discovery::interests::Interests, settings::Settings};
use matinee_store::{Read, Result, discovery::interests::InterestRecords, feed::FeedControlsCache};

use super::{
    Pipeline,
    draft::PageDraft,
    ranked_source::{RankedSource, RankingInputs},
};
use crate::{interests::InterestReader, ranking_data::RankingData};

handles! {
    pub struct Ranking {
        pub data: RankingData,
        controls: FeedControlsCache,
        interest_records: InterestRecords<Read>,
        interest_reader: InterestReader,
    }
}

impl Ranking {
    /// Prepares the ranked source of the page's viewer. With warm caches it makes one read.
    pub async fn source(
        &self,
        pipeline: &Pipeline,
        page: &mut PageDraft<'_>,
        settings: &Arc<Settings>,
    ) -> Result<RankedSource> {
        let (interests, controls, (model, live)) = futures::join!(
            self.interests(pipeline, page),
            self.controls.recent(),
            self.data.recent()
        );
        let controls = controls?;
        page.controls = Some(Arc::clone(&controls));
        let inputs = RankingInputs {
            model,
            live,
            interests: interests?,
            controls,
            settings: Arc::clone(settings),
        };
        Ok(RankedSource::new(inputs, page))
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
