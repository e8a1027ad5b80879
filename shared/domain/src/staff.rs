//! The people and services that run the app, and the record of what they change.

use std::collections::BTreeSet;

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::{Digest, KeyId, SessionId, StaffId, accounts::PasswordGuard};

const KEY_PREFIX: &str = "mk_";
const LOGIN_FIELDS: [&str; 4] = ["phone", "appleSubject", "googleSubject", "otherIdentities"];
/// A longer body, such as an import's, is recorded by its length alone.
const MAX_LOGGED_BODY_BYTES: usize = 8 * 1024;
const MAX_ENDED_TOKENS: usize = 50;
/// The most that the setting `accounts.staffTokenMinutes` allows.
const LONGEST_TOKEN_LIFE: TimeDelta = TimeDelta::days(30);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Role {
    /// Holds every other role too.
    Admin,
    Editor,
    Reviewer,
    Support,
}

pub type Roles = BTreeSet<Role>;

/// Whether someone with the roles `held` may use a route for `wanted`. None wanted means any.
pub fn permits(held: &Roles, wanted: &Roles) -> bool {
    wanted.is_empty() || held.contains(&Role::Admin) || !held.is_disjoint(wanted)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StaffMember {
    pub id: StaffId,
    pub roles: Roles,
    pub disabled: bool,
    /// A token names the generation that it was issued in, and dies when that ends.
    pub generation: u64,
    /// The same for the member's service keys, which a new password or a sign-out does not end.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub key_generation: u64,
    /// The tokens of this generation that were signed out one by one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    ended_tokens: Vec<EndedToken>,
    pub created_at: DateTime<Utc>,
    pub version: u64,
}

fn is_zero(number: &u64) -> bool {
    *number == 0
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct EndedToken {
    session: SessionId,
    at: DateTime<Utc>,
}

impl StaffMember {
    /// As they are before their first version.
    pub fn new(id: StaffId, created_at: DateTime<Utc>) -> Self {
        Self {
            id,
            roles: Roles::new(),
            disabled: false,
            generation: 0,
            key_generation: 0,
            ended_tokens: Vec::new(),
            created_at,
            version: 0,
        }
    }

    pub fn accepts_token(&self, generation: u64, session: Option<&SessionId>) -> bool {
        let is_signed_out = self.ended_tokens.iter().any(|ended| Some(&ended.session) == session);
        !self.disabled && self.generation == generation && !is_signed_out
    }

    pub fn end_all_tokens(&mut self) {
        self.generation += 1;
        self.ended_tokens.clear();
    }

    /// Ends every token if this one has no id, or if too many have been ended to list them.
    pub fn end_token(&mut self, session: Option<&SessionId>, now: DateTime<Utc>) {
        self.ended_tokens.retain(|ended| now < ended.at + LONGEST_TOKEN_LIFE);
        match session {
            Some(session) if self.ended_tokens.len() < MAX_ENDED_TOKENS => {
                self.ended_tokens.push(EndedToken { session: session.clone(), at: now });
            }
            _ => self.end_all_tokens(),
        }
    }

    /// Enabling a member again brings back neither their tokens nor their keys.
    pub fn set_disabled(&mut self, disabled: bool) {
        if disabled != self.disabled {
            self.end_all_tokens();
            self.key_generation += 1;
        }
        self.disabled = disabled;
    }

    /// A key can do no more than its maker can now.
    pub fn supports_key(&self, maker: &KeyMaker, key_roles: &Roles) -> bool {
        let has_roles = self.roles.contains(&Role::Admin) || key_roles.is_subset(&self.roles);
        !self.disabled && self.key_generation == maker.generation && has_roles
    }
}

/// Kept apart from the member, which every staff route reads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StaffPassword {
    pub hash: String,
    #[serde(default, rename = "passwordGuard", skip_serializing_if = "PasswordGuard::is_empty")]
    pub guard: PasswordGuard,
}

impl StaffPassword {
    pub fn replacing(old: Option<Self>, hash: String) -> Self {
        let mut guard = old.map(|old| old.guard).unwrap_or_default();
        guard.note_reset();
        Self { hash, guard }
    }
}

/// Whoever made a key, or last adopted it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeyMaker {
    /// As in the audit log.
    pub actor: String,
    /// A member's `key_generation` at the time.
    pub generation: u64,
}

