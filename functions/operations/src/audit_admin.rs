//! `audit-admin`: starts an audit, and shows what each area has found.

use std::sync::Arc;

use matinee_base::{Clock, handles, random_id};
use matinee_domain::{AuditId, event::Event, operations::audit::Audit};
use matinee_runtime::{
    Function,
    http::{Id, Json, Problem, Reply, Routes, State, StatusCode, routes},
};
use matinee_store::{
    operations::audits::Audits,
    sqs::{EventPublisher, topic},
};

pub fn function() -> Function {
    let routes = Routes::new().routes(routes!(start_audit)).routes(routes!(get_audit));
    Function::endpoint("audit-admin", routes)
}

handles! {
    struct AuditAdminLambda {
        clock: Clock,
        audits: Audits,
        publisher: EventPublisher<topic::Audits>,
    }
}

/// Start an audit
///
/// Each area recounts its own counters in the background. It is safe during traffic.
#[utoipa::path(
    post, path = "/v1/admin/audits", tag = "Operations", security(("staff" = ["admin"])),
    responses((status = 202, body = Audit)),
)]
async fn start_audit(
    State(admin): State<Arc<AuditAdminLambda>>,
) -> Result<(StatusCode, Json<Audit>), Problem> {
    let audit = Audit {
        id: random_id(),
        requested_at: admin.clock.now(),
        auditors: admin.publisher.subscribers().map(str::to_owned).collect(),
        findings: Default::default(),
    };
    // No outbox is needed. If the send fails, the caller never learns the id, and asks again.
    admin.audits.create(&audit).await?;
    admin.publisher.publish(Event::AuditRequested { audit_id: audit.id.clone() }).await?;
    Ok((StatusCode::ACCEPTED, Json(audit)))
}

/// Read an audit
#[utoipa::path(
    get, path = "/v1/admin/audits/{id}", tag = "Operations", security(("staff" = ["admin"])),
    params(("id" = AuditId, Path)), responses((status = 200, body = Audit)),
)]
async fn get_audit(
    State(admin): State<Arc<AuditAdminLambda>>,
    Id(id): Id<AuditId>,
) -> Reply<Audit> {
    admin.audits.get(&id).await?.map(Json).ok_or_else(|| Problem::not_found("audit"))
}
