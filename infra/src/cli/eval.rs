//! `matinee eval` trains the production recommender on files, and scores it on later events.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
    path::PathBuf,
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use chrono_tz::Tz;
use clap::{Args, ValueEnum};
use matinee_domain::{
    UserId, VideoId, discovery::behaviour::Behaviour, name_of, settings::PicksModel,
};
use matinee_recommender::{Item, ItemIndex, Model, Trainer, ViewerHistory};

use super::offline;

const TOP: usize = 20;

#[derive(Args)]
pub struct Eval {
    /// The catalogue, as `import videos` reads it
    #[arg(long, value_name = "FILE")]
    videos: PathBuf,
    /// The events to learn from, as `import interactions` reads them
    #[arg(long, value_name = "FILE")]
    train: PathBuf,
    /// Later events, to score the picks on
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// Write the top 20 picks of each user to this CSV file, as userId,rank,videoId
    #[arg(long, value_name = "FILE")]
    picks_out: Option<PathBuf>,
    /// The model whose picks are written
    #[arg(long, default_value = "collaborative", ignore_case = true)]
    model: ModelName,
    /// The time zone of times that do not name one
    #[arg(long, default_value = "UTC")]
    time_zone: Tz,
}

#[derive(Clone, Copy, ValueEnum)]
enum ModelName {
    Collaborative,
    Affinity,
}

fn histories(events: &[Behaviour], index: &ItemIndex) -> BTreeMap<UserId, ViewerHistory> {
    let mut viewers = HashMap::<_, Vec<_>>::new();
    for event in events {
        viewers.entry(&event.user_id).or_default().push(event);
    }
    viewers
        .into_iter()
        .map(|(viewer, events)| (viewer.clone(), ViewerHistory::of(events, index)))
        .collect()
}

impl Eval {
    pub fn run(self) -> Result<()> {
        let events = offline::events(&self.train, self.time_zone)?;
        let now = events
            .iter()
            .map(|event| event.at)
            .max()
            .context("there are no events to learn from")?;
        let videos = offline::videos(&self.videos, self.time_zone, now)?.into_iter();
        let videos =
            videos.filter(|video| video.listing.is_published() && video.listing.recommendable);
        let index = ItemIndex::from_iter(videos.map(|video| Item::new(&video.into(), None)));

        let began = Instant::now();
        let known = histories(&events, &index);
        ensure!(
            known.values().any(|history| !history.is_empty()),
            "no event is of a video that can be recommended"
        );
        let mut trainer = Trainer::default();
        for (viewer, history) in &known {
            trainer.add(viewer, history.clone());
        }
        let model = trainer.train(index);
        let videos = model.index.items().len();
        let seconds = began.elapsed().as_secs_f64();
        say!(
            "Trained on {} events of {} users and {videos} videos in {seconds:.1} s.",
            events.len(),
            known.len()
        );
        drop(events);

        if let Some(test) = &self.test {
            report(
                &model,
                &known,
                &histories(&offline::events(test, self.time_zone)?, &model.index),
            )?;
        }
        let Some(path) = &self.picks_out else { return Ok(()) };
        let mut csv = csv::Writer::from_path(path)
            .with_context(|| format!("cannot write {}", path.display()))?;
        let wanted = match self.model {
            ModelName::Collaborative => PicksModel::Collaborative,
            ModelName::Affinity => PicksModel::Affinity,
        };
        csv.write_record(["userId", "rank", "videoId"])?;
        for (viewer, history) in &known {
            for (video, rank) in std::iter::zip(model.rank(history, wanted, TOP).videos, 1..) {
                csv.write_record([viewer.as_str(), &format!("{rank}"), video.as_str()])?;
            }
        }
        Ok(csv.flush()?)
    }
}

/// One user to score the picks on.
struct Case<'a> {
    history: &'a ViewerHistory,
    /// The videos in the training history.
    seen: HashSet<&'a VideoId>,
    /// The videos that the user liked later, and had not seen.
    relevant: HashSet<&'a VideoId>,
}

impl Case<'_> {
    fn ndcg(&self, picks: &[VideoId]) -> f64 {
        let gain = |rank: usize| (rank as f64 + 2.0).log2().recip();
        let hits = (0..picks.len()).filter(|rank| self.relevant.contains(&picks[*rank]));
        let ideal: f64 = (0..self.relevant.len().min(TOP)).map(gain).sum();
        hits.map(gain).sum::<f64>() / ideal
    }

    fn recall(&self, picks: &[VideoId]) -> f64 {
        let hits = picks.iter().filter(|video| self.relevant.contains(*video)).count();
        hits as f64 / self.relevant.len() as f64
    }
}

/// Scores each user who liked something in training on the new videos that they liked later.
fn report(
    model: &Model,
    known: &BTreeMap<UserId, ViewerHistory>,
    later: &BTreeMap<UserId, ViewerHistory>,
) -> Result<()> {
    let index = &model.index;
    let mut cases = Vec::new();
    for (viewer, later) in later {
        let Some(history) = known.get(viewer) else { continue };
        let seen: HashSet<&VideoId> = history.video_ids(index).collect();
        let relevant: HashSet<&VideoId> =
            later.liked(index).filter(|video| !seen.contains(*video)).collect();
        if history.liked(index).next().is_some() && !relevant.is_empty() {
            cases.push(Case { history, seen, relevant });
        }
    }
    ensure!(
        !cases.is_empty(),
        "no user has liked a video in both files, so there is nothing to score"
    );

    say!("Scored on {} users.\n\n{:14} NDCG@{TOP}  recall@{TOP}  videos picked", cases.len(), "");
    for wanted in [PicksModel::Collaborative, PicksModel::Affinity] {
        print_scores(&name_of(&wanted), &cases, |case| {
            model.rank(case.history, wanted, TOP).videos
        });
    }
    let popular = most_liked(known, index);
    print_scores("most popular", &cases, |case| {
        let unseen = popular.iter().copied().filter(|video| !case.seen.contains(*video));
        unseen.take(TOP).cloned().collect()
    });
    Ok(())
}

fn most_liked<'a>(
    histories: &'a BTreeMap<UserId, ViewerHistory>,
    index: &'a ItemIndex,
) -> Vec<&'a VideoId> {
    let mut likes = HashMap::<_, u64>::new();
    for video in histories.values().flat_map(|history| history.liked(index)) {
        *likes.entry(video).or_default() += 1;
    }
    let mut videos = Vec::from_iter(likes);
    videos.sort_unstable_by_key(|(video, likes)| (Reverse(*likes), *video));
    videos.into_iter().map(|(video, _)| video).collect()
}

fn print_scores(name: &str, cases: &[Case<'_>], pick: impl Fn(&Case<'_>) -> Vec<VideoId>) {
    let mut ndcg = 0.0;
    let mut recall = 0.0;
    let mut picked = HashSet::new();
    for case in cases {
        let picks = pick(case);
        ndcg += case.ndcg(&picks);
        recall += case.recall(&picks);
        picked.extend(picks);
    }
    let users = cases.len() as f64;
    say!("{name:14} {:7.4}  {:9.4}  {:13}", ndcg / users, recall / users, picked.len());
}
