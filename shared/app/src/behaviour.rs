//! Writes a viewer's events to the behaviour log, and tells what is computed from the log about them.

use std::collections::HashMap;

use matinee_base::{Clock, handles};
use matinee_domain::{
    Day, UserId, VideoId, catalog::video::VideoSummary, discovery::behaviour::Behaviour,
    interactions::interaction::StampedInteraction,
};
use matinee_store::{
    Read, Result, Write,
    discovery::{
        behaviour::{BehaviourLog, DailyStatistics, EventBatch, EventIdClaims},
        trending::TrendingGapStore,
    },
    feed::ShownLog,
    operations::settings::SettingsStore,
};

handles! {
    pub struct BehaviourRecorder {
        settings: SettingsStore<Read>,
        clock: Clock,
        log: BehaviourLog<Write>,
        event_ids: EventIdClaims,
        gaps: TrendingGapStore,
        statistics: DailyStatistics<Write>,
        shown: ShownLog,
    }
}

impl BehaviourRecorder {
    /// Returns the events of a request that belong in the log. Anyone can send any video id, so
    /// events of unknown videos are left out, as are copies of events that were sent before.
    pub async fn admit(
        &self,
        sender: &UserId,
        interactions: &[StampedInteraction],
        videos: &HashMap<VideoId, VideoSummary>,
    ) -> Result<Vec<Behaviour>> {
        let mut events = Vec::new();
        // Only an event with the app's own id can be a copy, so the others need no claim.
        let mut with_app_ids = Vec::new();
        let request = Behaviour::of_request(sender, interactions);
        for (event, stamped) in std::iter::zip(request, interactions) {
            if !videos.contains_key(&event.video_id) {
                continue;
            }
            if stamped.interaction.event_id.is_some() {
                with_app_ids.push(event);
            } else {
                events.push(event);
            }
        }
        events.extend(self.event_ids.claim(with_app_ids).await?);
        Ok(events)
    }

    /// Logs the entries. Read the account afterwards, and [`undo`](Self::undo) this if it is gone: an
    /// erasure then either finds these events, or is noticed by that read.
    pub async fn record(&self, entries: &[EventBatch]) -> Result<()> {
        self.log.append(entries).await?;
        let events = EventBatch::events_of(entries.to_vec());
        self.gaps.note_late(&events).await?;
        let settings = self.settings.recent().await?;
        let today = Day::of(self.clock.now(), settings.time_zone);
        // The day of a late event, such as a redriven one, is counted again.
        let days = events.iter().map(|event| Day::of(event.at, settings.time_zone));
        let past_days = days.filter(|day| *day < today).collect();
        self.statistics.set_counted(past_days, false).await
    }

    /// Keeps these videos out of the viewer's feed. Redis may lose that at any time, so a failure is
    /// only logged.
    pub async fn note_shown(&self, viewer: &UserId, videos: &HashMap<VideoId, VideoSummary>) {
        let ids = Vec::from_iter(videos.keys());
        if let Err(error) = self.shown.append(viewer, &ids).await {
            tracing::warn!(%error, "could not note what a viewer was shown");
        }
    }

    pub async fn undo(&self, entries: &[EventBatch]) -> Result<()> {
        self.log.remove(entries).await
    }
}
