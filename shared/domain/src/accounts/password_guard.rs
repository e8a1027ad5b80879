//! What lets the owner of a password in while strangers are guessing it.

use serde::{Deserialize, Serialize};

use crate::Digest;

const MAX_KNOWN_SOURCES: usize = 10;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PasswordGuard {
    /// How often the password was replaced. Wrong tries are counted afresh each time.
    pub resets: u32,
    /// Hashes of the IP addresses that gave the right password, the newest first.
    known_sources: Vec<Digest>,
}

impl PasswordGuard {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn note_reset(&mut self) {
        self.resets = self.resets.wrapping_add(1);
    }

    pub fn knows(&self, source: &str) -> bool {
        self.known_sources.contains(&Digest::of(source))
    }

    pub fn remember(&mut self, source: &str) {
        let source = Digest::of(source);
        self.known_sources.retain(|known| *known != source);
        self.known_sources.insert(0, source);
        self.known_sources.truncate(MAX_KNOWN_SOURCES);
    }
}
