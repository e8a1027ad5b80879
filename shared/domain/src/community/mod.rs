//! What viewers say to each other, and what they make of each other.

mod filter;
mod post;
mod relation;
mod report;
mod vote;

pub use self::{
    filter::{FilterAction, FilterList, MAX_FILTER_LISTS, TextRefused, WordFilter},
    post::{
        CommentCredits, DanmakuLayout, MAX_COMMENT_CHARS, Placement, Post, PostKind, PostStatus,
        SEGMENT_MS, SLICES_PER_SEGMENT, Thread,
    },
    relation::{Blocklist, MAX_BLOCKED, Relation, RelationRefusal, RelationSide},
    report::{Report, ReportReason, ReportStatus, TargetType},
    vote::{Vote, VoteChoice},
};
