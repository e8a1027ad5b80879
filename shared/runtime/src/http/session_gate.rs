//! Refuses the token of a session that has ended.
//!
//! A token is checked by its signature, so it outlives its session by minutes. That is acceptable for
//! reading the feed, and not for changing anything. By default, every route that requires a viewer's
//! token and is not a `GET` passes this gate, so a new handler cannot forget it.

use std::{collections::HashSet, sync::Arc};

use axum::{
    extract::{MatchedPath, Request, State},
    http::Method,
    middleware::Next,
    response::Response,
};
use matinee_base::handles;
use matinee_store::{
    Read,
    accounts::{AccountRecords, sessions::OpenSessionRecords},
};
use serde_json::json;
use utoipa::openapi::OpenApi;

use super::{
    Problem, ViewerSession,
    documented_routes::{RouteKey, operations, route_key},
};

/// Which of an endpoint's routes for viewers check that the token's session is open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SessionCheck {
    /// Every route that is not a `GET` checks. This is the default.
    Writes,
    /// Every route checks. Use this if a `GET` moves coins or returns private data.
    Always,
    /// No route checks. Use this for a stream of events that is too frequent to pay for the reads.
    Never,
}

pub(super) type CheckedRoutes = HashSet<RouteKey>;

pub(super) fn checked_routes(api: &OpenApi, check: SessionCheck) -> CheckedRoutes {
    let mut routes = CheckedRoutes::new();
    for (method, path, operation) in operations(api) {
        let requires_viewer = json!(operation.security) == json!([{"viewer": []}]);
        let is_checked = match check {
            SessionCheck::Writes => method != Method::GET,
            SessionCheck::Always => true,
            SessionCheck::Never => false,
        };
        if requires_viewer && is_checked {
            routes.insert((method, path.to_owned()));
        }
    }
    routes
}

handles! {
    /// A route whose token is optional passes no gate by itself, so it must ask this before it writes.
    pub struct SessionGate {
        accounts: AccountRecords<Read>,
        lists: OpenSessionRecords<Read>,
    }
}

pub(super) async fn guard(
    State(guarded): State<Arc<(SessionGate, CheckedRoutes)>>,
    path: MatchedPath,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let (gate, routes) = &*guarded;
    let (parts, body) = request.into_parts();
    if routes.contains(&route_key(&parts.method, &path)) {
        let session = ViewerSession::required(&parts)?;
        gate.check_open(&session).await?;
    }
    Ok(next.run(Request::from_parts(parts, body)).await)
}

impl SessionGate {
    pub async fn check_open(
        &self,
        ViewerSession(user, session): &ViewerSession,
    ) -> Result<(), Problem> {
        // A token that staff issued has no session to end.
        let Some(session) = session else { return Ok(()) };
        let (account, list) = futures::try_join!(self.accounts.get(user), self.lists.get(user))?;
        // Disabling or deleting an account ends its sessions too, and is the more useful answer. A
        // merged guest is left to the handler, which refuses it or drops its late request.
        if let Some(account) = account
            && account.merged_into.is_none()
        {
            account.check_active()?;
        }
        if list.is_some_and(|open| !open.has(session)) {
            return Err(Problem::session_ended());
        }
        Ok(())
    }
}
