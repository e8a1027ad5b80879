//! The limits on an image's size, and shrinking a picture to fit.

use image::{DynamicImage, ImageDecoder, Limits, imageops::FilterType};

use crate::output::ImageError;

/// The limit is on the short edge so that a comic's tall page stays legible.
pub const MAX_SHORT_EDGE: u32 = 1_440;
const MAX_INPUT_EDGE: u32 = 32_768;
/// This admits a phone's photo of 64 megapixels.
const MAX_INPUT_PIXELS: u64 = 70_000_000;
const MAX_DECODED_BYTES: u64 = 300 * 1024 * 1024;
/// The better filter needs 16 bytes for each pixel, so a larger picture is only averaged.
const MAX_FILTERED_PIXELS: u64 = 16_000_000;

pub fn limits() -> Limits {
    let mut limits = Limits::default();
    limits.max_image_width = Some(MAX_INPUT_EDGE);
    limits.max_image_height = Some(MAX_INPUT_EDGE);
    limits.max_alloc = Some(MAX_DECODED_BYTES);
    limits
}

pub fn pixel_count((width, height): (u32, u32)) -> u64 {
    u64::from(width) * u64::from(height)
}

/// Checks the size in the file's header, so that nothing is allocated for an image that is refused.
pub fn check_size(decoder: &mut impl ImageDecoder) -> Result<(), ImageError> {
    decoder.set_limits(limits())?;
    let pixels = pixel_count(decoder.dimensions());
    if pixels == 0 {
        return Err(ImageError::Damaged("it has no pixels".to_owned()));
    }
    if pixels > MAX_INPUT_PIXELS || decoder.total_bytes() > MAX_DECODED_BYTES {
        return Err(ImageError::TooManyPixels);
    }
    Ok(())
}

/// Shrinks a picture until its short edge fits. Its shape is kept, and it is never enlarged.
pub fn shrink(picture: DynamicImage, max_short_edge: u32) -> DynamicImage {
    let short_edge = picture.width().min(picture.height());
    if short_edge <= max_short_edge {
        return picture;
    }
    let width = picture.width() * max_short_edge / short_edge;
    let height = picture.height() * max_short_edge / short_edge;
    if pixel_count((picture.width(), picture.height())) > MAX_FILTERED_PIXELS {
        picture.thumbnail_exact(width, height)
    } else {
        picture.resize_exact(width, height, FilterType::CatmullRom)
    }
}
