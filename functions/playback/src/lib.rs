//! What plays a video: expiring addresses, signed playlists, and the choice of a CDN.

pub mod cdn_health;
pub mod play;
pub mod playlists;

mod cdn_selector;
