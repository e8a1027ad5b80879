//! Errors, as RFC 9457 problem documents.

use axum::{
    Json,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use chrono::TimeDelta;
use matinee_domain::{
    FieldError, Invalid, Stale,
    account::InactiveAccount,
    community::TextRefused,
    entitlement::Unlock,
    gone::Gone,
    publishing::ReviewError,
    rate::RateExceeded,
    video::EditError,
    wallet::{self, Losses},
};
use matinee_store::StoreError;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What a client is told. The cause of a server's failure is logged, and never sent.
#[derive(Clone, Debug)]
pub struct Problem {
    status: StatusCode,
    code: &'static str,
    detail: String,
    errors: Vec<FieldError>,
    retry_after_seconds: Option<i64>,
    unlock: Option<Unlock>,
    losses: Option<Box<Losses>>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Problem)]
pub struct ProblemDocument {
    #[serde(rename = "type")]
    pub kind: String,
    pub title: String,
    pub status: u16,
    /// Stable, for programs to act on.
    #[schema(example = "INVALID_INPUT")]
    pub code: String,
    pub detail: String,
    /// Finds the request in the logs.
    pub request_id: String,
    /// The fields at fault.
    pub errors: Vec<FieldError>,
    /// With a 402: what would unlock the video.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unlock: Option<Unlock>,
    /// With `CONFIRMATION_REQUIRED`: what deleting the account would lose.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub losses: Option<Losses>,
}

impl Problem {
    pub fn new(status: StatusCode, code: &'static str, detail: impl ToString) -> Self {
        Self {
            status,
            code,
            detail: detail.to_string(),
            errors: Vec::new(),
            retry_after_seconds: None,
            unlock: None,
            losses: None,
        }
    }

    /// The fields at fault, if that is what the problem is.
    pub fn into_invalid(self) -> Result<Invalid, Self> {
        if self.status == StatusCode::BAD_REQUEST { Ok(Invalid(self.errors)) } else { Err(self) }
    }

    pub fn unauthorized(code: &'static str, detail: impl ToString) -> Self {
        Self::new(StatusCode::UNAUTHORIZED, code, detail)
    }

    pub fn session_ended() -> Self {
        Self::unauthorized("SESSION_ENDED", "The token's session has ended. Sign in again.")
    }

    pub fn forbidden(code: &'static str, detail: impl ToString) -> Self {
        Self::new(StatusCode::FORBIDDEN, code, detail)
    }

    pub fn locked(unlock: Unlock) -> Self {
        let problem =
            Self::new(StatusCode::PAYMENT_REQUIRED, "VIDEO_LOCKED", "This video is locked.");
        Self { unlock: Some(unlock), ..problem }
    }

    pub fn confirmation_required(losses: Losses) -> Self {
        let detail =
            "The account has paid coins or VIP that was bought. Send confirm=true to delete it.";
        Self { losses: Some(Box::new(losses)), ..Self::conflict("CONFIRMATION_REQUIRED", detail) }
    }

    pub fn transfer_pending() -> Self {
        Self::conflict("TRANSFER_PENDING", "Another transfer is waiting for the partner.")
            .with_retry_after()
    }

    pub fn key_reused() -> Self {
        Self::unprocessable(
            "IDEMPOTENCY_KEY_REUSED",
            "This Idempotency-Key was used for something else.",
        )
    }

    pub fn bad_signature() -> Self {
        Self::new(
            StatusCode::BAD_REQUEST,
            "SIGNATURE_INVALID",
            "The callback is not signed by its provider.",
        )
    }

    pub fn sign_up_required() -> Self {
        Self::forbidden("SIGN_UP_REQUIRED", "A guest cannot do this.")
    }

    pub fn unprocessable(code: &'static str, detail: impl ToString) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, code, detail)
    }

    pub fn rate_limited(detail: impl ToString, wait: TimeDelta) -> Self {
        let seconds = (wait + TimeDelta::nanoseconds(999_999_999)).num_seconds().max(1);
        let problem = Self::new(StatusCode::TOO_MANY_REQUESTS, "RATE_LIMITED", detail);
        Self { retry_after_seconds: Some(seconds), ..problem }
    }

    /// The cause is logged.
    pub fn outage(cause: impl std::fmt::Display) -> Self {
        tracing::error!(error = %cause, "an outside service failed");
        Self::unavailable("An outside service that this request needs is not available.")
    }

