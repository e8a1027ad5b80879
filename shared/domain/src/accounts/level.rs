//! A viewer's experience and level.

use serde::Serialize;
use utoipa::ToSchema;

use crate::settings::ExperienceSettings;

/// A viewer's experience and level. They are computed when read, so a change to the settings
/// applies to everyone at once.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct LevelProgress {
    pub experience: u64,
    /// The level's number, from 1.
    pub level: usize,
    pub level_name: String,
    /// The experience at which the next level begins, if there is one.
    pub next_level_at: Option<u64>,
}

impl LevelProgress {
    pub fn of(watched: u64, comments: u64, settings: &ExperienceSettings) -> Self {
        let ExperienceSettings { per_watch, per_comment, levels, .. } = settings;
        let experience = watched * u64::from(*per_watch) + comments * u64::from(*per_comment);
        let (reached, ahead) =
            levels.split_at(levels.partition_point(|level| level.experience <= experience));
        Self {
            experience,
            level: reached.len(),
            level_name: reached.last().map(|level| level.name.clone()).unwrap_or_default(),
            next_level_at: ahead.first().map(|level| level.experience),
        }
    }
}
