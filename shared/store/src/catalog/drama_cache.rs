//! Dramas and their episodes, as viewers read them: through Redis.
//!
//! | Danger | Defence |
//! |---|---|
//! | Many misses of one drama | One loads, and the others wait for it |
//! | Ids that do not exist | A Bloom filter of those that do, and negative entries |
//! | Many entries expiring together | Each lives for 6 to 9 seconds, by chance |
//!
//! No rule depends on an entry being dropped. Its life counts from before its load began, so an edit
//! shows within 9 seconds however it raced, and whether or not Redis heard of it.

use std::{collections::BTreeMap, ops::RangeInclusive, time::Duration};

use chrono::TimeDelta;
use matinee_base::handles;
use matinee_domain::{
    DramaId, Fingerprint, UserId,
    catalog::{
        drama::{Category, Drama},
        video::ShownVideo,
    },
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Catalog, CategoryTree, Dramas, HotTags, dramas::Census};
use crate::{
    Documents, Read, Result,
    cached::{Cached, CachedMap},
    redis::{Redis, SHORT_TIMEOUT, scripts},
    shared_cache::SharedCache,
};

const LIFE_MS: RangeInclusive<i64> = 6_000..=9_000;
/// A negative entry can rest on a census this old, which makes 14 seconds in all.
const CENSUS_LIFE: TimeDelta = TimeDelta::seconds(5);
const LONG_FROM_EPISODES: usize = 30;
const LONG_GRID_LIFE: TimeDelta = TimeDelta::seconds(1);
const MAX_LONG_GRIDS: usize = 32;
const FILTER: &str = "{dramas}:v1:filter";
const FILTER_KEPT_SECONDS: u32 = 3_600;
/// About one unknown id in 2,000 passes.
const BITS_PER_ID: usize = 16;
const PROBES: u64 = 8;

scripts! {
    PROBE = "probe.lua";
}

#[derive(Serialize, Deserialize)]
pub struct DramaPage {
    pub drama: Drama,
    pub categories: Vec<Category>,
    pub tag_heat: BTreeMap<String, u64>,
    #[serde(default)]
    pub creator_id: Option<UserId>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct EpisodeGrid {
    pub drama: Drama,
    pub episodes: Vec<ShownVideo>,
}

fn entry(id: &DramaId, part: &str) -> String {
    format!("{{drama:{id}}}:v1:{part}")
}

/// Each is below 2³², and `probe.lua` takes it modulo the filter's length.
fn probes(id: &DramaId) -> impl Iterator<Item = u64> {
    (0..PROBES).map(move |probe| Fingerprint::of(&format!("{probe}:{id}")).0 >> 32)
}

handles! {
    pub struct DramaCache {
        cache: SharedCache,
        redis: Redis,
        census: Documents<Census, Read>,
        last_census: Cached<u64>,
        long_grids: CachedMap<DramaId, EpisodeGrid>,
        dramas: Dramas<Read>,
        catalog: Catalog<Read>,
        categories: CategoryTree<Read>,
        tags: HotTags<Read>,
    }
}

impl DramaCache {
    pub async fn page(&self, id: &DramaId) -> Result<Option<DramaPage>> {
        self.through_cache(id, "page", |drama| async move {
            let (tree, tags) = futures::try_join!(self.categories.get(()), self.tags.get(()))?;
            let (tree, tags, details) =
                (tree.unwrap_or_default(), tags.unwrap_or_default(), &drama.details);
            let categories =
                details.category_ids.iter().filter_map(|id| tree.get(id).cloned()).collect();
            let tag_heat = details.tags.iter().map(|tag| (tag.clone(), tags.of(tag))).collect();
            let sources = self.catalog.shown(drama.creator_sources()).await?;
            let creator_id = drama.creator(&sources).cloned();
            Ok(DramaPage { drama, categories, tag_heat, creator_id })
        })
        .await
    }

    /// A long drama's is also kept in the process for a moment: one key of Redis serves about 30 MB a second.
    pub async fn grid(&self, id: &DramaId) -> Result<Option<EpisodeGrid>> {
        let mut short = None;
        let found = &mut short;
        let load = |missing: Vec<DramaId>| async move {
            let Some(id) = missing.into_iter().next() else { return Ok(Vec::new()) };
            *found = self.shared_grid(&id).await?;
            Ok(Vec::from_iter(
                found
                    .take_if(|grid| grid.episodes.len() >= LONG_FROM_EPISODES)
                    .map(|grid| (id, grid)),
            ))
        };
        let mut long = self.long_grids.get(vec![id], LONG_GRID_LIFE, MAX_LONG_GRIDS, load).await?;
        Ok(long.remove(id).or(short))
    }

    async fn shared_grid(&self, id: &DramaId) -> Result<Option<EpisodeGrid>> {
        self.through_cache(id, "episodes", |drama| async move {
            let episodes =
                self.catalog.shown(drama.roster().iter().map(|slot| &slot.id).collect()).await?;
            Ok(EpisodeGrid { drama, episodes })
        })
        .await
    }

    async fn through_cache<T: Serialize + DeserializeOwned, Completed>(
        &self,
        id: &DramaId,
        part: &str,
        complete: impl FnOnce(Drama) -> Completed,
    ) -> Result<Option<T>>
    where
        Completed: Future<Output = Result<T>>,
    {
        let load = |has_redis| async move {
            if has_redis && self.is_surely_unknown(id).await? {
                return Ok(None);
            }
            let Some(drama) = self.dramas.get(id).await? else { return Ok(None) };
            complete(drama).await.map(Some)
        };
        self.cache.get(&entry(id, part), LIFE_MS, load).await
    }

    /// A filter that is missing, or that was made before the latest drama, rules nothing out.
    async fn is_surely_unknown(&self, id: &DramaId) -> Result<bool> {
        let mut probe = PROBE.key(FILTER);
        probe.arg(Vec::from_iter(probes(id)));
        let Ok(Some(covered)) = self.redis.script::<Option<u64>>(SHORT_TIMEOUT, &probe).await
        else {
            return Ok(false);
        };
        let census = async { Ok(self.census.get(()).await?.unwrap_or_default().count) };
        Ok(self.last_census.get(CENSUS_LIFE, census).await? <= covered)
    }
}

handles! {
    pub struct DramaCacheWriter {
        redis: Redis,
    }
}

impl DramaCacheWriter {
    /// Replaces the filter in one write. Its first 16 bytes say how many ids it holds.
    pub async fn publish_filter(&self, ids: &[DramaId]) -> Result<()> {
        let mut bits = vec![0_u8; (ids.len() * BITS_PER_ID / 8).max(128)];
        for probe in ids.iter().flat_map(probes) {
            let bit = probe as usize % (bits.len() * 8);
            bits[bit / 8] |= 0x80 >> (bit % 8);
        }
        let filter = [format!("{:016}", ids.len()).into_bytes(), bits].concat();
        let mut set = redis::cmd("SET");
        set.arg(FILTER).arg(filter).arg("EX").arg(FILTER_KEPT_SECONDS);
        self.redis.command(Duration::from_secs(5), &set).await
    }

    /// Lets an edit show sooner than it must. A failure costs only that.
    pub async fn forget(&self, id: &DramaId, is_new: bool) {
        let filter = is_new.then(|| vec![FILTER.to_owned()]);
        for keys in filter.into_iter().chain([vec![entry(id, "page"), entry(id, "episodes")]]) {
            if let Err(error) =
                self.redis.command::<()>(SHORT_TIMEOUT, redis::cmd("DEL").arg(keys)).await
            {
                return tracing::warn!(%error, "left a drama's cached copy to expire");
            }
        }
    }
}
