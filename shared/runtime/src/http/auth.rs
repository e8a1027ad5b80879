//! Who is calling. A handler that takes one of these cannot run without the right token.

use std::{net::IpAddr, sync::Arc};

use axum::{
    extract::{FromRequestParts, OptionalFromRequestParts},
    http::{HeaderMap, header::AUTHORIZATION, request::Parts},
};
use lambda_http::{RequestExt, request::RequestContext};
use matinee_domain::{SessionId, UserId, staff::ServiceKey};

use super::{ErrorCode, Problem};
use crate::tokens::{TokenError, TokenSubject, Verifier};

/// As `Option<Viewer>`, it admits a request with no token, but not one with a bad token.
pub struct Viewer(pub UserId);

/// A viewer, with the session that their token came from. A token that staff issued has none.
pub struct ViewerSession(pub UserId, pub Option<SessionId>);

/// Where a request came from, for limits. An IPv6 customer has a whole /64, so that is one source.
pub struct ClientIp(pub String);

/// The scheme and name by which the API was called.
pub struct ApiBaseUrl(pub String);

impl ViewerSession {
    pub(super) fn required(parts: &Parts) -> Result<Self, Problem> {
        let is_service_key = ServiceKey::id_of(required_token(parts)?).is_some();
        if !is_service_key && let TokenSubject::Viewer { id, session } = holder(parts)? {
            return Ok(Self(id, session));
        }
        Err(Problem::new(ErrorCode::WrongTokenKind, "This route takes a viewer's token."))
    }

    fn optional(parts: &Parts) -> Result<Option<Self>, Problem> {
        parts.headers.contains_key(AUTHORIZATION).then(|| Self::required(parts)).transpose()
    }
}

impl<S: Sync> FromRequestParts<S> for ViewerSession {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        Self::required(parts)
    }
}

impl<S: Sync> OptionalFromRequestParts<S> for ViewerSession {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Option<Self>, Problem> {
        Self::optional(parts)
    }
}

impl<S: Sync> FromRequestParts<S> for Viewer {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        Ok(Self(ViewerSession::required(parts)?.0))
    }
}

impl<S: Sync> OptionalFromRequestParts<S> for Viewer {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Option<Self>, Problem> {
        Ok(ViewerSession::optional(parts)?.map(|ViewerSession(id, _)| Self(id)))
    }
}

impl<S: Sync> FromRequestParts<S> for ClientIp {
    type Rejection = Problem;

    /// From the gateway, and never from a header, which the client could write.
    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let address = match parts.request_context_ref() {
            Some(RequestContext::ApiGatewayV2(gateway)) => gateway.http.source_ip.as_deref(),
            _ => None,
        };
        let address = address.and_then(|address| address.parse::<IpAddr>().ok());
        Ok(Self(match address.map(|address| address.to_canonical()) {
            Some(IpAddr::V4(address)) => address.to_string(),
            Some(IpAddr::V6(address)) => format!("{:016x}/64", address.to_bits() >> 64),
            None => "unknown".to_owned(),
        }))
    }
}

impl<S: Sync> FromRequestParts<S> for ApiBaseUrl {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let name = match parts.request_context_ref() {
            Some(RequestContext::ApiGatewayV2(gateway)) => gateway.domain_name.as_deref(),
            _ => None,
        };
        let name =
            name.or(parts.uri.authority().map(|authority| authority.as_str())).unwrap_or_default();
        Ok(Self(format!("{}://{name}", parts.uri.scheme_str().unwrap_or("https"))))
    }
}

pub fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("Bearer").then(|| token.trim())
}

pub(super) fn required_token(parts: &Parts) -> Result<&str, Problem> {
    bearer_token(&parts.headers).ok_or_else(|| {
        Problem::new(ErrorCode::TokenRequired, "Send `Authorization: Bearer <token>`.")
    })
}

pub(super) fn holder(parts: &Parts) -> Result<TokenSubject, Problem> {
    let verifier = parts.extensions.get::<Arc<Verifier>>();
    let verifier =
        verifier.ok_or_else(|| Problem::internal("the handler is not in an endpoint"))?;
    verifier.verify(required_token(parts)?).map_err(|error| match error {
        TokenError::Expired => Problem::new(ErrorCode::TokenExpired, "The token has expired."),
        _ => Problem::new(ErrorCode::TokenInvalid, "The token is not one that this server signed."),
    })
}
