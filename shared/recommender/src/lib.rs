//! The recommender makes personal picks. Like `domain`, it does no I/O. It is a separate crate so
//! that even a debug build optimises it.
//!
//! A model holds a few hundred bytes for each video and nothing about any viewer. A list is worked out
//! from the model and the viewer's own events, so someone who came after the training gets one too.
//!
//! ```text
//! ItemIndex ─▶ a ViewerHistory for each viewer ─▶ Trainer ─▶ Model ─▶ rank(history)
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
