//! The Lambdas for comments, danmaku, votes, follows, blocks and reports, and for their moderation
//! by staff.

pub mod comments;
pub mod community_handover;
pub mod danmaku;
pub mod filter_admin;
pub mod post_admin;
pub mod relations;
pub mod report_admin;
pub mod reports;
pub mod votes;

mod comment_view;
mod disabled_authors;
mod post_writer;
mod relation_pair;

use matinee_runtime::Function;

/// Every Lambda of this area.
pub fn functions() -> Vec<Function> {
    vec![
        comments::function(),
        community_handover::function(),
        danmaku::function(),
        filter_admin::function(),
        post_admin::function(),
        relations::function(),
        report_admin::function(),
        reports::function(),
        votes::function(),
    ]
}
