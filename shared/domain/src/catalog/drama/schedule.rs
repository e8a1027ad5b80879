//! A timetable for releasing a drama's episodes.

use std::num::NonZero;

use chrono::{DateTime, Days, Utc};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Releases a few episodes each day, at the same time on the clock of `timeZone`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ReleaseSchedule {
    /// The first episode that the schedule holds back. Earlier episodes come out at once.
    from_episode: u32,
    first_at: DateTime<Utc>,
    #[schema(value_type = u32, minimum = 1)]
    per_day: NonZero<u32>,
}

impl ReleaseSchedule {
    pub fn release_time_of(self, episode: u32, zone: Tz) -> Option<DateTime<Utc>> {
        let days = Days::new((episode.checked_sub(self.from_episode)? / self.per_day).into());
        let by_the_clock = self.first_at.with_timezone(&zone).checked_add_days(days);
        // On the night that the clocks change, that time may come twice or never.
        by_the_clock.map(|at| at.to_utc()).or_else(|| self.first_at.checked_add_days(days))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hour_holds_across_a_change_of_the_clocks() {
        let first_at = "2030-03-09T20:00:00-05:00".parse().unwrap();
        let schedule =
            ReleaseSchedule { from_episode: 3, first_at, per_day: NonZero::new(2).unwrap() };
        let times = [2, 3, 4, 5]
            .map(|episode| schedule.release_time_of(episode, chrono_tz::America::New_York));
        assert_eq!(
            times,
            [None, Some(first_at), Some(first_at), "2030-03-10T20:00:00-04:00".parse().ok()]
        );
    }
}
