//! The few VIP videos that a signed-in viewer may watch for free.

use serde::{Deserialize, Serialize};

use crate::{Day, VideoId};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FreeViews {
    /// The count of used views is stored, so that a new `totalWatchCount` applies to everyone.
    used: u32,
    day: Option<Day>,
    /// The videos that free views opened on `day`.
    videos: Vec<VideoId>,
}

impl FreeViews {
    pub fn remaining(&self, total: u32) -> u32 {
        total.saturating_sub(self.used)
    }

    pub fn covers(&self, video: &VideoId, today: Day) -> bool {
        self.day == Some(today) && self.videos.contains(video)
    }

    pub fn used(&self) -> u32 {
        self.used
    }

    /// Carries over the views that the same person used in an earlier account.
    pub fn count_as_used(&mut self, used_earlier: u32) {
        self.used = self.used.max(used_earlier);
    }

    pub fn consume(&mut self, video: &VideoId, today: Day) {
        if self.day != Some(today) {
            self.day = Some(today);
            self.videos.clear();
        }
        self.videos.push(video.clone());
        self.used += 1;
    }
}
