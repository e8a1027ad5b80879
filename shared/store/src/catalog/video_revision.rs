//! One small item that changes with each edit of a published video. The feed's cache of videos
//! reads it to learn that it is out of date.

use matinee_base::unique_id;
use matinee_domain::catalog::video::Video;

use crate::{
    Write,
    dynamo::{Item, Key, Table, Update, text},
    schema::CatalogTable,
};

const PARTITION: &str = "VIDEO-REVISION";

/// The revision is `None` until the first edit.
#[derive(Default, PartialEq)]
pub(crate) struct VideoRevision(Option<String>);

impl VideoRevision {
    /// Removes the revision's item from the items of a read, and decodes it.
    pub fn take_from(items: &mut Vec<Item>) -> Self {
        let Some(index) = items.iter().position(|item| Key::of(item).0 == PARTITION) else {
            return Self(None);
        };
        let item = items.swap_remove(index);
        Self(item.get("id").and_then(|id| id.as_s().ok()).cloned())
    }
}

pub(crate) fn key() -> Key {
    Key::new(PARTITION, "REVISION")
}

/// Changes the revision after an edit was saved, if viewers can notice the edit.
///
/// It is not part of the edit's transaction, because all edits would then conflict on one item. If
/// it fails, the cached video still expires within seconds.
pub(super) async fn note_edit(table: &Table<CatalogTable, Write>, before: &Video, after: &Video) {
    if !before.listing.is_published() && !after.listing.is_published() {
        return;
    }
    let update = Update::of(key()).with_format().set("id", text(unique_id()));
    if let Err(error) = table.update(update).await {
        tracing::warn!(%error, "the feed will notice an edit a few seconds late");
    }
}
