//! What has been done about the catalogue's changes: episodes announced, and takedowns purged.

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};
use matinee_domain::{DramaId, VideoId};
use serde::{Deserialize, Serialize};

use super::due;
use crate::{
    Documents, Draft, Readable, Result,
    documents::{Document, IndexList},
    dynamo::{Consistency, Key},
    schema::PublishingTable,
};

pub type ChangeLogCursors<A> = Documents<ChangeLogCursor, A>;
pub type AnnouncedDramas<A> = Documents<AnnouncedDrama, A>;
pub type Takedowns<A> = Documents<Takedown, A>;

/// How far the catalogue's log of changes has been acted on.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ChangeLogCursor {
    pub place: String,
}

impl Document for ChangeLogCursor {
    type Table = PublishingTable;
    type Id<'a> = ();
    const KIND: &'static str = "bookmark";

    fn key((): ()) -> Key {
        Key::new("BOOKMARK", "BOOKMARK")
    }
}

/// A drama as it was last seen, with the episodes that are no longer news.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AnnouncedDrama {
    pub drama_id: DramaId,
    pub numbers: BTreeSet<u32>,
    pub is_removed: bool,
    /// When the drama itself comes out, which no write will mark.
    pub due_at: Option<DateTime<Utc>>,
}

impl AnnouncedDrama {
    const MAX_NUMBERS: usize = 5_000;

    /// Renumbering episodes makes ever more numbers, so past a limit only those in use are kept.
    pub fn forget_unused_numbers(&mut self, in_use: &BTreeSet<u32>) {
        if self.numbers.len() > Self::MAX_NUMBERS {
            self.numbers.retain(|number| in_use.contains(number));
        }
    }
}

impl Document for AnnouncedDrama {
    type Table = PublishingTable;
    type Id<'a> = &'a DramaId;
    const KIND: &'static str = "release";

    fn key(id: &DramaId) -> Key {
        Key::new(format!("RELEASE#{id}"), "RELEASE")
    }

    fn index_entries(&self) -> Vec<(IndexList, String)> {
        Vec::from_iter(due::<Self>(self.due_at, &self.drama_id))
    }
}

/// It exists while a video's media is known to be taken down.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Takedown {
    pub at: DateTime<Utc>,
}

impl Document for Takedown {
    type Table = PublishingTable;
    type Id<'a> = &'a VideoId;
    const KIND: &'static str = "purge";

    fn key(id: &VideoId) -> Key {
        Key::new(format!("PURGE#{id}"), "PURGE")
    }
}

impl<A: Readable> Takedowns<A> {
    /// One draft for each, in order.
    pub async fn each(&self, videos: Vec<&VideoId>) -> Result<Vec<Draft<Takedown, A>>> {
        self.load_many(videos.into_iter().map(Takedown::key).collect(), Consistency::Strong).await
    }
}
