use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

/// A SHA-256 hash, in hex: what is stored in place of a random secret, and what makes a key out of
/// text that is private or of any length. Comparing two tells an observer nothing of the secret.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest(String);

impl Digest {
    pub fn of(text: &str) -> Self {
        Self(hex::encode(Sha256::digest(text)))
    }

    /// No two different lists give the same input to the hash.
    pub fn of_all(parts: &[&str]) -> Self {
        Self::of(&serde_json::json!(parts).to_string())
    }

    /// An id that the same input always gives.
    pub fn id<T: From<u128>>(&self) -> T {
        let half = self.0.get(..32).and_then(|half| u128::from_str_radix(half, 16).ok());
        half.unwrap_or_default().into()
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
