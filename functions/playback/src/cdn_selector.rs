//! Chooses the CDNs for a play. If Redis is down, every video counts as warm and every CDN as healthy.

use futures::future::try_join_all;
use matinee_base::{Clock, handles};
use matinee_domain::{
    CdnId, VideoId,
    catalog::{drama::Drama, video::Video},
    playback::{Popularity, predicted_plays, rank_cdns},
    settings::PlaybackSettings,
};
use matinee_providers::cdn::Cdns;
use matinee_store::{
    Result,
    catalog::CreatorVideoLists,
    playback::{PlayCountStore, PlaybackReportStore},
};

/// A new video's plays are predicted from this many earlier videos.
const EARLIER_VIDEOS: usize = 9;

handles! {
    pub struct CdnSelector {
        clock: Clock,
        cdns: Cdns,
        plays: PlayCountStore,
        reports: PlaybackReportStore,
        works: CreatorVideoLists,
    }
}

impl CdnSelector {
    /// Counts a play, and returns the CDNs with the best for it first.
    pub async fn count_play_and_rank(
        &self,
        video: &Video,
        drama: Option<&Drama>,
        settings: &PlaybackSettings,
    ) -> Vec<&CdnId> {
        let mut ids = self.cdns.ids();
        if ids.len() > 1 {
            let (popularity, cdns) = futures::join!(
                self.popularity(video, drama, settings),
                self.with_health(&ids, settings)
            );
            ids = rank_cdns(&cdns, &video.id, popularity, rand::random(), settings);
        }
        ids
    }

    /// Only the stack's own CDN can serve playlists, so it comes first unless it is out of the rotation.
    /// The play is not counted, because its popularity decides nothing.
    pub async fn rank_for_edge(&self, video: &Video, settings: &PlaybackSettings) -> Vec<&CdnId> {
        let ids = self.cdns.ids();
        if ids.len() == 1 {
            return ids;
        }
        let cdns = self.with_health(&ids, settings).await;
        let mut ranked = rank_cdns(&cdns, &video.id, Popularity::Warm, 0, settings);
        let main = CdnId::main();
        if cdns.contains(&(&main, true)) && settings.weight_of(&main) > 0 {
            ranked.sort_by_key(|id| !id.is_main());
        }
        ranked
    }

    /// Pairs each CDN with whether it is healthy.
    async fn with_health<'a>(
        &self,
        ids: &[&'a CdnId],
        settings: &PlaybackSettings,
    ) -> Vec<(&'a CdnId, bool)> {
        let reports = self.reports.recent_counts(ids, self.clock.now()).await.unwrap_or_default();
        let mut cdns = Vec::new();
        for (index, id) in ids.iter().enumerate() {
            let counts = reports.get(index).copied().unwrap_or_default();
            cdns.push((*id, counts.is_healthy(settings)));
        }
        cdns
    }

    async fn popularity(
        &self,
        video: &Video,
        drama: Option<&Drama>,
        settings: &PlaybackSettings,
    ) -> Popularity {
        match self.count_and_estimate(video, drama).await {
            Ok(plays) => Popularity::of(plays, settings),
            Err(error) => {
                tracing::warn!(%error, "could not count a play");
                Popularity::Warm
            }
        }
    }

    /// Counts this play, and returns how many plays the video has had or is predicted to have.
    async fn count_and_estimate(&self, video: &Video, drama: Option<&Drama>) -> Result<u64> {
        let now = self.clock.now();
        let plays = self.plays.count_play(&video.id, now).await?;
        if plays.counted > 0 {
            return Ok(plays.counted.max(plays.predicted));
        }
        let earlier = self.earlier_videos(video, drama).await?;
        let reads = Vec::from_iter(earlier.iter().map(|id| self.plays.get(id, now)));
        let earlier_plays = try_join_all(reads).await?;
        let predicted = predicted_plays(earlier_plays.iter().map(|plays| plays.counted).collect());
        if predicted > 0 {
            self.plays.set_predicted_plays(&video.id, predicted, now).await?;
        }
        Ok(predicted)
    }

    /// An episode is compared with its drama's earlier episodes, and another video with its creator's.
    async fn earlier_videos(&self, video: &Video, drama: Option<&Drama>) -> Result<Vec<VideoId>> {
        let Some(drama) = drama else {
            return self.works.earlier_videos(video, EARLIER_VIDEOS).await;
        };
        let newest_first = drama.roster().iter().rev();
        let earlier =
            newest_first.filter(|entry| Some(entry.number) < video.content.episode_number);
        Ok(earlier.take(EARLIER_VIDEOS).map(|entry| entry.id.clone()).collect())
    }
}
