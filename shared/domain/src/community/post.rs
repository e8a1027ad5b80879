//! Comments and danmaku. They differ in where they are shown, and share everything else: votes,
//! moderation, counting and erasure.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    Day, DramaId, Invalid, PostId, UserId, VideoId,
    common::day::DailyCount,
    interactions::{
        counts::video_contribution,
        interaction::MAX_PLAYBACK_MS,
        totals::{Contribution, Counter, Subject, Totals},
    },
    settings::Settings,
    without_unsafe_bidi,
};

pub const MAX_COMMENT_CHARS: usize = 2_000;
const MAX_DANMAKU_CHARS: usize = 100;
pub const SEGMENT_MS: u64 = 30_000;
/// The cap on a segment is shared out among its slices, so a crowd at one moment cannot empty the
/// rest. Slices are part of the stored format.
pub const SLICES_PER_SEGMENT: u64 = 6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Post {
    pub id: PostId,
    pub video_id: VideoId,
    /// The drama that it also counts for.
    pub drama_id: Option<DramaId>,
    /// `None` once the author has deleted their account.
    pub author_id: Option<UserId>,
    #[serde(deserialize_with = "crate::common::unicode::deserialize_user_text")]
    pub text: String,
    pub placement: Placement,
    pub status: PostStatus,
    pub created_at: DateTime<Utc>,
    /// Whether it earned the video a credit. `None` until it is first published.
    pub is_credited: Option<bool>,
    pub totals: Totals,
    /// How many merges `totals` has seen, which orders the roll-ups.
    pub merges: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Placement {
    Comment { pinned: bool },
    Reply(Thread),
    Danmaku(DanmakuLayout),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum PostKind {
    Comment,
    Danmaku,
}

/// Replies are one level deep: an answer to a reply joins the same thread.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Thread {
    pub root_id: PostId,
    pub parent_id: PostId,
}

/// When and how a danmaku is drawn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DanmakuLayout {
    /// The moment in the video.
    pub position_ms: u64,
    #[serde(default = "white")]
    #[schema(pattern = "^#[0-9A-Fa-f]{6}$", default = "#FFFFFF")]
    pub color: String,
    #[serde(default)]
    pub position: DanmakuPosition,
    #[serde(default)]
    pub size: DanmakuSize,
    #[serde(default)]
    pub speed: DanmakuSpeed,
}

