//! What functions tell each other. A publisher names no consumer: each consumer subscribes to
//! topics, and gets its own copy on its own queue.

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{
    AuditId, DramaId, OrderId, ReviewId, TranscodeId, UploadId, UserId, VariantKey, VideoId,
    conversion::CardEvent,
    discovery::behaviour::shard_of,
    interactions::{
        interaction::StampedInteraction,
        totals::{Subject, Totals},
    },
    publishing::webhook::Announcement,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "SCREAMING_SNAKE_CASE", rename_all_fields = "camelCase")]
pub enum Event {
    Interacted {
        viewer_id: UserId,
        interactions: Vec<StampedInteraction>,
        /// Where the request came from, for limits.
        #[serde(default)]
        address: Option<String>,
    },
    /// For one video, or for all.
    HistoryCleared {
        viewer_id: UserId,
        video_id: Option<VideoId>,
        at: DateTime<Utc>,
    },
    CountsChanged {
        subject: Subject,
        change: Totals,
    },
    /// The account will never act again. What it has goes to its heir, or is erased.
    AccountClosed {
        user_id: UserId,
        heir_id: Option<UserId>,
    },
    AuditRequested {
        audit_id: AuditId,
    },
    /// One shard of the behaviour log has events to archive in this period.
    ArchiveDue {
        shard: u32,
        from: DateTime<Utc>,
        until: DateTime<Utc>,
    },
    ArchiveErasureDue {
        user_id: UserId,
    },
    /// A nightly list is made whether or not the viewer has a fresh one.
    PicksWanted {
        viewer_ids: Vec<UserId>,
        is_nightly: bool,
    },
    /// Its hash is still to be checked.
    UploadCompleted {
        upload_id: UploadId,
    },
    /// It may have a step to take. The stored review says which.
    ReviewDue {
        review_id: ReviewId,
    },
    TranscodeDue {
        transcode_id: TranscodeId,
    },
    /// An EventBridge rule sends this, with the `detail` of MediaConvert's event.
    TranscoderReported {
        detail: serde_json::Value,
    },
    /// It was taken down, or brought back.
    PurgeDue {
        video_id: VideoId,
    },
    /// No profile shows this file of the media folder any more.
    AvatarReplaced {
        key: String,
    },
    Announced {
        announcement: Announcement,
    },
    /// The events are all of one experiment.
    CardSeen {
        viewer_id: UserId,
        variant: VariantKey,
        events: Vec<CardEvent>,
    },
    /// Only for an order that names an experiment.
    OrderPlaced {
        order_id: OrderId,
    },
    EpisodesUnlocked {
        viewer_id: UserId,
        drama_id: DramaId,
        numbers: BTreeSet<u32>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Topic {
    Interactions,
    History,
    Counts,
    Closures,
    Audits,
    Archive,
    Picks,
    Uploads,
    Reviews,
    Transcodes,
    TranscoderReports,
    Purges,
    Announcements,
    Exposures,
    Unlocks,
}

impl Event {
    pub fn topic(&self) -> Topic {
        match self {
            Self::Interacted { .. } => Topic::Interactions,
            Self::HistoryCleared { .. } => Topic::History,
            Self::CountsChanged { .. } => Topic::Counts,
            Self::AccountClosed { .. } => Topic::Closures,
            Self::AuditRequested { .. } => Topic::Audits,
            Self::ArchiveDue { .. } | Self::ArchiveErasureDue { .. } => Topic::Archive,
            Self::PicksWanted { .. } => Topic::Picks,
            Self::UploadCompleted { .. } => Topic::Uploads,
            Self::ReviewDue { .. } => Topic::Reviews,
            Self::TranscodeDue { .. } => Topic::Transcodes,
            Self::TranscoderReported { .. } => Topic::TranscoderReports,
            Self::PurgeDue { .. } | Self::AvatarReplaced { .. } => Topic::Purges,
            Self::Announced { .. } => Topic::Announcements,
            Self::CardSeen { .. } | Self::OrderPlaced { .. } => Topic::Exposures,
            Self::EpisodesUnlocked { .. } => Topic::Unlocks,
        }
    }

    /// Events with the same key reach an ordered consumer in the order published.
    pub fn ordering_key(&self) -> String {
        match self {
            Self::Interacted { viewer_id: user, .. }
            | Self::HistoryCleared { viewer_id: user, .. }
            | Self::CardSeen { viewer_id: user, .. }
            | Self::EpisodesUnlocked { viewer_id: user, .. }
            | Self::AccountClosed { user_id: user, .. } => user.to_string(),
            Self::CountsChanged { subject, .. } => subject.to_string(),
            Self::AuditRequested { audit_id } => audit_id.to_string(),
            Self::UploadCompleted { upload_id } => upload_id.to_string(),
            Self::ReviewDue { review_id } => review_id.to_string(),
            Self::TranscodeDue { transcode_id } => transcode_id.to_string(),
            Self::TranscoderReported { detail } => detail["jobId"].to_string(),
            Self::OrderPlaced { order_id } => order_id.to_string(),
            Self::PurgeDue { video_id } => video_id.to_string(),
            Self::AvatarReplaced { key } => key.clone(),
            Self::Announced { announcement } => announcement.id.to_string(),
            Self::ArchiveDue { shard, .. } => shard.to_string(),
            Self::ArchiveErasureDue { user_id } => shard_of(user_id).to_string(),
            Self::PicksWanted { viewer_ids, .. } => {
                viewer_ids.first().map(UserId::to_string).unwrap_or_default()
            }
        }
    }
}