impl KeyMaker {
    pub fn member_id(&self) -> Option<StaffId> {
        self.actor.strip_prefix("staff:")?.parse().ok()
    }

    pub fn key_id(&self) -> Option<KeyId> {
        self.actor.strip_prefix("key:")?.parse().ok()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum KeyStatus {
    Active,
    Revoked,
    Expired,
    /// Its maker was disabled, demoted or revoked. It works again once an admin adopts it.
    Orphaned,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ServiceKey {
    pub id: KeyId,
    pub name: String,
    pub roles: Roles,
    pub created_at: DateTime<Utc>,
    pub expires_at: Option<DateTime<Utc>>,
    pub revoked_at: Option<DateTime<Utc>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub maker: Option<KeyMaker>,
}

impl ServiceKey {
    /// A new key's id, and the text that a service sends as its token.
    pub fn mint(secret: &str) -> (KeyId, String) {
        let text = format!("{KEY_PREFIX}{secret}");
        (Digest::of(&text).id(), text)
    }

    /// A key is stored under its hash, and nowhere in full. `None` for another kind of token.
    pub fn id_of(text: &str) -> Option<KeyId> {
        text.starts_with(KEY_PREFIX).then(|| Digest::of(text).id())
    }

    /// The status of the key itself, whatever has become of its maker.
    pub fn own_status(&self, now: DateTime<Utc>) -> KeyStatus {
        if self.revoked_at.is_some() {
            KeyStatus::Revoked
        } else if self.expires_at.is_some_and(|expires_at| expires_at <= now) {
            KeyStatus::Expired
        } else {
            KeyStatus::Active
        }
    }
}

/// One write by staff.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct LogEntry {
    pub id: String,
    pub at: DateTime<Utc>,
    /// `staff:<id>`, `key:<id>`, or `owner:<name>` for a token that was signed by hand.
    pub actor: String,
    pub method: String,
    pub path: String,
    /// As JSON text, without passwords. `null` if it was empty, not JSON, or over 8 KB.
    pub body: Option<String>,
    pub body_bytes: usize,
    /// `null` if the function stopped before it could note the outcome.
    pub status: Option<u16>,
    pub request_id: String,
    /// When the request last came again with the same `Idempotency-Key`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_repeated_at: Option<DateTime<Utc>>,
}

impl LogEntry {
    pub fn has_succeeded(&self) -> bool {
        self.status.is_some_and(|status| (200..300).contains(&status))
    }

    /// Whether this could be the request that made the key.
    pub fn may_have_made(&self, key: &ServiceKey) -> bool {
        if self.method != "POST" || !self.path.ends_with("/v1/admin/keys") {
            return false;
        }
        if self.status.is_some() && !self.has_succeeded() {
            return false;
        }
        let Some(body) = &self.body else { return true };
        serde_json::from_str::<Value>(body).is_ok_and(|body| body["name"] == key.name)
    }

    /// As text, because DynamoDB refuses some numbers and depths that JSON allows.
    pub fn loggable(body: &[u8]) -> Option<String> {
        let body = body.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(body);
        let is_short = body.len() <= MAX_LOGGED_BODY_BYTES;
        let mut body = is_short.then(|| serde_json::from_slice(body).ok())??;
        redact(&mut body);
        body.is_object().then(|| body.to_string())
    }
}

fn redact(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            for (name, value) in fields {
                // The log outlasts a deleted account, so it holds nothing that names a viewer's login.
                let is_login = LOGIN_FIELDS.contains(&name.as_str());
                if is_login
                    || ["password", "secret"].iter().any(|word| name.to_lowercase().contains(word))
                {
                    *value = "[hidden]".into();
                }
                redact(value);
            }
        }
        Value::Array(values) => values.iter_mut().for_each(redact),
        _ => {}
    }
}
