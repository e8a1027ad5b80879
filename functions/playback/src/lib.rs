//! The Lambdas that play a video: expiring URLs, signed playlists, and the choice of a CDN.

pub mod cdn_health;
pub mod play;
pub mod playlists;

mod cdn_selector;
mod file_urls;
mod play_access;
mod play_unlock;
mod playback_urls;

use matinee_runtime::Function;

/// Every Lambda of this area.
pub fn functions() -> Vec<Function> {
    vec![cdn_health::function(), play::function(), playlists::function()]
}
