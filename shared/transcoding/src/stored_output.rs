//! Reads and completes what a transcoder has written to the bucket.

use std::{collections::HashMap, time::Duration};

use futures::future::try_join_all;
use matinee_base::handles;
use matinee_domain::{
    catalog::video::{COVER_FILE, Rendition, RenditionMeasurement},
    publishing::{SegmentSize, hls::StoredPlaylist},
};
use matinee_store::{
    Result, Write,
    files::{Files, folder},
};

use crate::cover_frames::frame_files;

const TIMEOUT: Duration = Duration::from_secs(10);
/// The picture's parameters come this early in a segment.
const SEGMENT_HEAD_BYTES: usize = 32 * 1024;

handles! {
    pub struct StoredOutput {
        media: Files<folder::Media, Write>,
    }
}

impl StoredOutput {
    /// Returns `None` if the rendition has no playlist in the folder.
    pub async fn playlist(
        &self,
        folder: &str,
        rendition: &Rendition,
    ) -> Result<Option<StoredPlaylist>> {
        let key = format!("{folder}/{}", rendition.playlist_file());
        let file = self.media.read(&key, TIMEOUT).await?;
        Ok(file.and_then(|file| StoredPlaylist::parse(&file)))
    }

    /// Measures each rendition whose segments are all in the folder.
    pub async fn measure(&self, folder: &str, renditions: Vec<&mut Rendition>) -> Result<()> {
        let sizes = HashMap::from_iter(self.media.sizes_in(folder).await?);
        for rendition in renditions {
            rendition.measured = self.measure_one(folder, rendition, &sizes).await?;
        }
        Ok(())
    }

    async fn measure_one(
        &self,
        folder: &str,
        rendition: &Rendition,
        sizes: &HashMap<String, u64>,
    ) -> Result<Option<RenditionMeasurement>> {
        let Some(playlist) = self.playlist(folder, rendition).await? else { return Ok(None) };
        let mut segments = Vec::new();
        for (name, seconds) in playlist.segments() {
            let Some(&bytes) = sizes.get(&format!("{folder}/{name}")) else { return Ok(None) };
            segments.push(SegmentSize { bytes, seconds });
        }
        let Some((first, _)) = playlist.segments().next() else { return Ok(None) };
        let head = self.media.head(&format!("{folder}/{first}"), SEGMENT_HEAD_BYTES).await?;
        let head = head.unwrap_or_default();
        Ok(RenditionMeasurement::of(&segments, playlist.target_seconds(), &head))
    }

    /// Makes one of the captured frames the cover, and deletes the frames.
    pub async fn choose_cover(&self, folder: &str) -> Result<()> {
        let keys = Vec::from_iter(frame_files().map(|name| format!("{folder}/{name}")));
        let reads = Vec::from_iter(keys.iter().map(|key| self.media.read(key, TIMEOUT)));
        let frames = Vec::from_iter(try_join_all(reads).await?.into_iter().flatten());
        let Some(cover) = matinee_images::choose_cover(&frames) else { return Ok(()) };
        self.media.write(&format!("{folder}/{COVER_FILE}"), cover.to_vec(), TIMEOUT).await?;
        self.media.delete_all(keys).await
    }

    pub async fn delete(&self, folder: &str) -> Result<()> {
        self.media.delete_all(self.media.names_in(folder).await?).await
    }
}