fn white() -> String {
    "#FFFFFF".to_owned()
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum DanmakuPosition {
    #[default]
    Scroll,
    Top,
    Bottom,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum DanmakuSize {
    Small,
    #[default]
    Medium,
    Large,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum DanmakuSpeed {
    Slow,
    #[default]
    Normal,
    Fast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum PostStatus {
    Visible,
    /// A filter word is in it, and staff have yet to decide.
    Held,
    /// By staff, who can restore it.
    Removed,
    /// By its author, for good.
    Deleted,
}

impl DanmakuLayout {
    pub fn slice(&self) -> u64 {
        self.position_ms / (SEGMENT_MS / SLICES_PER_SEGMENT)
    }

    pub fn check(&self, text: &str, duration_ms: Option<u64>) -> Result<(), Invalid> {
        let mut invalid = Invalid::default();
        invalid.check_line("text", text, MAX_DANMAKU_CHARS);
        let last_ms = duration_ms.filter(|ms| *ms > 0).unwrap_or(MAX_PLAYBACK_MS);
        if self.position_ms > last_ms {
            invalid.add("positionMs", format!("must be at most {last_ms}"));
        }
        let digits = self.color.strip_prefix('#').filter(|digits| digits.len() == 6);
        if !digits.is_some_and(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit())) {
            invalid.add("color", "must be like #FF8800");
        }
        invalid.or(())
    }
}

impl Post {
    /// It is held until it is [published](Self::publish).
    pub fn new(
        id: PostId,
        video_id: VideoId,
        author_id: UserId,
        text: String,
        placement: Placement,
        created_at: DateTime<Utc>,
    ) -> Self {
        Self {
            id,
            video_id,
            drama_id: None,
            author_id: Some(author_id),
            text: without_unsafe_bidi(text),
            placement,
            status: PostStatus::Held,
            created_at,
            is_credited: None,
            totals: Totals::default(),
            merges: 0,
        }
    }

    pub fn kind(&self) -> PostKind {
        match self.placement {
            Placement::Comment { .. } | Placement::Reply(_) => PostKind::Comment,
            Placement::Danmaku(_) => PostKind::Danmaku,
        }
    }

    pub fn is_visible(&self) -> bool {
        self.status == PostStatus::Visible
    }

    pub fn is_pinned(&self) -> bool {
        self.placement == Placement::Comment { pinned: true }
    }

    pub fn thread(&self) -> Option<&Thread> {
        if let Placement::Reply(thread) = &self.placement { Some(thread) } else { None }
    }

    pub fn layout(&self) -> Option<&DanmakuLayout> {
        if let Placement::Danmaku(layout) = &self.placement { Some(layout) } else { None }
    }

    /// Where an answer to this comment goes.
    pub fn reply(&self) -> Placement {
        Placement::Reply(Thread {
            root_id: self.thread().map_or(&self.id, |thread| &thread.root_id).clone(),
            parent_id: self.id.clone(),
        })
    }

    /// The first time, a comment earns the video a credit, if its author has one left today.
    pub fn publish(
        &mut self,
        credits: &mut Option<CommentCredits>,
        now: DateTime<Utc>,
        settings: &Settings,
    ) {
        if self.status == PostStatus::Deleted {
            return;
        }
        self.status = PostStatus::Visible;
        if self.is_credited.is_none() && self.kind() == PostKind::Comment {
            let (day, limit) =
                (Day::of(now, settings.time_zone), settings.interactions.daily_credit_limit);
            self.is_credited = Some(credits.get_or_insert_default().0.take(day, limit));
        }
    }

    /// Whether `again` is this post, sent a second time.
    pub fn is_repeated_by(&self, again: &Self) -> bool {
        let parent = |post: &Self| post.thread().map(|thread| thread.parent_id.clone());
        (self.text == again.text || self.status == PostStatus::Deleted)
            && self.video_id == again.video_id
            && self.layout() == again.layout()
            && parent(self) == parent(again)
    }

    pub fn pin(&mut self, is_pinned: bool) -> Result<(), Invalid> {
        let Placement::Comment { pinned } = &mut self.placement else {
            return Err(Invalid::field("pinned", "is only for a comment that is not a reply"));
        };
        *pinned = is_pinned;
        Ok(())
    }

    pub fn remove(&mut self) {
        if self.status != PostStatus::Deleted {
            self.status = PostStatus::Removed;
        }
    }

    /// The post stays, without its text, because its credit and its replies do.
    pub fn delete(&mut self) {
        self.status = PostStatus::Deleted;
        self.text.clear();
    }

    pub fn contribution(&self) -> Contribution {
        let (visible, credited) =
            (self.is_visible().into(), (self.is_credited == Some(true)).into());
        let counter = match self.kind() {
            PostKind::Comment => Counter::Comments,
            PostKind::Danmaku => Counter::Danmaku,
        };
        // The video keeps a credit for good, and the author only while the comment stands.
        let totals = |credits| [(counter, visible), (Counter::CommentCredits, credits)].into();
        let mut contribution =
            video_contribution(&self.video_id, self.drama_id.as_ref(), totals(credited));
        if let Some(author) = &self.author_id {
            contribution.push((Subject::User(author.clone()), totals(credited * visible)));
        }
        if let Some(Thread { root_id, .. }) = self.thread() {
            contribution
                .push((Subject::Post(root_id.clone()), [(Counter::Replies, visible)].into()));
        }
        contribution
    }
}

/// The credits that one viewer's comments have earned one video.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CommentCredits(DailyCount);
