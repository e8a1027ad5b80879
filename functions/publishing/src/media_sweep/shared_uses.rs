//! Records the use of the files that have no single owner.
//!
//! Several videos may be made from one upload, and any item may name an editor's image or a video's
//! cover by its URL. Only a reading of the whole catalogue can show that such a file is unused.

use chrono::{DateTime, Utc};
use futures::{StreamExt, TryStreamExt, stream};
use matinee_app::proposals::ProposalReader;
use matinee_base::handles;
use matinee_domain::{
    ReviewId, UploadId,
    catalog::{
        drama::Drama,
        video::{Video, base_name, media_folder},
    },
    publishing::{FileSet, Step, public_file::IMAGES_FOLDER},
};
use matinee_store::{
    Read, Result, Write,
    public_media::PublicMedia,
    publishing::{
        AnnouncedDramaRecords, LastUseRecords, ReviewRecords, SweptCatalog, UploadRecords,
    },
};

const PARALLEL_VIDEOS: usize = 8;

handles! {
    pub struct SharedUses {
        catalog: SweptCatalog,
        proposals: ProposalReader,
        reviews: ReviewRecords<Read>,
        announced_dramas: AnnouncedDramaRecords<Write>,
        uploads: UploadRecords<Write>,
        last_uses: LastUseRecords<Write>,
        public: PublicMedia,
    }
}

impl SharedUses {
    /// Returns where the catalogue's next page begins, if there is one.
    pub async fn record_page(
        &self,
        cursor: Option<&str>,
        limit: usize,
        now: DateTime<Utc>,
    ) -> Result<Option<String>> {
        let page = self.catalog.page(cursor, limit).await?;
        for key in &page.file_keys {
            self.record_image(key, now).await?;
        }
        for drama in &page.dramas {
            self.record_drama_proposal(drama, now).await?;
            self.schedule_going_offline(drama).await?;
        }
        let record = |video: Video| self.record_video(video, now);
        stream::iter(page.videos).map(Ok).try_for_each_concurrent(PARALLEL_VIDEOS, record).await?;
        Ok(page.next)
    }

    async fn record_video(&self, video: Video, now: DateTime<Utc>) -> Result<()> {
        let in_use = self.proposals.files_in_use(&video).await?;
        self.record_files(&video, &in_use.live, now).await?;
        self.record_files(&video, &in_use.proposed, in_use.idle_since.unwrap_or(now)).await
    }

    async fn record_files(&self, video: &Video, files: &FileSet, at: DateTime<Utc>) -> Result<()> {
        for id in &files.uploads {
            self.uploads.record_use(id, at).await?;
        }
        let own_folder = format!("{}/", media_folder(&video.id));
        for key in self.public.keys_in(&files.urls.join(" ")) {
            let Some(in_own_folder) = key.strip_prefix(&own_folder) else {
                self.record_image(&key, at).await?;
                continue;
            };
            // An uploaded cover's folder is named after its upload.
            let folder = in_own_folder.split('/').next().unwrap_or_default();
            if let Ok(id) = folder.parse::<UploadId>() {
                self.uploads.record_use(&id, at).await?;
            }
        }
        Ok(())
    }

    async fn record_drama_proposal(&self, drama: &Drama, now: DateTime<Utc>) -> Result<()> {
        let Some(review) = self.reviews.get(&ReviewId::from(&drama.id)).await? else {
            return Ok(());
        };
        let is_proposed = review.step.is_open() || review.step == Step::Failed;
        let at = if is_proposed { now } else { review.step_since };
        for key in self.public.keys_in(&serde_json::json!(review.proposal).to_string()) {
            self.record_image(&key, at).await?;
        }
        Ok(())
    }

    /// An editor's image may be stored in two formats, so its whole folder is kept.
    async fn record_image(&self, key: &str, at: DateTime<Utc>) -> Result<()> {
        let folder = key.trim_end_matches(base_name(key)).trim_end_matches('/');
        let path = if key.starts_with(IMAGES_FOLDER) { folder } else { key };
        self.last_uses.raise(path, at).await
    }

    /// The first release did not tell `catalog-follow` when a drama goes offline.
    async fn schedule_going_offline(&self, drama: &Drama) -> Result<()> {
        let Some(offline_at) = drama.details.offline_at else { return Ok(()) };
        let mut draft = self.announced_dramas.load(&drama.id).await?;
        if let Some(known) = draft.as_mut()
            && !known.is_down
        {
            known.due_at.get_or_insert(offline_at);
        }
        // If `catalog-follow` wrote first, it has set the time itself.
        draft.save().await.map(drop)
    }
}
