//! The videos that can be picked.

use matinee_domain::{
    DramaId, Fingerprint, VideoId,
    catalog::{drama::Drama, video::ShownVideo},
};
use serde::{Deserialize, Serialize};

/// A watch this long, or of the whole video, shows that the viewer liked it.
const LONG_WATCH_MS: u64 = 18_000;

/// The hash of a creator, a drama, a category or a zone. Labels are only compared for equality.
pub(crate) type Label = Option<u64>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub id: VideoId,
    pub(crate) long_watch_ms: u32,
    /// The video's drama, or else its author.
    pub(crate) creator: Label,
    pub(crate) category: Label,
    pub(crate) zone: Label,
    pub(crate) episode: Option<(DramaId, u32)>,
}

impl Item {
    /// An episode without a category takes the first category of its drama.
    pub fn new(video: &ShownVideo, drama: Option<&Drama>) -> Self {
        let ShownVideo { id, listing, content, .. } = video;
        let label = |text: &str| Fingerprint::of(text).0;
        let creator = match &listing.drama_id {
            Some(drama_id) => Some(label(&format!("drama {drama_id}"))),
            None => content.author_id.as_ref().map(|author| label(author.as_str())),
        };
        let drama_category =
            drama.and_then(|drama| drama.details.category_ids.first()).map(|id| id.as_str());
        let long_watch_ms = match content.duration_ms {
            None | Some(0) => LONG_WATCH_MS,
            Some(duration_ms) => duration_ms.min(LONG_WATCH_MS),
        };
        let episode_number = content.episode_number.unwrap_or(0);
        Self {
            id: id.clone(),
            long_watch_ms: long_watch_ms as u32,
            creator,
            category: content.category.as_deref().or(drama_category).map(label),
            zone: content.zone.as_deref().map(label),
            episode: listing.drama_id.clone().map(|drama_id| (drama_id, episode_number)),
        }
    }
}

/// The items are sorted by id, so that the same videos always give the same model.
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
