//! Why something that a viewer bought no longer plays. Only its buyers are told.

use chrono::{DateTime, SecondsFormat, Utc};

use crate::catalog::{drama::DramaDetails, video::Listing};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GoneReason {
    /// The drama's `offlineAt` has passed.
    #[error("You unlocked this, but it was only available until {}.", rfc_3339(.0))]
    Expired(DateTime<Utc>),
    /// The video or its drama was taken down, made private, or sent back to review.
    #[error("You unlocked this, but it has been withdrawn. It plays again if it comes back.")]
    Withdrawn,
    /// Its module is inactive, and leaves its content to search.
    #[error("You unlocked this, but its section has closed. Open it from a search instead.")]
    SearchOnly,
}

impl GoneReason {
    pub fn of_drama(drama: &DramaDetails, now: DateTime<Utc>) -> Option<Self> {
        match drama.offline_at {
            Some(offline_at) if offline_at <= now => Some(Self::Expired(offline_at)),
            _ if !drama.is_live(now) => Some(Self::Withdrawn),
            _ => None,
        }
    }

    pub fn of_video(
        listing: &Listing,
        drama: Option<&DramaDetails>,
        now: DateTime<Utc>,
    ) -> Option<Self> {
        if let Some(gone) = drama.and_then(|drama| Self::of_drama(drama, now)) {
            return Some(gone);
        }
        if listing.is_live(now) { None } else { Some(Self::Withdrawn) }
    }
}

fn rfc_3339(time: &DateTime<Utc>) -> String {
    time.to_rfc3339_opts(SecondsFormat::Secs, true)
}
