//! The id that ties a request to its log lines, its problem document and its audit entry.

use axum::http::HeaderName;

pub const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

/// The endpoint puts this in each request's extensions.
#[derive(Clone)]
pub(super) struct RequestId(pub String);
