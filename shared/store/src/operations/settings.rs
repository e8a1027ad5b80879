//! The stored settings: the operator's overrides, applied to the deployment's defaults.

use std::sync::Arc;

use chrono::TimeDelta;
use matinee_base::{ConfigError, Connections, Handle, Need, Needs, handles, variable};
use matinee_domain::settings::{Overrides, Settings};
use serde::{Deserialize, Serialize};

use crate::{
    Result, Write,
    cached::Cached,
    dynamo::{Consistency, Key, Readable, Table, Update, encode},
    schema::OperationsTable,
};

const CACHE_TTL: TimeDelta = TimeDelta::seconds(5);

struct Defaults(Settings);

impl Handle for Defaults {
    fn needs() -> Needs {
        [Need::DefaultSettings].into()
    }

    fn open(
        Connections { environment, .. }: &Connections,
    ) -> std::result::Result<Self, ConfigError> {
        let phone_region = environment.required(variable::PHONE_REGION)?.to_owned();
        Settings::defaults(environment.parsed(variable::TIME_ZONE)?, phone_region)
            .map(Self)
            .map_err(|cause| ConfigError::invalid(variable::PHONE_REGION, cause))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct StoredSettings {
    pub overrides: Overrides,
    /// The version is 0 until the first change.
    #[serde(skip_serializing)]
    pub version: u64,
}

handles! {
    pub struct SettingsStore<A> {
        table: Table<OperationsTable, A>,
        defaults: Defaults,
        cache: Cached<Arc<Settings>>,
    }
}

fn key() -> Key {
    Key::new("SETTINGS", "SETTINGS")
}

impl<A: Readable> SettingsStore<A> {
    pub fn defaults(&self) -> &Settings {
        &self.defaults.0
    }

    /// Returns the settings from a cache that is at most five seconds old.
    pub async fn recent(&self) -> Result<Arc<Settings>> {
        self.cache
            .get(CACHE_TTL, async { Ok(Arc::new(self.read(Consistency::Eventual).await?)) })
            .await
    }

    /// Returns the settings that this process last read, however long ago that was.
    pub fn last_read(&self) -> Option<Arc<Settings>> {
        self.cache.last()
    }

    /// Reads the current settings, past the cache.
    pub async fn latest(&self) -> Result<Settings> {
        self.read(Consistency::Strong).await
    }

    pub async fn stored(&self) -> Result<StoredSettings> {
        Ok(self.table.get(key(), Consistency::Strong).await?.unwrap_or_default())
    }

    async fn read(&self, consistency: Consistency) -> Result<Settings> {
        let stored: StoredSettings = self.table.get(key(), consistency).await?.unwrap_or_default();
        Ok(self.defaults().overridden(&stored.overrides)?)
    }
}

impl SettingsStore<Write> {
    /// Stores the overrides as the next version. Returns `false` if someone else wrote first.
    pub async fn save(&self, settings: &StoredSettings) -> Result<bool> {
        let update = Update::of(key()).set_all(encode(settings)?);
        self.table.update(update.if_at_version(settings.version)).await
    }
}
