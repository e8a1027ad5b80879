//! Videos, dramas and modules, and who may see them.

pub mod creators;
pub mod drama;
pub mod gone;
pub mod module;
pub mod video;
pub mod visibility;
