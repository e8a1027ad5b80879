//! Writing a drama together with its episodes.
//!
//! That is more than one transaction holds. So the episodes are written first, unseen, and the one
//! write of the drama puts them all on its roster. Every id follows from the request, so sending it
//! again finishes the job and makes no copy.

use chrono::{DateTime, SubsecRound, Utc};
use matinee_app::editor::Editor;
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
    Read,
    catalog::{CategoryTree, DramaCacheWriter},
};

use crate::{
    drama_pricing::{EpisodeMedia, check_pricing},
    episode_batch::{Checked, EpisodeBatch},
};

handles! {
    pub struct DramaWriter {
        pub editor: Editor,
        categories: CategoryTree<Read>,
        cache: DramaCacheWriter,
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Writing {
    Replace,
    Merge,
    /// Creates the drama or changes the given fields, but never undoes a takedown.
    Import,
}

/// One request's edit of a drama's own fields.
struct DramaEdit {
    id: DramaId,
    fields: Fields,
    writing: Writing,
    version: Option<u64>,
    categories: Categories,
    began_at: DateTime<Utc>,
}

impl DramaEdit {
    fn apply(&self, current: Option<Drama>) -> Result<Drama, Problem> {
        let mut drama = match (current, self.writing) {
            (Some(drama), _) => drama,
            (None, Writing::Merge) => return Err(Problem::not_found("drama")),
            (None, _) => Drama::new(self.id.clone(), &self.fields, self.began_at)?,
        };
        check_version(self.version, drama.version)?;
        let base = if self.writing == Writing::Replace {
            drama.details.kept_by_replacement()
        } else {
            drama.details.clone()
        };
        let mut fields = self.fields.clone();
        if (self.writing, base.status) == (Writing::Import, VideoStatus::Removed) {
            fields.remove("status");
        }
        drama.edit(&base, &fields, &self.categories, self.began_at)?;
        Ok(drama)
    }
}

/// A write in which no fault was found.
pub struct Plan {
    edit: DramaEdit,
    pub before: Option<Drama>,
    pub checked: Checked,
}

impl Plan {
    /// Takes the drama's own fields out of the write.
    pub fn put_off_fields(&mut self) -> Fields {
        std::mem::take(&mut self.edit.fields)
    }
}

impl DramaWriter {
    pub async fn plan(
        &self,
        id: &DramaId,
        fields: Fields,
        writing: Writing,
        media: &EpisodeMedia,
    ) -> Result<Plan, Problem> {
        let categories = self.categories.get(()).await?.unwrap_or_default();
        self.plan_under(categories, id, fields, writing, media).await
    }

    pub async fn plan_under(
        &self,
        categories: Categories,
        id: &DramaId,
        mut fields: Fields,
        writing: Writing,
        media: &EpisodeMedia,
    ) -> Result<Plan, Problem> {
        take_id(&mut fields, id.as_str())?;
        let (version, mut batch) =
            (take_version(&mut fields)?, EpisodeBatch::take_from(&mut fields)?);
        if writing == Writing::Replace {
            batch.number_by_place();
        }
        let (settings, before) =
            futures::try_join!(self.editor.settings.recent(), self.editor.dramas.get(id))?;
        let began_at = self.editor.clock.now().trunc_subsecs(3);
        let edit = DramaEdit { id: id.clone(), fields, writing, version, categories, began_at };
        let checked = batch
            .check(&self.editor, edit.apply(before.clone())?, before.is_none(), &settings)
            .await?;
        check_pricing(&self.editor, before.as_ref(), &checked, media).await?;
        Ok(Plan { edit, before, checked })
    }

    pub async fn carry_out(&self, Plan { edit, before, checked }: Plan) -> Result<Drama, Problem> {
        let Editor { clock, catalog, dramas, .. } = &self.editor;
        let episodes = checked.write(&self.editor).await?;
        let saved = until_saved(|| async {
            // In this order: an episode that changes after it is read makes the save fail.
            let mut draft = dramas.load(&edit.id).await?;
            let videos = catalog.videos(&episodes).await?;
            let (mut drama, now) = (edit.apply(draft.take())?, clock.now());
            drama.update_roster(&Vec::from_iter(&videos), now)?;
            *draft = Some(drama);
            Ok(dramas.save(&mut draft, now).await?.then(|| draft.into_value()).flatten())
        });
        let drama = saved.await?;
        self.cache.forget(&edit.id, before.is_none()).await;
        Ok(drama)
    }
}
