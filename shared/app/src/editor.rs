//! Applies an edit to a stored video, and updates its drama's roster in the same transaction.

use chrono::{DateTime, Utc};
use matinee_base::{Clock, handles};
use matinee_domain::{
    Invalid, Patch, VideoId,
    catalog::{
        drama::{Drama, DramaDetails},
        video::{Edit, EditError, IncomingMedia, PricingChange, Video, VideoPatch},
    },
};
use matinee_store::{
    Attempt, Changes, OperationError, Read, StoreError, Write,
    catalog::{Catalog, DramaRecords},
    operations::settings::SettingsStore,
    until_saved,
};

use crate::review_guard::ReviewGuard;

handles! {
    pub struct VideoEditor {
        pub clock: Clock,
        pub catalog: Catalog<Write>,
        pub dramas: DramaRecords<Write>,
        pub settings: SettingsStore<Read>,
        pub review_guard: ReviewGuard,
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum SaveMode {
    /// Saves the video and updates its drama's roster.
    Whole,
    /// Checks the edit, but writes nothing.
    DryRun,
    /// Saves only the video. The caller checks many episodes and adds them to the roster together.
    OffRoster,
}

pub struct EditedVideo {
    /// The video's version before the edit, or 0 if the edit created it.
    pub version_before: u64,
    pub video: Video,
}

impl EditedVideo {
    pub fn is_change(&self) -> bool {
        self.video.version != self.version_before
    }
}

impl VideoEditor {
    /// Applies the edit to `current`, the video as the caller read it. If someone else writes
    /// first, the edit is applied again to their version. An edit that names the old version is
    /// then refused.
    pub async fn apply(
        &self,
        id: &VideoId,
        current: Option<Video>,
        edit: Edit<'_>,
        mode: SaveMode,
    ) -> Result<EditedVideo, OperationError<EditError>> {
        self.apply_with_media(id, current, edit, mode, IncomingMedia::None).await
    }

    /// Applies an edit that may come with media of its own.
    pub async fn apply_with_media(
        &self,
        id: &VideoId,
        current: Option<Video>,
        edit: Edit<'_>,
        mode: SaveMode,
        incoming: IncomingMedia,
    ) -> Result<EditedVideo, OperationError<EditError>> {
        let first = self.attempt(id, current, edit, mode, incoming).await?;
        if let Attempt::Done(edited) = first {
            return Ok(edited);
        }
        until_saved(|| async {
            let latest = self.catalog.video(id).await?;
            self.attempt(id, latest, edit, mode, incoming).await
        })
        .await
    }

    /// Refuses new prices for a drama if they would sell an episode's unprotected `playUrl`. It
    /// skips the episodes in `except`, which the caller checks.
    pub async fn check_repricing(
        &self,
        before: &Drama,
        after: &DramaDetails,
        except: &[VideoId],
    ) -> Result<(), OperationError<Invalid>> {
        let Some(field) = before.details.first_changed_price_field(after) else { return Ok(()) };
        let mut ids: Vec<VideoId> = before.roster().iter().map(|entry| entry.id.clone()).collect();
        ids.retain(|id| !except.contains(id));
        let (episodes, settings) =
            futures::try_join!(self.catalog.videos(&ids), self.settings.latest())?;
        let mut invalid = Invalid::default();
        for episode in &episodes {
            let change = PricingChange::new(Some(episode), Some(before), (episode, Some(after)));
            let Some(url) = change.newly_sold_url(IncomingMedia::None) else { continue };
            if let Err(why) = settings.playback.check_paid_url(url) {
                invalid.add(field, format!("the playUrl of {} {why}", episode.id));
            }
        }
        invalid.or(()).map_err(OperationError::Refused)
    }

    /// Refuses an edit that makes a video free by accident, or that sells an unprotected URL.
    async fn check_pricing(
        &self,
        change: PricingChange<'_>,
        edit: Edit<'_>,
        incoming: IncomingMedia,
    ) -> Result<(), OperationError<EditError>> {
        let Some(fields) = edit.fields() else { return Ok(()) };
        change.check_nulls(fields).map_err(refused)?;
        let Some(url) = change.newly_sold_url(incoming) else { return Ok(()) };
        let playback = self.settings.latest().await?.playback;
        playback.check_paid_url(url).map_err(|why| refused(Invalid::field("playUrl", why)))
    }

    async fn attempt(
        &self,
        id: &VideoId,
        current: Option<Video>,
        edit: Edit<'_>,
        mode: SaveMode,
        incoming: IncomingMedia,
    ) -> Result<Attempt<EditedVideo>, OperationError<EditError>> {
        let now = self.clock.now();
        let video = self.edited_within_review(id, current.as_ref(), edit, now).await?;
        let old_drama_id = current.as_ref().and_then(|video| video.listing.drama_id.as_ref());
        let new_drama_id = video.listing.drama_id.as_ref();
        if old_drama_id.is_some() && new_drama_id.is_some() && old_drama_id != new_drama_id {
            let invalid =
                Invalid::field("dramaId", "must be cleared before it names another drama");
            return Err(refused(invalid));
        }

        let mut changes = Changes::default();
        let mut drama_before: Option<Drama> = None;
        if mode != SaveMode::OffRoster
            && let Some(drama_id) = new_drama_id.or(old_drama_id)
        {
            let mut draft = self.dramas.load(drama_id).await?;
            drama_before = draft.before().cloned();
            if let Some(drama) = draft.as_mut()
                && let Err(invalid) = drama.update_roster(&[&video], now)
            {
                return Err(refused(invalid));
            }
            // An unchanged video is not written, so no condition would notice a concurrent edit.
            let is_unchanged = current.as_ref().is_some_and(|old| old.version == video.version);
            if is_unchanged && self.has_newer_version(&video).await? {
                return Ok(Attempt::Retry);
            }
            changes = self.dramas.stage(changes, &mut draft, now).await?;
        }
        if mode != SaveMode::OffRoster {
            let pricing = match &drama_before {
                Some(drama) if new_drama_id.is_some() => Some(&drama.details),
                _ => None,
            };
            let change =
                PricingChange::new(current.as_ref(), drama_before.as_ref(), (&video, pricing));
            self.check_pricing(change, edit, incoming).await?;
        }

        if mode != SaveMode::DryRun && !self.catalog.save(current.as_ref(), &video, changes).await?
        {
            return Ok(Attempt::Retry);
        }
        let version_before = current.map_or(0, |video| video.version);
        let is_direct_edit = matches!(edit, Edit::Replace(_) | Edit::Merge(_) | Edit::TakeDown);
        if mode == SaveMode::Whole && is_direct_edit && video.version != version_before {
            self.review_guard.notify(&[&video], &[]).await;
        }
        Ok(Attempt::Done(EditedVideo { version_before, video }))
    }

    /// Applies the edit, but gives the video no status that would take the place of its review.
    async fn edited_within_review(
        &self,
        id: &VideoId,
        current: Option<&Video>,
        edit: Edit<'_>,
        now: DateTime<Utc>,
    ) -> Result<Video, OperationError<EditError>> {
        let video = edit.apply(id, current, now).map_err(OperationError::Refused)?;
        let Some(before) = current else { return Ok(video) };
        let (Edit::Replace(fields) | Edit::Merge(fields) | Edit::Import(fields)) = edit else {
            return Ok(video);
        };
        let status = match self.review_guard.video_status(before, &video).await {
            Ok(status) if status == video.listing.status => return Ok(video),
            Ok(status) => status,
            Err(OperationError::Refused(invalid)) => return Err(refused(invalid)),
            Err(OperationError::Store(error)) => return Err(error.into()),
        };
        let fields = VideoPatch { status: Patch::Value(status), ..fields.clone() };
        let is_replacement = matches!(edit, Edit::Replace(_));
        let edit = if is_replacement { Edit::Replace(&fields) } else { Edit::Merge(&fields) };
        edit.apply(id, current, now).map_err(OperationError::Refused)
    }

    async fn has_newer_version(&self, video: &Video) -> Result<bool, StoreError> {
        let stored = self.catalog.video(&video.id).await?;
        Ok(stored.is_some_and(|stored| stored.version != video.version))
    }
}

fn refused(invalid: Invalid) -> OperationError<EditError> {
    OperationError::Refused(invalid.into())
}
