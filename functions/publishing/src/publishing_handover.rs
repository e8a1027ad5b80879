//! `publishing-handover`: erases what a deleted account uploaded, and takes its own videos down.
//!
//! A guest can upload only an avatar, so that is all there is to merge.

use std::sync::Arc;

use matinee_app::editor::{Editor, Mode};
use matinee_base::handles;
use matinee_domain::{
    Fields, UserId, VideoId,
    catalog::video::{Edit, media_folder},
    event::{Event, Topic},
};
use matinee_runtime::{Failure, Function};
use matinee_store::{
    PageRequest, Result, Write,
    files::{Files, folder},
    outbox::OutboxAcks,
    publishing::{PostedVideo, PostedVideos, Reviews},
    sqs::Message,
};
use serde_json::json;

use crate::{avatars::AvatarHandover, upload_files::UploadFiles};

pub fn function() -> Function {
    Function::batch_consumer("publishing-handover", &[Topic::Closures], 1, consume)
        .timeout_seconds(900)
}

const PAGE_LEN: usize = 100;

handles! {
    struct PublishingHandover {
        posted: PostedVideos<Write>,
        editor: Editor,
        reviews: Reviews<Write>,
        upload_files: UploadFiles,
        media: Files<folder::Media, Write>,
        avatars: AvatarHandover,
        outbox_acks: OutboxAcks,
    }
}

async fn consume(area: Arc<PublishingHandover>, messages: Vec<Message>) -> Result<(), Failure> {
    for message in &messages {
        let Event::AccountClosed { user_id, heir_id } = &message.event else {
            return Err(Failure::unexpected_event());
        };
        area.avatars.close(user_id, heir_id.as_ref()).await?;
        if heir_id.is_none() {
            area.erase_works(user_id).await?;
            area.erase_uploads(user_id).await?;
        }
        area.outbox_acks.acknowledge(message).await?;
    }
    Ok(())
}

impl PublishingHandover {
    /// What staff published in the user's name is the operator's, and stays.
    async fn erase_works(&self, user: &UserId) -> Result<()> {
        while let page = self.posted.of(user, &PageRequest::first(PAGE_LEN)).await?
            && !page.is_empty()
        {
            for mut posting in page.into_items() {
                if let Some(PostedVideo { video_id }) = posting.take() {
                    self.erase_work(&video_id).await?;
                }
                posting.save().await?;
            }
        }
        Ok(())
    }

    async fn erase_work(&self, id: &VideoId) -> Result<()> {
        for name in self.media.names_in(&media_folder(id)).await? {
            self.media.delete(&name).await?;
        }
        let blanks = ["title", "description", "tags", "category", "zone"]
            .map(|field| (field.to_owned(), json!(null)));
        let fields =
            Fields::from_iter(blanks.into_iter().chain([("status".to_owned(), json!("REMOVED"))]));
        // None of these fields can be refused.
        let _ = self
            .editor
            .apply(id, self.editor.catalog.video(id).await?, Edit::Merge(&fields), Mode::Whole)
            .await?;
        self.reviews.delete(&id.into()).await
    }

    async fn erase_uploads(&self, user: &UserId) -> Result<()> {
        let mut page_request = PageRequest::first(PAGE_LEN);
        loop {
            let page = self.upload_files.uploads.of(user, &page_request).await?;
            page_request.after = page.next.clone();
            for upload in page.into_items() {
                self.upload_files.discard(&upload).await?;
                self.upload_files.uploads.delete(&upload.id).await?;
            }
            if page_request.after.is_none() {
                return Ok(());
            }
        }
    }
}