    pub fn not_found(what: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, "NOT_FOUND", format!("There is no such {what}."))
    }

    pub fn no_such_route() -> Self {
        Self::not_found("route")
    }

    pub fn method_not_allowed() -> Self {
        let detail = "This path does not take that method.";
        Self::new(StatusCode::METHOD_NOT_ALLOWED, "METHOD_NOT_ALLOWED", detail)
    }

    pub fn conflict(code: &'static str, detail: impl ToString) -> Self {
        Self::new(StatusCode::CONFLICT, code, detail)
    }

    pub fn too_large(max_bytes: usize) -> Self {
        let detail = format!("The body is over the limit of {max_bytes} bytes.");
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, "BODY_TOO_LARGE", detail)
    }

    pub fn unavailable(detail: impl ToString) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "UNAVAILABLE", detail).with_retry_after()
    }

    pub fn timed_out() -> Self {
        Self { code: "TIMED_OUT", ..Self::unavailable("The request ran out of time.") }
    }

    pub fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!(error = %cause, "the request failed");
        Self::new(
            StatusCode::INTERNAL_SERVER_ERROR,
            "INTERNAL",
            "Something went wrong on our side.",
        )
    }

    /// Adds `Retry-After`.
    pub fn with_retry_after(self) -> Self {
        Self { retry_after_seconds: Some(1), ..self }
    }

    pub fn is_server_error(&self) -> bool {
        self.status.is_server_error()
    }

    pub fn code(&self) -> &'static str {
        self.code
    }

    pub fn respond(self, request_id: &str) -> Response {
        let document = ProblemDocument {
            kind: "about:blank".to_owned(),
            title: self.status.canonical_reason().unwrap_or_default().to_owned(),
            status: self.status.as_u16(),
            code: self.code.to_owned(),
            detail: self.detail,
            request_id: request_id.to_owned(),
            errors: self.errors,
            unlock: self.unlock,
            losses: self.losses.map(|losses| *losses),
        };
        let content_type = [(header::CONTENT_TYPE, "application/problem+json")];
        let mut response = (self.status, content_type, Json(document)).into_response();
        if let Some(seconds) = self.retry_after_seconds {
            response.headers_mut().insert(header::RETRY_AFTER, seconds.into());
        }
        if self.status == StatusCode::UNAUTHORIZED {
            response
                .headers_mut()
                .insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

/// A handler does not know the request's id, so the problem rides on an empty response to the
/// code that does, which calls [`Problem::respond`].
impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.status, axum::Extension(self)).into_response()
    }
}

impl From<Invalid> for Problem {
    fn from(invalid: Invalid) -> Self {
        let problem = Self::new(StatusCode::BAD_REQUEST, "INVALID_INPUT", &invalid);
        Self { errors: invalid.0, ..problem }
    }
}

impl From<Stale> for Problem {
    fn from(Stale { sent, current }: Stale) -> Self {
        let detail = format!("The document is at version {current}, not {sent}. Read it again.");
        Self::conflict("VERSION_CONFLICT", detail)
    }
}

impl From<EditError> for Problem {
    fn from(error: EditError) -> Self {
        match error {
            EditError::Invalid(invalid) => invalid.into(),
            EditError::NotFound => Self::not_found("video"),
            EditError::Stale(stale) => stale.into(),
        }
    }
}

impl From<Gone> for Problem {
    fn from(gone: Gone) -> Self {
        match gone {
            Gone::Expired(_) => Self::new(StatusCode::GONE, "NO_LONGER_AVAILABLE", gone),
            Gone::Withdrawn | Gone::SearchOnly => {
                Self::new(StatusCode::NOT_FOUND, "WITHDRAWN", gone)
            }
        }
    }
}

impl From<ReviewError> for Problem {
    fn from(objection: ReviewError) -> Self {
        match objection {
            ReviewError::Invalid(invalid) => invalid.into(),
            ReviewError::Stale(_) => Self::conflict("REVISION_STALE", objection),
            ReviewError::Claimed(_) => Self::conflict("REVIEW_CLAIMED", objection),
            ReviewError::WrongStep(_) => Self::conflict("WRONG_STEP", objection),
        }
    }
}

impl From<RateExceeded> for Problem {
    fn from(exceeded: RateExceeded) -> Self {
        Self::rate_limited(exceeded, exceeded.wait)
    }
}

impl From<InactiveAccount> for Problem {
    fn from(barred: InactiveAccount) -> Self {
        match barred {
            InactiveAccount::Disabled => Self::forbidden("ACCOUNT_DISABLED", barred),
            InactiveAccount::Merged => Self::unauthorized("ACCOUNT_MERGED", barred),
            InactiveAccount::Deleted => Self::unauthorized("ACCOUNT_DELETED", barred),
        }
    }
}

impl From<wallet::WalletError> for Problem {
    fn from(refusal: wallet::WalletError) -> Self {
        match refusal {
            wallet::WalletError::Insufficient { .. } => {
                Self::new(StatusCode::PAYMENT_REQUIRED, "INSUFFICIENT_COINS", refusal)
            }
            wallet::WalletError::Overflow => Self::conflict("LIMIT_REACHED", refusal),
            wallet::WalletError::Frozen => Self::forbidden("WALLET_FROZEN", refusal),
        }
    }
}

impl From<TextRefused> for Problem {
    fn from(filtered: TextRefused) -> Self {
        let errors = Invalid::field(filtered.field, "holds a word that is not allowed").0;
        Self { errors, ..Self::unprocessable("TEXT_REFUSED", filtered) }
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        let problem = match error {
            StoreError::Malformed(_) => return Self::internal(error),
            StoreError::TimedOut { .. } => Self::timed_out(),
            StoreError::Failed { .. } | StoreError::Contended => {
                Self::unavailable("A store that this request needs is not available.")
            }
        };
        tracing::warn!(%error, "a store failed");
        problem
    }
}
