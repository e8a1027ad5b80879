//! Uploads the files of a folder's plan, and shows the progress.

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use matinee_domain::{
    Fields,
    publishing::folder::{FolderPlan, PlannedEpisode, PlannedSubtitles},
};
use serde_json::{Value, json};

use super::folder::Folder;
use crate::api_client::{ApiClient, upload::upload_in_encoding};

pub struct FolderUploader<'a> {
    api: &'a ApiClient,
    folder: &'a Folder,
    subtitle_encoding: Option<&'a str>,
    progress: ProgressBar,
}

impl<'a> FolderUploader<'a> {
    pub fn new(
        api: &'a ApiClient,
        folder: &'a Folder,
        subtitle_encoding: Option<&'a str>,
        size_bytes: u64,
    ) -> Result<Self> {
        let style =
            ProgressStyle::with_template("{bar:40} {bytes} of {total_bytes}  {eta} left  {msg}")?;
        let progress = ProgressBar::new(size_bytes).with_style(style);
        Ok(Self { api, folder, subtitle_encoding, progress })
    }

    /// Returns the fields of a drama's submission that refer to the files.
    pub async fn upload(self, plan: &FolderPlan) -> Result<Fields> {
        let mut fields = Fields::new();
        if let Some(cover) = &plan.cover {
            let upload_id = self.upload_file(cover, None).await?;
            let upload: Value = self.api.get(&format!("/v1/admin/uploads/{upload_id}")).await?;
            fields.insert("coverUrl".to_owned(), upload["url"].clone());
        }
        let mut episodes = Vec::new();
        for episode in &plan.episodes {
            episodes.push(self.upload_episode(episode).await?);
        }
        fields.insert("episodes".to_owned(), episodes.into());
        self.progress.finish_and_clear();
        Ok(fields)
    }

    async fn upload_episode(&self, planned: &PlannedEpisode) -> Result<Value> {
        let mut episode = json!({"episodeNumber": planned.episode_number});
        // The small files go first, so that a wrong encoding shows before a long upload.
        let mut tracks = Vec::new();
        for PlannedSubtitles { file, language, label } in &planned.subtitles {
            let upload_id = self.upload_file(file, self.subtitle_encoding).await?;
            tracks.push(json!({"language": language, "label": label, "uploadId": upload_id}));
        }
        if !tracks.is_empty() {
            episode["subtitleUploads"] = tracks.into();
            // Subtitles that come without their video are added to those that it has.
            if planned.video.is_none() {
                episode["keepSubtitles"] = true.into();
            }
        }
        if let Some(cover) = &planned.cover {
            episode["coverUploadId"] = self.upload_file(cover, None).await?.into();
        }
        if let Some(video) = &planned.video {
            episode["uploadId"] = self.upload_file(video, None).await?.into();
        }
        Ok(episode)
    }

    /// Returns the upload's id.
    async fn upload_file(&self, name: &str, encoding: Option<&str>) -> Result<String> {
        self.progress.set_message(name.to_owned());
        let path = self.folder.path(name)?;
        let id = upload_in_encoding(self.api, path, encoding, &self.progress).await.with_context(
            || format!("cannot upload {name}; what has arrived is kept for the next run"),
        )?;
        // The progress bar is hidden when the output goes to a log, so print a line instead.
        if self.progress.is_hidden() {
            eprintln!("Uploaded {name}");
        }
        Ok(id)
    }
}
