//! Ranking the library for one taste.

use matinee_domain::{DramaId, VideoId, settings::PicksModel};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Item, ItemIndex, ViewerHistory,
    item_index::Label,
    viewer_history::{Interaction, LIKED, REJECTED},
};

/// What the creator or drama, the category and the zone count for.
const AFFINITY: [f32; 3] = [0.5, 0.3, 0.2];
/// Beside the factors they matter only for videos that few have seen.
const COLLABORATIVE_AFFINITY: [f32; 3] = [0.5, 0.1, 0.0];
const SIMILAR_AFFINITY: f32 = 0.1;
/// For a viewer with one liked video. It fades as more is known of them.
const POPULARITY: f32 = 0.3;
/// Small enough only to break ties.
const TIE_BREAK: f32 = 1e-5;
/// If no video is closer to a viewer than this, the factors know nothing of them.
const MIN_SIMILARITY: f32 = 1e-4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ItemPrior {
    /// How much its direction counts.
    pub reach: f32,
    /// Its trend, and its rate of long watches.
    pub boost: f32,
    /// From 0 to 1.
    pub popularity: f32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    pub index: ItemIndex,
    pub(crate) factor_count: usize,
    /// For each video a vector of length 1, or of 0 if nobody has watched it.
    pub(crate) directions: Vec<f32>,
    pub(crate) priors: Vec<ItemPrior>,
}

#[derive(Debug, PartialEq)]
pub struct Picks {
    /// The one that was used.
    pub model: PicksModel,
    pub videos: Vec<VideoId>,
}

impl Model {
    /// The best of what the viewer has not met, with each drama once.
    pub fn rank(&self, history: &ViewerHistory, wanted: PicksModel, len: usize) -> Picks {
        let collaborative =
            (wanted == PicksModel::Collaborative).then(|| self.collaborative(history)).flatten();
        let model = if collaborative.is_some() { wanted } else { PicksModel::Affinity };
        let scores = collaborative.unwrap_or_else(|| self.by_affinity(history));
        Picks { model, videos: self.best(&scores, history, len) }
    }

    /// What the viewers of this video watch, or else what is of its kind. `None` if it is not in the library.
    pub fn similar(&self, video: &VideoId, wanted: PicksModel, len: usize) -> Option<Picks> {
        let position = self.index.position_of(video)?;
        let liked = Interaction { position: position as u32, weight: LIKED, at: 0 };
        // As a rejection, it keeps the rest of its drama out too.
        let (history, shunned) = (
            ViewerHistory(vec![liked]),
            ViewerHistory(vec![Interaction { weight: REJECTED, ..liked }]),
        );
        let (mut scores, mut model) = (self.by_affinity(&history), PicksModel::Affinity);
        if let Some(similarity) =
            self.similarity(&history).filter(|_| wanted == PicksModel::Collaborative)
        {
            std::iter::zip(&mut scores, similarity)
                .for_each(|(score, similarity)| *score = similarity + SIMILAR_AFFINITY * *score);
            model = wanted;
        }
        Some(Picks { model, videos: self.best(&scores, &shunned, len) })
    }

    fn direction(&self, position: usize) -> &[f32] {
        &self.directions[position * self.factor_count..][..self.factor_count]
    }

    fn collaborative(&self, history: &ViewerHistory) -> Option<Vec<f32>> {
        let liked =
            Some(history.0.iter().filter(|interaction| interaction.weight == LIKED).count())
                .filter(|liked| *liked > 0)?;
        let (similarity, affinity) =
            (self.similarity(history)?, self.affinity(history, COLLABORATIVE_AFFINITY));
        let scores = similarity
            .into_iter()
            .zip(affinity)
            .zip(&self.priors)
            .map(|((similarity, affinity), prior)| (similarity + affinity) * prior.boost);
        let scores = normalised(scores.collect(), history)?.into_iter().zip(&self.priors);
        Some(
            scores
                .map(|(score, prior)| score + POPULARITY * prior.popularity / liked as f32)
                .collect(),
        )
    }

    fn similarity(&self, history: &ViewerHistory) -> Option<Vec<f32>> {
        let mut viewer = vec![0.0; self.factor_count];
        for &Interaction { position, weight, .. } in &history.0 {
            // Squared, so that a skip says next to nothing: the feed shows everyone the same videos.
            let weight = weight * weight.abs();
            std::iter::zip(&mut viewer, self.direction(position as usize))
                .for_each(|(sum, value)| *sum += weight * value);
        }
        let similarity =
            self.priors.iter().enumerate().map(|(position, prior)| {
                dot(&viewer, self.direction(position)).max(0.0) * prior.reach
            });
        normalised(similarity.collect(), history)
    }

