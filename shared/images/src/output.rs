//! The result of encoding an image: the new file, or why the image is refused.

use matinee_domain::publishing::FileType;

pub struct PublicImage {
    pub file_type: FileType,
    pub bytes: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
pub enum ImageError {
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

impl From<image::ImageError> for ImageError {
    fn from(error: image::ImageError) -> Self {
        match error {
            image::ImageError::Limits(_) => Self::TooManyPixels,
            other => Self::Damaged(other.to_string()),
        }
    }
}
