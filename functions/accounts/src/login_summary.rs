//! What a viewer, or support, is shown of an account's identities and sessions.

use chrono::{DateTime, Utc};
use matinee_domain::{
    SessionId,
    accounts::{Identity, Logins},
};
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct LoginSummary {
    identities: Vec<Identity>,
    has_password: bool,
    sessions: Vec<SessionSummary>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SessionSummary {
    id: SessionId,
    signed_in_at: DateTime<Utc>,
    refreshed_at: DateTime<Utc>,
    /// Whether this request's token belongs to this session.
    is_current: bool,
}

impl LoginSummary {
    pub fn of(logins: Logins, current: Option<&SessionId>, now: DateTime<Utc>) -> Self {
        let sessions = logins.sessions.live(now).map(|session| SessionSummary {
            id: session.id.clone(),
            signed_in_at: session.signed_in_at,
            refreshed_at: session.refreshed_at,
            is_current: Some(&session.id) == current,
        });
        let sessions = sessions.collect();
        let mut identities = logins.identities;
        identities.retain(|identity| identity.provider != Identity::DEVICE);
        Self { identities, has_password: logins.password_hash.is_some(), sessions }
    }
}
