//! The log of the providers' callbacks, and their outcomes.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::PaymentProvider;
use crate::UserId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[schema(as = CallbackOutcome)]
pub enum Outcome {
    Granted,
    TakenBack,
    /// The event was stored, but gave and took nothing. An early refund or a new expiry has this outcome.
    Recorded,
    AlreadyKnown,
    Flagged,
    Ignored,
    BadSignature,
    /// The event could not be understood or applied, and the provider was told to send it again.
    Failed,
}

/// One callback from a provider. Its body is not kept, because that holds the buyer's details.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Callback {
    pub id: String,
    pub provider: PaymentProvider,
    pub at: DateTime<Utc>,
    /// The provider's own id of the event.
    pub event_id: Option<String>,
    pub event_type: Option<String>,
    pub transaction_id: Option<String>,
    pub user_id: Option<UserId>,
    pub outcome: Outcome,
}
