//! Videos, dramas and modules, and who may see them.

pub mod creators;
pub mod drama;
pub mod gone;
pub mod hidden_reason;
pub mod module;
pub mod placement;
pub mod price;
mod size;
pub mod surface;
pub mod texts;
pub mod video;
pub mod visibility;
