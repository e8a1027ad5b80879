//! `media-purge`: purges a video that was taken down from every CDN, and deletes replaced avatars.
//!
//! A video's files are kept, because a takedown can be undone. But its covers need no signature, so a
//! CDN would fetch them again. They are renamed until the video is restored.

use std::{collections::BTreeSet, sync::Arc};

use matinee_base::handles;
use matinee_domain::{
    VideoId,
    catalog::video::{PUBLIC_PREFIX, media_folder},
    event::{Event, Topic},
    publishing::public_file::file_key_in_folder,
};
use matinee_providers::cdn::CdnPurger;
use matinee_runtime::{Failure, Function};
use matinee_store::{
    Read, Result, Write,
    catalog::Catalog,
    files::{Files, folder},
    outbox::OutboxAcks,
    publishing::TakedownRecords,
    sqs::Message,
};

use crate::upload_files::SMALL_FILE_TIMEOUT;

pub fn function() -> Function {
    Function::ordered_consumer("media-purge", &[Topic::Purges], consume).timeout_seconds(120)
}

const HIDDEN_PREFIX: &str = "hidden.";

handles! {
    struct MediaPurge {
        takedowns: TakedownRecords<Read>,
        catalog: Catalog<Read>,
        files: Files<folder::Media, Write>,
        cdns: CdnPurger,
        outbox_acks: OutboxAcks,
    }
}

async fn consume(lambda: Arc<MediaPurge>, message: Message) -> Result<(), Failure> {
    match &message.event {
        Event::PurgeDue { video_id } => lambda.apply_takedown(video_id, &message).await?,
        Event::AvatarReplaced { key } => {
            lambda.files.delete(key).await?;
            lambda.outbox_acks.acknowledge(&message).await?;
        }
        _ => return Err(Failure::unexpected_event()),
    }
    Ok(())
}

/// The two keys that one of a video's covers may be stored under.
struct Cover {
    public_key: String,
    hidden_key: String,
}

impl Cover {
    fn stored_as(key: &str) -> Option<Self> {
        let (folder, name) = key.rsplit_once('/')?;
        let rest = name.strip_prefix(PUBLIC_PREFIX).or_else(|| name.strip_prefix(HIDDEN_PREFIX))?;
        Some(Self {
            public_key: format!("{folder}/{PUBLIC_PREFIX}{rest}"),
            hidden_key: format!("{folder}/{HIDDEN_PREFIX}{rest}"),
        })
    }
}

impl MediaPurge {
    async fn apply_takedown(&self, id: &VideoId, message: &Message) -> Result<()> {
        let is_down = self.takedowns.get(id).await?.is_some();
        let folder = media_folder(id);
        let keys = self.files.names_in(&folder).await?;
        let covers = Vec::from_iter(keys.iter().filter_map(|key| Cover::stored_as(key)));
        if !is_down {
            for cover in &covers {
                self.rename(&cover.hidden_key, &cover.public_key).await?;
            }
            return self.outbox_acks.acknowledge(message).await;
        }

        let mut public_keys = BTreeSet::new();
        for cover in covers {
            self.rename(&cover.public_key, &cover.hidden_key).await?;
            public_keys.insert(cover.public_key);
        }
        // A deleted creator's files are gone already, and only the video still names its covers.
        if let Some(video) = self.catalog.video(id).await? {
            for url in [video.content.cover_url, video.hosted.still].into_iter().flatten() {
                public_keys.extend(file_key_in_folder(&folder, &url).map(str::to_owned));
            }
        }
        if let Err(outage) = self.cdns.purge(&folder, &public_keys, &message.id).await {
            // The outbox sends the message again, so an outage makes no dead letter.
            tracing::warn!(%outage, video = %id, "a purge will be tried again");
            return Ok(());
        }
        self.outbox_acks.acknowledge(message).await
    }

    /// Renames a file, and does nothing if it does not exist.
    async fn rename(&self, from: &str, to: &str) -> Result<()> {
        if let Some(image) = self.files.read(from, SMALL_FILE_TIMEOUT).await? {
            self.files.write(to, image, SMALL_FILE_TIMEOUT).await?;
            self.files.delete(from).await?;
        }
        Ok(())
    }
}
