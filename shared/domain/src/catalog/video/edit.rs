//! What a staff edit or an imported row does to a video.

use std::ops::RangeInclusive;

use chrono::{DateTime, Datelike, SubsecRound, Utc};
use serde::Deserialize;
use serde_json::Value;

use super::{
    Access, Content, Hosted, Listing, MAX_AMOUNT, MAX_PIN_RANK, Media, Video, VideoKind,
    VideoStatus,
};
use crate::{
    Coins, Fields, Invalid, Stale, VideoId, check_version,
    common::{
        patch::refuse_null,
        text::{check_length, check_web_address},
    },
    interactions::counts::{Counts, Tally},
    wallet::unlocks::Unlocks,
};

const MAX_TITLE_CHARS: usize = 2_200;
const MAX_DESCRIPTION_CHARS: usize = 5_000;
const MAX_LABEL_CHARS: usize = 100;
const MAX_TAGS: usize = 50;
/// Each former scope is one more key to read when a viewer's unlock is looked up.
const MAX_FORMER_SCOPES: usize = 20;

#[derive(Clone, Copy, Debug)]
pub enum Edit<'a> {
    /// Creates the video, or resets the descriptive fields that are not given. The fields that
    /// decide who may see it and who must pay keep their values.
    Replace(&'a Fields),
    /// Changes the given fields of an existing video.
    Merge(&'a Fields),
    /// Creates the video or changes the given fields, but never undoes a takedown.
    Import(&'a Fields),
    /// What a review has approved. It never undoes a takedown either.
    Release(&'a Fields, &'a Hosted),
    TakeDown,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum EditError {
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error("there is no such video")]
    NotFound,
    #[error(transparent)]
    Stale(#[from] Stale),
}

impl<'a> Edit<'a> {
    /// The fields that the request gave. A takedown has none.
    pub fn fields(self) -> Option<&'a Fields> {
        match self {
            Self::Replace(fields)
            | Self::Merge(fields)
            | Self::Import(fields)
            | Self::Release(fields, _) => Some(fields),
            Self::TakeDown => None,
        }
    }

    /// The video after the edit. An edit that changes nothing leaves its `version` alone.
    pub fn apply(
        self,
        id: &VideoId,
        current: Option<&Video>,
        now: DateTime<Utc>,
    ) -> Result<Video, EditError> {
        let now = now.trunc_subsecs(3);
        let mut draft = match (self, current) {
            (Self::Merge(_) | Self::Release(..) | Self::TakeDown, None) => {
                return Err(EditError::NotFound);
            }
            (Self::Replace(_) | Self::Import(_), None) => Draft::default(),
            (Self::Replace(fields), Some(video)) => Draft::replacing(video, fields),
            (_, Some(video)) => Draft::of(video),
        };
        match self.fields() {
            Some(fields) => draft.fill(id, fields, current)?,
            None => draft.listing.status = VideoStatus::Removed,
        }
        let version = current.map_or(0, |video| video.version);
        check_version(draft.expected_version, version)?;
        let was = current.map(|video| &video.listing);
        if matches!(self, Self::Import(_) | Self::Release(..))
            && was.is_some_and(|was| was.status == VideoStatus::Removed)
        {
            draft.listing.status = VideoStatus::Removed;
        }
        let leaves_drama =
            was.is_some_and(|was| was.drama_id.is_some()) && draft.listing.drama_id.is_none();
        if leaves_drama && draft.content.access.is_none() {
            let why = "is required when an episode leaves the drama that priced it";
            return Err(Invalid::field("access", why).into());
        }
        draft.date_approval(was, now);
        let hosted = match self {
            Self::Release(_, hosted) => hosted.clone(),
            _ => current.map(|video| video.hosted.clone()).unwrap_or_default(),
        };
        let mut video = draft.into_video(id, current, hosted, now);
        if let Some(was) = was {
            record_move(&mut video, was)?;
        }
        Ok(video)
    }
}

/// Buyers' unlocks stay where they were stored, so a video that moves remembers where that is.
fn record_move(video: &mut Video, was: &Listing) -> Result<(), Invalid> {
    let old_scope = Unlocks::scope_of(&video.id, was);
    let new_scope = Unlocks::scope_of(&video.id, &video.listing);
    if old_scope == new_scope {
        return Ok(());
    }
    video.former_scopes.retain(|scope| *scope != new_scope);
    video.former_scopes.push(old_scope);
    if video.former_scopes.len() > MAX_FORMER_SCOPES {
        let why = format!("a video can belong to at most {MAX_FORMER_SCOPES} dramas in its life");
        return Err(Invalid::field("dramaId", why));
    }
    Ok(())
}

#[derive(Default)]
struct Draft {
    listing: Listing,
    content: Content,
    media: Media,
    baseline: Counts,
    expected_version: Option<u64>,
}

impl Draft {
    fn of(video: &Video) -> Self {
        Self {
            listing: video.listing.clone(),
            content: video.content.clone(),
            media: video.media.clone(),
            ..Self::default()
        }
    }

    /// What a `PUT` starts from. Resetting any field that is kept here could show the video to more
    /// viewers, or lower its price.
    fn replacing(video: &Video, fields: &Fields) -> Self {
        let listing =
            Listing { approved_at: None, pin_rank: None, pinned_at: None, ..video.listing.clone() };
        let mut content = Content {
            author_id: video.content.author_id.clone(),
            access: video.content.access,
            coin_price: video.content.coin_price,
            ..Content::default()
        };
        let leaves_drama = fields.get("dramaId").is_some_and(Value::is_null);
        if listing.drama_id.is_some() && !leaves_drama {
            content.episode_number = video.content.episode_number;
        }
        Self { listing, content, ..Self::default() }
    }

    fn fill(
        &mut self,
        id: &VideoId,
        fields: &Fields,
        current: Option<&Video>,
    ) -> Result<(), Invalid> {
        let mut invalid = Invalid::default();
        for (field, value) in fields {
            if let Err(message) = self.set(id, field, value) {
                invalid.add(field, message);
            }
        }
        if current.is_some() {
            refuse_null(fields, &["status", "visibility"], &mut invalid);
            // For an episode, `null` asks for its drama's price.
            if self.listing.drama_id.is_none() {
                refuse_null(fields, &["access"], &mut invalid);
            }
        }
        // A field that was refused would be reported a second time, as missing.
        invalid.or(())?;
        match current {
            Some(video) => self.take_drama_price_on_joining(&video.listing, fields),
            None => self.sell_if_priced(),
        }
        self.check_combinations()
    }

    /// A video that joins a drama drops its own terms, unless the request gives them.
    fn take_drama_price_on_joining(&mut self, was: &Listing, fields: &Fields) {
        let joins_drama = was.drama_id.is_none() && self.listing.drama_id.is_some();
        if !joins_drama {
            return;
        }
        if !fields.contains_key("access") {
            self.content.access = None;
        }
        if self.content.access.is_none() && !fields.contains_key("coinPrice") {
            self.content.coin_price = None;
        }
    }

    /// A new video that is given a price and no `access` is meant to be sold.
    fn sell_if_priced(&mut self) {
        let has_price = self.content.coin_price > Some(Coins(0));
        if has_price && self.listing.drama_id.is_none() {
            self.content.access.get_or_insert(Access::Coins);
        }
    }

    fn set(&mut self, id: &VideoId, field: &str, value: &Value) -> Result<(), String> {
        let Self { listing, content, media, baseline, expected_version } = self;
        match field {
            "id" if value.as_str() == Some(id.as_str()) => {}
            "id" => return Err(format!("must be `{id}`, as in the path")),
            "version" => *expected_version = read(value)?,
            "kind" => listing.kind = read(value)?,
            "status" => listing.status = read(value)?,
            "visibility" => listing.visibility = read(value)?,
            "recommendable" => listing.recommendable = read::<Option<_>>(value)?.unwrap_or(true),
            "approvedAt" => listing.approved_at = time(value)?,
            "onlineAt" => listing.online_at = time(value)?,
            "moduleId" => listing.module_id = read(value)?,
            "dramaId" => listing.drama_id = read(value)?,
            "pinRank" => {
                listing.pin_rank = whole(value, -MAX_PIN_RANK..=MAX_PIN_RANK)?;
            }
            "pinnedAt" => listing.pinned_at = time(value)?,
            "pages" => media.pages = read(value)?,
            "subtitles" => media.subtitles = read(value)?,
            "title" => content.title = text(value, MAX_TITLE_CHARS)?.unwrap_or_default(),
            "description" => {
                content.description = text(value, MAX_DESCRIPTION_CHARS)?.unwrap_or_default();
            }
            "authorId" => content.author_id = read(value)?,
            "category" => content.category = text(value, MAX_LABEL_CHARS)?,
            "zone" => content.zone = text(value, MAX_LABEL_CHARS)?,
            "tags" => content.tags = tags(value)?,
            "durationMs" => content.duration_ms = whole(value, 0..=MAX_AMOUNT)?,
            "coverUrl" => content.cover_url = web_address(value)?,
            "playUrl" => content.play_url = web_address(value)?,
            "access" => content.access = read(value)?,
            "coinPrice" => content.coin_price = whole(value, 0..=MAX_AMOUNT)?.map(Coins),
            "activityId" => content.activity_id = read(value)?,
            "episodeNumber" => content.episode_number = whole(value, 0..=100_000)?,
            "likeCount" => baseline.likes = count(value)?,
            "collectCount" => baseline.collects = count(value)?,
            "commentCount" => baseline.comments = count(value)?,
            "shareCount" => baseline.shares = count(value)?,
            // Read-only, but a video that was just read must be fit to send back.
            "renditions" | "recommendScore" | "storedScore" | "createdAt" | "updatedAt" => {}
            _ => return Err("is not a field of a video".to_owned()),
        }
        Ok(())
    }

    fn check_combinations(&self) -> Result<(), Invalid> {
        let mut invalid = Invalid::default();
        self.media.check(&mut invalid);
        if self.content.access == Some(Access::Coins) && self.content.coin_price < Some(Coins(1)) {
            invalid.add("coinPrice", "must be at least 1 when access is COINS");
        }
        let is_episode = self.listing.kind == VideoKind::Episode;
        for (field, is_set) in [
            ("dramaId", self.listing.drama_id.is_some()),
            ("episodeNumber", self.content.episode_number.is_some()),
        ] {
            if is_set && !is_episode {
                invalid.add(field, "is only for videos of kind EPISODE");
            }
        }
        invalid.or(())
    }

    /// An approved video without a date keeps the one it had, or is approved as of now.
    fn date_approval(&mut self, was: Option<&Listing>, now: DateTime<Utc>) {
        if self.listing.status == VideoStatus::Approved && self.listing.approved_at.is_none() {
            self.listing.approved_at = was.and_then(|was| was.approved_at).or(Some(now));
        }
    }

    fn into_video(
        self,
        id: &VideoId,
        current: Option<&Video>,
        hosted: Hosted,
        now: DateTime<Utc>,
    ) -> Video {
        let Self { listing, mut content, media, baseline, .. } = self;
        if listing.drama_id.is_none() {
            content.access.get_or_insert_default();
        }
        let waiting_since = current
            .filter(|video| video.listing.is_feed_candidate(now))
            .and_then(|video| video.candidate_since);
        let candidate_since = match listing.online_at {
            Some(later) if later > now => listing.is_feed_candidate(later).then_some(later),
            _ => listing.is_feed_candidate(now).then(|| waiting_since.unwrap_or(now)),
        };
        match current {
            Some(video)
                if (&video.listing, &video.content, &video.media, &video.hosted)
                    == (&listing, &content, &media, &hosted) =>
            {
                video.clone()
            }
            Some(video) => Video {
                version: video.version + 1,
                listing,
                content,
                media,
                hosted,
                candidate_since,
                updated_at: now,
                ..video.clone()
            },
            None => Video {
                id: id.clone(),
                version: 1,
                listing,
                content,
                media,
                hosted,
                former_scopes: Vec::new(),
                baseline,
                tally: Tally::default(),
                stored_score: None,
                candidate_since,
                created_at: now,
                updated_at: now,
            },
        }
    }
}

fn read<'a, T: Deserialize<'a> + Default>(value: &'a Value) -> Result<T, String> {
    Option::deserialize(value).map(Option::unwrap_or_default).map_err(|error| error.to_string())
}

fn text(value: &Value, max_chars: usize) -> Result<Option<String>, String> {
    let text: String = read(value)?;
    check_length(&text, max_chars)?;
    Ok(Some(text).filter(|text| !text.is_empty()))
}

fn tags(value: &Value) -> Result<Vec<String>, String> {
    let tags: Vec<String> = read(value)?;
    if tags.len() > MAX_TAGS {
        return Err(format!("has {} tags, and the limit is {MAX_TAGS}", tags.len()));
    }
    if tags.iter().any(|tag| !(1..=MAX_LABEL_CHARS).contains(&tag.chars().count())) {
        return Err(format!("a tag has 1 to {MAX_LABEL_CHARS} characters"));
    }
    Ok(tags)
}

fn web_address(value: &Value) -> Result<Option<String>, String> {
    let address = text(value, usize::MAX)?;
    address.as_deref().map(check_web_address).transpose()?;
    Ok(address)
}

fn whole<T: TryFrom<i64>>(value: &Value, range: RangeInclusive<i64>) -> Result<Option<T>, String> {
    if value.is_null() {
        return Ok(None);
    }
    let number = value.as_i64().filter(|number| range.contains(number));
    number
        .and_then(|number| T::try_from(number).ok())
        .map(Some)
        .ok_or_else(|| format!("must be a whole number from {} to {}", range.start(), range.end()))
}

fn count(value: &Value) -> Result<i64, String> {
    whole(value, 0..=MAX_AMOUNT).map(Option::unwrap_or_default)
}

fn time(value: &Value) -> Result<Option<DateTime<Utc>>, String> {
    let Some(text) = read::<Option<&str>>(value)? else { return Ok(None) };
    DateTime::parse_from_rfc3339(text)
        .map(|time| time.to_utc())
        .ok()
        .filter(|time| (1900..=9999).contains(&time.year()))
        .map(Some)
        .ok_or_else(|| "must be an RFC 3339 time, such as 2030-01-31T08:00:00Z".to_owned())
}
