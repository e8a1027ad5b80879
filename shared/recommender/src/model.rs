//! The model ranks the videos for one viewer.

use matinee_domain::{DramaId, VideoId, settings::PicksModel};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Item, ItemIndex, ViewerHistory,
    item_index::Label,
    viewer_history::{Interaction, LIKED, REJECTED},
};

/// The weights of a matching creator or drama, category and zone in the affinity model.
const AFFINITY: [f32; 3] = [0.5, 0.3, 0.2];
/// The same weights in the collaborative model, where they matter only for videos that few have
/// seen.
const COLLABORATIVE_AFFINITY: [f32; 3] = [0.5, 0.1, 0.0];
const SIMILAR_AFFINITY: f32 = 0.1;
/// The weight of popularity for a viewer with one liked video. It fades as they like more.
const POPULARITY: f32 = 0.3;
/// This weight of popularity is small enough that it only breaks ties.
const TIE_BREAK: f32 = 1e-5;
/// If no video is more similar to a viewer than this, the factors know nothing about them.
const MIN_SIMILARITY: f32 = 1e-4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ItemPrior {
    /// How much the video's direction counts.
    pub magnitude: f32,
    /// A multiplier for the video's trend and its rate of long watches.
    pub boost: f32,
    /// The video's recent popularity, from 0 to 1.
    pub popularity: f32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    pub index: ItemIndex,
    pub(crate) factor_count: usize,
    /// Each video has a vector here. Its length is 1, or 0 if nobody has watched the video.
    pub(crate) directions: Vec<f32>,
    pub(crate) priors: Vec<ItemPrior>,
}

#[derive(Debug, PartialEq)]
pub struct Picks {
    /// The model that was used, which may be the fallback.
    pub model: PicksModel,
    pub videos: Vec<VideoId>,
}

/// A drama's best score, and the earliest of its episodes that may be offered.
#[derive(Clone, Copy)]
struct DramaCandidate {
    score: f32,
    number: u32,
    position: usize,
}

impl DramaCandidate {
    fn include(&mut self, episode: Self) {
        self.score = self.score.max(episode.score);
        if episode.number < self.number {
            self.number = episode.number;
            self.position = episode.position;
        }
    }
}

impl Model {
    /// Returns the best videos that the viewer has not interacted with, with each drama once.
    pub fn rank(&self, history: &ViewerHistory, wanted: PicksModel, len: usize) -> Picks {
        if wanted == PicksModel::Collaborative
            && let Some(scores) = self.collaborative(history)
        {
            return Picks { model: wanted, videos: self.best(&scores, history, len) };
        }
        let scores = self.by_affinity(history);
        Picks { model: PicksModel::Affinity, videos: self.best(&scores, history, len) }
    }

    /// Returns what this video's viewers also watch, or else videos with the same labels. It returns
    /// `None` if the video is not in the index.
    pub fn similar(&self, video: &VideoId, wanted: PicksModel, len: usize) -> Option<Picks> {
        let position = self.index.position_of(video)?;
        let liked = Interaction { position: position as u32, weight: LIKED, at: 0 };
        let history = ViewerHistory(vec![liked]);
        let mut scores = self.by_affinity(&history);
        let mut model = PicksModel::Affinity;
        if wanted == PicksModel::Collaborative
            && let Some(similarities) = self.similarity(&history)
        {
            for (score, similarity) in std::iter::zip(&mut scores, similarities) {
                *score = similarity + SIMILAR_AFFINITY * *score;
            }
            model = wanted;
        }
        // Treating the video as rejected keeps the rest of its drama out of the list too.
        let excluded = ViewerHistory(vec![Interaction { weight: REJECTED, ..liked }]);
        Some(Picks { model, videos: self.best(&scores, &excluded, len) })
    }

    fn direction(&self, position: usize) -> &[f32] {
        &self.directions[position * self.factor_count..][..self.factor_count]
    }

    /// Scores every video, or returns `None` if the factors know nothing about the viewer.
    fn collaborative(&self, history: &ViewerHistory) -> Option<Vec<f32>> {
        let liked = history.0.iter().filter(|interaction| interaction.weight == LIKED).count();
        if liked == 0 {
            return None;
        }
        let mut scores = self.similarity(history)?;
        let affinities = self.affinity(history, COLLABORATIVE_AFFINITY);
        for ((score, affinity), prior) in scores.iter_mut().zip(affinities).zip(&self.priors) {
            *score = (*score + affinity) * prior.boost;
        }
        let mut scores = normalised(scores, history)?;
        for (score, prior) in scores.iter_mut().zip(&self.priors) {
            *score += POPULARITY * prior.popularity / liked as f32;
        }
        Some(scores)
    }

