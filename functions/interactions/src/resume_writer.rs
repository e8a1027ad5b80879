//! Changes a viewer's resume points, and keeps the record of their started dramas in step.

use std::iter::zip;

use futures::{StreamExt, TryStreamExt, stream};
use matinee_app::resume::ResumeReader;
use matinee_base::handles;
use matinee_domain::{
    UserId,
    interactions::history::{ResumePoint, StartedDramas},
};
use matinee_store::{
    Attempt, Changes, Draft, PageRequest, Read, Result, Write,
    interactions::{
        history::WatchRecords,
        resume_points::{ResumePointRecords, StartedDramaRecords},
    },
    until_saved,
};

const PARALLEL_WRITES: usize = 16;

handles! {
    pub struct ResumeWriter {
        pub reader: ResumeReader,
        pub points: ResumePointRecords<Write>,
        pub started: StartedDramaRecords<Write>,
        watches: WatchRecords<Read>,
    }
}

pub struct ResumeDrafts {
    points: Vec<Draft<ResumePoint>>,
    started: Draft<StartedDramas>,
}

impl ResumeDrafts {
    pub fn added_to(&self, changes: Changes) -> Changes {
        changes.and(&self.started).and_all(&self.points)
    }

    /// Saves without a transaction, and returns `false` if someone else wrote one of them first.
    pub async fn save_each(&self) -> Result<bool> {
        Ok(all_saved(self.points.iter().map(Draft::save).collect()).await?
            && self.started.save().await?)
    }
}

/// Runs the saves, a few at a time, and returns whether each succeeded.
pub async fn all_saved(saves: Vec<impl Future<Output = Result<bool>>>) -> Result<bool> {
    let outcomes: Vec<bool> =
        stream::iter(saves).buffer_unordered(PARALLEL_WRITES).try_collect().await?;
    Ok(!outcomes.contains(&false))
}

impl ResumeWriter {
    /// Merges the points, in order, into the viewer's own. Call this before their history changes.
    pub async fn add(&self, viewer: &UserId, points: Vec<ResumePoint>) -> Result<ResumeDrafts> {
        let mut subjects = Vec::from_iter(points.iter().map(ResumePoint::subject));
        subjects.sort_unstable();
        subjects.dedup();
        let (mut drafts, mut record) = futures::try_join!(
            self.points.load_each(viewer, &subjects),
            self.started.load(viewer)
        )?;
        let is_new_viewer = record.is_none() && self.has_no_history(viewer).await?;
        let started = record.get_or_insert_default();
        started.is_complete |= is_new_viewer;
        for (subject, draft) in zip(&subjects, &mut drafts) {
            for point in points.iter().filter(|point| point.subject() == *subject) {
                let mut point = point.clone().merged_with(draft.take());
                point.viewer_id = viewer.clone();
                if let Some(drama) = point.drama_id() {
                    started.insert(drama);
                }
                **draft = Some(point);
            }
        }
        Ok(ResumeDrafts { points: drafts, started: record })
    }

    async fn has_no_history(&self, viewer: &UserId) -> Result<bool> {
        Ok(self.watches.all_of(viewer, &PageRequest::first(1)).await?.is_empty())
    }

    /// Stores the points that follow from the viewer's history, unless that has been done.
    pub async fn complete(&self, viewer: &UserId) -> Result<()> {
        until_saved(|| async {
            let Some(points) = self.reader.unstored(viewer).await? else {
                return Ok(Attempt::Done(()));
            };
            let mut drafts = self.add(viewer, points).await?;
            // The first read may have missed that this was done a moment ago.
            if drafts.started.before().is_some_and(|started| started.is_complete) {
                return Ok(Attempt::Done(()));
            }
            drafts.started.get_or_insert_default().is_complete = true;
            Ok(Attempt::if_saved(drafts.save_each().await?, ()))
        })
        .await
    }

    /// Removes those of the points for which `is_removed` holds.
    pub async fn remove(
        &self,
        viewer: &UserId,
        mut points: Vec<Draft<ResumePoint>>,
        is_removed: impl Fn(&ResumePoint) -> bool,
    ) -> Result<ResumeDrafts> {
        let mut started = self.started.load(viewer).await?;
        for draft in &mut points {
            if let Some(point) = draft.take_if(|point| is_removed(point))
                && let Some(drama) = point.drama_id()
                && let Some(started) = started.as_mut()
            {
                started.remove(drama);
            }
        }
        Ok(ResumeDrafts { points, started })
    }
}
