//! The episodes that come with a drama in one call.

use std::collections::{BTreeSet, HashMap};

use futures::{StreamExt, TryStreamExt, stream};
use matinee_app::editor::{SaveMode, VideoEditor};
use matinee_domain::{
    Digest, Fields, Invalid, VideoId,
    catalog::{
        drama::{Drama, ReleaseSchedule},
        video::{Edit, EditError, Video, VideoStatus},
    },
    patched,
    settings::Settings,
};
use matinee_runtime::http::Problem;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use crate::video_document::VideoFields;

pub const MAX_EPISODES: usize = matinee_domain::operations::import::MAX_EPISODE_ROWS;
const PARALLEL_WRITES: usize = 8;

#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct EpisodeBatch {
    /// Each episode is created, or has the given fields changed. In a `PUT`, an episode without
    /// `episodeNumber` is numbered by its position here. The default `id` is `<drama>-<number>`.
    /// The drama's other episodes are left as they are.
    #[schema(value_type = Vec<VideoFields>, max_items = 400)]
    episodes: Vec<Fields>,
    /// Sets the `onlineAt` of each episode in this request that does not give one.
    schedule: Option<ReleaseSchedule>,
}

/// Episodes that were checked against their drama, and are ready to write.
pub struct CheckedBatch {
    /// The episodes, in the order of the request.
    pub episodes: Vec<Episode>,
    /// The drama as it will be after the write, with these episodes on its roster.
    pub drama: Drama,
}

pub struct Episode {
    pub before: Option<Video>,
    pub after: Video,
    pub fields: Fields,
}

impl EpisodeBatch {
    /// Takes `episodes` and `schedule` out of a request.
    pub fn take_from(fields: &mut Fields) -> Result<Self, Invalid> {
        let own = ["episodes", "schedule"].into_iter().filter_map(|name| fields.remove_entry(name));
        let batch: Self = patched(&Self::default(), &own.collect())?;
        if batch.episodes.len() > MAX_EPISODES {
            return Err(Invalid::field(
                "episodes",
                format!("must hold at most {MAX_EPISODES} in one call"),
            ));
        }
        if batch.schedule.is_some() && batch.episodes.is_empty() {
            return Err(Invalid::field("schedule", "applies only to the episodes sent with it"));
        }
        Ok(batch)
    }

    /// Numbers the episodes that have no number. It is only for a request that holds the whole
    /// drama, because in any other a position means nothing.
    pub fn number_by_position(&mut self) {
        for (row, number) in self.episodes.iter_mut().zip(1..) {
            row.entry("episodeNumber").or_insert(json!(number));
        }
    }

    /// Finds every fault before anything is written. `drama` already has the request's other
    /// changes.
    pub async fn check(
        self,
        editor: &VideoEditor,
        mut drama: Drama,
        is_new: bool,
        settings: &Settings,
    ) -> Result<CheckedBatch, Problem> {
        let now = editor.clock.now();
        let rows = self.completed_rows(&drama, is_new, settings)?;
        let ids: Vec<VideoId> = rows.iter().map(|(id, _)| id.clone()).collect();
        let mut stored = HashMap::new();
        for video in editor.catalog.videos(&ids).await? {
            stored.insert(video.id.clone(), video);
        }

        let mut invalid = Invalid::default();
        let mut episodes = Vec::new();
        for (index, (id, row)) in rows.into_iter().enumerate() {
            let before = stored.remove(&id);
            let path = format!("episodes[{index}]");
            if let Some(before) = &before
                && before.listing.drama_id.as_ref() != Some(&drama.id)
            {
                invalid.add(format!("{path}.id"), format!("{id} is a video outside this drama"));
            }
            match Edit::Import(&row).apply(&id, before.as_ref(), now) {
                Ok(after) if changes_removed_video(before.as_ref(), &after) => {
                    invalid.add(format!("{path}.id"), format!("{id} was taken down; use another"));
                }
                Ok(after) => episodes.push(Episode { before, after, fields: row }),
                Err(EditError::Invalid(errors)) => invalid.add_within(&path, errors),
                Err(error) => return Err(error.into()),
            }
        }
        invalid.or(())?;
        drama.update_roster(&Vec::from_iter(episodes.iter().map(|episode| &episode.after)), now)?;
        Ok(CheckedBatch { episodes, drama })
    }

