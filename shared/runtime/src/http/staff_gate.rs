//! What stands before every staff route. It is driven by the route's own documentation, such as
//! `security(("staff" = ["editor"]))`, so no handler can forget a role or an audit record.

use std::{collections::HashMap, sync::Arc};

use axum::{
    body::Body,
    extract::{FromRequestParts, MatchedPath, Request, State},
    http::{Method, request::Parts},
    middleware::Next,
    response::Response,
};
use matinee_domain::{
    Invalid, StaffId, name_of,
    staff::{LogEntry, Role, Roles, ServiceKey, permits},
};
use matinee_store::{
    Clock, Read, Write, handles, rising_id,
    staff::{Members, ServiceKeys, StaffLog},
};
use serde_json::json;
use utoipa::openapi::OpenApi;

use super::{
    Problem,
    auth::{holder, required_token},
    endpoint::{RequestId, documented_method, operations},
};
use crate::tokens::Holder;

/// The member, key or owner that the gate let through.
#[derive(Clone)]
pub struct Staff {
    /// As in the audit log.
    pub actor: String,
    pub member_id: Option<StaffId>,
    pub roles: Roles,
}

impl<S: Sync> FromRequestParts<S> for Staff {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        parts.extensions.remove().ok_or_else(|| Problem::internal("this is not a staff route"))
    }
}

/// The roles that each staff route is for.
pub(super) type Doors = HashMap<(Method, String), Roles>;

pub(super) fn doors(api: &OpenApi) -> Doors {
    let doors = operations(api).filter_map(|(method, path, operation)| {
        let security = json!(operation.security);
        let names = security.as_array()?.iter().find_map(|one| one["staff"].as_array())?;
        // A misspelt role shuts the door on all but admins.
        let role = |name: &serde_json::Value| {
            let name = name.as_str().unwrap_or_default().to_uppercase();
            serde_json::from_value(name.into()).unwrap_or(Role::Admin)
        };
        Some(((method, path.to_owned()), names.iter().map(role).collect()))
    });
    doors.collect()
}

handles! {
    pub(super) struct Gate {
        clock: Clock,
        members: Members<Read>,
        keys: ServiceKeys<Read>,
        log: StaffLog<Write>,
    }
}

pub(super) async fn guard(
    State(guarded): State<Arc<(Gate, Doors)>>,
    path: MatchedPath,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let ((gate, doors), (mut parts, body)) = (&*guarded, request.into_parts());
    let method = documented_method(&parts.method);
    let is_read = method == Method::GET;
    let Some(wanted) = doors.get(&(method, path.as_str().to_owned())) else {
        return Ok(next.run(Request::from_parts(parts, body)).await);
    };
    let staff = gate.identify(&parts).await?;
    if !permits(&staff.roles, wanted) {
        let roles = Vec::from_iter(wanted.iter().map(name_of)).join(" or ");
        return Err(Problem::forbidden(
            "ROLE_REQUIRED",
            format!("This route is for the role {roles}."),
        ));
    }
    let actor = staff.actor.clone();
    parts.extensions.insert(staff);
    if is_read {
        return Ok(next.run(Request::from_parts(parts, body)).await);
    }
    gate.run_on_record(actor, parts, body, next).await
}

impl Gate {
    /// Members and keys are read for each request, so a change of role or a revocation holds at once.
    async fn identify(&self, parts: &Parts) -> Result<Staff, Problem> {
        let revoked =
            || Problem::unauthorized("TOKEN_REVOKED", "The token or key is no longer valid.");
        if let Some(id) = ServiceKey::id_of(required_token(parts)?) {
            let key = self.keys.get(&id).await?.filter(|key| key.is_live(self.clock.now()));
            let roles = key.ok_or_else(revoked)?.roles;
            return Ok(Staff { actor: format!("key:{id}"), member_id: None, roles });
        }
        match holder(parts)? {
            Holder::Viewer { .. } => {
                Err(Problem::forbidden("WRONG_TOKEN_KIND", "This route takes a staff token."))
            }
            Holder::Owner { name } => Ok(Staff {
                actor: format!("owner:{name}"),
                member_id: None,
                roles: [Role::Admin].into(),
            }),
            Holder::Staff { id, generation } => {
                let member = self.members.get(&id).await?;
                let member = member.filter(|one| !one.disabled && one.generation == generation);
                let roles = member.ok_or_else(revoked)?.roles;
                Ok(Staff { actor: format!("staff:{id}"), member_id: Some(id), roles })
            }
        }
    }

    /// The record comes first: a write that cannot be recorded does not happen.
    async fn run_on_record(
        &self,
        actor: String,
        parts: Parts,
        body: Body,
        next: Next,
    ) -> Result<Response, Problem> {
        // Lambda has read the body already, within its own limit.
        let body = axum::body::to_bytes(body, usize::MAX).await;
        let body = body.map_err(|error| Invalid::field("body", error))?;
        let entry = LogEntry {
            id: rising_id(),
            at: self.clock.now(),
            actor,
            method: parts.method.to_string(),
            path: parts.uri.path().to_owned(),
            body: LogEntry::loggable(&body),
            body_bytes: body.len(),
            status: None,
            request_id: parts.extensions.get().map(|RequestId(id)| id.clone()).unwrap_or_default(),
        };
        self.log.append(&entry).await?;
        let response = next.run(Request::from_parts(parts, body.into())).await;
        if let Err(error) = self.log.note_outcome(&entry, response.status().as_u16()).await {
            tracing::warn!(%error, "could not note the outcome of a staff write");
        }
        Ok(response)
    }
}
