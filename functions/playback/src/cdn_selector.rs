//! Choosing the CDNs for a play. Without Redis, every video is warm and every host healthy.

use futures::future::try_join_all;
use matinee_base::{Clock, handles};
use matinee_domain::{
    VideoId,
    catalog::{drama::Drama, video::Video},
    playback::{Popularity, predicted_plays, rank_cdns},
    settings::PlaybackSettings,
};
use matinee_providers::cdn::{Cdn, Cdns};
use matinee_store::{
    Result,
    catalog::Works,
    playback::{PlayCounts, PlaybackReports},
};

const EARLIER_VIDEOS: usize = 9;

handles! {
    pub struct CdnSelector {
        clock: Clock,
        cdns: Cdns,
        plays: PlayCounts,
        reports: PlaybackReports,
        works: Works,
    }
}

impl CdnSelector {
    /// The best first. It counts the play.
    pub async fn hosts(
        &self,
        video: &Video,
        drama: Option<&Drama>,
        settings: &PlaybackSettings,
    ) -> Vec<&Cdn> {
        let mut ids = self.cdns.ids();
        if ids.len() > 1 {
            let (plays, reports) = futures::join!(
                self.expected_plays(video, drama),
                self.reports.recent(&ids, self.clock.now())
            );
            let plays = plays.inspect_err(|error| tracing::warn!(%error, "could not count a play"));
            let heat = plays.map_or(Popularity::Warm, |plays| Popularity::of(plays, settings));
            let reports = reports
                .unwrap_or_default()
                .into_iter()
                .chain(std::iter::repeat_with(Default::default));
            let hosts = Vec::from_iter(
                ids.into_iter().zip(reports.map(|reports| reports.is_healthy(settings))),
            );
            ids = rank_cdns(&hosts, &video.id, heat, rand::random(), settings);
        }
        ids.into_iter().filter_map(|id| self.cdns.get(id)).collect()
    }

    async fn expected_plays(&self, video: &Video, drama: Option<&Drama>) -> Result<u64> {
        let now = self.clock.now();
        let (plays, predicted) = self.plays.add(&video.id, 1, now).await?;
        if plays > 0 {
            return Ok(plays.max(predicted));
        }
        let earlier = self.earlier(video, drama).await?;
        let counts =
            try_join_all(Vec::from_iter(earlier.iter().map(|id| self.plays.add(id, 0, now))))
                .await?;
        let predicted = predicted_plays(counts.into_iter().map(|(plays, _)| plays).collect());
        if predicted > 0 {
            self.plays.predict(&video.id, predicted, now).await?;
        }
        Ok(predicted)
    }

    /// An episode's audience is its drama's, whoever made it.
    async fn earlier(&self, video: &Video, drama: Option<&Drama>) -> Result<Vec<VideoId>> {
        let Some(drama) = drama else { return self.works.before(video, EARLIER_VIDEOS).await };
        let earlier = drama
            .roster()
            .iter()
            .rev()
            .filter(|slot| Some(slot.number) < video.content.episode_number);
        Ok(earlier.take(EARLIER_VIDEOS).map(|slot| slot.id.clone()).collect())
    }
}
