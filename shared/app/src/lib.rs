//! Use cases that more than one area needs.

pub mod behaviour;
pub mod candidate_filter;
pub mod cards;
pub mod editor;
pub mod gone;
pub mod handover;
pub mod import_lookup;
pub mod passwords;
pub mod people;
pub mod playback;
pub mod resume;
pub mod submissions;
pub mod trending;
pub mod visible_videos;