    fn by_affinity(&self, history: &ViewerHistory) -> Vec<f32> {
        let scores = self.affinity(history, AFFINITY).into_iter().zip(&self.priors);
        scores.map(|(score, prior)| score + TIE_BREAK * prior.popularity).collect()
    }

    /// By the shares of the viewer's liked videos that have a video's labels. A viewer who has liked
    /// none goes by those that they have only begun.
    fn affinity(&self, ViewerHistory(interactions): &ViewerHistory, weights: [f32; 3]) -> Vec<f32> {
        let labels = |item: &Item| [item.creator, item.category, item.zone];
        let has_liked = interactions.iter().any(|interaction| interaction.weight == LIKED);
        let telling = interactions.iter().filter(|interaction| {
            if has_liked { interaction.weight == LIKED } else { interaction.weight > 0.0 }
        });
        let (total, mut shares) = (
            telling.clone().map(|interaction| interaction.weight).sum::<f32>(),
            <[FxHashMap<u64, f32>; 3]>::default(),
        );
        for interaction in telling {
            for (shares, label) in
                shares.iter_mut().zip(labels(&self.index.0[interaction.position as usize]))
            {
                label.into_iter().for_each(|label| {
                    *shares.entry(label).or_default() += interaction.weight / total
                });
            }
        }
        let share = |kind: usize, label: Label| {
            label
                .and_then(|label| shares[kind].get(&label))
                .map_or(0.0, |share| weights[kind] * share)
        };
        self.index
            .0
            .iter()
            .map(|item| {
                labels(item).into_iter().enumerate().map(|(kind, label)| share(kind, label)).sum()
            })
            .collect()
    }

    /// A drama scores as its best episode, and is offered by the one after the last that the viewer
    /// has met. One that they have finished, or rejected an episode of, is left out.
    fn best(
        &self,
        scores: &[f32],
        ViewerHistory(interactions): &ViewerHistory,
        len: usize,
    ) -> Vec<VideoId> {
        let items = &self.index.0;
        let (met, mut reached) = (
            FxHashSet::from_iter(interactions.iter().map(|one| one.position as usize)),
            FxHashMap::<&DramaId, u32>::default(),
        );
        for interaction in interactions {
            if let Some((drama, number)) = &items[interaction.position as usize].episode {
                let reached = reached.entry(drama).or_default();
                *reached =
                    if interaction.weight < 0.0 { u32::MAX } else { (*reached).max(number + 1) };
            }
        }
        let (mut entries, mut dramas) =
            (Vec::new(), FxHashMap::<&DramaId, (f32, (u32, usize))>::default());
        for (position, (item, &score)) in
            items.iter().zip(scores).enumerate().filter(|(position, _)| !met.contains(position))
        {
            match &item.episode {
                None => entries.push((score, position)),
                Some((drama, number))
                    if reached.get(drama).is_none_or(|reached| number >= reached) =>
                {
                    let (best, next) = dramas.entry(drama).or_insert((score, (*number, position)));
                    (*best, *next) = (best.max(score), (*next).min((*number, position)));
                }
                Some(_) => {}
            }
        }
        entries.extend(dramas.into_values().map(|(score, (_, position))| (score, position)));
        let order = |a: &(f32, usize), b: &(f32, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        if entries.len() > len {
            entries.select_nth_unstable_by(len, order);
            entries.truncate(len);
        }
        entries.sort_unstable_by(order);
        entries.into_iter().map(|(_, position)| items[position].id.clone()).collect()
    }
}

/// In eight sums side by side, which the compiler can turn into vector instructions.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest), mut sums) = (a.as_chunks::<8>(), b.as_chunks::<8>(), [0.0; 8]);
    for (a, b) in std::iter::zip(a, b) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum::<f32>() + std::iter::zip(a_rest, b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// With 1 for the best video that the viewer has not met. `None` if there is nothing to choose by.
fn normalised(
    mut scores: Vec<f32>,
    ViewerHistory(interactions): &ViewerHistory,
) -> Option<Vec<f32>> {
    interactions.iter().for_each(|interaction| scores[interaction.position as usize] = 0.0);
    let best =
        Some(scores.iter().copied().fold(0.0, f32::max)).filter(|best| *best > MIN_SIMILARITY)?;
    scores.iter_mut().for_each(|score| *score /= best);
    Some(scores)
}
