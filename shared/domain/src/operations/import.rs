//! What becomes of an imported row. Each row stands alone, and sending it again changes nothing.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use utoipa::ToSchema;

use crate::{
    FieldError, Fields, Invalid,
    catalog::{
        drama::DramaDetails,
        video::{Access, Video},
    },
    wallet::entitlement::terms,
};

pub const MAX_ROWS: usize = 100;
/// A drama's episodes go in one request, so that viewers see all of them or none.
pub const MAX_EPISODE_ROWS: usize = 400;
pub const MAX_INTERACTION_ROWS: usize = 1_000;
pub const MAX_BODY_BYTES: usize = 4 * 1024 * 1024;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ImportResults {
    /// One for each row, in order.
    pub results: Vec<RowResult>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct RowResult {
    pub outcome: RowOutcome,
    /// The row would bring back what was taken down, disabled or deleted, which an import does not.
    pub stays_removed: bool,
    pub errors: Vec<FieldError>,
    /// How many of each the row amounts to.
    #[serde(default)]
    pub effects: BTreeMap<Effect, u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum RowOutcome {
    Created,
    Updated,
    Unchanged,
    Refused,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[schema(as = ImportEffect)]
pub enum Effect {
    /// Videos that viewers could not see, and now can.
    GoesLive,
    GoesDark,
    /// Videos that were paid for, and now are not.
    TurnsFree,
    /// New videos that are free.
    StartsFree,
    /// Paid videos that play from a `playUrl`, which anyone who learns it can open.
    Unprotected,
    /// Videos whose media is fetched from a `sourceUrl`.
    Fetched,
    NewDramas,
    NewCategories,
    NewUnlocks,
    /// Events that were logged, though the catalogue has no such video.
    UnknownVideos,
    /// Users whose phone is in a country that `sms.countries` sends no code to.
    UnreachablePhones,
    /// The coins on record for the row, whichever run put them there.
    PaidCoins,
    BonusCoins,
    DebtCoins,
    /// How this run moved the spendable coins.
    CoinsAdded,
    CoinsRemoved,
}

impl From<Invalid> for RowResult {
    fn from(Invalid(errors): Invalid) -> Self {
        Self { errors, ..RowOutcome::Refused.into() }
    }
}

impl From<RowOutcome> for RowResult {
    fn from(outcome: RowOutcome) -> Self {
        Self { outcome, stays_removed: false, errors: Vec::new(), effects: BTreeMap::new() }
    }
}

/// A video, and the drama that it takes its pricing and its fate from.
pub type VideoWithDrama<'a> = (&'a Video, Option<&'a DramaDetails>);

impl RowResult {
    pub fn of(is_new: bool, is_change: bool) -> Self {
        match (is_new, is_change) {
            (_, false) => RowOutcome::Unchanged.into(),
            (true, true) => RowOutcome::Created.into(),
            (false, true) => RowOutcome::Updated.into(),
        }
    }

    pub fn count(&mut self, effect: Effect, amount: u64) {
        if amount > 0 {
            *self.effects.entry(effect).or_default() += amount;
        }
    }

    /// Its own stream will take the place of any `playUrl`.
    pub fn count_fetch(&mut self) {
        self.effects.remove(&Effect::Unprotected);
        self.count(Effect::Fetched, 1);
        if self.outcome == RowOutcome::Unchanged {
            self.outcome = RowOutcome::Updated;
        }
    }

    /// Counts what a change does to who can see a video, and to who must pay for it.
    pub fn count_exposure(
        &mut self,
        before: Option<VideoWithDrama<'_>>,
        after: VideoWithDrama<'_>,
        now: DateTime<Utc>,
    ) {
        let is_free =
            |(video, drama): VideoWithDrama<'_>| terms(&video.content, drama).0 == Access::Free;
        let is_live = |(Video { listing, .. }, drama): VideoWithDrama<'_>| {
            listing.is_live(now)
                && (listing.drama_id.is_none() || drama.is_some_and(|drama| drama.is_live(now)))
        };
        let was_live = before.is_some_and(is_live);
        self.count(Effect::GoesLive, (!was_live && is_live(after)).into());
        self.count(Effect::GoesDark, (was_live && !is_live(after)).into());
        // An episode that waits for its drama has no price yet.
        let is_priced =
            |(video, drama): &VideoWithDrama<'_>| video.content.access.is_some() || drama.is_some();
        let is_unprotected = after.0.content.play_url.is_some() && after.0.hosted.stream.is_none();
        self.count(Effect::Unprotected, (is_unprotected && !is_free(after)).into());
        if is_priced(&after) && is_free(after) {
            match before.filter(is_priced) {
                None => self.count(Effect::StartsFree, 1),
                Some(before) => self.count(Effect::TurnsFree, (!is_free(before)).into()),
            }
        }
    }
}

/// A row as its type, or the field that stands in the way.
pub fn typed<T: DeserializeOwned>(row: Fields) -> Result<T, Invalid> {
    serde_path_to_error::deserialize(Value::Object(row)).map_err(|error| {
        let message = error.inner().to_string();
        match message.strip_prefix("missing field `").and_then(|rest| rest.strip_suffix('`')) {
            Some(field) => Invalid::field(field, "is required"),
            None => Invalid::parsing("row", error),
        }
    })
}

/// A time in a row is of something that has happened. A day's grace allows for a wrong zone.
pub fn check_past(
    field: &str,
    at: Option<DateTime<Utc>>,
    now: DateTime<Utc>,
) -> Result<(), Invalid> {
    match at {
        Some(at) if at > now + chrono::TimeDelta::days(1) => {
            Err(Invalid::field(field, "is in the future"))
        }
        Some(at) if at.timestamp() < 0 => Err(Invalid::field(field, "is before 1970")),
        _ => Ok(()),
    }
}
