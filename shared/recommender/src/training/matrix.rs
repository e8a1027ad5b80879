//! The sparse matrix of viewers' weights, laid out for the processor's caches.
//!
//! Taking one viewer at a time would jump about in the videos' vectors, which in a large catalogue
//! do not fit in the caches. So the viewers are cut into blocks whose vectors do fit, and a block's
//! weights are sorted by video. The videos' vectors are then read in order.

use super::history::{History, SKIPPED};
use crate::vector::add_scaled;

const VIEWERS_PER_BLOCK: usize = 4_096;
/// This makes each watch of a heavy viewer count for a little less.
const VIEWER_DAMPING: f32 = 0.25;

struct MatrixCell {
    video: u32,
    /// The viewer's position in the block.
    viewer: u32,
    weight: f32,
}

pub struct WeightMatrix {
    blocks: Vec<Vec<MatrixCell>>,
}

impl WeightMatrix {
    /// `audience` holds each video's smoothed sum of weights.
    pub fn new(histories: Vec<History>, audience: &[f64]) -> Self {
        let damping = Vec::from_iter(audience.iter().map(|sum| sum.sqrt().recip() as f32));
        let mut blocks = Vec::new();
        let mut histories = histories.into_iter();
        while histories.len() > 0 {
            let mut block = Vec::new();
            for (viewer, history) in std::iter::zip(0.., histories.by_ref().take(VIEWERS_PER_BLOCK))
            {
                let total: f32 = history.iter().map(|interaction| interaction.weight).sum();
                let scale = total.max(SKIPPED).powf(-VIEWER_DAMPING);
                for interaction in history {
                    let video = interaction.position;
                    let weight = interaction.weight * scale * damping[video as usize];
                    block.push(MatrixCell { video, viewer, weight });
                }
            }
            block.sort_unstable_by_key(|entry| {
                u64::from(entry.video) << 32 | u64::from(entry.viewer)
            });
            block.shrink_to_fit();
            blocks.push(block);
        }
        Self { blocks }
    }

    /// Returns `AᵀA · basis`, where `A` has a row for each viewer. Both have `width` numbers for
    /// each video.
    pub fn gram_times(&self, basis: &[f32], width: usize) -> Vec<f32> {
        let row = |number: u32| number as usize * width..(number as usize + 1) * width;
        let mut product = vec![0.0; basis.len()];
        let mut viewers = vec![0.0; VIEWERS_PER_BLOCK * width];
        for block in &self.blocks {
            viewers.fill(0.0);
            for entry in block {
                add_scaled(&mut viewers[row(entry.viewer)], entry.weight, &basis[row(entry.video)]);
            }
            for entry in block {
                add_scaled(
                    &mut product[row(entry.video)],
                    entry.weight,
                    &viewers[row(entry.viewer)],
                );
            }
        }
        product
    }
}
