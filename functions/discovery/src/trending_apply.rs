//! `trending-apply`: counts each event towards trending within seconds, up to the limits for each
//! viewer and IP address.

use std::sync::Arc;

use matinee_base::handles;
use matinee_domain::{
    UserId,
    discovery::{behaviour::Behaviour, trending::AbuseLogEntry},
    event::{Event, Topic},
    settings::Settings,
};
use matinee_runtime::{Failure, Function};
use matinee_store::{
    Read, Result, Write,
    accounts::AccountRecords,
    discovery::{
        behaviour::AbuseRecords,
        trending::{TrendingEventLimiter, TrendingGapStore, TrendingRefillState},
    },
    operations::settings::SettingsStore,
    sqs::Message,
};

use crate::trending_counter::{TrendingCounter, TrendingItems};

pub fn function() -> Function {
    Function::batch_consumer("trending-apply", &[Topic::Interactions], 100, consume)
        .timeout_seconds(60)
}

handles! {
    struct TrendingApply {
        settings: SettingsStore<Read>,
        accounts: AccountRecords<Read>,
        trending_counter: TrendingCounter,
        limiter: TrendingEventLimiter,
refill: TrendingRefillState,
        gaps: TrendingGapStore,
        abuse: AbuseRecords<Write>,
    }
}

struct Request {
    id: String,
    address: Option<String>,
    events: Vec<Behaviour>,
}

struct RateLimit {
    sender: String,
    per_minute: u32,
    /// The viewer whose limit it is, or `None` if it is an IP address's.
    user_id: Option<UserId>,
}

/// All the messages of a batch are from one viewer.
async fn consume(
    lambda: Arc<TrendingApply>,
    messages: Vec<Message>,
) -> std::result::Result<(), Failure> {
    let mut requests = Vec::new();
    for message in messages {
        let Event::Interacted { viewer_id, interactions, address } = message.event else {
            return Err(Failure::unexpected_event());
        };
        let id = interactions.first().map(|first| first.stamp.id.clone()).unwrap_or_default();
        requests.push(Request {
            id,
            address,
            events: Behaviour::of_request(&viewer_id, &interactions),
        });
    }
    requests.sort_unstable_by(|a, b| a.id.cmp(&b.id));
    let events = || requests.iter().flat_map(|request| &request.events);
    let items =
        lambda.trending_counter.items(events().map(|event| &event.video_id).collect()).await?;
    if items.is_empty() {
        return Ok(());
    }
    let Some(sender) = events().next() else { return Ok(()) };
    let (viewer, settings) = futures::try_join!(
        lambda.accounts.load_event_recipient(&sender.user_id),
        lambda.settings.recent()
    )?;
    let Some(viewer) = viewer else { return Ok(()) };
    let as_logged = Vec::from_iter(events().cloned());
    // A merged guest's events count as their account's.
    for request in &mut requests {
        for event in &mut request.events {
            event.user_id = viewer.id.clone();
        }
    }

    let mut abuses = Vec::new();
    // Retrying until Redis is back would only fill the dead-letter queue.
    if let Err(error) = lambda.count(&requests, &items, &settings, &mut abuses).await {
        tracing::warn!(%error, "left events for trending to count from the log");
        lambda.gaps.note(&as_logged).await?;
    }
    for abuse in abuses {
        tracing::warn!(user = ?abuse.user_id, address = abuse.address, limit = abuse.limit, "events past the limit do not count for trending");
        lambda.abuse.create(&abuse, abuse.clone()).save().await?;
    }
    Ok(())
}

impl TrendingApply {
    async fn count(
        &self,
        requests: &[Request],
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
        request: &'a Request,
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
