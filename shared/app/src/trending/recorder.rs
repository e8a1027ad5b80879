//! Counts events towards trending as they come, up to the limits for each viewer and IP address.

use std::collections::HashMap;

use matinee_base::handles;
use matinee_domain::{
    UserId, VideoId,
    catalog::video::VideoSummary,
    discovery::{behaviour::Behaviour, trending::AbuseLogEntry},
    interactions::interaction::StampedInteraction,
    settings::Settings,
};
use matinee_store::{
    Read, Result, Write,
    discovery::{
        behaviour::AbuseRecords,
        trending::{TrendingEventLimiter, TrendingGapStore, TrendingRefillState},
    },
    operations::settings::SettingsStore,
};

use super::counter::{TrendingCounter, TrendingItems};

handles! {
    pub struct TrendingRecorder {
        settings: SettingsStore<Read>,
        trending_counter: TrendingCounter,
        limiter: TrendingEventLimiter,
        refill: TrendingRefillState,
        gaps: TrendingGapStore,
        abuse: AbuseRecords<Write>,
    }
}

/// The events that came in one request.
pub struct TrendingRequest {
    id: String,
    address: Option<String>,
    events: Vec<Behaviour>,
}

impl TrendingRequest {
    pub fn new(
        sender: &UserId,
        interactions: &[StampedInteraction],
        address: Option<String>,
    ) -> Self {
        let id = interactions.first().map(|first| first.stamp.id.clone()).unwrap_or_default();
        Self { id, address, events: Behaviour::of_request(sender, interactions) }
    }
}

struct RateLimit {
    sender: String,
    per_minute: u32,
    /// The viewer whose limit it is, or `None` if it is an IP address's.
    user_id: Option<UserId>,
}

impl TrendingRecorder {
    /// Counts one viewer's requests. `viewer` is the account that they now belong to.
    pub async fn record(
        &self,
        viewer: &UserId,
        mut requests: Vec<TrendingRequest>,
        videos: &HashMap<VideoId, VideoSummary>,
    ) -> Result<()> {
        let items = self.trending_counter.items_of(videos).await?;
        if items.is_empty() {
            return Ok(());
        }
        let settings = self.settings.recent().await?;
        requests.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        let mut as_logged = Vec::new();
        for request in &mut requests {
            as_logged.extend_from_slice(&request.events);
            // A merged guest's events count as their account's.
            for event in &mut request.events {
                event.user_id = viewer.clone();
            }
        }

        let mut abuses = Vec::new();
        // Retrying until Redis is back would only fill the dead-letter queue.
        if let Err(error) = self.count(&requests, &items, &settings, &mut abuses).await {
            tracing::warn!(%error, "left events for trending to count from the log");
            self.gaps.note(&as_logged).await?;
        }
        for abuse in abuses {
            tracing::warn!(user = ?abuse.user_id, address = abuse.address, limit = abuse.limit, "events past the limit do not count for trending");
            self.abuse.create(&abuse, abuse.clone()).save().await?;
        }
        Ok(())
    }

    async fn count(
        &self,
        requests: &[TrendingRequest],
        items: &TrendingItems,
        settings: &Settings,
        abuses: &mut Vec<AbuseLogEntry>,
    ) -> Result<()> {
        let mut admitted = Vec::new();
        for request in requests {
            admitted.extend(self.admit(request, settings, abuses).await?);
        }
        self.trending_counter.count(admitted, items, settings).await
    }

    /// Returns the request's events that are within both limits. The viewer's limit is applied first, so
    /// what they send past it does not use up the limit of others at the same IP address.
    async fn admit<'a>(
        &self,
        request: &'a TrendingRequest,
        settings: &Settings,
        abuses: &mut Vec<AbuseLogEntry>,
    ) -> Result<&'a [Behaviour]> {
        let Some(first) = request.events.first() else { return Ok(&[]) };
        self.refill.note_live(first.at).await?;
        let mut limits = vec![RateLimit {
            sender: format!("viewer {}", first.user_id),
            per_minute: settings.trending.viewer_events_per_minute,
            user_id: Some(first.user_id.clone()),
        }];
        if let Some(ip) = &request.address {
            limits.push(RateLimit {
                sender: format!("address {ip}"),
                per_minute: settings.trending.address_events_per_minute,
                user_id: None,
            });
        }
        let mut events = request.events.as_slice();
        for RateLimit { sender, per_minute, user_id } in limits {
            let admitted = self
                .limiter
                .admit(&sender, per_minute, first.at, &request.id, events.len())
                .await?;
            let (within, excess) = events.split_at(admitted.count.min(events.len()));
            if admitted.is_first_excess
                && let Some(event) = excess.first()
            {
                abuses.push(AbuseLogEntry {
                    at: event.at,
                    user_id,
                    address: request.address.clone(),
                    video_id: event.video_id.clone(),
                    limit: per_minute,
                });
            }
            events = within;
        }
        Ok(events)
    }
}
