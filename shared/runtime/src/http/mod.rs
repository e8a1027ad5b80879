//! Endpoints, which API Gateway calls, and the extractors and replies that their handlers use.

mod auth;
mod cursor;
mod documented_routes;
mod endpoint;
mod error_code;
mod extract;
mod import;
mod into_problem;
mod list;
mod problem;
mod request_id;
mod session_gate;
mod staff_audit;
mod staff_gate;

pub use auth::{ApiBaseUrl, ClientIp, Viewer, ViewerSession, bearer_token};
pub use axum::{Json, extract::State, http::StatusCode};
pub use cursor::Cursor;
pub use documented_routes::operations;
pub use endpoint::Routes;
pub use error_code::ErrorCode;
pub use extract::{Body, Id, IdempotencyKey, Path, Query, RawBody, Versioned};
pub use import::{ExportPaging, Import};
pub use list::{Limit, List, PageNumberPaging, Pager, Paging};
pub use problem::{Problem, ProblemDocument};
pub use request_id::REQUEST_ID;
pub use session_gate::{SessionCheck, SessionGate};
pub use staff_gate::Staff;
pub use utoipa_axum::routes;

/// A handler's reply with a JSON body.
pub type Reply<T> = Result<Json<T>, Problem>;

/// A handler's reply with a JSON body and its own status, usually 201.
pub type Created<T> = Result<(StatusCode, Json<T>), Problem>;

/// A handler's reply with a status and no body.
pub type EmptyReply = Result<StatusCode, Problem>;

/// Repeats `attempt` until it is done. This is [`matinee_store::until_saved`] with a handler's
/// error type.
pub async fn until_saved<T, Work>(attempt: impl Fn() -> Work) -> Result<T, Problem>
where
    Work: Future<Output = Result<matinee_store::Attempt<T>, Problem>>,
{
    matinee_store::until_saved(attempt).await
}
