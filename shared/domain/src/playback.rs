//! Which CDN serves a play.
//!
//! Each CDN that a video is sent to must fetch it from the origin, and each of its edges again. So
//! the less a video is played, the fewer CDNs get it.

use serde::Serialize;
use utoipa::ToSchema;

use crate::{CdnId, Fingerprint, VideoId, settings::PlaybackSettings};

pub const PLAY_WINDOW_DAYS: i64 = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Popularity {
    /// One host has all of these, so that they share its cache and nobody else's.
    Cold,
    /// It sticks to a host of its own.
    Warm,
    /// Every host has it anyway, so its plays are spread.
    Hot,
}

impl Popularity {
    pub fn of(plays: u64, settings: &PlaybackSettings) -> Self {
        match plays {
            _ if plays >= settings.hot_plays.into() => Self::Hot,
            _ if plays >= settings.warm_plays.into() => Self::Warm,
            _ => Self::Cold,
        }
    }
}

/// The plays to expect of a video, from those of its creator's earlier ones.
pub fn predicted_plays(mut earlier: Vec<u64>) -> u64 {
    earlier.sort_unstable();
    let middle = |place: usize| earlier.get(place).copied().unwrap_or(0);
    middle(earlier.len().saturating_sub(1) / 2).midpoint(middle(earlier.len() / 2))
}

/// How many viewers lately had a good and a bad time with a host. Each counts once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, ToSchema)]
pub struct PlaybackReportCounts {
    pub good: u32,
    pub bad: u32,
}

impl PlaybackReportCounts {
    pub fn is_healthy(self, settings: &PlaybackSettings) -> bool {
        self.bad < settings.min_bad_reports
            || self.bad * 100 < (self.good + self.bad) * settings.max_bad_percent
    }

    /// A play was bad if it failed, or spent over a tenth of its time stalled.
    pub fn is_bad(has_failed: bool, stalled_ms: u64, watch_ms: u64) -> bool {
        has_failed || stalled_ms > 1_000 && stalled_ms > watch_ms / 9
    }
}

/// The hosts, the best for this play first. `chance` is any random number.
///
/// This is weighted rendezvous hashing, so a host that comes or goes moves only its own videos.
pub fn rank_cdns<'a>(
    hosts: &[(&'a CdnId, bool)],
    video: &VideoId,
    heat: Popularity,
    chance: u64,
    settings: &PlaybackSettings,
) -> Vec<&'a CdnId> {
    let long_tail =
        hosts.iter().find(|(id, _)| Some(*id) == settings.long_tail_cdn.as_ref()).or(hosts.first());
    let key = if heat == Popularity::Hot { chance.to_string() } else { video.to_string() };
    let mut ranked = Vec::from_iter(hosts.iter().map(|host @ &(id, is_healthy)| {
        let draw =
            ((Fingerprint::of(&format!("{key}#{id}")).0 >> 11) as f64 + 0.5) / (1_u64 << 53) as f64;
        let weight = settings.weight_of(id);
        let is_home = heat == Popularity::Cold && Some(host) == long_tail;
        ((is_healthy, is_home, weight > 0), f64::from(weight) / -draw.ln(), id)
    }));
    ranked.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
    ranked.into_iter().map(|(_, _, id)| id).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::CdnWeight;

    fn firsts(
        healthy: [bool; 3],
        heat: Popularity,
        settings: &PlaybackSettings,
        video_of: fn(u64) -> u64,
    ) -> Vec<String> {
        let ids: [CdnId; 3] = ["a", "b", "c"].map(|id| id.parse().unwrap());
        let hosts = Vec::from_iter(ids.iter().zip(healthy));
        let first = |play: u64| {
            rank_cdns(&hosts, &u128::from(video_of(play)).into(), heat, play, settings)[0]
                .to_string()
        };
        (0..6_000).map(first).collect()
    }

    fn shares(firsts: &[String]) -> [usize; 3] {
        ["a", "b", "c"].map(|id| (firsts.iter().filter(|first| *first == id).count() + 250) / 500)
    }

    #[test]
    fn hot_plays_spread_by_weight_and_cold_ones_do_not() {
        let mut settings = PlaybackSettings::default();
        assert_eq!(shares(&firsts([true; 3], Popularity::Hot, &settings, |_| 0)), [4, 4, 4]);
        assert_eq!(
            shares(&firsts([true; 3], Popularity::Cold, &settings, |play| play)),
            [12, 0, 0]
        );
        settings.cdn_weights = Vec::from(
            [("a", 300), ("c", 0)]
                .map(|(id, weight)| CdnWeight { id: id.parse().unwrap(), weight }),
        );
        assert_eq!(shares(&firsts([true; 3], Popularity::Hot, &settings, |_| 0)), [9, 3, 0]);
    }

    #[test]
    fn a_host_that_leaves_moves_only_its_own_warm_videos() {
        let settings = PlaybackSettings::default();
        let [before, after] = [[true; 3], [true, false, true]]
            .map(|healthy| firsts(healthy, Popularity::Warm, &settings, |play| play));
        assert_eq!((shares(&before), shares(&after)), ([4, 4, 4], [6, 0, 6]));
        assert!(before.iter().zip(&after).all(|(before, after)| before == after || before == "b"));
        assert_eq!(firsts([false; 3], Popularity::Warm, &settings, |play| play), before);
    }

    #[test]
    fn heat_goes_by_plays_or_by_the_creators_median() {
        let heats =
            [0, 1, 2, 99, 100].map(|plays| Popularity::of(plays, &PlaybackSettings::default()));
        assert_eq!(
            heats,
            [
                Popularity::Cold,
                Popularity::Cold,
                Popularity::Warm,
                Popularity::Warm,
                Popularity::Hot
            ]
        );
        assert_eq!(
            [vec![], vec![9_000, 1, 3], vec![10, 0, 500, 20]].map(predicted_plays),
            [0, 3, 15]
        );
    }
}
