//! The entries of the audit log.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::ServiceKey;

const LOGIN_FIELDS: [&str; 4] = ["phone", "appleSubject", "googleSubject", "otherIdentities"];
/// A longer body, such as an import's, is recorded by its length alone.
const MAX_LOGGED_BODY_BYTES: usize = 8 * 1024;

/// One write by staff.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct LogEntry {
    pub id: String,
    pub at: DateTime<Utc>,
    /// Who made the request: `staff:<id>`, `key:<id>`, or `owner:<name>` for a token that was
    /// signed by hand.
    pub actor: String,
    pub method: String,
    pub path: String,
    /// The request's body as JSON text, with passwords hidden. It is `null` if the body was empty,
    /// not JSON, or over 8 KB.
    pub body: Option<String>,
    pub body_bytes: usize,
    /// The reply's status, or `null` if the function stopped before it could record that.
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

    /// Returns whether this could be the request that made the key.
    pub fn may_have_created_key(&self, key: &ServiceKey) -> bool {
        if self.method != "POST" || !self.path.ends_with("/v1/admin/keys") {
            return false;
        }
        if self.status.is_some() && !self.has_succeeded() {
            return false;
        }
        let Some(body) = &self.body else { return true };
        serde_json::from_str::<Value>(body).is_ok_and(|body| body["name"] == key.name)
    }

    /// Returns the body to log. It is kept as text, because DynamoDB refuses some numbers and
    /// depths that JSON allows.
    pub fn redacted_body(body: &[u8]) -> Option<String> {
        let body = body.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(body);
        if body.len() > MAX_LOGGED_BODY_BYTES {
            return None;
        }
        let mut body: Value = serde_json::from_slice(body).ok()?;
        if !body.is_object() {
            return None;
        }
        redact(&mut body);
        Some(body.to_string())
    }
}

fn redact(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            for (name, value) in fields {
                // The log outlasts a deleted account, so it holds nothing that names a viewer's login.
                let is_login = LOGIN_FIELDS.contains(&name.as_str());
                let lowercase = name.to_lowercase();
                let is_secret = lowercase.contains("password") || lowercase.contains("secret");
                if is_login || is_secret {
                    *value = "[hidden]".into();
                }
                redact(value);
            }
        }
        Value::Array(values) => values.iter_mut().for_each(redact),
        _ => {}
    }
}
