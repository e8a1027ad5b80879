//! What viewers did, and the rankings that are made from it.

pub mod behaviour;
pub mod interests;
pub mod labels;
pub mod popularity;
pub mod ranking;
pub mod trending;
