//! A copy of the top of the ranking in S3, which is served when Redis cannot give the ranking.

use std::{collections::HashMap, time::Duration};

use chrono::{DateTime, Utc};
use matinee_base::{Clock, handles};
use matinee_domain::settings::TrendingSettings;
use serde::{Deserialize, Serialize};

use super::boards::RankedEntry;
use crate::{
    Readable, Result, Write,
    files::{Files, folder},
};

/// `v1` is the format of the file.
const FILE: &str = "v1/ranking.json";
const KEPT_OVERALL: usize = 500;
const KEPT_PER_CATEGORY: usize = 100;
const MAX_ENTRIES: usize = 5_000;
/// The timeout is short, because a viewer is waiting.
const READ_TIMEOUT: Duration = Duration::from_secs(1);
const WRITE_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Snapshot {
    pub taken_at: DateTime<Utc>,
    pub entries: Vec<RankedEntry>,
}

handles! {
    pub struct TrendingSnapshotStore<A> {
        clock: Clock,
        files: Files<folder::Trending, A>,
    }
}

impl<A: Readable> TrendingSnapshotStore<A> {
    pub(super) async fn read(&self) -> Result<Option<Snapshot>> {
        let Some(json) = self.files.read(FILE, READ_TIMEOUT).await? else { return Ok(None) };
        Ok(Some(serde_json::from_slice(&json)?))
    }
}

impl TrendingSnapshotStore<Write> {
    /// Saves the best of these entries: the top overall, and the top of each category.
    pub async fn save(
        &self,
        mut entries: Vec<RankedEntry>,
        settings: &TrendingSettings,
    ) -> Result<()> {
        entries.sort_by(|a, b| b.rank_key(settings).total_cmp(&a.rank_key(settings)));
        let mut kept = Vec::new();
        let mut ranks = HashMap::<String, usize>::new();
        for entry in entries {
            let mut is_kept = kept.len() < KEPT_OVERALL;
            for category in &entry.item.categories {
                let rank = ranks.entry(category.clone()).or_default();
                *rank += 1;
                is_kept |= *rank <= KEPT_PER_CATEGORY;
            }
            if is_kept {
                kept.push(entry);
            }
        }
        kept.truncate(MAX_ENTRIES);
        let snapshot = Snapshot { taken_at: self.clock.now(), entries: kept };
        self.files.write(FILE, serde_json::to_vec(&snapshot)?, WRITE_TIMEOUT).await
    }
}
