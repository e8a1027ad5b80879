//! Lists of picks in Redis.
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
/// Outlasts one night's failure.
const LIST_LIFE: TimeDelta = TimeDelta::hours(49);
const RANDOM_LIFE: TimeDelta = TimeDelta::minutes(10);
/// Every anonymous reader wants the default list, so a process keeps it for a moment.
const DEFAULT_KEPT_FOR: TimeDelta = TimeDelta::seconds(2);

scripts! {
    INSTALL = "install.lua";
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PickList {
    pub videos: Vec<VideoId>,
    /// The setting that it was made under, and the model that was used.
    pub wanted: PicksModel,
    pub model: PicksModel,
    /// After this it is made anew, if that is possible.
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

    pub async fn default(&self) -> Result<Option<Arc<[VideoId]>>> {
        match self.default.fresh(DEFAULT_KEPT_FOR) {
            Some(videos) => Ok(Some(videos)),
            None => self.default.reload(self.get(DEFAULT)).await,
        }
    }

    pub async fn set_default(&self, videos: &[VideoId]) -> Result<()> {
        self.put(DEFAULT, &videos).await
    }

    /// The draw that is installed. Of many who find none and `draw` at once, the first installs
    /// theirs, and all get that one.
    pub async fn random(
        &self,
        draw: impl Future<Output = Result<Vec<VideoId>>>,
    ) -> Result<Vec<VideoId>> {
        if let Some(installed) = self.install(None).await? {
            return Ok(installed);
        }
        match draw.await? {
            none if none.is_empty() => Ok(none),
            drawn => Ok(self.install(Some(serde_json::to_string(&drawn)?)).await?.unwrap_or(drawn)),
        }
    }

    async fn install(&self, drawn: Option<String>) -> Result<Option<Vec<VideoId>>> {
        let mut install = INSTALL.key(RANDOM);
        install
            .arg(self.clock.now().timestamp_millis())
            .arg(RANDOM_LIFE.num_milliseconds())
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
                redis::cmd("SET").arg(key).arg(json).arg("PX").arg(LIST_LIFE.num_milliseconds()),
            )
            .await
    }
}
