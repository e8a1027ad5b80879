//! `behaviour-log`: writes each event to the behaviour log once.

use std::sync::Arc;

use matinee_base::{Clock, handles};
use matinee_domain::{
    Day,
    discovery::behaviour::Behaviour,
    event::{Event, Topic},
};
use matinee_runtime::{Failure, Function};
use matinee_store::{
    Read, Write,
    accounts::AccountRecords,
    catalog::Catalog,
    discovery::{
        behaviour::{BehaviourLog, DailyStatistics, EventIdClaims},
        trending::TrendingGapStore,
    },
    operations::settings::SettingsStore,
    sqs::{EventPublisher, Message, topic},
};

pub fn function() -> Function {
    Function::batch_consumer("behaviour-log", &[Topic::Interactions], 100, consume)
        .timeout_seconds(60)
}

handles! {
    struct BehaviourLogLambda {
        settings: SettingsStore<Read>,
        accounts: AccountRecords<Read>,
        catalog: Catalog<Read>,
        clock: Clock,
        log: BehaviourLog<Write>,
        event_ids: EventIdClaims,
        gaps: TrendingGapStore,
        statistics: DailyStatistics<Write>,
        picks: EventPublisher<topic::Picks>,
    }
}

/// All the messages of a batch are from one viewer.
async fn consume(logger: Arc<BehaviourLogLambda>, messages: Vec<Message>) -> Result<(), Failure> {
    // Only an event with the app's own id can be a copy, so the others need no claim.
    let mut events = Vec::new();
    let mut with_app_ids = Vec::new();
    for message in &messages {
        let Event::Interacted { viewer_id, interactions, .. } = &message.event else {
            return Err(Failure::unexpected_event());
        };
        let request = Behaviour::of_request(viewer_id, interactions);
        for (event, stamped) in std::iter::zip(request, interactions) {
            if stamped.interaction.event_id.is_some() {
                with_app_ids.push(event);
            } else {
                events.push(event);
            }
        }
    }
    // Anyone can send any video id, so events of unknown videos are dropped to keep them from
    // filling the log.
    let videos = Vec::from_iter(events.iter().chain(&with_app_ids).map(|event| &event.video_id));
    let known = logger.catalog.summaries(videos).await?;
    events.retain(|event| known.contains_key(&event.video_id));
    with_app_ids.retain(|event| known.contains_key(&event.video_id));
    events.extend(logger.event_ids.claim(with_app_ids).await?);
    let Some(viewer) = events.first().map(|event| &event.user_id) else { return Ok(()) };
    logger.log.append(&events).await?;

    // The account is read after the write. So an erasure either finds these events, or is noticed
    // here.
    if logger.accounts.load_event_recipient(viewer).await?.is_none() {
        return Ok(logger.log.remove(&events).await?);
    }
    logger.gaps.note_late(&events).await?;
    let settings = logger.settings.recent().await?;
    let day_of = |at| Day::of(at, settings.time_zone);
    // The day of a late event, such as a redriven one, is counted again.
    let past =
        events.iter().map(|event| day_of(event.at)).filter(|day| *day < day_of(logger.clock.now()));
    logger.statistics.set_counted(past.collect(), false).await?;
    if settings.feed.personal_per_page > 0 {
        logger
            .picks
            .publish(Event::PicksWanted { viewer_ids: vec![viewer.clone()], is_nightly: false })
            .await?;
    }
    Ok(())
}
