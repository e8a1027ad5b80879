//! What For You remembers about a viewer between their pages.
//!
//! A card that was served is not always shown: the viewer may close the app first. So a served card
//! is skipped only for the rest of the session, and only a shown one is skipped for days.

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

/// A session ends when the viewer has asked for no page for this long.
pub const SESSION_TIMEOUT: TimeDelta = TimeDelta::minutes(30);
/// Reading whom a viewer follows takes two queries, so the answer is kept for this long.
const FOLLOWED_TTL: TimeDelta = TimeDelta::minutes(5);

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FeedSession {
    pub last_page_at: DateTime<Utc>,
    /// The fingerprints of the creators and dramas that the viewer follows.
    pub followed: Vec<u64>,
    pub followed_read_at: DateTime<Utc>,
}

impl FeedSession {
    pub fn has_ended(&self, now: DateTime<Utc>) -> bool {
        now - self.last_page_at >= SESSION_TIMEOUT
    }

    pub fn needs_followed(&self, now: DateTime<Utc>) -> bool {
        now - self.followed_read_at >= FOLLOWED_TTL
    }
}
