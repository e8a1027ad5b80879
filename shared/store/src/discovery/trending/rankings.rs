//! Reads the ranking for viewers, with fallbacks.
//!
//! While Redis is unavailable, viewers get the newer of the saved snapshot and the list that this
//! process last read. After Redis has lost its data, the snapshot fills in for what is missing
//! until the ranking has been refilled from the log.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use chrono::TimeDelta;
use matinee_base::{Clock, ProcessMemory, handles};
use matinee_domain::settings::TrendingSettings;

use super::{
    boards::{RankedEntry, TrendingBoards},
    refill::TrendingRefillState,
    snapshot::{Snapshot, TrendingSnapshotStore},
};
use crate::{
    Read, Result,
    cached::{Cached, CachedMap},
};

const MAX_KEPT_LISTS: usize = 200;
const SNAPSHOT_TTL: TimeDelta = TimeDelta::minutes(1);

handles! {
    pub struct TrendingReader {
        clock: Clock,
        trending: TrendingBoards,
        refill: TrendingRefillState,
        snapshots: TrendingSnapshotStore<Read>,
        snapshot: Cached<Arc<Snapshot>>,
        served: CachedMap<Option<String>, Arc<[RankedEntry]>>,
        last_read: ProcessMemory<HashMap<Option<String>, Snapshot>>,
    }
}

impl TrendingReader {
    /// Returns the best entries, in no order. A process keeps them for `cacheSeconds`.
    pub async fn top(
        &self,
        category: Option<String>,
        settings: &TrendingSettings,
    ) -> Result<Arc<[RankedEntry]>> {
        let load = |missing: Vec<Option<String>>| async move {
            let Some(category) = missing.into_iter().next() else { return Ok(Vec::new()) };
            let entries: Arc<[RankedEntry]> = self.load(&category, settings).await.into();
            Ok(vec![(category, entries)])
        };
        let ttl = TimeDelta::seconds(settings.cache_seconds.into());
        let mut found = self.served.get(vec![&category], ttl, MAX_KEPT_LISTS, load).await?;
        Ok(found.remove(&category).unwrap_or_default())
    }

    async fn load(
        &self,
        category: &Option<String>,
        settings: &TrendingSettings,
    ) -> Vec<RankedEntry> {
        let live =
            futures::try_join!(self.trending.top(category.as_ref()), self.refill.is_refilled());
        match live {
            Ok((entries, true)) => {
                self.remember(category, &entries);
                entries
            }
            Ok((entries, false)) if entries.is_empty() => self.last_list(category).await,
            Ok((mut entries, false)) => {
                entries.extend(self.saved(category).await.entries);
                let entries = best_of_each_subject(entries, settings);
                self.remember(category, &entries);
                entries
            }
            Err(error) => {
                tracing::warn!(%error, "serving the last trending list");
                self.last_list(category).await
            }
        }
    }

    fn remember(&self, category: &Option<String>, entries: &[RankedEntry]) {
        let mut last_read = self.last_read.lock();
        if last_read.len() >= MAX_KEPT_LISTS {
            last_read.clear();
        }
        let list = Snapshot { taken_at: self.clock.now(), entries: entries.to_vec() };
        last_read.insert(category.clone(), list);
    }

    async fn last_list(&self, category: &Option<String>) -> Vec<RankedEntry> {
        let saved = self.saved(category).await;
        let last_read = self.last_read.lock();
        match last_read.get(category) {
            Some(own) if own.taken_at > saved.taken_at => own.entries.clone(),
            _ => saved.entries,
        }
    }

    /// Returns the snapshot's entries of one category, or none if the snapshot cannot be read.
    async fn saved(&self, category: &Option<String>) -> Snapshot {
        let Some(snapshot) = self.recent_snapshot().await else { return Snapshot::default() };
        let mut entries = snapshot.entries.clone();
        if let Some(category) = category {
            entries.retain(|entry| entry.item.categories.contains(category));
        }
        Snapshot { taken_at: snapshot.taken_at, entries }
    }

    async fn recent_snapshot(&self) -> Option<Arc<Snapshot>> {
        if let Some(snapshot) = self.snapshot.fresh(SNAPSHOT_TTL) {
            return Some(snapshot);
        }
        let read = async { Ok(self.snapshots.read().await?.map(Arc::new)) };
        self.snapshot.reload(read).await.unwrap_or_else(|error| {
            tracing::warn!(%error, "the trending snapshot cannot be read");
            self.snapshot.last()
        })
    }
}

fn best_of_each_subject(
    mut entries: Vec<RankedEntry>,
    settings: &TrendingSettings,
) -> Vec<RankedEntry> {
    entries.sort_by(|a, b| b.rank_key(settings).total_cmp(&a.rank_key(settings)));
    let mut seen = BTreeSet::new();
    entries.retain(|entry| seen.insert(entry.item.subject.clone()));
    entries
}
