//! Reads a provider's configuration, which is JSON in an environment variable.

use matinee_base::{ConfigError, Connections};
use serde::{Deserialize, de::DeserializeOwned};

/// Returns `None` if the variable is not set.
pub(crate) fn read<T: DeserializeOwned>(
    connections: &Connections,
    name: &str,
) -> Result<Option<T>, ConfigError> {
    let Some(json) = connections.environment.optional(name) else { return Ok(None) };
    let error = match serde_json::from_str(json) {
        Ok(config) => return Ok(Some(config)),
        Err(error) => error.to_string(),
    };
    // Only these messages are passed on, because any other may quote a secret.
    let is_safe = error.starts_with("missing field") || error.starts_with("invalid field");
    let cause =
        if is_safe { error.as_str() } else { "it is not a JSON object with the right keys" };
    Err(ConfigError::invalid(name, cause))
}

/// A shared secret. An empty one is refused, because anyone could sign with it.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Secret(pub String);

impl TryFrom<String> for Secret {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.trim().is_empty() { Err("a secret is empty") } else { Ok(Self(text)) }
    }
}
