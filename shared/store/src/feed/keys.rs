//! The Redis keys and the command that several parts of the feed share.

use matinee_domain::{UserId, feed::QueueVersion};

pub(super) const CURRENT: &str = "{feed}:v1:current";
pub(super) const SHOWN: &str = "shown";

pub(super) fn viewer_key(viewer: &UserId, name: &str) -> String {
    format!("{{viewer:{viewer}}}:v1:{name}")
}

pub(super) fn queue_key(version: QueueVersion) -> String {
    format!("{{feed}}:v1:queue:{version}")
}

/// Builds the command that releases a lock or a lease. It sends the whole script and not its hash,
/// because nobody waits to resend the script if a stalled server does not know it.
pub(super) fn release(key: &str, holder: &str) -> redis::Cmd {
    let mut release = redis::cmd("EVAL");
    release.arg(include_str!("release.lua")).arg(1).arg(key).arg(holder);
    release
}
