//! The log of the videos that each viewer's app has reported as shown.

use chrono::TimeDelta;
use matinee_base::{Clock, handles};
use matinee_domain::{
    UserId, VideoId,
    feed::{MAX_SEEN, SEEN_ENTRY_BYTES, seen_entries},
};

use super::keys::{SHOWN, viewer_key};
use crate::{
    Read, Result,
    operations::settings::SettingsStore,
    redis::{Redis, SHORT_TIMEOUT, scripts},
};

scripts! {
    APPEND = "append_shown.lua";
}

handles! {
    pub struct ShownLog {
        clock: Clock,
        redis: Redis,
        settings: SettingsStore<Read>,
    }
}

impl ShownLog {
    /// Notes that the viewer has just seen these videos. A video that is reported again is not
    /// added twice.
    pub async fn append(&self, viewer: &UserId, videos: &[&VideoId]) -> Result<()> {
        self.append_entries(viewer, seen_entries(videos.iter().copied(), self.clock.now())).await
    }

    /// Adds what a merged guest has seen to their account's log.
    pub async fn merge(&self, guest: &UserId, account: &UserId) -> Result<()> {
        let mut read = redis::cmd("GET");
        read.arg(viewer_key(guest, SHOWN));
        let entries: Vec<u8> = self.redis.command(SHORT_TIMEOUT, &read).await?;
        self.append_entries(account, entries).await
    }

    async fn append_entries(&self, viewer: &UserId, entries: Vec<u8>) -> Result<()> {
        if entries.is_empty() {
            return Ok(());
        }
        let days = self.settings.recent().await?.feed.days_to_remember_shown();
        let mut script = APPEND.key(viewer_key(viewer, SHOWN));
        script.arg(entries).arg(MAX_SEEN * SEEN_ENTRY_BYTES);
        script.arg(TimeDelta::days(days.into()).num_milliseconds());
        self.redis.script(SHORT_TIMEOUT, &script).await
    }
}
