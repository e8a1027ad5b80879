//! Decodes and encodes an image of one frame.

use std::io::Cursor;

use image::{
    DynamicImage, ImageDecoder, ImageEncoder, ImageFormat, ImageReader,
    codecs::{
        jpeg::JpegEncoder,
        png::{CompressionType, FilterType, PngEncoder},
    },
    metadata::Orientation,
};
use matinee_domain::publishing::FileType;

use crate::{
    output::{ImageError, PublicImage},
    size::{check_size, limits, shrink},
};

const JPEG_QUALITY: u8 = 85;
const JPEG_START_OF_SCAN: u8 = 0xDA;
const JPEG_END: [u8; 2] = [0xFF, 0xD9];
const MAX_PROFILE_BYTES: usize = 16 * 1024;

pub struct StillImage {
    picture: DynamicImage,
    format: ImageFormat,
    /// The orientation is applied last, when there are fewer pixels to turn.
    orientation: Orientation,
    /// The colour profile is the only metadata that is kept. Without it, a phone's photo looks dull.
    profile: Option<Vec<u8>>,
}

impl StillImage {
    pub fn decode(file: &[u8], format: ImageFormat) -> Result<Self, ImageError> {
        if format == ImageFormat::Jpeg && !jpeg_has_end(file) {
            return Err(ImageError::Damaged("the file is cut off".to_owned()));
        }
        let mut reader = ImageReader::with_format(Cursor::new(file), format);
        reader.limits(limits());
        let mut decoder = reader.into_decoder()?;
        check_size(&mut decoder)?;
        // Damaged metadata does not spoil the picture.
        let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
        let profile = decoder.icc_profile().unwrap_or_default().filter(|profile| fits_rgb(profile));
        Ok(Self { picture: DynamicImage::from_decoder(decoder)?, format, orientation, profile })
    }

    pub fn squared(mut self) -> Self {
        let edge = self.picture.width().min(self.picture.height());
        let left = (self.picture.width() - edge) / 2;
        let top = (self.picture.height() - edge) / 2;
        self.picture = self.picture.crop_imm(left, top, edge, edge);
        self
    }

    pub fn shrunk(mut self, max_short_edge: u32) -> Self {
        self.picture = shrink(self.picture, max_short_edge);
        self
    }

    /// A PNG stays one, and so does transparency. The rest become JPEG, because the library writes
    /// WebP only without loss, at many times the size.
    pub fn encode(self) -> Result<PublicImage, ImageError> {
        let has_alpha = self.picture.has_alpha();
        let mut picture = if has_alpha {
            DynamicImage::ImageRgba8(self.picture.into_rgba8())
        } else {
            DynamicImage::ImageRgb8(self.picture.into_rgb8())
        };
        picture.apply_orientation(self.orientation);

        let mut bytes = Vec::new();
        let file_type = if has_alpha || self.format == ImageFormat::Png {
            let encoder = PngEncoder::new_with_quality(
                &mut bytes,
                CompressionType::Default,
                FilterType::Adaptive,
            );
            write(&picture, self.profile, encoder)?;
            FileType::Png
        } else {
            let encoder = JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY);
            write(&picture, self.profile, encoder)?;
            FileType::Jpeg
        };
        Ok(PublicImage { file_type, bytes })
    }
}

/// The decoder fills in what a JPEG lacks, and reports nothing. So this looks for the marker that ends
/// the picture. The segments before the pixels are skipped, as a thumbnail there has an end of its own.
fn jpeg_has_end(file: &[u8]) -> bool {
    let mut rest = file.get(2..).unwrap_or_default();
    while let [0xFF, marker @ 0xC0..=0xFE, high, low, ..] = *rest
        && marker != JPEG_START_OF_SCAN
    {
        let length = usize::from(u16::from_be_bytes([high, low]));
        rest = rest.get(2 + length..).unwrap_or_default();
    }
    rest.windows(2).any(|marker| marker == JPEG_END)
}

/// Every picture is written as RGB, which a profile for grey or CMYK does not describe.
fn fits_rgb(profile: &[u8]) -> bool {
    profile.len() <= MAX_PROFILE_BYTES && profile.get(16..20) == Some(b"RGB ".as_slice())
}

fn write(
    picture: &DynamicImage,
    profile: Option<Vec<u8>>,
    mut encoder: impl ImageEncoder,
) -> Result<(), ImageError> {
    if let Some(profile) = profile {
        encoder.set_icc_profile(profile).map_err(image::ImageError::Unsupported)?;
    }
    Ok(picture.write_with_encoder(encoder)?)
}
