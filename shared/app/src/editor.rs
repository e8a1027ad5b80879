//! Applying an edit to a stored video, and keeping its drama's roster in step.

use matinee_base::{Clock, handles};
use matinee_domain::{
    Invalid, VideoId,
    catalog::{
        drama::{Drama, DramaDetails},
        video::{Edit, EditError, IncomingMedia, PricingChange, Video},
    },
};
use matinee_store::{
    Changes, Read, Result, Write,
    catalog::{Catalog, Dramas},
    operations::settings::SettingsStore,
    until_saved,
};

handles! {
    pub struct Editor {
        pub clock: Clock,
        pub catalog: Catalog<Write>,
        pub dramas: Dramas<Write>,
        pub settings: SettingsStore<Read>,
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Whole,
    /// Writes nothing.
    DryRun,
    /// Leaves the roster to the caller, who checks many episodes and puts them on it at once.
    OffRoster,
}

pub struct Edited {
    /// 0 if the edit created the video.
    pub version_before: u64,
    pub video: Video,
}

impl Edited {
    pub fn is_change(&self) -> bool {
        self.video.version != self.version_before
    }
}

pub type Outcome = std::result::Result<Edited, EditError>;

impl Editor {
    /// Starts from `current`, as the caller read it. If someone else writes first, the edit is made
    /// again on top of theirs, and is refused then if it named the old version.
    pub async fn apply(
        &self,
        id: &VideoId,
        current: Option<Video>,
        edit: Edit<'_>,
        mode: Mode,
    ) -> Result<Outcome> {
        self.apply_with_media(id, current, edit, mode, IncomingMedia::None).await
    }

    /// Applies an edit that may come with media of its own.
    pub async fn apply_with_media(
        &self,
        id: &VideoId,
        current: Option<Video>,
        edit: Edit<'_>,
        mode: Mode,
        incoming: IncomingMedia,
    ) -> Result<Outcome> {
        if let Some(outcome) = self.attempt(id, current, edit, mode, incoming).await? {
            return Ok(outcome);
        }
        until_saved(|| async {
            self.attempt(id, self.catalog.video(id).await?, edit, mode, incoming).await
        })
        .await
    }

    /// Refuses new prices for a drama if they would sell an episode's unprotected `playUrl`. It
    /// passes over the episodes in `except`, which the caller checks.
    pub async fn check_repricing(
        &self,
        before: &Drama,
        after: &DramaDetails,
        except: &[VideoId],
    ) -> Result<std::result::Result<(), Invalid>> {
        let Some(field) = before.details.changed_price(after) else { return Ok(Ok(())) };
        let mut ids: Vec<VideoId> = before.roster().iter().map(|slot| slot.id.clone()).collect();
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
        Ok(invalid.or(()))
    }

    /// Refuses an edit that makes a video free by accident, or sells an unprotected address.
    async fn check_pricing(
        &self,
        change: PricingChange<'_>,
        edit: Edit<'_>,
        incoming: IncomingMedia,
    ) -> Result<std::result::Result<(), Invalid>> {
        let Some(fields) = edit.fields() else { return Ok(Ok(())) };
        if let Err(invalid) = change.check_nulls(fields) {
            return Ok(Err(invalid));
        }
        let Some(url) = change.newly_sold_url(incoming) else { return Ok(Ok(())) };
        let playback = self.settings.latest().await?.playback;
        Ok(playback.check_paid_url(url).map_err(|why| Invalid::field("playUrl", why)))
    }

    async fn attempt(
        &self,
        id: &VideoId,
        current: Option<Video>,
        edit: Edit<'_>,
        mode: Mode,
        incoming: IncomingMedia,
    ) -> Result<Option<Outcome>> {
        let now = self.clock.now();
        let video = match edit.apply(id, current.as_ref(), now) {
            Ok(video) => video,
            Err(error) => return Ok(Some(Err(error))),
        };
        let was_in = current.as_ref().and_then(|video| video.listing.drama_id.as_ref());
        let is_in = video.listing.drama_id.as_ref();
        if was_in.zip(is_in).is_some_and(|(was_in, is_in)| was_in != is_in) {
            return Ok(Some(Err(Invalid::field(
                "dramaId",
                "must be cleared before it names another drama",
            )
            .into())));
        }
        let mut changes = Changes::default();
        let mut drama_before: Option<Drama> = None;
        if let Some(drama_id) = is_in.or(was_in).filter(|_| mode != Mode::OffRoster) {
            let mut draft = self.dramas.load(drama_id).await?;
            drama_before = draft.before().cloned();
            if let Err(invalid) =
                draft.as_mut().map_or(Ok(()), |drama| drama.update_roster(&[&video], now))
            {
                return Ok(Some(Err(invalid.into())));
            }
            // An unchanged video is not written, so no condition would notice a rival's edit.
            let is_unchanged = current.as_ref().is_some_and(|was| was.version == video.version);
            if is_unchanged
                && self.catalog.video(id).await?.is_some_and(|now| now.version != video.version)
            {
                return Ok(None);
            }
            changes = self.dramas.stage(changes, &mut draft, now).await?;
        }
        if mode != Mode::OffRoster {
            let pricing = is_in.and(drama_before.as_ref()).map(|drama| &drama.details);
            let change =
                PricingChange::new(current.as_ref(), drama_before.as_ref(), (&video, pricing));
            if let Err(invalid) = self.check_pricing(change, edit, incoming).await? {
                return Ok(Some(Err(invalid.into())));
            }
        }
        let is_done =
            mode == Mode::DryRun || self.catalog.save(current.as_ref(), &video, changes).await?;
        let version_before = current.map_or(0, |video| video.version);
        Ok(is_done.then_some(Ok(Edited { version_before, video })))
    }
}
