//! `staff-log`: lists the audit log, which says who wrote what, and when.

use std::sync::Arc;

use matinee_domain::{Invalid, staff::LogEntry};
use matinee_runtime::{
    Function,
    http::{List, Paging, Query, Reply, Routes, State, routes},
};
use matinee_store::{Read, staff::AuditLogRecords};
use serde::Deserialize;
use utoipa::IntoParams;

pub fn function() -> Function {
    Function::endpoint("staff-log", Routes::new().routes(routes!(list_staff_writes)))
}

const MAX_ACTOR_CHARS: usize = 100;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ActorFilter {
    /// Lists only this actor's writes, such as `staff:ann`.
    actor: Option<String>,
}

/// List the writes of staff, the newest first
///
/// Each is kept for two years.
#[utoipa::path(
    get, path = "/v1/admin/audit-log", tag = "Staff", security(("staff" = ["admin"])),
    params(ActorFilter, Paging), responses((status = 200, body = List<LogEntry>)),
)]
async fn list_staff_writes(
    State(log): State<Arc<AuditLogRecords<Read>>>,
    Query(ActorFilter { actor }): Query<ActorFilter>,
    Query(paging): Query<Paging>,
) -> Reply<List<LogEntry>> {
    let mut invalid = Invalid::default();
    if let Some(actor) = &actor {
        invalid.check_line("actor", actor, MAX_ACTOR_CHARS);
    }
    let pager = invalid.or(paging)?.of(format!("admin/audit-log/{actor:?}"))?;
    Ok(pager.reply(log.entries(actor.as_deref(), &pager.page_request).await?))
}
