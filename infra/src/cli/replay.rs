//! `matinee replay` shows how much a change of weights would change the trending ranking.

use std::{collections::HashMap, path::PathBuf, str::FromStr};

use anyhow::{Context, Result, anyhow};
use chrono::{DateTime, TimeDelta, Utc};
use chrono_tz::Tz;
use clap::Args;
use matinee_domain::{
    Fields, VideoId,
    discovery::{
        behaviour::Behaviour,
        trending::{Weights, hour_of, kendall_tau, metrics_by_video},
    },
    interactions::interaction::Action,
    settings::Settings,
};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::json;

use super::offline;

const TOP: usize = 20;
const SIMULATED_VIDEOS: usize = 1_000;
const SIMULATED_HOURS: i64 = 72;
const SIMULATED_EVENTS: usize = 100_000;

#[derive(Args)]
pub struct Replay {
    /// The catalogue, as `import videos` reads it
    #[arg(long, value_name = "FILE", required_unless_present = "simulate")]
    videos: Option<PathBuf>,
    /// The log, as `export interactions` writes it. It is ranked as of its last event
    #[arg(long, value_name = "FILE", required_unless_present = "simulate")]
    events: Option<PathBuf>,
    /// Make up a log from this seed instead: 1,000 videos over 72 hours
    #[arg(long, value_name = "SEED", num_args = 0..=1, default_missing_value = "1", conflicts_with_all = ["videos", "events"])]
    simulate: Option<u64>,
    /// Changes to the default weights, such as views=0.3,averageStay=0.25
    #[arg(long, value_name = "NAME=WEIGHT,...")]
    weights: WeightChanges,
    /// The weights to compare them with, as changes to the defaults too
    #[arg(long, value_name = "NAME=WEIGHT,...", default_value = "")]
    against: WeightChanges,
    /// How many days of events count
    #[arg(long, default_value = "3")]
    window_days: u32,
    /// The time zone of times that do not name one
    #[arg(long, default_value = "UTC")]
    time_zone: Tz,
}

#[derive(Clone)]
struct WeightChanges(Fields);

impl FromStr for WeightChanges {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let changes = text.split(',').filter(|change| !change.trim().is_empty()).map(|change| {
            let (name, weight) = change.split_once('=')?;
            Some((
                name.trim().to_owned(),
                json!(weight.trim().parse::<f64>().ok().filter(|weight| weight.is_finite())?),
            ))
        });
        changes.collect::<Option<_>>().map(Self).ok_or_else(|| {
            format!("write NAME=WEIGHT; the defaults are {}", json!(Weights::default()))
        })
    }
}

/// Each video's time of approval and length.
type Videos = HashMap<VideoId, (DateTime<Utc>, Option<u64>)>;

impl Replay {
    pub fn run(self) -> Result<()> {
        let sides = [self.settings(&self.weights)?, self.settings(&self.against)?];
        let (videos, mut events) = self.read_or_simulate()?;
        events.sort_by_key(|event| event.at);
        let now = events.last().context("the log is empty")?.at;
        events.retain(|event| hour_of(event.at) >= sides[0].trending.first_hour(now));

        let durations =
            videos.iter().map(|(id, (_, duration_ms))| (id.clone(), *duration_ms)).collect();
        let scored = metrics_by_video(&events, &durations, &sides[0]).into_iter().filter_map(
            |(id, metrics)| {
                let age = (now - videos.get(&id)?.0).max(TimeDelta::zero());
                Some((id, sides.each_ref().map(|side| side.trending.weights.score(&metrics, age))))
            },
        );
        let mut scored = Vec::from_iter(scored);
        let tau = kendall_tau(scored.iter().map(|(_, scores)| *scores).collect())
            .context("fewer than two videos have different scores")?;
        let [one, other] = [0, 1].map(|side| {
            scored.sort_unstable_by(|(a_id, a), (b_id, b)| {
                b[side].total_cmp(&a[side]).then(a_id.cmp(b_id))
            });
            Vec::from_iter(scored.iter().take(TOP).map(|(id, _)| id.clone()))
        });
        say!("{} events in the window, on {} videos.", events.len(), scored.len());
        say!("The top {} share {}.", one.len(), one.iter().filter(|id| other.contains(id)).count());
        say!("Kendall's τ: {tau:.3}");
        Ok(())
    }

    fn read_or_simulate(&self) -> Result<(Videos, Vec<Behaviour>)> {
        let (Some(videos_path), Some(events_path)) = (&self.videos, &self.events) else {
            return Ok(simulate(self.simulate.unwrap_or_default()));
        };
        let events = offline::events(events_path, self.time_zone)?;
        let began = events.iter().map(|event| event.at).min().unwrap_or_default();
        let mut videos = Videos::new();
        for video in offline::videos(videos_path, self.time_zone, began)? {
            let approved_at = video.listing.approved_at.unwrap_or(began);
            videos.insert(video.id, (approved_at, video.content.duration_ms));
        }
        Ok((videos, events))
    }

    fn settings(&self, WeightChanges(weights): &WeightChanges) -> Result<Settings> {
        let defaults = Settings::defaults(self.time_zone, "CN".to_owned())?;
        let patch = Fields::from_iter([(
            "trending".to_owned(),
            json!({"weights": weights, "windowDays": self.window_days}),
        )]);
        let overrides = defaults.patch(&Fields::new(), &patch).map_err(|invalid| {
            anyhow!("{invalid}; the defaults are {}", json!(Weights::default()))
        })?;
        Ok(defaults.overridden(&overrides)?)
    }
}

/// Makes up a log. 60% of its events are views by returning viewers, 30% are new viewers, and the
/// rest are stays and interactions. A few videos draw most of them.
fn simulate(seed: u64) -> (Videos, Vec<Behaviour>) {
    let mut random = StdRng::seed_from_u64(seed);
    let end = DateTime::UNIX_EPOCH + TimeDelta::days(20_000);
    let within = |random: &mut StdRng, period: TimeDelta| {
        end - TimeDelta::seconds(random.random_range(0..=period.num_seconds()))
    };
    let videos = Vec::from_iter((0..SIMULATED_VIDEOS).map(|_| {
        (
            within(&mut random, TimeDelta::hours(SIMULATED_HOURS)),
            random.random_range(15_000..90_000),
        )
    }));
    let mut viewers = vec![0_u64; SIMULATED_VIDEOS];
    let events = (0..SIMULATED_EVENTS).map(|number| {
        let video = (random.random::<f64>().powi(2) * SIMULATED_VIDEOS as f64) as usize;
        let (approved_at, duration_ms) = videos[video];
        let kind = random.random_range(0..100);
        let is_new_viewer = (60..90).contains(&kind) || viewers[video] == 0;
        viewers[video] += u64::from(is_new_viewer);
        let viewer =
            if is_new_viewer { viewers[video] - 1 } else { random.random_range(0..viewers[video]) };
        let action = match kind {
            0..60 => Action::View,
            60..95 => Action::Watch,
            95..98 => Action::Like,
            98 => Action::Collect,
            _ => Action::Share,
        };
        Behaviour {
            at: within(&mut random, end - approved_at),
            user_id: u128::from(viewer).into(),
            video_id: (video as u128).into(),
            action,
            watch_ms: (90..95).contains(&kind).then(|| random.random_range(1_000..=duration_ms)),
            position_ms: None,
            session_id: Some(number.to_string()),
            event_id: Some(number.to_string()),
        }
    });
    let events = events.collect();
    (
        std::iter::zip(0_u128.., videos)
            .map(|(id, (at, duration_ms))| (id.into(), (at, Some(duration_ms))))
            .collect(),
        events,
    )
}
