//! Short-lived passes to one thing, such as a search result's `searchAccessToken`.
//!
//! They have a key of their own, so a function that gives them out cannot sign anyone in.

use aws_lc_rs::hmac;
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use chrono::{DateTime, TimeDelta, Utc};
use matinee_base::{Clock, ConfigError, Connections, Handle, Need, Needs, variable};
use matinee_domain::{CdnId, UserId, VideoId, catalog::visibility::Surface};

const MIN_KEY_BYTES: usize = 32;
const SHORT_LIFE: TimeDelta = TimeDelta::minutes(10);

#[derive(serde::Deserialize, utoipa::IntoParams, utoipa::ToSchema)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct SearchAccess {
    /// From a search result. It opens a video that only search may find.
    pub search_access_token: Option<String>,
}

/// What a ticket is good for. None passes for another.
pub enum TokenScope<'a> {
    /// Lifts a module's restriction on one video, for one viewer or for those without a token.
    SearchResult(Option<&'a UserId>, &'a VideoId),
    /// Opens one video's playlists, on one CDN.
    Playback(&'a VideoId, &'a CdnId, PlaybackAudience),
}

/// Who a video must still be open to for its playlists to be served.
#[derive(Clone, Copy, serde::Serialize)]
pub enum PlaybackAudience {
    Public,
    /// Someone who bought a video whose creator is hidden.
    Buyer,
    Author,
    Staff,
}

impl TokenScope<'_> {
    fn message(&self, expires_at_ms: i64) -> String {
        match self {
            Self::SearchResult(viewer, video) => {
                serde_json::json!(["search", viewer, video, expires_at_ms])
            }
            Self::Playback(video, cdn, audience) => {
                serde_json::json!(["play", video, cdn, audience, expires_at_ms])
            }
        }
        .to_string()
    }
}

pub struct SignedTokens {
    key: hmac::Key,
    clock: Clock,
}

impl Handle for SignedTokens {
    fn needs() -> Needs {
        [Need::Tickets].into()
    }

    fn open(connections: &Connections) -> Result<Self, ConfigError> {
        let key = connections.environment.required(variable::TICKET_KEY)?;
        if key.len() < MIN_KEY_BYTES {
            return Err(ConfigError::invalid(variable::TICKET_KEY, "it is too short"));
        }
        Ok(Self {
            key: hmac::Key::new(hmac::HMAC_SHA256, key.as_bytes()),
            clock: connections.clock.clone(),
        })
    }
}

impl SignedTokens {
    pub fn issue(&self, pass: &TokenScope<'_>) -> String {
        self.issue_until(pass, self.clock.now() + SHORT_LIFE)
    }

    pub fn issue_until(&self, pass: &TokenScope<'_>, expires_at: DateTime<Utc>) -> String {
        let expires_at_ms = expires_at.timestamp_millis();
        let signature = hmac::sign(&self.key, pass.message(expires_at_ms).as_bytes());
        format!("{expires_at_ms}.{}", BASE64.encode(signature))
    }

    /// `None` if it has expired, or is not for this.
    pub fn valid_until(&self, ticket: &str, pass: &TokenScope<'_>) -> Option<DateTime<Utc>> {
        let (expiry, signature) = ticket.split_once('.')?;
        let expires_at_ms = expiry.parse().ok()?;
        hmac::verify(
            &self.key,
            pass.message(expires_at_ms).as_bytes(),
            &BASE64.decode(signature).ok()?,
        )
        .ok()?;
        DateTime::from_timestamp_millis(expires_at_ms)
            .filter(|expires_at| self.clock.now() < *expires_at)
    }

    /// Where a viewer is taken to have found a video. A search ticket that is not good is as none.
    pub fn surface(
        &self,
        ticket: Option<&str>,
        viewer: Option<&UserId>,
        video: &VideoId,
    ) -> Surface {
        let from_search = ticket
            .and_then(|ticket| self.valid_until(ticket, &TokenScope::SearchResult(viewer, video)));
        if from_search.is_some() { Surface::Search } else { Surface::Browse }
    }
}
