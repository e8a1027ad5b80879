//! Dramas: series whose episodes are videos.

mod category;
mod details;
mod drama_reaction;
mod roster;
mod schedule;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

pub use self::{
    category::{Categories, Category, TagHeat, TagHeats},
    details::{CastMember, DramaDetails, Facet, MediaType},
    drama_reaction::{DramaReaction, DramaReactionChange},
    roster::RosterEntry,
    schedule::Schedule,
};
use crate::{
    DramaId, Fields, Invalid, VideoId,
    catalog::video::{MAX_AMOUNT, VideoStatus},
    common::patch::refuse_null,
    interactions::totals::{Counter, Totals},
    patched,
};

/// The counts that a drama may arrive with.
const BASELINES: [(&str, Counter); 4] = [
    ("playCount", Counter::Plays),
    ("likeCount", Counter::Likes),
    ("collectCount", Counter::Collects),
    ("followCount", Counter::Followers),
];
/// Read-only, but a drama that was just read must be fit to send back.
const READ_ONLY: [&str; 9] = [
    "episodeCount",
    "commentCount",
    "shareCount",
    "rating",
    "ratingCount",
    "recommendScore",
    "updatedAt",
    "createdAt",
    "latestPublishedAt",
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Drama {
    pub id: DramaId,
    /// Rises with each edit of the details, and not with the episodes or the counts.
    pub version: u64,
    pub details: DramaDetails,
    /// By number.
    roster: Vec<RosterEntry>,
    /// Its own categories, and those above them.
    #[serde(rename = "lineage")]
    pub all_category_ids: Vec<crate::CategoryId>,
    /// These four are as of the last [`refresh_list_fields`](Self::settle), and place it in the stored lists.
    pub published_at: Option<DateTime<Utc>>,
    pub lead: Option<VideoId>,
    pub next_release_at: Option<DateTime<Utc>>,
    pub candidate_since: Option<DateTime<Utc>>,
    baseline: Totals,
    pub totals: Totals,
    /// How many merges `totals` has seen, which orders the roll-ups.
    pub merges: i64,
    pub created_at: DateTime<Utc>,
    pub updated_at: DateTime<Utc>,
    /// Its place in the catalogue's log of changes, which the store sets.
    pub logged_at: DateTime<Utc>,
}

/// What only a drama's first write may say, for one that moves in from elsewhere.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Origin {
    created_at: Option<DateTime<Utc>>,
    latest_published_at: Option<DateTime<Utc>>,
}

impl Drama {
    /// As it is before its first [`edit`](Self::edit), which takes the same fields.
    pub fn new(id: DramaId, fields: &Fields, now: DateTime<Utc>) -> Result<Self, Invalid> {
        let mut origin = fields.clone();
        origin.retain(|name, _| ["createdAt", "latestPublishedAt"].contains(&&**name));
        let Origin { created_at, latest_published_at } = patched(&Origin::default(), &origin)?;
        let (mut invalid, mut baseline) = (Invalid::default(), Totals::default());
        for (name, counter) in BASELINES {
            let Some(count) = fields.get(name).filter(|count| !count.is_null()) else { continue };
            match count.as_i64().filter(|count| (0..=MAX_AMOUNT).contains(count)) {
                Some(count) => baseline.add(counter, count),
                None => invalid.add(name, format!("must be a whole number from 0 to {MAX_AMOUNT}")),
            }
        }
        if id.as_str() == "featured" {
            invalid.add("id", "is the name of a route");
        }
        invalid.or(Self {
            id,
            version: 0,
            details: DramaDetails::default(),
            roster: Vec::new(),
            all_category_ids: Vec::new(),
            published_at: latest_published_at,
            lead: None,
            next_release_at: None,
            candidate_since: None,
            baseline,
            totals: Totals::default(),
            merges: 0,
            created_at: created_at.unwrap_or(now),
            updated_at: now,
            logged_at: now,
        })
    }

    /// Merges the fields into `base`: the present details, or what a replacement keeps. An edit
    /// that changes nothing leaves the version alone.
    pub fn edit(
        &mut self,
        base: &DramaDetails,
        fields: &Fields,
        categories: &Categories,
        now: DateTime<Utc>,
    ) -> Result<(), Invalid> {
        if self.version > 0 {
            let mut invalid = Invalid::default();
            refuse_null(fields, &["status", "visibility"], &mut invalid);
            invalid.or(())?;
        }
        let mut fields = fields.clone();
        fields.retain(|name, _| {
            !READ_ONLY.contains(&&**name) && BASELINES.iter().all(|(count, _)| count != name)
        });
        let mut details = base.edited(&fields)?;
        if details.status == VideoStatus::Approved {
            details.approved_at =
                details.approved_at.or(self.details.approved_at).or(Some(self.first_moment(now)));
        }
        if self.version > 0 && details == self.details {
            return Ok(());
        }
        if details.category_ids != self.details.category_ids {
            self.all_category_ids = categories.with_ancestors(&details.category_ids)?;
        }

        let was_listed = self.version > 0 && self.details.is_listed(now);
        let has_new_start = self.details.online_at != details.online_at
            && self.details.online_at.max(details.online_at) > Some(now);
        if details.is_listed(now) && (!was_listed || has_new_start) {
            let listed_at = if self.version == 0 { details.approved_at } else { Some(now) };
            let given = self.published_at.filter(|_| self.version == 0);
            self.published_at = given.or(listed_at).max(details.online_at);
        }
        self.updated_at = self.first_moment(now);
        (self.details, self.version) = (details, self.version + 1);
        Ok(())
    }

    /// A drama that moves in was written when it was created.
    fn first_moment(&self, now: DateTime<Utc>) -> DateTime<Utc> {
        if self.version == 0 { self.created_at.min(now) } else { now }
    }

    /// With the counts that it arrived with.
    pub fn count(&self, counter: Counter) -> u64 {
        self.baseline.shown(counter) + self.totals.shown(counter)
    }

    /// The mean, from 1 to 10, to one decimal.
    pub fn rating(&self) -> Option<f64> {
        let (sum, count) = (self.count(Counter::RatingSum), self.count(Counter::Ratings));
        (count > 0).then(|| (sum as f64 / count as f64 * 10.0).round() / 10.0)
    }

    /// Its episodes' baselines and credits, and its own likes and collects, by a video's weights.
    pub fn score(&self) -> u64 {
        let own = self.count(Counter::Likes) + 2 * self.count(Counter::Collects);
        own + self.count(Counter::Score)
            + self.roster.iter().map(|slot| slot.baseline_score).sum::<u64>()
    }

    pub fn facets(&self) -> Vec<Facet> {
        let DramaDetails { media_type, tags, cast, .. } = &self.details;
        let mut facets = Vec::from_iter(
            ([Facet::MediaType(*media_type)].into_iter())
                .chain(self.all_category_ids.iter().cloned().map(Facet::Category))
                .chain(tags.iter().cloned().map(Facet::Tag))
                .chain(cast.iter().filter_map(|member| member.actor_id.clone().map(Facet::Actor))),
        );
        facets.sort_unstable();
        facets.dedup();
        facets
    }
}
