//! A viewer's place in a video, as a row of an import or an export.

use chrono::{DateTime, SubsecRound, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{History, Progress, Watch, is_at_end};
use crate::{
    DramaId, Invalid, UserId, VideoId,
    catalog::video::Video,
    interactions::interaction::{MAX_PLAYBACK_MS, Stamp},
    operations::import::check_past,
};

const IMPORTED: &str = "imported";

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ProgressRow {
    pub user_id: UserId,
    /// Or else `dramaId` and `episodeNumber`.
    pub video_id: Option<VideoId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drama_id: Option<DramaId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub episode_number: Option<u32>,
    position_ms: Option<u64>,
    /// Unless given, whether the position is in the video's last 5%.
    is_finished: Option<bool>,
    /// Unless given, it is listed as watched now, and any report from an app is newer.
    watched_at: Option<DateTime<Utc>>,
}

impl From<Watch> for ProgressRow {
    fn from(Watch { viewer_id, video_id, watched_at, progress, .. }: Watch) -> Self {
        let (position_ms, is_finished) =
            progress.map(|at| (at.position_ms, at.is_finished)).unzip();
        Self {
            user_id: viewer_id,
            video_id: Some(video_id),
            drama_id: None,
            episode_number: None,
            position_ms,
            is_finished,
            watched_at: Some(watched_at),
        }
    }
}

impl History {
    /// What the viewer has watched or cleared here since is newer, and stands.
    pub fn import(
        &self,
        entry: &mut Option<Watch>,
        row: &ProgressRow,
        video: &Video,
        now: DateTime<Utc>,
    ) -> Result<(), Invalid> {
        check_past("watchedAt", row.watched_at, now)?;
        if row.position_ms > Some(MAX_PLAYBACK_MS) {
            return Err(Invalid::field("positionMs", format!("must be at most {MAX_PLAYBACK_MS}")));
        }
        let at = row.watched_at.unwrap_or(DateTime::UNIX_EPOCH);
        if self.cleared_at > Some(at) {
            return Ok(());
        }
        // Without times, the later episode is the one to go on with.
        let unknown = now.trunc_subsecs(0)
            + TimeDelta::microseconds(video.content.episode_number.unwrap_or(0).into());
        let watch = entry.get_or_insert_with(|| {
            Watch::new(&row.user_id, &video.id, row.watched_at.unwrap_or(unknown))
        });
        watch.watched_at = watch.watched_at.max(at);
        let known = watch.progress.as_ref();
        let is_superseded = known.is_some_and(|known| match known.stamp.id == IMPORTED {
            true => row.watched_at.is_some_and(|at| at < known.stamp.at),
            false => at <= known.stamp.at,
        });
        if is_superseded || (row.position_ms.is_none() && row.is_finished.is_none()) {
            return Ok(());
        }
        let position_ms = row.position_ms.or(known.map(|known| known.position_ms)).unwrap_or(0);
        let same = known.filter(|known| known.position_ms == position_ms);
        let is_finished = row
            .is_finished
            .or(same.map(|same| same.is_finished))
            .unwrap_or(is_at_end(position_ms, video.content.duration_ms));
        // What an app reported stays its own, and a zone that was off by hours must not make the
        // row newer than the next report.
        if same.is_none_or(|same| {
            same.is_finished != is_finished
                || (same.stamp.id == IMPORTED && same.stamp.at < at && at <= now)
        }) {
            let stamp = Stamp { at: at.min(now), id: IMPORTED.to_owned() };
            watch.progress = Some(Progress { stamp, position_ms, is_finished });
        }
        Ok(())
    }
}
