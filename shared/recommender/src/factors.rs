//! The latent factors are the directions in which viewers differ most. They are the leading
//! singular vectors of the matrix of viewers' weights, found by subspace iteration. That takes
//! memory for the events and for 64 numbers a video, and never builds a matrix of videos by videos.

use matinee_domain::Fingerprint;
use nalgebra::{DMatrix, RealField, convert};

use crate::{ViewerHistory, viewer_history::SKIPPED};

const MAX_FACTORS: usize = 64;
const ROUNDS: usize = 10;
/// This makes each watch of a heavy viewer count for a little less.
const VIEWER_DAMPING: f64 = 0.25;
/// This flattens the strengths of the factors, so that the strongest do not drown the others.
const FLATTENING: f64 = 0.15;
/// A factor that is weaker than this share of the strongest is rounding error.
const NOISE: f64 = 1e-9;

/// Returns the factors, with a column for each video. `audience` holds each video's smoothed sum of
/// weights.
pub fn of(histories: &[ViewerHistory], audience: &[f64]) -> DMatrix<f64> {
    let videos = audience.len();
    let count = MAX_FACTORS.min(videos);
    if videos == 0 || histories.is_empty() {
        return DMatrix::zeros(0, videos);
    }
    let damping = Vec::from_iter(audience.iter().map(|audience| audience.sqrt().recip()));
    let random =
        |factor, video| Fingerprint::of_bytes(&((video * count + factor) as u64).to_le_bytes()).0;
    // The rounds are limited by the speed of memory, and single precision is enough for them.
    let mut basis = DMatrix::from_fn(count, videos, |factor, video| {
        random(factor, video) as f32 / u64::MAX as f32 - 0.5
    });
    for _ in 0..ROUNDS {
        basis = times_gram_matrix(histories, &damping, &basis).transpose().qr().q().transpose();
    }

    let basis = basis.cast::<f64>();
    let projected = &basis * times_gram_matrix(histories, &damping, &basis).transpose();
    let eigen = projected.symmetric_eigen();
    let strongest = eigen.eigenvalues.max().max(f64::MIN_POSITIVE);
    // With few viewers or videos the factors hold everything, noise too. At a power of a half they
    // are plain co-occurrence, which is the best that so little data gives.
    let power =
        (MAX_FACTORS as f64 / 2.0 / histories.len().min(videos) as f64).clamp(FLATTENING, 0.5);
    let strengths = (eigen.eigenvalues / strongest)
        .map(|share| if share > NOISE { share.powf(power) } else { 0.0 });
    DMatrix::from_diagonal(&strengths) * eigen.eigenvectors.transpose() * basis
}

/// Returns `basis · AᵀA`, where `A` has a row of weights for each viewer. It works through one row
/// at a time.
fn times_gram_matrix<T: RealField + Copy>(
    histories: &[ViewerHistory],
    damping: &[f64],
    basis: &DMatrix<T>,
) -> DMatrix<T> {
    let count = basis.nrows();
    let mut product = DMatrix::zeros(count, basis.ncols());
    let mut viewer = vec![T::zero(); count];
    let add = |sum: &mut [T], weight: T, vector: &[T]| {
        std::iter::zip(sum, vector).for_each(|(sum, value)| *sum += weight * *value)
    };
    for ViewerHistory(interactions) in histories {
        let positive_weights = || {
            interactions
                .iter()
                .filter(|interaction| interaction.weight > 0.0)
                .map(|interaction| (interaction.position as usize, f64::from(interaction.weight)))
        };
        let scale = positive_weights()
            .map(|(_, weight)| weight)
            .sum::<f64>()
            .max(SKIPPED.into())
            .powf(-VIEWER_DAMPING);
        let row = || {
            positive_weights().map(|(video, weight)| {
                (video * count..(video + 1) * count, convert(weight * scale * damping[video]))
            })
        };
        viewer.fill(T::zero());
        for (column, weight) in row() {
            add(&mut viewer, weight, &basis.as_slice()[column]);
        }
        for (column, weight) in row() {
            add(&mut product.as_mut_slice()[column], weight, &viewer);
        }
    }
    product
}