    fn similarity(&self, history: &ViewerHistory) -> Option<Vec<f32>> {
        let mut viewer = vec![0.0_f32; self.factor_count];
        for &Interaction { position, weight, .. } in &history.0 {
            // The weight is squared so that a skip says next to nothing, because the feed shows
            // everyone the same videos.
            let weight = weight * weight.abs();
            for (sum, value) in std::iter::zip(&mut viewer, self.direction(position as usize)) {
                *sum += weight * value;
            }
        }
        let similarity = self.priors.iter().enumerate().map(|(position, prior)| {
            dot(&viewer, self.direction(position)).max(0.0) * prior.magnitude
        });
        normalised(similarity.collect(), history)
    }

    fn by_affinity(&self, history: &ViewerHistory) -> Vec<f32> {
        let scores = self.affinity(history, AFFINITY).into_iter().zip(&self.priors);
        scores.map(|(score, prior)| score + TIE_BREAK * prior.popularity).collect()
    }

    /// Scores every video by the shares of the viewer's liked videos that have its labels. For a viewer
    /// who has liked none, the videos that they began are used.
    fn affinity(&self, history: &ViewerHistory, weights: [f32; 3]) -> Vec<f32> {
        let labels = |item: &Item| [item.creator, item.category, item.zone];
        let mut evidence = Vec::from_iter(history.0.iter().filter(|video| video.weight == LIKED));
        if evidence.is_empty() {
            evidence.extend(history.0.iter().filter(|video| video.weight > 0.0));
        }
        let total: f32 = evidence.iter().map(|interaction| interaction.weight).sum();
        let mut shares = <[FxHashMap<u64, f32>; 3]>::default();
        for interaction in evidence {
            let item = &self.index.0[interaction.position as usize];
            for (shares, label) in shares.iter_mut().zip(labels(item)) {
                if let Some(label) = label {
                    *shares.entry(label).or_default() += interaction.weight / total;
                }
            }
        }
        let label_score = |(kind, label): (usize, Label)| {
            let share = label.and_then(|label| shares[kind].get(&label));
            share.map_or(0.0, |share| weights[kind] * share)
        };
        let score =
            |item: &Item| labels(item).into_iter().enumerate().map(label_score).sum::<f32>();
        self.index.0.iter().map(score).collect()
    }

    /// Returns the `len` best videos that are not in the history. A drama has the score of its best
    /// episode, and is offered by the episode after the last that the viewer interacted with.
    fn best(&self, scores: &[f32], history: &ViewerHistory, len: usize) -> Vec<VideoId> {
        let items = &self.index.0;
        let seen = FxHashSet::from_iter(history.0.iter().map(|video| video.position as usize));
        let first_allowed = self.first_allowed_episodes(history);

        let mut candidates = Vec::new();
        let mut dramas = FxHashMap::<&DramaId, DramaCandidate>::default();
        for (position, (item, &score)) in items.iter().zip(scores).enumerate() {
            if seen.contains(&position) {
                continue;
            }
            let Some((drama, number)) = &item.episode else {
                candidates.push((score, position));
                continue;
            };
            if first_allowed.get(drama).is_some_and(|first| number < first) {
                continue;
            }
            let episode = DramaCandidate { score, number: *number, position };
            dramas.entry(drama).or_insert(episode).include(episode);
        }
        candidates.extend(dramas.into_values().map(|drama| (drama.score, drama.position)));

        let order = |a: &(f32, usize), b: &(f32, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        if candidates.len() > len {
            candidates.select_nth_unstable_by(len, order);
            candidates.truncate(len);
        }
        candidates.sort_unstable_by(order);
        candidates.into_iter().map(|(_, position)| items[position].id.clone()).collect()
    }

    /// Returns the lowest episode number that may be offered of each drama in the history. No episode
    /// may be offered once the viewer has rejected one.
    fn first_allowed_episodes(&self, history: &ViewerHistory) -> FxHashMap<&DramaId, u32> {
        let mut first_allowed = FxHashMap::<&DramaId, u32>::default();
        for interaction in &history.0 {
            let item = &self.index.0[interaction.position as usize];
            let Some((drama, number)) = &item.episode else { continue };
            let first = first_allowed.entry(drama).or_default();
            *first = if interaction.weight < 0.0 { u32::MAX } else { (*first).max(number + 1) };
        }
        first_allowed
    }
}

/// Computes a dot product in eight parallel sums, which the compiler can turn into vector
/// instructions.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let (a, a_rest) = a.as_chunks::<8>();
    let (b, b_rest) = b.as_chunks::<8>();
    let mut sums = [0.0_f32; 8];
    for (a, b) in std::iter::zip(a, b) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum::<f32>() + std::iter::zip(a_rest, b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// Scales the scores so that the best video outside the history has 1. It returns `None` if every
/// score is too small to choose by.
fn normalised(mut scores: Vec<f32>, history: &ViewerHistory) -> Option<Vec<f32>> {
    for interaction in &history.0 {
        scores[interaction.position as usize] = 0.0;
    }
    let best = scores.iter().copied().fold(0.0, f32::max);
    if best <= MIN_SIMILARITY {
        return None;
    }
    for score in &mut scores {
        *score /= best;
    }
    Some(scores)
}