    /// Returns each episode's id and fields, with all that the request left out filled in.
    fn completed_rows(
        &self,
        drama: &Drama,
        is_new: bool,
        settings: &Settings,
    ) -> Result<Vec<(VideoId, Fields)>, Invalid> {
        let mut invalid = Invalid::default();
        let mut rows = Vec::new();
        for (index, mut row) in self.episodes.iter().cloned().enumerate() {
            match self.complete(&mut row, drama, is_new, settings) {
                Ok(id) => rows.push((id, row)),
                Err(errors) => invalid.add_within(&format!("episodes[{index}]"), errors),
            }
        }
        let distinct_count = BTreeSet::from_iter(rows.iter().map(|(id, _)| id)).len();
        if distinct_count < rows.len() {
            invalid.add("episodes", "holds an id or a number twice");
        }
        invalid.or(rows)
    }

    /// Fills in the fields that follow from the drama and the schedule, and returns the episode's id.
    fn complete(
        &self,
        row: &mut Fields,
        drama: &Drama,
        is_new: bool,
        settings: &Settings,
    ) -> Result<VideoId, Invalid> {
        let number = complete_number(row, drama)?;
        let id = complete_id(row, drama, number)?;
        for (field, value) in [("kind", json!("EPISODE")), ("dramaId", json!(drama.id))] {
            if *row.entry(field).or_insert(value.clone()) != value {
                return Err(Invalid::field(field, format!("must be {value}")));
            }
        }
        if let Some(schedule) = self.schedule
            && let Some(online_at) = schedule.release_time_of(number, settings.time_zone)
        {
            row.entry("onlineAt").or_insert(json!(online_at));
        }
        // The episodes of a new drama share its date of approval.
        let is_approved = row.get("status").is_none_or(|status| status == "APPROVED");
        if is_new
            && is_approved
            && let Some(approved_at) = drama.details.approved_at
        {
            row.entry("approvedAt").or_insert(json!(approved_at));
        }
        Ok(id)
    }
}

/// A row that names one of the drama's episodes by its id may leave out the number.
fn complete_number(row: &mut Fields, drama: &Drama) -> Result<u32, Invalid> {
    let named = drama.roster().iter().find(|entry| row.get("id") == Some(&json!(entry.id)));
    let number = row.entry("episodeNumber").or_insert(json!(named.map(|entry| entry.number)));
    match Option::<u32>::deserialize(&*number) {
        Ok(Some(number)) => Ok(number),
        Ok(None) => Err(Invalid::field("episodeNumber", "is required to add an episode")),
        Err(error) => Err(Invalid::field("episodeNumber", error)),
    }
}

/// A row without an id means the episode that has its number, or else a new `<drama>-<number>`.
fn complete_id(row: &mut Fields, drama: &Drama, number: u32) -> Result<VideoId, Invalid> {
    if let Some(given) = row.get("id") {
        return VideoId::deserialize(given).map_err(|error| Invalid::field("id", error));
    }
    let id = match drama.roster().iter().find(|entry| entry.number == number) {
        Some(entry) => entry.id.clone(),
        None => {
            let name = format!("{}-{number}", drama.id);
            // A name that is too long for an id is replaced by its hash.
            let id: VideoId = name.parse().unwrap_or_else(|_| Digest::of(&name).id());
            if drama.has_episode(&id) {
                return Err(Invalid::field("id", format!("is required: {id} has another number")));
            }
            id
        }
    };
    row.insert("id".to_owned(), json!(id));
    Ok(id)
}

/// A batch never undoes a takedown, so no viewer would ever see such a change.
fn changes_removed_video(before: Option<&Video>, after: &Video) -> bool {
    let Some(before) = before else { return false };
    before.listing.status == VideoStatus::Removed && before.version != after.version
}

impl CheckedBatch {
    /// Writes the episodes. Viewers see no new episode until the caller has put it on the roster.
    pub async fn write(self, editor: &VideoEditor) -> Result<Vec<VideoId>, Problem> {
        let writes =
            stream::iter(self.episodes).map(|Episode { before, after, fields }| async move {
                let id = after.id;
                editor.apply(&id, before, Edit::Import(&fields), SaveMode::OffRoster).await?;
                Ok(id)
            });
        writes.buffer_unordered(PARALLEL_WRITES).try_collect().await
    }
}
