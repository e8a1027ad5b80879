//! Extractors that say who is calling. A handler that takes a viewer cannot run without a viewer's
//! token.

use std::{net::IpAddr, sync::Arc};

use axum::{
    extract::{FromRequestParts, OptionalFromRequestParts},
    http::{HeaderMap, header::AUTHORIZATION, request::Parts},
};
use lambda_http::{RequestExt, request::RequestContext};
use matinee_domain::{SessionId, UserId, staff::ServiceKey};

use super::{ErrorCode, Problem};
use crate::tokens::{TokenError, TokenSubject, Verifier};

/// The viewer whose token came with the request. `Option<Viewer>` also accepts a request with no
/// token, but not one with a bad token.
pub struct Viewer(pub UserId);

/// A viewer, with the session that their token came from. A token that staff issued has none.
pub struct ViewerSession(pub UserId, pub Option<SessionId>);

/// The caller's IP address, for rate limits. An IPv6 customer has a whole /64, so that counts as
/// one address.
pub struct ClientIp(pub String);

/// The scheme and host at which the API was called.
pub struct ApiBaseUrl(pub String);

impl ViewerSession {
    pub(super) fn required(parts: &Parts) -> Result<Self, Problem> {
        let is_service_key = ServiceKey::id_of(required_token(parts)?).is_some();
        if !is_service_key && let TokenSubject::Viewer { id, session } = token_subject(parts)? {
            return Ok(Self(id, session));
        }
        Err(Problem::new(ErrorCode::WrongTokenKind, "This route takes a viewer's token."))
    }

    fn optional(parts: &Parts) -> Result<Option<Self>, Problem> {
        if !parts.headers.contains_key(AUTHORIZATION) {
            return Ok(None);
        }
        Ok(Some(Self::required(parts)?))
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

    /// The address comes from API Gateway and never from a header, which the client could forge.
    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let text = match parts.request_context_ref() {
            Some(RequestContext::ApiGatewayV2(gateway)) => gateway.http.source_ip.as_deref(),
            _ => None,
        };
        let Some(ip) = text.and_then(|text| text.parse::<IpAddr>().ok()) else {
            return Ok(Self("unknown".to_owned()));
        };
        Ok(Self(match ip.to_canonical() {
            IpAddr::V4(ip) => ip.to_string(),
            IpAddr::V6(ip) => format!("{:016x}/64", ip.to_bits() >> 64),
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
    if !scheme.eq_ignore_ascii_case("Bearer") {
        return None;
    }
    Some(token.trim())
}

pub(super) fn required_token(parts: &Parts) -> Result<&str, Problem> {
    bearer_token(&parts.headers).ok_or_else(|| {
        Problem::new(ErrorCode::TokenRequired, "Send `Authorization: Bearer <token>`.")
    })
}

pub(super) fn token_subject(parts: &Parts) -> Result<TokenSubject, Problem> {
    let verifier = parts.extensions.get::<Arc<Verifier>>();
    let verifier =
        verifier.ok_or_else(|| Problem::internal("the handler is not in an endpoint"))?;
    verifier.verify(required_token(parts)?).map_err(|error| match error {
        TokenError::Expired => Problem::new(ErrorCode::TokenExpired, "The token has expired."),
        _ => Problem::new(ErrorCode::TokenInvalid, "The token is not one that this server signed."),
    })
}
