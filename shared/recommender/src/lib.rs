//! Personal picks. Like `domain` it does no I/O; it is a crate of its own so that even a debug build
//! optimises it.
//!
//! A model holds a few hundred bytes for each video and nothing about any viewer. A list is worked out
//! from the model and the viewer's own events, so someone who came after the training gets one too.
//!
//! ```text
//! Library ─ taste of each viewer ─ Trainer ─ Model ─ rank(taste)
//! ```

mod factors;
mod file;
mod item_index;
mod model;
mod trainer;
mod viewer_history;

pub use self::{
    item_index::{Item, ItemIndex},
    model::{Model, Picks},
    trainer::Trainer,
    viewer_history::ViewerHistory,
};
