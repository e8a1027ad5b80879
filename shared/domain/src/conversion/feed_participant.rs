//! How much one viewer has watched in a feed experiment, and whether they came back.

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::report_sums::{ReportDelta, ReportKind};
use crate::{ExperimentId, Fingerprint, VariantKey, discovery::behaviour::Behaviour};

/// One playback counts for at most this long, so that a forgotten phone cannot decide a result.
const MAX_PLAYBACK_MS: u64 = 30 * 60 * 1000;
/// This many playbacks keep the record within one write unit.
const MAX_RECENT_PLAYBACKS: usize = 40;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FeedParticipant {
    experiment_id: ExperimentId,
    variant: VariantKey,
    first_viewed_at: DateTime<Utc>,
    last_viewed_at: DateTime<Utc>,
    watch_ms: u64,
    /// A hash of each of the latest playbacks, with the time that was counted for it. An app reports
    /// a playback's total again and again, and a message may come twice, so only an increase counts.
    recent_playbacks: Vec<(u32, u64)>,
}

impl FeedParticipant {
    pub const WATCH_MS: &str = "watchMs";
    pub const WATCH_MS_SQUARES: &str = "watchMsSquares";

    pub fn new(experiment_id: ExperimentId, variant: VariantKey, at: DateTime<Utc>) -> Self {
        Self {
            experiment_id,
            variant,
            first_viewed_at: at,
            last_viewed_at: at,
            watch_ms: 0,
            recent_playbacks: Vec::new(),
        }
    }

    /// Returns the name of the sum of the viewers who came back after this many days.
    pub fn retained_sum(days: i64) -> String {
        format!("retained:{days}")
    }

    /// Counts the views and watches of one batch, which may come in any order.
    pub fn note_viewings(&mut self, viewings: &[&Behaviour]) {
        for viewing in viewings {
            self.first_viewed_at = self.first_viewed_at.min(viewing.at);
            self.last_viewed_at = self.last_viewed_at.max(viewing.at);
            if let Some(watch_ms) = viewing.watch_ms {
                self.note_watch(playback_hash(viewing), watch_ms.min(MAX_PLAYBACK_MS));
            }
        }
        // The whole batch is kept however long it is, because it is what may be delivered again.
        let kept = MAX_RECENT_PLAYBACKS.max(viewings.len());
        let excess = self.recent_playbacks.len().saturating_sub(kept);
        self.recent_playbacks.drain(..excess);
    }

    fn note_watch(&mut self, playback: u32, watch_ms: u64) {
        let index = self.recent_playbacks.iter().position(|(hash, _)| *hash == playback);
        let counted_ms = index.map_or(0, |index| self.recent_playbacks.remove(index).1);
        self.watch_ms += watch_ms.saturating_sub(counted_ms);
        self.recent_playbacks.push((playback, watch_ms.max(counted_ms)));
    }

    pub fn report_contribution(&self) -> ReportDelta {
        let mut delta = ReportDelta::default();
        let mut add = |name: &str, amount: i128| {
            let report = ReportKind::Experiment(self.experiment_id.clone());
            delta.add(report, &[self.variant.as_str()], name, amount);
        };
        add("exposed", 1);
        add(Self::WATCH_MS, self.watch_ms.into());
        add(Self::WATCH_MS_SQUARES, i128::from(self.watch_ms).pow(2));
        for days in [1, 7] {
            let came_back = self.last_viewed_at - self.first_viewed_at >= TimeDelta::days(days);
            add(&Self::retained_sum(days), came_back.into());
        }
        delta
    }
}

/// The viewer's id is part of the hash, so that the record does not tell which videos they watched.
fn playback_hash(viewing: &Behaviour) -> u32 {
    let session = viewing.session_id.as_deref().unwrap_or_default();
    Fingerprint::of(&format!("{} {} {session}", viewing.user_id, viewing.video_id)).0 as u32
}
