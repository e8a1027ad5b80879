//! Videos, dramas and modules, and who may see them.

pub mod creators;
pub mod drama;
pub mod gone;
pub mod module;
pub mod surface;
pub mod video;
pub mod visibility;
