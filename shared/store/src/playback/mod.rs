//! What CDN scheduling goes by: each video's plays, and what players say of each host.
//!
//! Both are estimates, which a lost Redis starts again from nothing.
//!
//! | Key | Holds |
//! |---|---|
//! | `{plays:<video>}:v1` | its plays by day, and a prediction |
//! | `{cdn:<id>}:v1:<period>` | the reports of one period |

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

/// Reports count in their own period and the next, so a host that is left alone returns by itself.
const REPORT_PERIOD: TimeDelta = TimeDelta::minutes(5);
/// Enough to judge by. Later ones in the period are not written.
const MAX_REPORTS_PER_PERIOD: u32 = 2_000;
const REPORTS_LIFE: TimeDelta = TimeDelta::seconds(5);

scripts! {
    PLAYS = "plays.lua";
    REPORT = "report.lua";
}

handles! {
    pub struct PlayCounts {
        redis: Redis,
    }
}

fn plays_key(video: &VideoId) -> String {
    format!("{{plays:{video}}}:v1")
}

fn day_of(at: DateTime<Utc>) -> i64 {
    at.timestamp().div_euclid(TimeDelta::days(1).num_seconds())
}

impl PlayCounts {
    /// Adds `more`. Returns the plays before that, and the prediction if there is a recent one.
    pub async fn add(&self, video: &VideoId, more: u8, now: DateTime<Utc>) -> Result<(u64, u64)> {
        let mut plays = PLAYS.key(plays_key(video));
        plays.arg(day_of(now)).arg(PLAY_WINDOW_DAYS).arg(more);
        self.redis.script(SHORT_TIMEOUT, &plays).await
    }

    /// It stands for today and tomorrow, by when the video's own plays say more.
    pub async fn predict(&self, video: &VideoId, plays: u64, now: DateTime<Utc>) -> Result<()> {
        let mut plays_of = PLAYS.key(plays_key(video));
        plays_of.arg(day_of(now)).arg(PLAY_WINDOW_DAYS).arg(0).arg(plays);
        self.redis.script(SHORT_TIMEOUT, &plays_of).await
    }
}

handles! {
    pub struct PlaybackReports {
        redis: Redis,
        recent: Cached<Vec<PlaybackReportCounts>>,
    }
}

fn reports_key(cdn: &CdnId, at: DateTime<Utc>) -> String {
    format!("{{cdn:{cdn}}}:v1:{}", at.timestamp().div_euclid(REPORT_PERIOD.num_seconds()))
}

impl PlaybackReports {
    /// Counts only if neither the viewer nor the address has been counted lately.
    pub async fn add(
        &self,
        cdn: &CdnId,
        viewer: &UserId,
        address: &str,
        is_bad: bool,
        now: DateTime<Utc>,
    ) -> Result<()> {
        let mut report = REPORT.key(reports_key(cdn, now));
        report.key(reports_key(cdn, now - REPORT_PERIOD));
        report.arg(Fingerprint::of(&format!("viewer {viewer}")).0).arg(Fingerprint::of(address).0);
        report
            .arg(if is_bad { "bad" } else { "good" })
            .arg(MAX_REPORTS_PER_PERIOD)
            .arg(REPORT_PERIOD.num_seconds() * 2);
        self.redis.script(SHORT_TIMEOUT, &report).await
    }

    /// For each host, as of the last five seconds. A process always asks for the same hosts.
    pub async fn recent(
        &self,
        cdns: &[&CdnId],
        now: DateTime<Utc>,
    ) -> Result<Vec<PlaybackReportCounts>> {
        let of_period = async |key: String| {
            let (good, bad): (Option<u32>, Option<u32>) = self
                .redis
                .command(SHORT_TIMEOUT, redis::cmd("HMGET").arg(key).arg("good").arg("bad"))
                .await?;
            Ok::<_, crate::StoreError>((good.unwrap_or(0), bad.unwrap_or(0)))
        };
        let keys =
            cdns.iter().flat_map(|cdn| [now, now - REPORT_PERIOD].map(|at| reports_key(cdn, at)));
        let keys = Vec::from_iter(keys);
        let load = async {
            let periods = try_join_all(keys.into_iter().map(&of_period)).await?;
            Ok(periods
                .as_chunks()
                .0
                .iter()
                .map(|[a, b]| PlaybackReportCounts { good: a.0 + b.0, bad: a.1 + b.1 })
                .collect())
        };
        self.recent.get(REPORTS_LIFE, load).await
    }
}
