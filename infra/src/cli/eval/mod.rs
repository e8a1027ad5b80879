//! `matinee eval` runs the production recommender on files, and scores it on later events.

mod pages;
mod picks;
mod scores;

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow};
use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use clap::{Args, ValueEnum};
use matinee_domain::{
    Invalid,
    catalog::video::Video,
    discovery::{behaviour::Behaviour, ranking::FeedWeights},
    settings::PicksModel,
};
use matinee_recommender::{Item, ItemIndex};
use serde_json::json;

use super::offline;

#[derive(Args)]
pub struct Eval {
    /// The catalogue, as `import videos` reads it
    #[arg(long, value_name = "FILE")]
    videos: PathBuf,
    /// The events to learn from, as `import interactions` reads them
    #[arg(long, value_name = "FILE")]
    train: PathBuf,
    /// Later events, to score on
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// Write the top 20 picks of each user to this CSV file, as userId,rank,videoId
    #[arg(long, value_name = "FILE", conflicts_with = "replay")]
    picks_out: Option<PathBuf>,
    /// Score For You: go through the later events in order, and make pages every two hours
    #[arg(long, requires = "test")]
    replay: bool,
    /// Write the replay's pages to this CSV file, as at,userId,rank,videoId
    #[arg(long, value_name = "FILE", requires = "replay")]
    pages_out: Option<PathBuf>,
    /// The model whose picks or pages are written
    #[arg(long, default_value = "collaborative", ignore_case = true)]
    model: ModelName,
    /// Changes to the default feed weights, such as lastHours=0.5,skips=1
    #[arg(long, value_name = "CHANGES", value_parser = parse_weights)]
    weights: Option<FeedWeights>,
    /// The time zone of times that do not name one, and of the replay's nightly builds
    #[arg(long, default_value = "UTC")]
    time_zone: Tz,
}

#[derive(Clone, Copy, ValueEnum)]
enum ModelName {
    Collaborative,
    Affinity,
}

fn parse_weights(text: &str) -> Result<FeedWeights> {
    let mut weights = json!(FeedWeights::default());
    let usage = format!("write NAME=WEIGHT; the defaults are {weights}");
    for change in text.split(',') {
        let (name, weight) = change.split_once('=').ok_or_else(|| anyhow!("{usage}"))?;
        let field = weights.get_mut(name.trim()).ok_or_else(|| anyhow!("{usage}"))?;
        *field = json!(weight.trim().parse::<f64>().map_err(|_| anyhow!("{usage}"))?);
    }
    let weights: FeedWeights = serde_json::from_value(weights)?;
    let mut invalid = Invalid::default();
    weights.check(&mut invalid, "weights");
    invalid.or(weights).map_err(|invalid| anyhow!("{invalid}"))
}

impl Eval {
    pub fn run(self) -> Result<()> {
        if self.replay { pages::run(&self) } else { picks::run(&self) }
    }

    fn picks_model(&self) -> PicksModel {
        match self.model {
            ModelName::Collaborative => PicksModel::Collaborative,
            ModelName::Affinity => PicksModel::Affinity,
        }
    }

    /// Returns a file's events in order of time.
    fn events(&self, path: &Path) -> Result<Vec<Behaviour>> {
        let mut events = offline::events(path, self.time_zone)?;
        events.sort_by_key(|event| event.at);
        Ok(events)
    }

    /// Returns the videos that can be recommended. One without `approvedAt` is approved at `since`.
    fn recommendable_videos(&self, since: DateTime<Utc>) -> Result<Vec<Video>> {
        let mut videos = offline::videos(&self.videos, self.time_zone, since)?;
        videos.retain(|video| video.listing.is_published() && video.listing.recommendable);
        Ok(videos)
    }
}

fn index_of(videos: &[Video]) -> ItemIndex {
    videos.iter().map(|video| Item::new(&video.clone().into(), None)).collect()
}

fn create_csv(path: &Path, header: &[&str]) -> Result<csv::Writer<File>> {
    let mut csv =
        csv::Writer::from_path(path).with_context(|| format!("cannot write {}", path.display()))?;
    csv.write_record(header)?;
    Ok(csv)
}
