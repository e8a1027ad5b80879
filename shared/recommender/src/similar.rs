//! Ranks the videos that are most like one video. The list is the same for every viewer.

use matinee_domain::{
    discovery::ranking::{CandidateSource, Terms},
    settings::PicksModel,
};
use rustc_hash::FxHashSet;

use crate::{
    Item, Live, Model, Scored, SourceSet,
    item_index::label_likeness,
    request::{Video, Videos},
    vector::dot,
};

/// Labels count for this much beside the model, so they matter only for videos that few have seen.
const LABEL_WEIGHT: f32 = 0.1;
/// This weight of popularity is small enough that it only breaks ties.
const TIE_BREAK: f32 = 1e-5;

/// Returns what this video's viewers also watch, or else videos with the same labels. Each drama
/// comes once, by its first episode, and the video's own drama is left out.
pub fn similar(
    model: &Model,
    live: &Live,
    seed: &Item,
    wanted: PicksModel,
    len: usize,
) -> Vec<Scored> {
    let videos = Videos { model, live };
    let direction = match wanted {
        PicksModel::Collaborative => videos.named(&seed.id).direction,
        PicksModel::Affinity => &[],
    };
    let labels = seed.labels();
    let priors = &model.learned.priors;
    let learned = std::iter::zip(0.., priors).map(|(position, prior)| {
        let video = videos.learned(position);
        (dot(direction, video.direction).max(0.0) * prior.magnitude, video)
    });
    let is_other = |video: &Video<'_>| {
        let drama = video.item.and_then(Item::drama);
        *video.id != seed.id && (drama.is_none() || drama != seed.drama())
    };
    let all = learned.chain(videos.unlearned().map(|video| (0.0, video)));
    let all = Vec::from_iter(all.filter(|(_, video)| is_other(video)));
    let best = all.iter().map(|(likeness, _)| *likeness).fold(0.0, f32::max);

    let mut ranked = Vec::with_capacity(all.len());
    for (likeness, video) in all {
        let Some(item) = video.item else { continue };
        let mut score = label_likeness(&labels, &item.labels());
        if best > 0.0 {
            score = likeness / best + LABEL_WEIGHT * score;
        }
        ranked.push((score + TIE_BREAK * video.baseline.popularity, item));
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));

    let source = if best > 0.0 { CandidateSource::Neighbours } else { CandidateSource::Affinity };
    let mut sources = SourceSet::default();
    sources.insert(source);
    let mut dramas = FxHashSet::default();
    ranked.retain(|(_, item)| item.drama().is_none_or(|drama| dramas.insert(drama)));
    let scored = ranked.into_iter().take(len).map(|(score, item)| {
        let first_episode = item.drama().and_then(|drama| videos.episode_from(drama, 0));
        let item = first_episode.unwrap_or(item);
        Scored {
            id: item.id.clone(),
            score,
            source,
            sources,
            terms: Terms { interest: score, ..Terms::default() },
            author: item.author(),
            drama: item.drama(),
            turn: 0,
        }
    });
    scored.collect()
}
