//! Comments, danmaku, votes, follows, blocks, reports and the word filter.

mod danmaku;
mod filter;
mod folded_text;
mod post;
mod post_kind;
mod relation;
mod report;
mod vote;

pub use self::{
    danmaku::{DanmakuLayout, SEGMENT_MS, SLICES_PER_SEGMENT},
    filter::{FilterAction, FilterList, MAX_FILTER_LISTS, TextRefused, WordFilter, split_words},
    post::{CommentCredits, MAX_COMMENT_CHARS, Post, PostPlacement, PostStatus, Thread},
    post_kind::PostKind,
    relation::{Blocklist, MAX_BLOCKED, Relation, RelationRefusal, RelationSide},
    report::{Report, ReportReason, ReportStatus, TargetType},
    vote::{Vote, VoteChoice},
};
