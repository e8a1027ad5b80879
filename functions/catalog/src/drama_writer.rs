//! Writes a drama together with its episodes.
//!
//! One transaction cannot hold that much. So the episodes are written first, while viewers cannot
//! see them, and then a single write of the drama puts them all on its roster. Every id is derived
//! from the request, so sending it again finishes the job and creates no duplicates.

use chrono::{DateTime, SubsecRound, Utc};
use matinee_app::editor::VideoEditor;
use matinee_base::handles;
use matinee_domain::{
    DramaId, Fields,
    catalog::{
        drama::{Categories, Drama},
        video::VideoStatus,
    },
    check_version, take_id, take_version,
};
use matinee_runtime::http::{Problem, until_saved};
use matinee_store::{
    Attempt, Read,
    catalog::{CategoryRecords, DramaCacheWriter},
};

use crate::{
    drama_pricing::{EpisodeMedia, check_pricing},
    episode_batch::{CheckedBatch, EpisodeBatch},
};

handles! {
    pub struct DramaWriter {
        pub editor: VideoEditor,
        categories: CategoryRecords<Read>,
        cache: DramaCacheWriter,
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum WriteMode {
    /// Creates the drama, or resets the descriptive fields that are not given.
    Replace,
    /// Changes the given fields of an existing drama.
    Merge,
    /// Creates the drama or changes the given fields, but never undoes a takedown.
    Import,
}

/// One request's edit of a drama's own fields.
struct DramaEdit {
    id: DramaId,
    fields: Fields,
    mode: WriteMode,
    version: Option<u64>,
    categories: Categories,
    began_at: DateTime<Utc>,
}

impl DramaEdit {
    fn apply(&self, current: Option<Drama>) -> Result<Drama, Problem> {
        let mut drama = match (current, self.mode) {
            (Some(drama), _) => drama,
            (None, WriteMode::Merge) => return Err(Problem::not_found("drama")),
            (None, _) => Drama::new(self.id.clone(), &self.fields, self.began_at)?,
        };
        check_version(self.version, drama.version)?;
        let base = if self.mode == WriteMode::Replace {
            drama.details.kept_by_replacement()
        } else {
            drama.details.clone()
        };
        let mut fields = self.fields.clone();
        if self.mode == WriteMode::Import && base.status == VideoStatus::Removed {
            fields.remove("status");
        }
        drama.edit(&base, &fields, &self.categories, self.began_at)?;
        Ok(drama)
    }
}

/// A write that has been checked, and is ready to execute.
pub struct WritePlan {
    edit: DramaEdit,
    pub before: Option<Drama>,
    pub checked: CheckedBatch,
}

impl WritePlan {
    /// Takes the drama's own fields out of the write.
    pub fn take_drama_fields(&mut self) -> Fields {
        std::mem::take(&mut self.edit.fields)
    }
}

impl DramaWriter {
    /// Checks a write, and writes nothing.
    pub async fn plan(
        &self,
        id: &DramaId,
        fields: Fields,
        mode: WriteMode,
        media: &EpisodeMedia,
    ) -> Result<WritePlan, Problem> {
        let categories = self.categories.get(()).await?.unwrap_or_default();
        self.plan_with_categories(categories, id, fields, mode, media).await
    }

    pub async fn plan_with_categories(
        &self,
        categories: Categories,
        id: &DramaId,
        mut fields: Fields,
        mode: WriteMode,
        media: &EpisodeMedia,
    ) -> Result<WritePlan, Problem> {
        take_id(&mut fields, id.as_str())?;
        let version = take_version(&mut fields)?;
        let mut batch = EpisodeBatch::take_from(&mut fields)?;
        if mode == WriteMode::Replace {
            batch.number_by_position();
        }
        let (settings, before) =
            futures::try_join!(self.editor.settings.recent(), self.editor.dramas.get(id))?;
        let began_at = self.editor.clock.now().trunc_subsecs(3);
        let edit = DramaEdit { id: id.clone(), fields, mode, version, categories, began_at };
        let checked = batch
            .check(&self.editor, edit.apply(before.clone())?, before.is_none(), &settings)
            .await?;
        check_pricing(&self.editor, before.as_ref(), &checked, media).await?;
        Ok(WritePlan { edit, before, checked })
    }

    pub async fn execute(
        &self,
        WritePlan { edit, before, checked }: WritePlan,
    ) -> Result<Drama, Problem> {
        let VideoEditor { clock, catalog, dramas, .. } = &self.editor;
        let episodes = checked.write(&self.editor).await?;
        let saved = until_saved(|| async {
            // The drama is read before its episodes, so that the save fails if an episode changes
            // after it was read.
            let mut draft = dramas.load(&edit.id).await?;
            let videos = catalog.videos(&episodes).await?;
            let mut drama = edit.apply(draft.take())?;
            let now = clock.now();
            drama.update_roster(&Vec::from_iter(&videos), now)?;
            *draft = Some(drama);
            let is_saved = dramas.save(&mut draft, now).await?;
            // Saving recomputes some of the drama's fields, so it is taken from the draft again.
            match draft.into_value() {
                Some(drama) => Ok(Attempt::if_saved(is_saved, drama)),
                None => Err(Problem::internal("the saved drama is missing from its draft")),
            }
        });
        let drama = saved.await?;
        self.cache.invalidate_drama(&edit.id, before.is_none()).await;
        Ok(drama)
    }
}
