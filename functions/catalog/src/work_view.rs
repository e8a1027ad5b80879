//! The state of a video and of its review, as whoever submitted it sees them.

use matinee_domain::{
    ReviewId,
    catalog::video::{Video, VideoStatus, Visibility},
    publishing::{Review, Step},
};
use serde::Serialize;
use utoipa::ToSchema;

/// The state of a video that its creator can see.
#[derive(Serialize, ToSchema)]
pub(crate) struct WorkState {
    status: VideoStatus,
    visibility: Visibility,
    pinned: bool,
    version: u64,
}

impl From<&Video> for WorkState {
    fn from(Video { listing, version, .. }: &Video) -> Self {
        Self {
            status: listing.status,
            visibility: listing.visibility,
            pinned: listing.pinned_at.is_some(),
            version: *version,
        }
    }
}

/// The state of a submission that was sent for review.
#[derive(Serialize, ToSchema)]
pub(crate) struct ReviewState {
    id: ReviewId,
    step: Step,
    revision: u64,
    /// Why the submission was rejected, or why it failed.
    #[schema(required)]
    reason: Option<String>,
}

impl From<Review> for ReviewState {
    fn from(Review { id, step, revision, reason, .. }: Review) -> Self {
        Self { id, step, revision, reason }
    }
}
