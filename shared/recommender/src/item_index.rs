//! The videos that can be picked.

use matinee_domain::{
    DramaId, Fingerprint, VideoId,
    catalog::{drama::Drama, video::ShownVideo},
};
use serde::{Deserialize, Serialize};

/// A watch this long, or of the whole video, shows that the viewer liked it.
const LONG_WATCH_MS: u64 = 18_000;

/// A creator, a drama, a category or a zone. Only sameness matters.
pub(crate) type Label = Option<u64>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub id: VideoId,
    pub(crate) long_watch_ms: u32,
    /// Its drama, or else its author.
    pub(crate) creator: Label,
    pub(crate) category: Label,
    pub(crate) zone: Label,
    pub(crate) episode: Option<(DramaId, u32)>,
}

impl Item {
    /// An episode without a category takes its drama's first.
    pub fn new(
        ShownVideo { id, listing, content, .. }: &ShownVideo,
        drama: Option<&Drama>,
    ) -> Self {
        let label = |text: &str| Fingerprint::of(text).0;
        let of_drama =
            drama.and_then(|drama| drama.details.category_ids.first()).map(|id| id.as_str());
        let author = content.author_id.as_ref().map(|id| label(id.as_str()));
        Self {
            id: id.clone(),
            long_watch_ms: content
                .duration_ms
                .filter(|ms| *ms > 0)
                .map_or(LONG_WATCH_MS, |ms| ms.min(LONG_WATCH_MS))
                as u32,
            creator: listing.drama_id.as_ref().map(|id| label(&format!("drama {id}"))).or(author),
            category: content.category.as_deref().or(of_drama).map(label),
            zone: content.zone.as_deref().map(label),
            episode: listing
                .drama_id
                .clone()
                .map(|drama| (drama, content.episode_number.unwrap_or(0))),
        }
    }
}

/// In order of id, so that the same videos always give the same model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ItemIndex(pub(crate) Vec<Item>);

impl FromIterator<Item> for ItemIndex {
    fn from_iter<I: IntoIterator<Item = Item>>(items: I) -> Self {
        let mut items = Vec::from_iter(items);
        items.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        items.dedup_by(|a, b| a.id == b.id);
        Self(items)
    }
}

impl ItemIndex {
    pub fn items(&self) -> &[Item] {
        &self.0
    }

    pub(crate) fn position_of(&self, id: &VideoId) -> Option<usize> {
        self.0.binary_search_by(|item| item.id.cmp(id)).ok()
    }
}
