//! The lists of picks are kept in Redis.
//!
//! | Key | Holds | Lives |
//! |---|---|---|
//! | `{viewer:<id>}:v1:picks` | one viewer's list | 2 days |
//! | `{picks}:v1:default` | the top-scored videos | 2 days |
//! | `{picks}:v1:random` | a draw from the feed's queue, for when that is missing or used up | 10 minutes |

use std::sync::Arc;

use chrono::{DateTime, TimeDelta, Utc};
use matinee_base::{Clock, handles};
use matinee_domain::{UserId, VideoId, settings::PicksModel};
use serde::{Deserialize, Serialize};

use crate::{
    Result,
    cached::Cached,
    redis::{Redis, SHORT_TIMEOUT, scripts},
};

const DEFAULT: &str = "{picks}:v1:default";
const RANDOM: &str = "{picks}:v1:random";
/// A list outlasts one night's failed build.
const LIST_TTL: TimeDelta = TimeDelta::hours(49);
const RANDOM_TTL: TimeDelta = TimeDelta::minutes(10);
/// Every anonymous reader wants the default list, so a process keeps it for a moment.
const DEFAULT_LIST_CACHE_TTL: TimeDelta = TimeDelta::seconds(2);

scripts! {
    INSTALL = "install.lua";
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PickList {
    pub videos: Vec<VideoId>,
    /// `wanted` is the setting that the list was made under, and `model` is the model that was
    /// used.
    pub wanted: PicksModel,
    pub model: PicksModel,
    /// After this time the list is made again, if that is possible.
    pub fresh_until: DateTime<Utc>,
}

impl PickList {
    pub fn is_fresh(&self, wanted: PicksModel, now: DateTime<Utc>) -> bool {
        self.wanted == wanted && now < self.fresh_until
    }
}

handles! {
    pub struct PickLists {
        clock: Clock,
        redis: Redis,
        default: Cached<Arc<[VideoId]>>,
    }
}

fn key(viewer: &UserId) -> String {
    format!("{{viewer:{viewer}}}:v1:picks")
}

impl PickLists {
    pub async fn of(&self, viewer: &UserId) -> Result<Option<PickList>> {
        self.get(&key(viewer)).await
    }

    pub async fn set(&self, viewer: &UserId, list: &PickList) -> Result<()> {
        self.put(&key(viewer), list).await
    }

    pub async fn erase(&self, viewer: &UserId) -> Result<()> {
        self.redis.command(SHORT_TIMEOUT, redis::cmd("DEL").arg(key(viewer))).await
    }

    pub async fn default_list(&self) -> Result<Option<Arc<[VideoId]>>> {
        match self.default.fresh(DEFAULT_LIST_CACHE_TTL) {
            Some(videos) => Ok(Some(videos)),
            None => self.default.reload(self.get(DEFAULT)).await,
        }
    }

    pub async fn set_default(&self, videos: &[VideoId]) -> Result<()> {
        self.put(DEFAULT, &videos).await
    }

    /// Returns the shared random list, and stores the result of `draw` if there is none. When many
    /// requests draw at once, the first result is stored and all of them get it.
    pub async fn get_or_store_random_list(
        &self,
        draw: impl Future<Output = Result<Vec<VideoId>>>,
    ) -> Result<Vec<VideoId>> {
        if let Some(installed) = self.install(None).await? {
            return Ok(installed);
        }
        let drawn = draw.await?;
        if drawn.is_empty() {
            return Ok(drawn);
        }
        let installed = self.install(Some(serde_json::to_string(&drawn)?)).await?;
        Ok(installed.unwrap_or(drawn))
    }

    async fn install(&self, drawn: Option<String>) -> Result<Option<Vec<VideoId>>> {
        let mut install = INSTALL.key(RANDOM);
        install
            .arg(self.clock.now().timestamp_millis())
            .arg(RANDOM_TTL.num_milliseconds())
            .arg(drawn);
        let json: Option<String> = self.redis.script(SHORT_TIMEOUT, &install).await?;
        Ok(json.and_then(|json| serde_json::from_str(&json).ok()))
    }

    async fn get<T: serde::de::DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let json: Option<String> =
            self.redis.command(SHORT_TIMEOUT, redis::cmd("GET").arg(key)).await?;
        Ok(json.and_then(|json| serde_json::from_str(&json).ok()))
    }

    async fn put(&self, key: &str, value: &impl Serialize) -> Result<()> {
        let json = serde_json::to_string(value)?;
        self.redis
            .command(
                SHORT_TIMEOUT,
                redis::cmd("SET").arg(key).arg(json).arg("PX").arg(LIST_TTL.num_milliseconds()),
            )
            .await
    }
}
