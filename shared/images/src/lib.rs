//! Making an uploaded image fit to publish.
//!
//! A photo's file says where it was taken, and any file can carry other data after its picture. So no
//! uploaded file is published: its pixels are decoded, turned upright, shrunk and encoded again.
//!
//! This is a crate of its own because the codecs are generic, and so are compiled where they are used.
//! Here they can be optimised in a development build too.

mod animation;
mod still;

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, Limits, imageops::FilterType};
use matinee_domain::publishing::{FileKind, FileType};

use self::still::Still;

/// The limit is on the short edge so that a comic's tall page stays legible.
const MAX_SHORT_EDGE: u32 = 1_440;
const AVATAR_EDGE: u32 = 512;
const MAX_INPUT_EDGE: u32 = 32_768;
/// This admits a phone's photo of 64 megapixels.
const MAX_INPUT_PIXELS: u64 = 70_000_000;
const MAX_DECODED_BYTES: u64 = 300 * 1024 * 1024;
/// The better filter needs 16 bytes for each pixel, so a larger picture is only averaged.
const MAX_FILTERED_PIXELS: u64 = 16_000_000;

pub struct PublicImage {
    pub file_type: FileType,
    pub bytes: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("The file is not a JPEG, PNG, GIF or WebP image.")]
    NotAnImage,
    #[error("The image is damaged or cannot be read: {0}")]
    Damaged(String),
    #[error(
        "The image is too large. The limits are 70 megapixels, 32,768 pixels on an edge and 300 MB decoded."
    )]
    TooManyPixels,
    #[error("The animation is too long. The limits are 1,000 frames and 100 megapixels in all.")]
    TooManyFrames,
    #[error("The image is over the limit of 20 MB once it is encoded again. Send a smaller one.")]
    TooManyBytes,
}

impl From<ImageError> for Refusal {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::Limits(_) => Self::TooManyPixels,
            other => Self::Damaged(other.to_string()),
        }
    }
}

/// Makes a cover, a banner or a comic's page. An animation of any format becomes a GIF.
pub fn for_display(file: &[u8]) -> Result<PublicImage, Refusal> {
    let format = format_of(file)?;
    let image = match animation::open(file, format)? {
        Some(animation) => animation.into_gif()?,
        None => Still::decode(file, format)?.shrunk(MAX_SHORT_EDGE).encode()?,
    };
    if image.bytes.len() as u64 > FileKind::Image.max_bytes() {
        return Err(Refusal::TooManyBytes);
    }
    Ok(image)
}

/// Makes a square of the picture's middle. Of an animation it takes the first frame.
pub fn for_avatar(file: &[u8]) -> Result<PublicImage, Refusal> {
    Still::decode(file, format_of(file)?)?.squared().shrunk(AVATAR_EDGE).encode()
}

fn format_of(file: &[u8]) -> Result<ImageFormat, Refusal> {
    match FileType::of(file) {
        Some(FileType::Jpeg) => Ok(ImageFormat::Jpeg),
        Some(FileType::Png) => Ok(ImageFormat::Png),
        Some(FileType::Gif) => Ok(ImageFormat::Gif),
        Some(FileType::Webp) => Ok(ImageFormat::WebP),
        _ => Err(Refusal::NotAnImage),
    }
}

fn limits() -> Limits {
    let mut limits = Limits::default();
    limits.max_image_width = Some(MAX_INPUT_EDGE);
    limits.max_image_height = Some(MAX_INPUT_EDGE);
    limits.max_alloc = Some(MAX_DECODED_BYTES);
    limits
}

fn pixel_count((width, height): (u32, u32)) -> u64 {
    u64::from(width) * u64::from(height)
}

/// Goes by the file's header, so that nothing is allocated for an image that is refused.
fn check_size(decoder: &mut impl ImageDecoder) -> Result<(), Refusal> {
    decoder.set_limits(limits())?;
    let pixels = pixel_count(decoder.dimensions());
    if pixels == 0 {
        return Err(Refusal::Damaged("it has no pixels".to_owned()));
    }
    if pixels > MAX_INPUT_PIXELS || decoder.total_bytes() > MAX_DECODED_BYTES {
        return Err(Refusal::TooManyPixels);
    }
    Ok(())
}

/// Keeps the picture's shape, and never enlarges it.
fn shrink(picture: DynamicImage, max_short_edge: u32) -> DynamicImage {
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
