//! The episodes that come with a drama in one call.

use std::collections::{BTreeSet, HashMap};

use futures::{StreamExt, TryStreamExt, stream};
use matinee_app::editor::{Editor, Mode};
use matinee_domain::{
    Digest, Fields, Invalid, VideoId,
    catalog::{
        drama::{Drama, Schedule},
        video::{Edit, EditError, Video, VideoStatus},
    },
    patched,
    settings::Settings,
};
use matinee_runtime::http::Problem;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use crate::video_admin::VideoFields;

pub const MAX_EPISODES: usize = matinee_domain::operations::import::MAX_EPISODE_ROWS;
const PARALLEL_WRITES: usize = 8;

#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct EpisodeBatch {
    /// Each is created, or has the given fields changed. In a PUT, one without `episodeNumber` is
    /// numbered by its place here. Without `id` it is `<drama>-<number>`. Others are left alone.
    #[schema(value_type = Vec<VideoFields>, max_items = 400)]
    episodes: Vec<Fields>,
    /// Gives an `onlineAt` to those of them that give none.
    schedule: Option<Schedule>,
}

/// Episodes that were checked against their drama, and are ready to write.
pub struct Checked {
    /// In the order of the request.
    pub episodes: Vec<Episode>,
    /// As it will be, with them.
    pub drama: Drama,
}

pub struct Episode {
    pub before: Option<Video>,
    pub after: Video,
    pub fields: Fields,
}

impl EpisodeBatch {
    /// Takes its own fields out of a request.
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

    /// For a call that holds the whole drama. In any other, a row's place says nothing.
    pub fn number_by_place(&mut self) {
        for (row, number) in self.episodes.iter_mut().zip(1..) {
            row.entry("episodeNumber").or_insert(json!(number));
        }
    }

    /// Finds every fault before anything is written. `drama` is as it will be, but for these.
    pub async fn check(
        self,
        editor: &Editor,
        mut drama: Drama,
        is_new: bool,
        settings: &Settings,
    ) -> Result<Checked, Problem> {
        let (now, mut invalid, mut rows) = (editor.clock.now(), Invalid::default(), Vec::new());
        for (place, mut row) in self.episodes.iter().cloned().enumerate() {
            match self.complete(&mut row, &drama, is_new, settings) {
                Ok(id) => rows.push((id, row)),
                Err(errors) => invalid.add_within(&format!("episodes[{place}]"), errors),
            }
        }
        let ids = Vec::from_iter(BTreeSet::from_iter(rows.iter().map(|(id, _)| id.clone())));
        if ids.len() < rows.len() {
            invalid.add("episodes", "holds an id or a number twice");
        }
        let stored = editor.catalog.videos(&invalid.or(ids)?).await?;
        let mut stored =
            HashMap::<_, _>::from_iter(stored.into_iter().map(|video| (video.id.clone(), video)));

        let (mut invalid, mut episodes) = (Invalid::default(), Vec::new());
        for (place, (id, row)) in rows.into_iter().enumerate() {
            let (current, part) = (stored.remove(&id), format!("episodes[{place}]"));
            if current
                .as_ref()
                .is_some_and(|video| video.listing.drama_id.as_ref() != Some(&drama.id))
            {
                invalid.add(format!("{part}.id"), format!("{id} is a video outside this drama"));
            }
            match Edit::Import(&row).apply(&id, current.as_ref(), now) {
                Ok(video) if current.as_ref().is_some_and(|was| is_lost_on(was, &video)) => {
                    invalid.add(format!("{part}.id"), format!("{id} was taken down; use another"));
                }
                Ok(after) => episodes.push(Episode { before: current, after, fields: row }),
                Err(EditError::Invalid(errors)) => invalid.add_within(&part, errors),
                Err(error) => return Err(error.into()),
            }
        }
        invalid.or(())?;
        drama.update_roster(&Vec::from_iter(episodes.iter().map(|episode| &episode.after)), now)?;
        Ok(Checked { episodes, drama })
    }

    /// Fills in what the row leaves to the drama, and returns its id.
    fn complete(
        &self,
        row: &mut Fields,
        drama: &Drama,
        is_new: bool,
        settings: &Settings,
    ) -> Result<VideoId, Invalid> {
        let named = drama.roster().iter().find(|slot| row.get("id") == Some(&json!(slot.id)));
        let number = row.entry("episodeNumber").or_insert(json!(named.map(|slot| slot.number)));
        let number = Option::<u32>::deserialize(&*number)
            .map_err(|error| Invalid::field("episodeNumber", error))?
            .ok_or_else(|| Invalid::field("episodeNumber", "is required to add an episode"))?;
        let holder =
            drama.roster().iter().find(|slot| slot.number == number).map(|slot| slot.id.clone());
        let usual = format!("{}-{number}", drama.id);
        let usual: VideoId = usual.parse().unwrap_or_else(|_| Digest::of(&usual).id());
        if holder.is_none() && !row.contains_key("id") && drama.has(&usual) {
            return Err(Invalid::field("id", format!("is required: {usual} has another number")));
        }
        let id = holder.unwrap_or(usual);
        let id = VideoId::deserialize(&*row.entry("id").or_insert(json!(id)))
            .map_err(|error| Invalid::field("id", error))?;

        for (field, value) in [("kind", json!("EPISODE")), ("dramaId", json!(drama.id))] {
            if *row.entry(field).or_insert(value.clone()) != value {
                return Err(Invalid::field(field, format!("must be {value}")));
            }
        }
        if let Some(at) =
            self.schedule.and_then(|schedule| schedule.time_of(number, settings.time_zone))
        {
            row.entry("onlineAt").or_insert(json!(at));
        }
        // Those that a drama arrives with are as old as it is.
        let is_approved = row.get("status").is_none_or(|status| status == "APPROVED");
        if let Some(at) = drama.details.approved_at.filter(|_| is_new && is_approved) {
            row.entry("approvedAt").or_insert(json!(at));
        }
        Ok(id)
    }
}

/// A takedown outlasts this call, so nobody would see the change.
fn is_lost_on(was: &Video, edited: &Video) -> bool {
    was.listing.status == VideoStatus::Removed && was.version != edited.version
}

impl Checked {
    /// Viewers see none of the new ones until the caller has put them on the roster.
    pub async fn write(self, editor: &Editor) -> Result<Vec<VideoId>, Problem> {
        let writes =
            stream::iter(self.episodes).map(|Episode { before, after, fields }| async move {
                let id = after.id;
                editor.apply(&id, before, Edit::Import(&fields), Mode::OffRoster).await??;
                Ok(id)
            });
        writes.buffer_unordered(PARALLEL_WRITES).try_collect().await
    }
}
