//! What viewers say to each other and make of each other, and how staff keep it civil.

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
mod posting;
mod relation_pair;
