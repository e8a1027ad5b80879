//! The log of what providers sent, and what came of it.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Provider;
use crate::UserId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[schema(as = CallbackOutcome)]
pub enum Outcome {
    Granted,
    TakenBack,
    /// Noted, with nothing to give or take: an early refund, say, or a new expiry.
    Recorded,
    AlreadyKnown,
    Flagged,
    Ignored,
    BadSignature,
    /// It could not be understood or acted on, and the provider was told to send it again.
    Failed,
}

/// One callback from a provider. Its body is not kept, because that holds the buyer's details.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Callback {
    pub id: String,
    pub provider: Provider,
    pub at: DateTime<Utc>,
    /// These two are the provider's own.
    pub event_id: Option<String>,
    pub event_type: Option<String>,
    pub transaction_id: Option<String>,
    pub user_id: Option<UserId>,
    pub outcome: Outcome,
}
