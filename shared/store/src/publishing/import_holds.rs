//! The note that an import leaves before it holds a video back for its `sourceUrl`.

use chrono::TimeDelta;
use matinee_domain::VideoId;
use serde::{Deserialize, Serialize};

use crate::{Documents, documents::Document, dynamo::Key, schema::PublishingTable};

pub type ImportHoldRecords<A> = Documents<ImportHold, A>;

/// Says that the video is `PENDING` only until its media arrives, and not because an editor chose so.
/// It lasts from before the video is written until its review exists and says the same.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ImportHold {
    pub video_id: VideoId,
}

impl Document for ImportHold {
    type Table = PublishingTable;
    type Id<'a> = &'a VideoId;
    const KIND: &'static str = "importHold";
    const KEPT_FOR: Option<TimeDelta> = Some(TimeDelta::days(90));

    fn key(id: &VideoId) -> Key {
        Key::new(format!("IMPORT_HOLD#{id}"), "IMPORT_HOLD")
    }
}
