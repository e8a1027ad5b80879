//! The two ways in which accepting or publishing a file can fail.

use matinee_images::ImageError;
use matinee_store::StoreError;

#[derive(Debug)]
pub enum PublishError {
    /// The file or the change is at fault. The text is for whoever sent it.
    Refused(String),
    /// A store failed, so the work should be tried again.
    Store(StoreError),
}

impl PublishError {
    pub fn refused(reason: impl ToString) -> Self {
        Self::Refused(reason.to_string())
    }
}

impl From<StoreError> for PublishError {
    fn from(error: StoreError) -> Self {
        Self::Store(error)
    }
}

impl From<ImageError> for PublishError {
    fn from(error: ImageError) -> Self {
        Self::refused(error)
    }
}
