//! Makes an uploaded image safe to publish.
//!
//! A photo's file says where it was taken, and any file can carry other data after its picture. So no
//! uploaded file is published: its pixels are decoded, turned upright, shrunk and encoded again.
//!
//! This is a crate of its own because the codecs are generic, and so are compiled where they are used.
//! Here they can be optimised in a development build too.

mod animation;
mod cover;
mod output;
mod size;
mod still;

use image::ImageFormat;
use matinee_domain::publishing::{FileKind, FileType};

pub use self::{
    cover::choose_cover,
    output::{ImageError, PublicImage},
};
use self::{size::MAX_SHORT_EDGE, still::StillImage};

const AVATAR_EDGE: u32 = 512;

/// Makes a cover, a banner or a comic's page. An animation of any format becomes a GIF.
pub fn for_display(file: &[u8]) -> Result<PublicImage, ImageError> {
    let format = format_of(file)?;
    let image = match animation::open(file, format)? {
        Some(animation) => animation.into_gif()?,
        None => StillImage::decode(file, format)?.shrunk(MAX_SHORT_EDGE).encode()?,
    };
    if image.bytes.len() as u64 > FileKind::Image.max_bytes() {
        return Err(ImageError::TooManyBytes);
    }
    Ok(image)
}

/// Makes a square of the picture's middle. Of an animation it takes the first frame.
pub fn for_avatar(file: &[u8]) -> Result<PublicImage, ImageError> {
    StillImage::decode(file, format_of(file)?)?.squared().shrunk(AVATAR_EDGE).encode()
}

fn format_of(file: &[u8]) -> Result<ImageFormat, ImageError> {
    match FileType::of(file) {
        Some(FileType::Jpeg) => Ok(ImageFormat::Jpeg),
        Some(FileType::Png) => Ok(ImageFormat::Png),
        Some(FileType::Gif) => Ok(ImageFormat::Gif),
        Some(FileType::Webp) => Ok(ImageFormat::WebP),
        _ => Err(ImageError::NotAnImage),
    }
}
