//! The latent factors are the directions in which viewers differ most. They are the leading
//! singular vectors of the matrix of viewers' weights, found by subspace iteration. That takes
//! memory for the weights and for 64 numbers a video, and never builds a matrix of videos by videos.
//!
//! A basis has one row of numbers for each video. Every step reads the rows once and in order, so
//! the time grows in line with the catalogue.

use matinee_domain::Fingerprint;
use nalgebra::{DMatrix, Dyn, SymmetricEigen};

use super::{history::History, matrix::WeightMatrix};
use crate::vector::add_scaled;

const MAX_FACTORS: usize = 64;
const ROUNDS: usize = 10;
/// This flattens the strengths of the factors, so that the strongest do not drown the others.
const FLATTENING: f64 = 0.15;
/// A factor that is weaker than this share of the strongest is rounding error.
const NOISE: f64 = 1e-5;

/// Returns the number of factors, and that many numbers for each video. `audience` holds each
/// video's smoothed sum of weights.
pub fn of(histories: Vec<History>, audience: &[f64]) -> (usize, Vec<f32>) {
    let viewers = histories.len();
    let videos = audience.len();
    if videos == 0 || viewers == 0 {
        return (0, Vec::new());
    }
    let width = MAX_FACTORS.min(videos);
    let matrix = WeightMatrix::new(histories, audience);
    let random = |n: usize| Fingerprint::of_bytes(&(n as u64).to_le_bytes()).0;
    let mut basis =
        Vec::from_iter((0..videos * width).map(|n| random(n) as f32 / u64::MAX as f32 - 0.5));
    for _ in 0..ROUNDS {
        basis = matrix.gram_times(&basis, width);
        orthonormalise(&mut basis, width);
    }

    let eigen = eigen_of_product(&basis, &matrix.gram_times(&basis, width), width);
    let strongest = eigen.eigenvalues.max().max(f64::MIN_POSITIVE);
    // With few viewers or videos the factors hold everything, noise too. At a power of a half they
    // are plain co-occurrence, which is the best that so little data gives.
    let power = (MAX_FACTORS as f64 / 2.0 / viewers.min(videos) as f64).clamp(FLATTENING, 0.5);
    rotate(&mut basis, &eigen, |value| {
        let share = value / strongest;
        if share > NOISE { share.powf(power) } else { 0.0 }
    });
    (width, basis)
}

/// Makes the columns perpendicular and of length 1. A column that adds nothing to the others
/// becomes 0.
fn orthonormalise(basis: &mut [f32], width: usize) {
    let eigen = eigen_of_product(basis, basis, width);
    let smallest = eigen.eigenvalues.max() * NOISE * NOISE;
    rotate(basis, &eigen, |value| if value > smallest { value.sqrt().recip() } else { 0.0 });
}

/// Decomposes `aᵀb`, which must be symmetric.
fn eigen_of_product(a: &[f32], b: &[f32], width: usize) -> SymmetricEigen<f64, Dyn> {
    let mut sums = vec![0.0_f64; width * width];
    let mut wide_row = vec![0.0_f64; width];
    for (a_row, b_row) in std::iter::zip(a.chunks_exact(width), b.chunks_exact(width)) {
        for (wide, value) in std::iter::zip(&mut wide_row, b_row) {
            *wide = f64::from(*value);
        }
        // The decomposition reads only the lower triangle.
        for (column, sums) in sums.chunks_exact_mut(width).enumerate() {
            let factor = f64::from(a_row[column]);
            for (sum, value) in std::iter::zip(&mut sums[column..], &wide_row[column..]) {
                *sum += factor * value;
            }
        }
    }
    DMatrix::from_vec(width, width, sums).symmetric_eigen()
}

/// Expresses each row in the eigenvectors, and scales each by a function of its eigenvalue.
fn rotate(basis: &mut [f32], eigen: &SymmetricEigen<f64, Dyn>, scale: impl Fn(f64) -> f64) {
    let width = eigen.eigenvalues.len();
    let rotation = Vec::from_iter((0..width * width).map(|n| {
        let column = n % width;
        (eigen.eigenvectors[(n / width, column)] * scale(eigen.eigenvalues[column])) as f32
    }));
    let mut rotated = vec![0.0; width];
    for row in basis.chunks_exact_mut(width) {
        rotated.fill(0.0);
        for (value, rotation_row) in std::iter::zip(&*row, rotation.chunks_exact(width)) {
            add_scaled(&mut rotated, *value, rotation_row);
        }
        row.copy_from_slice(&rotated);
    }
}
