//! Functions that API Gateway calls, and what their handlers are written with.

mod auth;
mod cursor;
mod endpoint;
mod error_code;
mod extract;
mod gzip;
mod import;
mod list;
mod problem;
mod session_gate;
mod staff_audit;
mod staff_gate;

pub use auth::{ApiBaseUrl, ClientIp, Viewer, ViewerSession, bearer_token};
pub use axum::{Json, extract::State, http::StatusCode};
pub use cursor::Cursor;
pub use endpoint::{REQUEST_ID, Routes, operations};
pub use error_code::ErrorCode;
pub use extract::{Body, Id, IdempotencyKey, Path, Query, RawBody, Versioned};
pub use import::{ExportPaging, Import};
pub use list::{Limit, List, PageNumberPaging, Pager, Paging};
pub use problem::{Problem, ProblemDocument};
pub use session_gate::SessionCheck;
pub use staff_gate::Staff;
pub use utoipa_axum::routes;

/// What a handler returns.
pub type Reply<T> = Result<Json<T>, Problem>;

pub type Created<T> = Result<(StatusCode, Json<T>), Problem>;

/// A status, and no body.
pub type EmptyReply = Result<StatusCode, Problem>;

/// [`matinee_store::until_saved`], for a handler.
pub async fn until_saved<T, Attempt>(attempt: impl Fn() -> Attempt) -> Result<T, Problem>
where
    Attempt: Future<Output = Result<Option<T>, Problem>>,
{
    matinee_store::until_saved(attempt).await
}
