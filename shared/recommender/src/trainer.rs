//! The trainer turns every viewer's history into a model.

use matinee_domain::{Fingerprint, UserId};

use crate::{
    ItemIndex, Model, ViewerHistory, factors,
    model::ItemPrior,
    viewer_history::{Interaction, LIKED},
};

/// This is added to each video's sum of weights, so that one watch does not define a video.
const AUDIENCE_PRIOR: f64 = 5.0;
/// A video's rate of long watches starts at the average, as if it had had this many interactions.
const RATE_PRIOR: f64 = 20.0;
/// A watch counts half as much towards the trend after a day, or after three later ones by its viewer.
const HALF_LIFE_SECONDS: f64 = 86_400.0;
const HALF_LIFE_WATCHES: f64 = 3.0;
const TREND_POWER: f64 = 0.7;
const AUDIENCE_POWER: f64 = 0.2;
const SHORTEST_VECTOR: f64 = 1e-6;

/// The trainer keeps twelve bytes for each video that a viewer has interacted with.
#[derive(Default)]
pub struct Trainer(Vec<(u64, ViewerHistory)>);

#[derive(Clone, Default)]
struct ItemStats {
    interactions: f64,
    liked: f64,
    weight: f64,
    recent_weight: f64,
}

impl Trainer {
    pub fn add(&mut self, viewer: &UserId, history: ViewerHistory) {
        if !history.is_empty() {
            self.0.push((Fingerprint::of(viewer.as_str()).0, history));
        }
    }

    /// The same histories give the same model, in whatever order they were added.
    pub fn train(mut self, index: ItemIndex) -> Model {
        self.0.sort_unstable_by_key(|(viewer, _)| *viewer);
        let histories = Vec::from_iter(self.0.into_iter().map(|(_, history)| history));
        let item_stats = item_stats(&histories, index.0.len());
        let audience = Vec::from_iter(item_stats.iter().map(|video| video.weight + AUDIENCE_PRIOR));
        let factors = factors::of(&histories, &audience);

        let total = |part: fn(&ItemStats) -> f64| item_stats.iter().map(part).sum::<f64>();
        let average_rate =
            (total(|video| video.liked) + 1.0) / (total(|video| video.interactions) + 2.0);
        let recent_share = total(|video| video.recent_weight) / audience.iter().sum::<f64>();
        let mut directions = Vec::with_capacity(factors.len());
        let mut priors = Vec::new();
        for ((video, audience), vector) in
            item_stats.iter().zip(audience).zip(factors.column_iter())
        {
            let mut length = vector.norm();
            if length >= SHORTEST_VECTOR {
                directions.extend(vector.iter().map(|value| (value / length) as f32));
            } else {
                length = 0.0;
                directions.extend(vector.iter().map(|_| 0.0_f32));
            }
            let quality = ((video.liked + RATE_PRIOR * average_rate)
                / (video.interactions + RATE_PRIOR))
                .sqrt();
            let trend = (video.recent_weight + 1.0) / (audience * recent_share + 1.0);
            priors.push(ItemPrior {
                magnitude: (length * audience.powf(AUDIENCE_POWER)) as f32,
                boost: (trend.powf(TREND_POWER) * quality) as f32,
                popularity: ((video.recent_weight + 1.0) * quality) as f32,
            });
        }
        let most_popular = priors.iter().map(|prior| prior.popularity).fold(0.0, f32::max);
        for prior in &mut priors {
            prior.popularity /= most_popular;
        }
        Model { index, factor_count: factors.nrows(), directions, priors }
    }
}

fn item_stats(histories: &[ViewerHistory], video_count: usize) -> Vec<ItemStats> {
    let newest = histories
        .iter()
        .filter_map(|ViewerHistory(interactions)| interactions.first())
        .map(|latest| latest.at)
        .max()
        .unwrap_or(0);
    let mut item_stats = vec![ItemStats::default(); video_count];
    for (rank, &Interaction { position, weight, at }) in
        histories.iter().flat_map(|ViewerHistory(interactions)| interactions.iter().enumerate())
    {
        let video = &mut item_stats[position as usize];
        let positive_weight = f64::from(weight.max(0.0));
        let half_lives =
            f64::from(newest - at) / HALF_LIFE_SECONDS + rank as f64 / HALF_LIFE_WATCHES;
        video.interactions += 1.0;
        video.liked += f64::from(weight == LIKED);
        video.weight += positive_weight;
        video.recent_weight += positive_weight * (-half_lives).exp2();
    }
    item_stats
}
