//! `behaviour-admin`: history goes into the log in bulk, and the log comes out.

use std::{collections::BTreeSet, sync::Arc};

use chrono::{DateTime, Utc};
use matinee_base::{Clock, handles};
use matinee_domain::{
    Day, Fields,
    discovery::behaviour::{Behaviour, SHARDS, shard_of},
    operations::import::{
        Effect, ImportResults, MAX_BODY_BYTES, MAX_INTERACTION_ROWS, RowResult, typed,
    },
};
use matinee_runtime::{
    Function,
    http::{
        Body, Cursor, ExportPaging, Import, Json, List, Problem, Query, Reply, Routes, State,
        routes,
    },
};
use matinee_store::{
    Read, Write,
    accounts::Accounts,
    catalog::Catalog,
    discovery::{
        behaviour::{BehaviourLog, DailyStatistics, EventIds},
        trending::Gate,
    },
    operations::settings::SettingsStore,
};

pub fn function() -> Function {
    let routes =
        Routes::new().routes(routes!(import_interactions)).routes(routes!(export_interactions));
    Function::endpoint("behaviour-admin", routes).timeout_seconds(29).memory_mb(1024)
}

const CURSOR: Cursor<(u32, DateTime<Utc>)> = Cursor::of("exports/interactions");

handles! {
    struct BehaviourAdmin {
        clock: Clock,
        settings: SettingsStore<Read>,
        accounts: Accounts<Read>,
        catalog: Catalog<Read>,
        log: BehaviourLog<Write>,
        event_ids: EventIds,
        statistics: DailyStatistics<Write>,
        gate: Gate,
    }
}

/// Import up to 1,000 events of the past
///
/// They go only to the log, and change no count or history. Sent again, an event is not logged again.
#[utoipa::path(
    post, path = "/v1/admin/imports/interactions", tag = "Moving", security(("staff" = ["admin"])),
    request_body = inline(Import<Behaviour>), responses((status = 200, body = ImportResults)),
)]
async fn import_interactions(
    State(admin): State<Arc<BehaviourAdmin>>,
    Body(import): Body<Import<Fields>, MAX_BODY_BYTES>,
) -> Reply<ImportResults> {
    import.check_len(MAX_INTERACTION_ROWS)?;
    let (now, dry_run) = (admin.clock.now(), import.dry_run);
    let read = |fields| Ok(((), typed::<Behaviour>(fields)?.checked(now)?));
    import.by_group_within(1, read, |(), events| admin.load(events, dry_run)).await
}

impl BehaviourAdmin {
    async fn load(&self, events: Vec<Behaviour>, dry_run: bool) -> Result<Vec<RowResult>, Problem> {
        let viewers = BTreeSet::from_iter(events.iter().map(|event| &event.user_id));
        let videos = Vec::from_iter(events.iter().map(|event| &event.video_id));
        let (are_logged, are_copies, erased, known) = futures::try_join!(
            self.log.holds(&events),
            self.event_ids.are_copies(&events),
            self.accounts.erased_among(&viewers),
            self.catalog.summaries(videos)
        )?;
        let (mut results, mut new, mut taken) = (Vec::new(), Vec::new(), BTreeSet::new());
        for ((event, is_logged), is_copy) in events.iter().zip(are_logged).zip(are_copies) {
            let stays_removed = erased.contains(&event.user_id);
            let is_new = !is_logged
                && !is_copy
                && !stays_removed
                && taken.insert((&event.user_id, event.at, event.fingerprint().0));
            let mut result = RowResult { stays_removed, ..RowResult::of(true, is_new) };
            result.count(Effect::UnknownVideos, (!known.contains_key(&event.video_id)).into());
            new.extend(is_new.then(|| event.clone()));
            results.push(result);
        }
        if !dry_run {
            let mut new = self.event_ids.claim(new).await?;
            self.log.append(&new).await?;
            // An account that was deleted meanwhile has had its erasure.
            let erased = self.accounts.erased_among(&viewers).await?;
            new.retain(|event| erased.contains(&event.user_id));
            self.log.remove(&new).await?;
            self.have_recounted(&events).await?;
        }
        Ok(results)
    }

    /// For all the rows, since an attempt that logged some may have ended before this.
    async fn have_recounted(&self, events: &[Behaviour]) -> Result<(), Problem> {
        let (settings, now) = (self.settings.recent().await?, self.clock.now());
        self.statistics
            .set_counted(
                events.iter().map(|event| Day::of(event.at, settings.time_zone)).collect(),
                false,
            )
            .await?;
        let recent = events.iter().filter(|event| now - event.at < settings.trending.window());
        let shards = BTreeSet::from_iter(recent.map(|event| shard_of(&event.user_id)));
        if let Err(error) = self.gate.replay_again(Vec::from_iter(shards)).await {
            tracing::warn!(%error, "trending may miss some imported events");
        }
        Ok(())
    }
}

/// Export the events that are not yet archived
#[utoipa::path(
    get, path = "/v1/admin/exports/interactions", tag = "Moving", security(("staff" = ["admin"])),
    params(ExportPaging), responses((status = 200, body = List<Behaviour>)),
)]
async fn export_interactions(
    State(admin): State<Arc<BehaviourAdmin>>,
    Query(paging): Query<ExportPaging>,
) -> Reply<List<Behaviour>> {
    let (shard, from) =
        paging.cursor.map(|cursor| CURSOR.decode(&cursor)).transpose()?.unwrap_or_default();
    let until = admin.clock.now() + chrono::TimeDelta::days(2);
    let (items, rest) = admin.log.some(shard, from..until, 5 * MAX_INTERACTION_ROWS).await?;
    let next = rest
        .map(|from| (shard, from))
        .or((shard < SHARDS - 1).then(|| (shard + 1, DateTime::UNIX_EPOCH)));
    Ok(Json(List { items, next_cursor: next.map(|next| CURSOR.encode(&next)) }))
}
