//! A provider's keys, which come as JSON in an environment variable.

use matinee_base::{ConfigError, Connections};
use serde::{Deserialize, de::DeserializeOwned};

/// `None` if the variable is not set.
pub(crate) fn read<T: DeserializeOwned>(
    connections: &Connections,
    name: &str,
) -> Result<Option<T>, ConfigError> {
    connections.environment.optional(name).map(serde_json::from_str).transpose().map_err(|error| {
        // Any other message may quote a secret.
        let cause = Some(error.to_string()).filter(|cause| {
            cause.starts_with("missing field") || cause.starts_with("invalid field")
        });
        ConfigError::invalid(
            name,
            cause.as_deref().unwrap_or("it is not a JSON object with the right keys"),
        )
    })
}

/// What a caller must know to be believed. An empty one would let anyone in.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Secret(pub String);

impl TryFrom<String> for Secret {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.trim().is_empty() { Err("a secret is empty") } else { Ok(Self(text)) }
    }
}
