//! Use cases that more than one area needs.

pub mod cards;
pub mod editor;
pub mod gone;
pub mod handover;
pub mod moving;
pub mod passwords;
pub mod people;
pub mod picking;
pub mod showing;
pub mod submissions;
