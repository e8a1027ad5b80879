//! The log of what viewers did, from which trending, statistics and picks are all worked out.

use chrono::{DateTime, SubsecRound, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use crate::{
    Digest, Fingerprint, Invalid, UserId, VideoId,
    interactions::interaction::{Action, Interaction, StampedInteraction},
    name_of,
    operations::import::check_past,
};

/// For how long events stay in the table, and are learned from.
pub const LOG_RETENTION: TimeDelta = TimeDelta::days(30);
/// Stored in every row and in the name of every archived file.
pub const SHARDS: u32 = 32;

/// One event. Two that are the same in every field are one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Behaviour {
    /// When the server accepted it.
    pub at: DateTime<Utc>,
    pub user_id: UserId,
    pub video_id: VideoId,
    #[serde(rename = "type")]
    pub action: Action,
    pub watch_ms: Option<u64>,
    pub position_ms: Option<u64>,
    pub session_id: Option<String>,
    /// The app's, or else the server's. Only an imported event has none.
    pub event_id: Option<String>,
}

impl Behaviour {
    /// One request's events, a microsecond apart so that they keep their order.
    pub fn of_request(viewer: &UserId, interactions: &[StampedInteraction]) -> Vec<Self> {
        let events = std::iter::zip(interactions, 0..).map(
            |(StampedInteraction { stamp, interaction }, place)| Self {
                at: stamp.at.trunc_subsecs(6) + TimeDelta::microseconds(place),
                user_id: viewer.clone(),
                video_id: interaction.video_id.clone(),
                action: interaction.action,
                watch_ms: interaction.watch_ms,
                position_ms: interaction.position_ms,
                session_id: interaction.session_id.clone(),
                event_id: Some(interaction.event_id.clone().unwrap_or_else(|| stamp.id.clone())),
            },
        );
        events.collect()
    }

    /// For a row of an import.
    pub fn checked(self, now: DateTime<Utc>) -> Result<Self, Invalid> {
        check_past("at", Some(self.at), now)?;
        let Self { watch_ms, position_ms, session_id, event_id, .. } = self.clone();
        let blank = Interaction::new(self.action, self.video_id.clone());
        let mut invalid = Invalid::default();
        Interaction { watch_ms, position_ms, session_id, event_id, ..blank }
            .check("", &mut invalid);
        invalid.or(Self { at: self.at.trunc_subsecs(6), ..self })
    }

    /// Tells it from the viewer's other events of the same moment.
    pub fn fingerprint(&self) -> Fingerprint {
        let Self { video_id, action, watch_ms, position_ms, session_id, event_id, .. } = self;
        Fingerprint::of(
            &json!([video_id, action, watch_ms, position_ms, session_id, event_id]).to_string(),
        )
    }

    /// What an event has in common with each copy of it that an app sends again. An event without an
    /// `eventId` has no copies.
    pub fn idempotency_key(&self) -> Option<Digest> {
        let event_id = self.event_id.as_deref()?;
        let action = name_of(&self.action);
        Some(Digest::of_all(&[self.user_id.as_str(), self.video_id.as_str(), &action, event_id]))
    }

    pub fn is_viewing(&self) -> bool {
        matches!(self.action, Action::View | Action::Watch)
    }
}

/// All of a viewer's events are in one shard, so viewers can be counted a shard at a time.
pub fn shard_of(viewer: &UserId) -> u32 {
    Fingerprint::of(viewer.as_str()).shard(SHARDS)
}
