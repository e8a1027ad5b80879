//! What viewers did, and the rankings that are made from it.

pub mod behaviour;
pub mod trending;
