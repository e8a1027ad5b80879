//! The directions in which viewers differ most: the leading singular vectors of the matrix of their
//! weights, by subspace iteration. It takes memory for the events and 64 numbers a video, and never
//! builds a matrix of videos by videos.

use matinee_domain::Fingerprint;
use nalgebra::{DMatrix, RealField, convert};

use crate::{ViewerHistory, viewer_history::SKIPPED};

const MAX_FACTORS: usize = 64;
const ROUNDS: usize = 10;
/// Heavy viewers say a little less with each watch.
const VIEWER_DAMPING: f64 = 0.25;
/// Flattens the strengths of the factors, so that the largest tastes do not drown the others.
const FLATTENING: f64 = 0.15;
/// Weaker than this against the strongest, a factor is rounding error.
const NOISE: f64 = 1e-9;

/// A column for each video. `audience` is each video's smoothed sum of weights.
pub fn of(histories: &[ViewerHistory], audience: &[f64]) -> DMatrix<f64> {
    let (videos, count) = (audience.len(), MAX_FACTORS.min(audience.len()));
    if videos == 0 || histories.is_empty() {
        return DMatrix::zeros(0, videos);
    }
    let damping = Vec::from_iter(audience.iter().map(|audience| audience.sqrt().recip()));
    let chance =
        |factor, video| Fingerprint::of_bytes(&((video * count + factor) as u64).to_le_bytes()).0;
    // The rounds wait on memory, and need no more than single precision.
    let mut basis = DMatrix::from_fn(count, videos, |factor, video| {
        chance(factor, video) as f32 / u64::MAX as f32 - 0.5
    });
    for _ in 0..ROUNDS {
        basis = through_viewers(histories, &damping, &basis).transpose().qr().q().transpose();
    }

    let basis = basis.cast::<f64>();
    let within = &basis * through_viewers(histories, &damping, &basis).transpose();
    let eigen = within.symmetric_eigen();
    let strongest = eigen.eigenvalues.max().max(f64::MIN_POSITIVE);
    // With few viewers or videos the factors hold everything, noise too. At a power of a half they
    // are plain co-occurrence, which is the best that so little data gives.
    let power =
        (MAX_FACTORS as f64 / 2.0 / histories.len().min(videos) as f64).clamp(FLATTENING, 0.5);
    let strengths = (eigen.eigenvalues / strongest)
        .map(|share| if share > NOISE { share.powf(power) } else { 0.0 });
    DMatrix::from_diagonal(&strengths) * eigen.eigenvectors.transpose() * basis
}

/// `basis · AᵀA`, one viewer's row of `A` at a time.
fn through_viewers<T: RealField + Copy>(
    histories: &[ViewerHistory],
    damping: &[f64],
    basis: &DMatrix<T>,
) -> DMatrix<T> {
    let count = basis.nrows();
    let (mut product, mut viewer) = (DMatrix::zeros(count, basis.ncols()), vec![T::zero(); count]);
    let add = |sum: &mut [T], weight: T, vector: &[T]| {
        std::iter::zip(sum, vector).for_each(|(sum, value)| *sum += weight * *value)
    };
    for ViewerHistory(interactions) in histories {
        let attracted = || {
            interactions
                .iter()
                .filter(|one| one.weight > 0.0)
                .map(|one| (one.position as usize, f64::from(one.weight)))
        };
        let scale = attracted()
            .map(|(_, weight)| weight)
            .sum::<f64>()
            .max(SKIPPED.into())
            .powf(-VIEWER_DAMPING);
        let row = || {
            attracted().map(|(video, weight)| {
                (video * count..(video + 1) * count, convert(weight * scale * damping[video]))
            })
        };
        viewer.fill(T::zero());
        row().for_each(|(column, weight)| add(&mut viewer, weight, &basis.as_slice()[column]));
        row()
            .for_each(|(column, weight)| add(&mut product.as_mut_slice()[column], weight, &viewer));
    }
    product
}
