//! Runs the image encoder on a blocking thread, so that it does not stall I/O.

use matinee_base::{ConfigError, Connections, Handle, Needs};
use matinee_images::{ImageError, PublicImage};
use tokio::{sync::Mutex, task::spawn_blocking};

#[derive(Default)]
pub struct ImageEncoder {
    /// A consumer handles several messages at once, and has memory for only one large photo.
    one_at_a_time: Mutex<()>,
}

impl Handle for ImageEncoder {
    fn needs() -> Needs {
        Needs::new()
    }

    fn open(_: &Connections) -> Result<Self, ConfigError> {
        Ok(Self::default())
    }
}

impl ImageEncoder {
    pub async fn for_display(&self, file: Vec<u8>) -> Result<PublicImage, ImageError> {
        self.run(matinee_images::for_display, file).await
    }

    pub async fn for_avatar(&self, file: Vec<u8>) -> Result<PublicImage, ImageError> {
        self.run(matinee_images::for_avatar, file).await
    }

    async fn run(
        &self,
        encode: fn(&[u8]) -> Result<PublicImage, ImageError>,
        file: Vec<u8>,
    ) -> Result<PublicImage, ImageError> {
        let _guard = self.one_at_a_time.lock().await;
        match spawn_blocking(move || encode(&file)).await {
            Ok(outcome) => outcome,
            // A decoder that panics on a file would do so at every try.
            Err(_) => Err(ImageError::Damaged("the decoder gave up on it".to_owned())),
        }
    }
}
