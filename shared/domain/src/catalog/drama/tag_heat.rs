//! How popular each tag is, by the plays of its dramas.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::model::Drama;
use crate::interactions::totals::Counter;

/// This many of the longest tags still fit in one stored item.
const MAX_HOT_TAGS: usize = 800;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TagHeat {
    pub name: String,
    /// The total plays of the dramas that have this tag.
    pub heat: u64,
    pub drama_count: u64,
}

/// The hottest tags, in descending order of heat.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TagHeats(pub Vec<TagHeat>);

impl TagHeats {
    /// Adds one drama's plays to each of its tags.
    pub fn add_drama(all: &mut BTreeMap<String, TagHeat>, drama: &Drama) {
        for name in BTreeSet::from_iter(&drama.details.tags) {
            let tag = all.entry(name.clone()).or_insert_with(|| TagHeat {
                name: name.clone(),
                heat: 0,
                drama_count: 0,
            });
            tag.heat += drama.count(Counter::Plays);
            tag.drama_count += 1;
        }
    }

    pub fn hottest(all: BTreeMap<String, TagHeat>) -> Self {
        let mut tags = Vec::from_iter(all.into_values());
        tags.sort_by_key(|tag| Reverse((tag.heat, tag.drama_count)));
        tags.truncate(MAX_HOT_TAGS);
        Self(tags)
    }

    pub fn heat_of(&self, name: &str) -> u64 {
        self.0.iter().find(|tag| tag.name == name).map_or(0, |tag| tag.heat)
    }
}
