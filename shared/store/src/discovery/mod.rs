//! What viewers did, and the rankings that are made from it.

pub mod behaviour;
pub mod interests;
pub mod popularity;
pub mod trending;
