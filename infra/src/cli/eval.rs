//! `matinee eval`: the recommender that serves, trained on files and scored on later events.

use std::{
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
    /// Write userId,rank,videoId, 20 for each user
    #[arg(long, value_name = "FILE")]
    picks_out: Option<PathBuf>,
    /// Whose picks to write
    #[arg(long, default_value = "collaborative", ignore_case = true)]
    model: Chosen,
    /// The zone of times that name none
    #[arg(long, default_value = "UTC")]
    time_zone: Tz,
}

#[derive(Clone, Copy, ValueEnum)]
enum Chosen {
    Collaborative,
    Affinity,
}

fn histories(events: &[Behaviour], index: &ItemIndex) -> BTreeMap<UserId, ViewerHistory> {
    let mut viewers = HashMap::<_, Vec<_>>::new();
    events.iter().for_each(|event| viewers.entry(&event.user_id).or_default().push(event));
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

        let (began, mut trainer, known) =
            (Instant::now(), Trainer::default(), histories(&events, &index));
        ensure!(
            known.values().any(|history| !history.is_empty()),
            "no event is of a video that can be recommended"
        );
        known.iter().for_each(|(viewer, history)| trainer.add(viewer, history.clone()));
        let model = trainer.train(index);
        let (videos, seconds) = (model.index.items().len(), began.elapsed().as_secs_f64());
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
            Chosen::Collaborative => PicksModel::Collaborative,
            Chosen::Affinity => PicksModel::Affinity,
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

/// Each user who liked something before is scored on what they liked later and had not met.
fn report(
    model: &Model,
    known: &BTreeMap<UserId, ViewerHistory>,
    later: &BTreeMap<UserId, ViewerHistory>,
) -> Result<()> {
    let index = &model.index;
    let cases = later.iter().filter_map(|(viewer, later)| {
        let history = known.get(viewer).filter(|history| history.liked(index).next().is_some())?;
        let met = HashSet::<_>::from_iter(history.video_ids(index));
        let wanted =
            HashSet::<_>::from_iter(later.liked(index).filter(|video| !met.contains(video)));
        (!wanted.is_empty()).then_some((history, met, wanted))
    });
    let cases = Vec::from_iter(cases);
    ensure!(
        !cases.is_empty(),
        "no user has liked a video in both files, so there is nothing to score"
    );

    let mut likes = HashMap::<_, i64>::new();
    known
        .values()
        .flat_map(|history| history.liked(index))
        .for_each(|video| *likes.entry(video).or_default() -= 1);
    let mut popular = Vec::from_iter(likes.into_iter().map(|(video, likes)| (likes, video)));
    popular.sort_unstable();

    say!("Scored on {} users.\n\n{:14} NDCG@{TOP}  recall@{TOP}  videos picked", cases.len(), "");
    for used in [Some(PicksModel::Collaborative), Some(PicksModel::Affinity), None] {
        let (mut ndcg, mut recall, mut picked) = (0.0, 0.0, HashSet::new());
        for (history, met, wanted) in &cases {
            let most_popular = || {
                popular
                    .iter()
                    .map(|(_, video)| *video)
                    .filter(|video| !met.contains(video))
                    .take(TOP)
                    .cloned()
                    .collect()
            };
            let picks: Vec<VideoId> =
                used.map_or_else(most_popular, |used| model.rank(history, used, TOP).videos);
            let gain = |rank: usize| (rank as f64 + 2.0).log2().recip();
            let hits =
                Vec::from_iter((0..picks.len()).filter(|rank| wanted.contains(&picks[*rank])));
            ndcg += hits.iter().copied().map(gain).sum::<f64>()
                / (0..wanted.len().min(TOP)).map(gain).sum::<f64>();
            recall += hits.len() as f64 / wanted.len() as f64;
            picked.extend(picks);
        }
        let (name, users) =
            (used.map_or("most popular".to_owned(), |used| name_of(&used)), cases.len() as f64);
        say!("{name:14} {:7.4}  {:9.4}  {:13}", ndcg / users, recall / users, picked.len());
    }
    Ok(())
}
