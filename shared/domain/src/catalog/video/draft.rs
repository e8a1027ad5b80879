//! A video's editable fields, while an edit is being applied to them.

use chrono::{DateTime, Utc};
use serde_json::Value;

use super::{
    Access, Content, HostedMedia, Listing, MAX_AMOUNT, MAX_PIN_RANK, Media, Video, VideoKind,
    VideoStatus,
    field_values::{MAX_LABEL_CHARS, count, read, tags, text, time, web_address, whole},
};
use crate::{
    Coins, Fields, Invalid, VideoId,
    common::patch::refuse_null,
    interactions::counts::{Counts, Tally},
};

const MAX_TITLE_CHARS: usize = 2_200;
const MAX_DESCRIPTION_CHARS: usize = 5_000;

#[derive(Default)]
pub struct VideoDraft {
    pub listing: Listing,
    pub content: Content,
    media: Media,
    baseline: Counts,
    pub expected_version: Option<u64>,
}

impl VideoDraft {
    pub fn of(video: &Video) -> Self {
        Self {
            listing: video.listing.clone(),
            content: video.content.clone(),
            media: video.media.clone(),
            ..Self::default()
        }
    }

    /// Returns the draft that a `PUT` starts from. Resetting any field that is kept here could show
    /// the video to more viewers, or lower its price.
    pub fn replacing(video: &Video, fields: &Fields) -> Self {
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

    pub fn fill(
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
            // These are ignored, so that a video that was just read can be sent back unchanged.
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

    /// An approved video without an `approvedAt` keeps the one that it had, or else gets the
    /// current time.
    pub fn set_approval_time(&mut self, was: Option<&Listing>, now: DateTime<Utc>) {
        if self.listing.status == VideoStatus::Approved && self.listing.approved_at.is_none() {
            self.listing.approved_at = was.and_then(|was| was.approved_at).or(Some(now));
        }
    }

    pub fn into_video(
        self,
        id: &VideoId,
        current: Option<&Video>,
        hosted: HostedMedia,
        now: DateTime<Utc>,
    ) -> Video {
        let Self { listing, mut content, media, baseline, .. } = self;
        if listing.drama_id.is_none() {
            content.access.get_or_insert_default();
        }
        let candidate_since = feed_candidate_since(&listing, current, now);
        let is_unchanged = |video: &Video| {
            video.listing == listing
                && video.content == content
                && video.media == media
                && video.hosted == hosted
        };
        match current {
            Some(video) if is_unchanged(video) => video.clone(),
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

/// Returns when the video became, or will become, eligible for the feed.
fn feed_candidate_since(
    listing: &Listing,
    current: Option<&Video>,
    now: DateTime<Utc>,
) -> Option<DateTime<Utc>> {
    let from = listing.online_at.unwrap_or(now).max(now);
    if !listing.is_feed_candidate(from) {
        return None;
    }
    // A video that stays eligible keeps its time.
    if from == now
        && let Some(current) = current
        && current.listing.is_feed_candidate(now)
    {
        return current.candidate_since.or(Some(now));
    }
    Some(from)
}
