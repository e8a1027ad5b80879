//! The counts that a CDN is chosen by: each video's plays, and players' reports on each CDN.
//!
//! Both are estimates. If Redis loses them, they start again from zero.
//!
//! | Key | Holds |
//! |---|---|
//! | `{plays:<video>}:v1` | The video's plays by day, and a prediction |
//! | `{cdn:<id>}:v1:<period>` | The CDN's reports in one period |

use chrono::{DateTime, TimeDelta, Utc};
use futures::future::try_join_all;
use matinee_base::handles;
use matinee_domain::{
    CdnId, Fingerprint, UserId, VideoId,
    playback::{PLAY_WINDOW_DAYS, PlaybackReportCounts},
};

use crate::{
    Result,
    cached::Cached,
    redis::{Redis, SHORT_TIMEOUT, scripts},
};

/// A report counts in its own period and the next. So a CDN that gets no more traffic becomes
/// healthy again by itself.
const REPORT_PERIOD: TimeDelta = TimeDelta::minutes(5);
/// This many reports are enough to judge a CDN, so later ones in the period are dropped.
const MAX_REPORTS_PER_PERIOD: u32 = 2_000;
const REPORTS_CACHE_TTL: TimeDelta = TimeDelta::seconds(5);

scripts! {
    PLAYS = "plays.lua";
    REPORT = "report.lua";
}

pub struct VideoPlays {
    /// The plays in the last 30 days.
    pub counted: u64,
    /// A recent prediction of the video's plays, or 0 if there is none.
    pub predicted: u64,
}

handles! {
    pub struct PlayCountStore {
        redis: Redis,
    }
}

fn plays_key(video: &VideoId) -> String {
    format!("{{plays:{video}}}:v1")
}

fn day_of(at: DateTime<Utc>) -> i64 {
    at.timestamp().div_euclid(TimeDelta::days(1).num_seconds())
}

impl PlayCountStore {
    pub async fn get(&self, video: &VideoId, now: DateTime<Utc>) -> Result<VideoPlays> {
        self.add(video, 0, now).await
    }

    /// Counts one play, and returns the plays before it.
    pub async fn count_play(&self, video: &VideoId, now: DateTime<Utc>) -> Result<VideoPlays> {
        self.add(video, 1, now).await
    }

    /// Stores a prediction, which is used today and tomorrow. By then the video has plays of its own.
    pub async fn set_predicted_plays(
        &self,
        video: &VideoId,
        plays: u64,
        now: DateTime<Utc>,
    ) -> Result<()> {
        let mut script = PLAYS.key(plays_key(video));
        script.arg(day_of(now)).arg(PLAY_WINDOW_DAYS).arg(0).arg(plays);
        self.redis.script(SHORT_TIMEOUT, &script).await
    }

    async fn add(&self, video: &VideoId, plays: u8, now: DateTime<Utc>) -> Result<VideoPlays> {
        let mut script = PLAYS.key(plays_key(video));
        script.arg(day_of(now)).arg(PLAY_WINDOW_DAYS).arg(plays);
        let (counted, predicted): (u64, u64) = self.redis.script(SHORT_TIMEOUT, &script).await?;
        Ok(VideoPlays { counted, predicted })
    }
}

handles! {
    pub struct PlaybackReportStore {
        redis: Redis,
        recent: Cached<Vec<PlaybackReportCounts>>,
    }
}

fn reports_key(cdn: &CdnId, at: DateTime<Utc>) -> String {
    format!("{{cdn:{cdn}}}:v1:{}", at.timestamp().div_euclid(REPORT_PERIOD.num_seconds()))
}

impl PlaybackReportStore {
    /// Counts a report, unless one from this viewer or this IP address still counts.
    pub async fn add_once_per_client(
        &self,
        cdn: &CdnId,
        viewer: &UserId,
        ip: &str,
        is_bad: bool,
        now: DateTime<Utc>,
    ) -> Result<()> {
        let mut script = REPORT.key(reports_key(cdn, now));
        script
            .key(reports_key(cdn, now - REPORT_PERIOD))
            .arg(Fingerprint::of(&format!("viewer {viewer}")).0)
            .arg(Fingerprint::of(ip).0)
            .arg(if is_bad { "bad" } else { "good" })
            .arg(MAX_REPORTS_PER_PERIOD)
            .arg(REPORT_PERIOD.num_seconds() * 2);
        self.redis.script(SHORT_TIMEOUT, &script).await
    }

    /// Returns each CDN's counts, up to five seconds old. The cache has one entry, because a process
    /// always asks for the same CDNs.
    pub async fn recent_counts(
        &self,
        cdns: &[&CdnId],
        now: DateTime<Utc>,
    ) -> Result<Vec<PlaybackReportCounts>> {
        let mut reads = Vec::new();
        for cdn in cdns {
            reads.push(self.read_cdn(cdn, now));
        }
        self.recent.get(REPORTS_CACHE_TTL, try_join_all(reads)).await
    }

    async fn read_cdn(&self, cdn: &CdnId, now: DateTime<Utc>) -> Result<PlaybackReportCounts> {
        let (current, previous) = futures::try_join!(
            self.read_period(cdn, now),
            self.read_period(cdn, now - REPORT_PERIOD)
        )?;
        Ok(PlaybackReportCounts {
            good: current.good + previous.good,
            bad: current.bad + previous.bad,
        })
    }

    async fn read_period(&self, cdn: &CdnId, at: DateTime<Utc>) -> Result<PlaybackReportCounts> {
        let mut read = redis::cmd("HMGET");
        read.arg(reports_key(cdn, at)).arg("good").arg("bad");
        let (good, bad): (Option<u32>, Option<u32>) =
            self.redis.command(SHORT_TIMEOUT, &read).await?;
        Ok(PlaybackReportCounts { good: good.unwrap_or(0), bad: bad.unwrap_or(0) })
    }
}
