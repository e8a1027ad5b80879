//! Each video's recent audience, and the impressions of new videos on trial.
//!
//! | Key | Holds | Lives |
//! |---|---|---|
//! | `{popularity:<shard>}:v1:<count>`, for four counts | the level of each video's fading count | 20 days |
//! | `{popularity:<shard>}:v1:trial:<video>` | how often a new video was shown on trial | 7 days |
//!
//! These counts only steer ranking, so they are estimates: a call that is sent twice counts twice,
//! and one that fails is lost.

use std::collections::{BTreeMap, HashMap};

use chrono::{DateTime, TimeDelta, Utc};
use futures::future::try_join_all;
use matinee_base::handles;
use matinee_domain::{
    VideoId,
    discovery::popularity::{LEADERS_PER_SHARD, POPULARITY_SHARDS, Popularity, popularity_shard},
    settings::PicksSettings,
};

use crate::{
    Result,
    redis::{Redis, SHORT_TIMEOUT, scripts},
};

/// The names of the counts, in the order of [`Popularity::levels`].
const COUNTS: [&str; 4] = ["recent-views", "views", "recently-enjoyed", "enjoyed"];
const COUNTS_TTL: TimeDelta = TimeDelta::days(20);
const TRIAL_TTL: TimeDelta = TimeDelta::hours(PicksSettings::MAX_TRIAL_HOURS as i64);

scripts! {
    COUNT = "count.lua";
    READ = "read.lua";
    IMPRESSION = "impression.lua";
}

handles! {
    pub struct PopularityCounts {
        redis: Redis,
    }
}

#[derive(Default)]
pub struct RecentCounts {
    pub popularity: Vec<(VideoId, Popularity)>,
    pub impressions: Vec<(VideoId, u32)>,
}

type Levels = Vec<Option<f64>>;

fn count_keys(shard: u32) -> Vec<String> {
    COUNTS.iter().map(|count| format!("{{popularity:{shard}}}:v1:{count}")).collect()
}

fn trial_key(video: &VideoId) -> String {
    format!("{{popularity:{}}}:v1:trial:{video}", popularity_shard(video))
}

impl PopularityCounts {
    /// Adds to the videos' counts, with one call for each shard that they are in.
    pub async fn add(
        &self,
        additions: &HashMap<VideoId, Popularity>,
        now: DateTime<Utc>,
    ) -> Result<()> {
        let mut calls = BTreeMap::new();
        for (video, popularity) in additions {
            for (number, level) in std::iter::zip(1_u32.., popularity.levels) {
                let Some(level) = level else { continue };
                let shard = popularity_shard(video);
                let call = calls.entry(shard).or_insert_with(|| {
                    let mut call = COUNT.key(count_keys(shard));
                    call.arg(COUNTS_TTL.num_seconds())
                        .arg(Popularity::forgotten_levels(now).to_vec());
                    call
                });
                call.arg(number).arg(video.as_str()).arg(level);
            }
        }
        let calls =
            Vec::from_iter(calls.values().map(|call| self.redis.script::<()>(SHORT_TIMEOUT, call)));
        try_join_all(calls).await.map(drop)
    }

    /// Returns the counts of the most viewed videos, and the counts and impressions of `new_videos`.
    pub async fn read(&self, new_videos: &[&VideoId]) -> Result<RecentCounts> {
        let shards =
            Vec::from_iter((0..POPULARITY_SHARDS).map(|shard| self.read_shard(shard, new_videos)));
        let mut all = RecentCounts::default();
        for counts in try_join_all(shards).await? {
            all.popularity.extend(counts.popularity);
            all.impressions.extend(counts.impressions);
        }
        Ok(all)
    }

    async fn read_shard(&self, shard: u32, new_videos: &[&VideoId]) -> Result<RecentCounts> {
        let mut new_videos = new_videos.to_vec();
        new_videos.retain(|video| popularity_shard(video) == shard);
        let mut read = READ.key(count_keys(shard));
        read.arg(LEADERS_PER_SHARD);
        let mut get_impressions = redis::cmd("MGET");
        for video in &new_videos {
            read.arg(video.as_str());
            get_impressions.arg(trial_key(video));
        }
        let (videos, by_count): (Vec<String>, Vec<Levels>) =
            self.redis.script(SHORT_TIMEOUT, &read).await?;

        let mut counts = RecentCounts::default();
        for (index, video) in videos.into_iter().enumerate() {
            let levels = std::array::from_fn(|count| *by_count.get(count)?.get(index)?);
            if let Ok(video) = VideoId::try_from(video) {
                counts.popularity.push((video, Popularity { levels }));
            }
        }
        if !new_videos.is_empty() {
            let impressions: Vec<Option<u32>> =
                self.redis.command(SHORT_TIMEOUT, &get_impressions).await?;
            for (video, count) in std::iter::zip(new_videos, impressions) {
                counts.impressions.push((video.clone(), count.unwrap_or(0)));
            }
        }
        Ok(counts)
    }

    /// Counts one impression of a video on trial, and returns how many it has had.
    pub async fn add_impression(&self, video: &VideoId) -> Result<u32> {
        let mut call = IMPRESSION.key(trial_key(video));
        call.arg(TRIAL_TTL.num_seconds());
        self.redis.script(SHORT_TIMEOUT, &call).await
    }
}
