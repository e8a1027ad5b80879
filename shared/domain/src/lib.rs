//! Matinee's rules, as pure functions and types.
//!
//! Nothing here does I/O or reads a clock: time and randomness are arguments.

pub mod account;
pub mod audit;
pub mod behaviour;
pub mod cdn_routing;
pub mod commerce;
pub mod community;
pub mod conversion;
pub mod counts;
pub mod creators;
pub mod drama;
pub mod entitlement;
pub mod event;
pub mod feed;
pub mod gone;
pub mod history;
pub mod import;
pub mod interaction;
pub mod module;
pub mod public_file;
pub mod publishing;
pub mod rate;
pub mod reaction;
pub mod recent_reactions;
pub mod settings;
pub mod staff;
pub mod tier;
pub mod totals;
pub mod trending;
pub mod unlocks;
pub mod video;
pub mod visibility;
pub mod wallet;
pub mod webhook;

mod coins;
mod day;
mod digest;
mod fingerprint;
mod id;
mod invalid;
mod patch;
#[cfg(test)]
mod testing;
mod text;
mod unicode;

pub use coins::Coins;
pub use day::{Day, DayRangeQuery};
pub use digest::Digest;
pub use fingerprint::{Fingerprint, RecentFingerprints};
pub use id::*;
pub use invalid::{FieldError, Invalid};
pub use patch::{Fields, Stale, check_version, patched, take_id, take_version};
pub use text::{is_formula, name_of};
pub use unicode::{is_blank, with_ascii_digits, without_unsafe_bidi};
