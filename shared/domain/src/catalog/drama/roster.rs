//! Which episodes a drama has, and what follows from their times.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::Drama;
use crate::{
    Invalid, UserId, VideoId,
    catalog::video::{ShownVideo, Video, VideoStatus},
    interactions::counts::Tally,
};

/// With the longest ids and details, a drama stays within DynamoDB's 400 KB.
const MAX_EPISODES: usize = 1_500;

/// Its names are short because a drama holds hundreds, and is read for cards.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RosterEntry {
    /// 0 is the trailer.
    #[serde(rename = "n")]
    pub number: u32,
    pub id: VideoId,
    /// `None` while it is not approved and public.
    #[serde(rename = "at", with = "chrono::serde::ts_milliseconds_option")]
    live_from: Option<DateTime<Utc>>,
    #[serde(rename = "s")]
    pub(super) baseline_score: u64,
}

impl RosterEntry {
    fn is_released(&self, now: DateTime<Utc>) -> bool {
        self.live_from.is_some_and(|from| from <= now)
    }
}

impl Drama {
    pub fn roster(&self) -> &[RosterEntry] {
        &self.roster
    }

    pub fn has(&self, episode: &VideoId) -> bool {
        self.roster.iter().any(|slot| slot.id == *episode)
    }

    /// Those that viewers can see, the trailer aside.
    pub fn episode_count(&self, now: DateTime<Utc>) -> usize {
        self.roster.iter().filter(|slot| slot.number > 0 && slot.is_released(now)).count()
    }

    /// What stands for the drama in a list of videos: its trailer, or else its first episode.
    pub fn lead_video_at(&self, now: DateTime<Utc>) -> Option<&VideoId> {
        self.roster.iter().find(|slot| slot.is_released(now)).map(|slot| &slot.id)
    }

    /// The episode with the lowest number after the trailer, whether or not it is out.
    pub fn first_episode(&self) -> Option<&VideoId> {
        self.roster.iter().find(|slot| slot.number > 0).map(|slot| &slot.id)
    }

    /// The videos that say who made the drama: the one that stands for it, then its first episode.
    pub fn creator_sources(&self) -> Vec<&VideoId> {
        self.lead.iter().chain(self.first_episode()).collect()
    }

    /// The first author that those videos name. `videos` must include them.
    pub fn creator<'a>(&self, videos: &'a [ShownVideo]) -> Option<&'a UserId> {
        self.creator_sources().into_iter().find_map(|id| {
            let video = videos.iter().find(|video| video.id == *id)?;
            video.content.author_id.as_ref()
        })
    }

    /// The episodes that viewers can see, each with since when.
    pub fn released(
        &self,
        now: DateTime<Utc>,
    ) -> impl Iterator<Item = (&RosterEntry, DateTime<Utc>)> {
        let since = move |slot: &RosterEntry| {
            slot.live_from
                .max(self.details.online_at)
                .max(self.details.approved_at.filter(|at| *at <= now))
        };
        let released = self
            .roster
            .iter()
            .filter(move |slot| self.details.is_live(now) && slot.is_released(now));
        released.filter_map(move |slot| Some((slot, since(slot)?)))
    }

    /// When it was last listed, or last got a new episode.
    pub fn latest_published_at(&self, now: DateTime<Utc>) -> Option<DateTime<Utc>> {
        let released = self.roster.iter().filter(|slot| slot.is_released(now));
        released.map(|slot| slot.live_from).fold(self.published_at, Option::max)
    }

    /// Brings the roster into line with these videos, which may have joined it, changed or left.
    /// One that is taken down gives up its number.
    pub fn update_roster(&mut self, videos: &[&Video], now: DateTime<Utc>) -> Result<(), Invalid> {
        let mut roster = self.roster.clone();
        roster.retain(|slot| videos.iter().all(|video| video.id != slot.id));
        for Video { id, listing, content, baseline, created_at, .. } in videos {
            if listing.drama_id.as_ref() != Some(&self.id) || listing.status == VideoStatus::Removed
            {
                continue;
            }
            let refuse = |message: String| Err(Invalid::field("episodeNumber", message));
            let Some(number) = content.episode_number else {
                return refuse("is required in a drama".to_owned());
            };
            let place = roster.partition_point(|slot| slot.number < number);
            if let Some(holder) = roster.get(place).filter(|slot| slot.number == number) {
                return refuse(format!("{number} is taken by {}", holder.id));
            }
            // A date of approval that lies ahead does not hold a video back.
            let approved_at = listing.approved_at.filter(|at| *at <= now).unwrap_or(*created_at);
            let live_from =
                listing.online_at.max(Some(approved_at)).filter(|_| listing.is_published());
            let live_from =
                live_from.and_then(|at| DateTime::from_timestamp_millis(at.timestamp_millis()));
            let baseline_score = Tally::default().score(*baseline);
            roster.insert(place, RosterEntry { number, id: id.clone(), live_from, baseline_score });
        }
        if roster.len() > MAX_EPISODES {
            return Err(Invalid::field(
                "dramaId",
                format!("a drama has at most {MAX_EPISODES} episodes"),
            ));
        }
        // One that comes out early, or stops being private, is news whatever its own dates say.
        let mut waiting = self.roster.iter().filter(|was| !was.is_released(now));
        if waiting.any(|was| roster.iter().any(|slot| slot.id == was.id && slot.is_released(now))) {
            self.published_at =
                self.published_at.max(DateTime::from_timestamp_millis(now.timestamp_millis()));
        }
        if roster != self.roster && !self.roster.is_empty() {
            self.updated_at = now;
        }
        self.roster = roster;
        Ok(())
    }

    /// Works out what the stored lists go by. It is due again at `next_release_at`.
    pub fn refresh_list_fields(&mut self, now: DateTime<Utc>) {
        self.published_at = self.latest_published_at(now);
        let coming = self.roster.iter().filter(|slot| slot.live_from > Some(now));
        let next = coming.min_by_key(|slot| slot.live_from);
        self.next_release_at = next.and_then(|slot| slot.live_from);

        let lead = self.roster.iter().find(|slot| slot.is_released(now)).or(next);
        let waiting_since = self.candidate_since.filter(|since| *since <= now);
        let waiting_since =
            waiting_since.filter(|_| self.lead.as_ref() == lead.map(|slot| &slot.id));
        self.candidate_since =
            (lead.filter(|_| self.details.is_listed(now) && self.details.recommendable)).and_then(
                |lead| waiting_since.or(Some(now)).max(lead.live_from).max(self.details.online_at),
            );
        self.lead = lead.map(|slot| slot.id.clone());
    }
}
