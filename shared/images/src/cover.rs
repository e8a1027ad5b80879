//! Chooses a video's cover among its first frames.

use image::ImageFormat;

/// Frames are compared at this size, at which noise has averaged out.
const SAMPLE_EDGE: u32 = 32;
/// A frame that is brighter than this, out of 255, is no better for it.
const BRIGHT_ENOUGH: f64 = 32.0;
/// The share of the best frame's score that an earlier frame needs.
const GOOD_ENOUGH: f64 = 0.7;

/// Returns the first JPEG that shows a picture about as well as any. So an opening that is black or
/// blank, or that fades in, is skipped.
pub fn choose_cover(frames: &[Vec<u8>]) -> Option<&[u8]> {
    let scores = Vec::from_iter(frames.iter().map(|frame| score(frame)));
    let best = scores.iter().copied().fold(0.0, f64::max);
    let index = scores.iter().position(|score| *score >= GOOD_ENOUGH * best)?;
    frames.get(index).map(Vec::as_slice)
}

/// The score is the frame's contrast, plus its brightness up to a limit.
fn score(jpeg: &[u8]) -> f64 {
    let Ok(frame) = image::load_from_memory_with_format(jpeg, ImageFormat::Jpeg) else {
        return 0.0;
    };
    let sample = frame.thumbnail_exact(SAMPLE_EDGE, SAMPLE_EDGE).into_luma8();
    let levels = Vec::from_iter(sample.into_raw().into_iter().map(f64::from));
    let count = levels.len() as f64;
    let mean = levels.iter().sum::<f64>() / count;
    let variance = levels.iter().map(|level| (level - mean).powi(2)).sum::<f64>() / count;
    variance.sqrt() + mean.min(BRIGHT_ENOUGH)
}
