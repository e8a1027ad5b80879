//! The record that makes an OpenID Connect ID token work once.

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use crate::Digest;

const RETRY_GRACE: TimeDelta = TimeDelta::seconds(30);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SpentIdToken {
    pub used_at: DateTime<Utc>,
    /// When the token itself expires, after which the record is not needed.
    pub expires_at: DateTime<Utc>,
    /// False if the token has only been added to an account.
    pub has_signed_in: bool,
    source: Digest,
    salt: String,
}

impl SpentIdToken {
    pub fn new(source: &str, salt: String, now: DateTime<Utc>, expires_at: DateTime<Utc>) -> Self {
        let source = Digest::of_all(&[&salt, source]);
        Self { used_at: now, expires_at, has_signed_in: false, source, salt }
    }

    /// Whether a request may be the first caller trying again because its reply was lost.
    pub fn allows_retry(&self, source: &str, now: DateTime<Utc>) -> bool {
        now < self.used_at + RETRY_GRACE && self.source == Digest::of_all(&[&self.salt, source])
    }

    /// The secret that the session's first refresh token is derived from, so that a retry gets the
    /// same session. It takes both the token and this record to work it out.
    pub fn session_seed(&self, signed_text: &str) -> String {
        Digest::of_all(&[&self.salt, signed_text]).to_string()
    }
}
