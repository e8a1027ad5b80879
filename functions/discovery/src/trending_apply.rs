//! `trending-apply`: moves the ranking within seconds of an event.

use std::sync::Arc;

use matinee_base::handles;
use matinee_domain::{
    discovery::{behaviour::Behaviour, trending::Abuse},
    event::{Event, Topic},
    settings::Settings,
};
use matinee_runtime::{Failure, Function};
use matinee_store::{
    Read, Result, Write,
    accounts::Accounts,
    discovery::{
        behaviour::AbuseLog,
        trending::{Gaps, Gate},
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
        accounts: Accounts<Read>,
        trending_counter: TrendingCounter,
        gate: Gate,
        gaps: Gaps,
        abuse: AbuseLog<Write>,
    }
}

struct Request {
    id: String,
    address: Option<String>,
    events: Vec<Behaviour>,
}

/// The messages are all of one viewer.
async fn consume(
    apply: Arc<TrendingApply>,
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
        apply.trending_counter.items(events().map(|event| &event.video_id).collect()).await?;
    let Some(sender) = events().next().filter(|_| !items.is_empty()) else { return Ok(()) };
    let (viewer, settings) =
        futures::try_join!(apply.accounts.recipient(&sender.user_id), apply.settings.recent())?;
    let Some(viewer) = viewer else { return Ok(()) };
    let as_logged = Vec::from_iter(events().cloned());
    requests
        .iter_mut()
        .flat_map(|request| &mut request.events)
        .for_each(|event| event.user_id = viewer.id.clone());

    let mut abuses = Vec::new();
    // Waiting for Redis would only fill the dead-letter queue.
    if let Err(error) = apply.count(&requests, &items, &settings, &mut abuses).await {
        tracing::warn!(%error, "left events for trending to count from the log");
        apply.gaps.note(&as_logged).await?;
    }
    for abuse in abuses {
        tracing::warn!(user = ?abuse.user_id, address = abuse.address, limit = abuse.limit, "events past the limit do not count for trending");
        apply.abuse.create(&abuse, abuse.clone()).save().await?;
    }
    Ok(())
}

impl TrendingApply {
    async fn count(
        &self,
        requests: &[Request],
        items: &TrendingItems,
        settings: &Settings,
        abuses: &mut Vec<Abuse>,
    ) -> Result<()> {
        let mut admitted = Vec::new();
        for request in requests {
            admitted.extend(self.admit(request, settings, abuses).await?);
        }
        self.trending_counter.count(admitted, items, settings).await
    }

    /// What one viewer sends past their own limit does not use up their neighbours'.
    async fn admit<'a>(
        &self,
        Request { id, address, events }: &'a Request,
        settings: &Settings,
        abuses: &mut Vec<Abuse>,
    ) -> Result<&'a [Behaviour]> {
        let Some(Behaviour { at, user_id, .. }) = events.first() else { return Ok(&[]) };
        self.gate.note_live(*at).await?;
        let by_viewer = (
            format!("viewer {user_id}"),
            settings.trending.viewer_events_per_minute,
            Some(user_id),
        );
        let by_address = address.as_ref().map(|address| {
            (format!("address {address}"), settings.trending.address_events_per_minute, None)
        });
        let mut events = events.as_slice();
        for (who, limit, user_id) in [by_viewer].into_iter().chain(by_address) {
            let admitted = self.gate.admit(&who, limit, *at, id, events.len()).await?;
            let (within, past) = events.split_at(admitted.count.min(events.len()));
            abuses.extend(past.first().filter(|_| admitted.is_first_excess).map(|first| Abuse {
                at: first.at,
                user_id: user_id.cloned(),
                address: address.clone(),
                video_id: first.video_id.clone(),
                limit,
            }));
            events = within;
        }
        Ok(events)
    }
}
