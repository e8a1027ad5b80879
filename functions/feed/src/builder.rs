//! Checks the health of the feed's queue, and builds a new queue.

use std::time::Duration;

use chrono::{DateTime, SubsecRound, TimeDelta, Utc};
use futures::{StreamExt, TryStreamExt, future, stream};
use matinee_base::{Clock, handles};
use matinee_domain::{
    Day, VideoId,
    catalog::{module::Modules, visibility::VisibilityContext},
    feed::{QueueHealth, QueueManifest, QueueVersion, assemble},
    settings::Settings,
};
use matinee_store::{
    Read, Result, Write,
    catalog::{Catalog, DramaRecords, ModuleRecords},
    feed::{BuildLock, FeedQueuePublisher, MANIFEST_CACHE_TTL},
};
use serde::Serialize;
use tokio::time::{Instant, sleep_until, timeout_at};
use utoipa::ToSchema;

use crate::candidate_collector::CandidateCollector;

const PARALLEL_SCORE_WRITES: usize = 16;

handles! {
    pub struct FeedQueueBuilder {
        clock: Clock,
        catalog: Catalog<Write>,
        dramas: DramaRecords<Read>,
        modules: ModuleRecords<Read>,
        queues: FeedQueuePublisher,
    }
}

pub enum BuildOutcome {
    Published(BuildCounts),
    /// Another builder holds the lock, or has taken it over.
    Locked,
    OutOfTime,
}

#[derive(Clone, Copy, Default, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct BuildCounts {
    videos_read: usize,
    scores_written: usize,
    /// The changed scores that were left for a later build, because of
    /// `feed.maxInitializationWrites`, a lack of time or a failed write. The queue is still ranked
    /// by the right scores.
    scores_deferred: usize,
}

impl FeedQueueBuilder {
    /// Returns the queue that is being served, if there is one, and its health.
    pub async fn inspect(
        &self,
        settings: &Settings,
    ) -> Result<(Option<QueueManifest>, QueueHealth)> {
        let now = self.clock.now();
        let Some(queue) = self.queues.current().await?.filter(|queue| queue.is_live(now)) else {
            return Ok((None, QueueHealth::Missing));
        };
        let health = if !self.queues.is_complete(&queue).await? {
            QueueHealth::Incomplete
        } else if queue.version.day != Day::of(now, settings.time_zone) {
            QueueHealth::NotToday
        } else if self.queues.is_rebuild_requested().await? {
            QueueHealth::RebuildRequested
        } else if queue.rules != self.modules().await?.fingerprint(settings.feed.surface(), now) {
            QueueHealth::RulesChanged
        } else if self.misses_video_older_than(&queue, now - settings.feed.fresh_wait()).await? {
            QueueHealth::VideosWaiting
        } else {
            QueueHealth::Healthy
        };
        Ok((Some(queue), health))
    }

    async fn modules(&self) -> Result<Modules> {
        Ok(self.modules.all().await?.into_iter().collect())
    }

    /// Whether a video that became a candidate before `limit` is not in the queue. The build can
    /// miss a video from just before it ran, because the index that it reads lags.
    async fn misses_video_older_than(
        &self,
        queue: &QueueManifest,
        limit: DateTime<Utc>,
    ) -> Result<bool> {
        if limit < queue.read_at {
            return Ok(false);
        }
        let since_the_build = queue.read_at + TimeDelta::milliseconds(1)..=limit;
        let index_lag_period = QueueManifest::index_lag_period(queue.read_at);
        Ok(self.catalog.has_more_candidates_than(0, since_the_build).await?
            || self
                .catalog
                .has_more_candidates_than(queue.recent_candidates, index_lag_period)
                .await?)
    }

    /// Asks the next scheduled run to build a queue.
    pub async fn request_rebuild(&self) -> Result<()> {
        self.queues.request_rebuild().await
    }

    /// Builds and publishes a queue. When this returns `Published`, every reader is on the new
    /// queue.
    pub async fn build(&self, settings: &Settings, timeout: Duration) -> Result<BuildOutcome> {
        let Some(lock) = self.queues.lock().await? else { return Ok(BuildOutcome::Locked) };
        let build = self.build_with_lock(&lock, settings, Instant::now() + timeout).await;
        self.queues.unlock(&lock).await;
        build
    }

    async fn build_with_lock(
        &self,
        lock: &BuildLock,
        settings: &Settings,
        deadline: Instant,
    ) -> Result<BuildOutcome> {
        let Ok(published) = timeout_at(deadline, self.publish(lock, settings)).await else {
            return Ok(BuildOutcome::OutOfTime);
        };
        let Some(collector) = published? else { return Ok(BuildOutcome::Locked) };
        let all_readers_switched = Instant::now() + MANIFEST_CACHE_TTL.to_std().unwrap_or_default();

        let scores_written = self.store_scores(collector.scores_to_write, deadline).await;
        sleep_until(all_readers_switched).await;
        Ok(BuildOutcome::Published(BuildCounts {
            videos_read: collector.videos_read,
            scores_written,
            scores_deferred: collector.scores_changed - scores_written,
        }))
    }

    /// Ranks the catalogue and publishes the result. Returns `None` if the lock was lost meanwhile.
    async fn publish(
        &self,
        lock: &BuildLock,
        settings: &Settings,
    ) -> Result<Option<CandidateCollector>> {
        let read_at = self.clock.now().trunc_subsecs(3);
        let context = VisibilityContext {
            modules: self.modules().await?.into(),
            ..VisibilityContext::default()
        };
        let rules = context.modules.fingerprint(settings.feed.surface(), read_at);
        let mut collector = CandidateCollector::new(read_at, &settings.feed, context);
        let mut pages = self.catalog.rankings();
        while let Some(page) = pages.try_next().await? {
            for video in page {
                collector.add_video(video);
            }
        }
        let mut dramas = self.dramas.stream_all();
        while let Some(drama) = dramas.try_next().await? {
            collector.add_drama(&drama);
        }

        let mut candidates = std::mem::take(&mut collector.candidates);
        let size = candidates.len();
        let revision = if size == 0 { 0 } else { self.catalog.next_queue_revision().await? };
        let version = QueueVersion { day: Day::of(read_at, settings.time_zone), revision };
        self.queues.stage(version, assemble(&mut candidates, read_at)).await?;

        let published_at = self.clock.now().trunc_subsecs(3);
        let queue = QueueManifest {
            version,
            size,
            read_at,
            recent_candidates: collector.recent_candidates,
            rules,
            published_at,
        };
        let is_published = self.queues.publish(lock, &queue).await?;
        Ok(is_published.then_some(collector))
    }

    /// Returns how many scores were written before the deadline or the first failure. The queue is
    /// already published, so neither fails the build.
    async fn store_scores(&self, scores: Vec<(VideoId, u64)>, deadline: Instant) -> usize {
        stream::iter(scores)
            .take_until(sleep_until(deadline))
            .map(|(id, score)| async move { self.catalog.store_score(&id, score).await })
            .buffer_unordered(PARALLEL_SCORE_WRITES)
            .inspect_err(|error| tracing::warn!(%error, "left scores for the next build"))
            .take_while(|written| future::ready(written.is_ok()))
            .count()
            .await
    }
}
