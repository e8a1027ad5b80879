//! A reaction holds one viewer's likes, collects, shares and plays of one video. An interaction
//! changes it.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{
    Day, DramaId, RecentFingerprints, UserId, VideoId,
    common::day::DailyCount,
    interactions::{
        counts::video_contribution,
        interaction::{Action, Platform, Stamp, StampedInteraction},
        totals::{Contribution, Counter, Totals},
    },
    settings::Settings,
};

const REMEMBERED_EVENT_IDS: usize = 256;
/// This is more than the 14 days for which SQS can keep a message.
const REMEMBERED_SHARE_DAYS: usize = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reaction {
    /// The viewer, or `None` once they have deleted their account.
    pub viewer_id: Option<UserId>,
    pub video_id: VideoId,
    /// The video's drama, whose counters the reaction also adds to.
    pub drama_id: Option<DramaId>,
    like: Toggle,
    dislike: Toggle,
    collect: Toggle,
    shares: Shares,
    plays: i64,
    played: DailyCount,
    event_ids: RecentFingerprints<REMEMBERED_EVENT_IDS>,
}

impl Reaction {
    pub fn new(viewer_id: Option<UserId>, video_id: VideoId) -> Self {
        Self {
            viewer_id,
            video_id,
            drama_id: None,
            like: Toggle::default(),
            dislike: Toggle::default(),
            collect: Toggle::default(),
            shares: Shares::default(),
            plays: 0,
            played: DailyCount::default(),
            event_ids: RecentFingerprints::default(),
        }
    }

    /// Returns whether a reaction records this action. Views are recorded only for episodes.
    pub fn records_action(action: Action, is_episode: bool) -> bool {
        match action {
            Action::View => is_episode,
            Action::Watch | Action::NotInterested => false,
            _ => true,
        }
    }

    /// Applies an interaction. Applying it again, or applying an older one, changes no count.
    pub fn apply(
        &mut self,
        StampedInteraction { stamp, interaction }: &StampedInteraction,
        settings: &Settings,
    ) {
        let action = interaction.action;
        // A view counts once a day whatever its id. Remembering its id would only push out the ids
        // of likes and shares.
        if Self::records_action(action, false) && !interaction.is_new_to(&mut self.event_ids) {
            return;
        }
        let day = Day::of(stamp.at, settings.time_zone);
        let limit = settings.interactions.daily_credit_limit;
        match action {
            Action::Like => {
                self.like.turn_on(stamp, day, limit);
                self.dislike.set(false, stamp);
            }
            Action::Dislike => {
                self.dislike.set(true, stamp);
                self.like.set(false, stamp);
            }
            Action::Collect => self.collect.turn_on(stamp, day, limit),
            Action::Unlike => self.like.set(false, stamp),
            Action::Undislike => self.dislike.set(false, stamp),
            Action::Uncollect => self.collect.set(false, stamp),
            Action::Share => {
                self.shares.count(stamp.at, day, interaction.platform.unwrap_or_default())
            }
            Action::View => self.plays += i64::from(self.played.take(day, 1)),
            Action::Watch | Action::NotInterested => {}
        }
    }

    /// Merges in a guest's reaction to the same video. The later action of each kind wins, and the
    /// video keeps the credits of both.
    pub fn merge_guest(&mut self, guest: Self) {
        self.like.merge_guest(guest.like);
        self.dislike.merge_guest(guest.dislike);
        self.collect.merge_guest(guest.collect);
        self.shares.merge_guest(guest.shares);
        self.plays += guest.plays;
        self.drama_id = self.drama_id.take().or(guest.drama_id);
        self.event_ids.absorb(&guest.event_ids);
    }

    /// Returns what is kept when the viewer deletes their account, if anything is. That is the counts
    /// that never fall, without the viewer's id or any time.
    pub fn anonymized(&self) -> Option<Self> {
        let empty = Self::new(None, self.video_id.clone());
        let mut kept = empty.clone();
        kept.like.credits = self.like.credits;
        kept.collect.credits = self.collect.credits;
        kept.shares.total = self.shares.total;
        kept.shares.platforms = self.shares.platforms.clone();
        kept.plays = self.plays;
        if kept == empty {
            return None;
        }
        kept.drama_id = self.drama_id.clone();
        Some(kept)
    }

    pub fn is_liked(&self) -> bool {
        self.like.on
    }

    pub fn is_collected(&self) -> bool {
        self.collect.on
    }

    pub fn plays(&self) -> i64 {
        self.plays
    }

    pub fn liked_at(&self) -> Option<DateTime<Utc>> {
        self.like.on_since()
    }

    pub fn disliked_at(&self) -> Option<DateTime<Utc>> {
        self.dislike.on_since()
    }

    pub fn collected_at(&self) -> Option<DateTime<Utc>> {
        self.collect.on_since()
    }

    pub fn shared_at(&self) -> Option<DateTime<Utc>> {
        self.shares.last_at
    }

    /// Returns on how many days the viewer shared the video to each platform.
    pub fn platforms(&self) -> &BTreeMap<Platform, i64> {
        &self.shares.platforms
    }

    /// Returns what this reaction adds to the viewer's own totals.
    pub fn viewer_totals(&self) -> Totals {
        Totals::from([
            (Counter::Likes, self.like.on.into()),
            (Counter::Dislikes, self.dislike.on.into()),
            (Counter::Collects, self.collect.on.into()),
            (Counter::Shares, self.shares.total),
        ])
    }

    pub fn contribution(&self) -> Contribution {
        let credits = [
            (Counter::LikeCredits, self.like.credits),
            (Counter::CollectCredits, self.collect.credits),
            (Counter::ShareCredits, self.shares.total),
            (Counter::Plays, self.plays),
        ];
        let platforms = self.platforms().iter().map(|(to, days)| (Counter::SharesTo(*to), *days));
        let totals = self.viewer_totals().iter().chain(credits).chain(platforms).collect();
        video_contribution(&self.video_id, self.drama_id.as_ref(), totals)
    }
}

/// A like, a dislike or a collect. The interaction with the latest stamp sets it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Toggle {
    on: bool,
    set_by: Option<Stamp>,
    credits: i64,
    credited: DailyCount,
}

impl Toggle {
    fn set(&mut self, on: bool, stamp: &Stamp) {
        if self.set_by.as_ref() < Some(stamp) {
            self.on = on;
            self.set_by = Some(stamp.clone());
        }
    }

    /// Turns the toggle on. If it was off, the video earns a credit, up to the daily limit.
    fn turn_on(&mut self, stamp: &Stamp, day: Day, daily_limit: u32) {
        let was_on = self.on;
        self.set(true, stamp);
        if self.on && !was_on && self.credited.take(day, daily_limit) {
            self.credits += 1;
        }
    }

    fn merge_guest(&mut self, other: Self) {
        self.credits += other.credits;
        if let Some(stamp) = &other.set_by {
            self.set(other.on, stamp);
        }
    }

    fn on_since(&self) -> Option<DateTime<Utc>> {
        if !self.on {
            return None;
        }
        self.set_by.as_ref().map(|stamp| stamp.at)
    }
}

/// A share counts once a day for the video, and once a day for its platform.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Shares {
    total: i64,
    platforms: BTreeMap<Platform, i64>,
    last_at: Option<DateTime<Utc>>,
    days: BTreeMap<Day, BTreeSet<Platform>>,
}

impl Shares {
    fn count(&mut self, at: DateTime<Utc>, day: Day, platform: Platform) {
        // A day older than all those remembered may have been counted already.
        let is_full = self.days.len() >= REMEMBERED_SHARE_DAYS;
        if is_full && self.days.first_key_value().is_some_and(|(oldest, _)| day < *oldest) {
            return;
        }
        let that_day = self.days.entry(day).or_default();
        self.total += i64::from(that_day.is_empty());
        if that_day.insert(platform) {
            *self.platforms.entry(platform).or_default() += 1;
        }
        self.last_at = self.last_at.max(Some(at));
        self.forget_old_days();
    }

    fn merge_guest(&mut self, other: Self) {
        self.total += other.total;
        self.last_at = self.last_at.max(other.last_at);
        for (platform, days) in other.platforms {
            *self.platforms.entry(platform).or_default() += days;
        }
        for (day, platforms) in other.days {
            self.days.entry(day).or_default().extend(platforms);
        }
        self.forget_old_days();
    }

    fn forget_old_days(&mut self) {
        while self.days.len() > REMEMBERED_SHARE_DAYS {
            self.days.pop_first();
        }
    }
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;
    use proptest::prelude::*;

    use super::*;
    use crate::{
        interactions::interaction::Interaction,
        testing::{noon, seeded, settings, video_id},
    };

    /// Up to 60 actions, about 20 a day.
    fn history() -> impl Strategy<Value = Vec<StampedInteraction>> {
        use Action::*;
        let actions = vec![Like, Unlike, Dislike, Undislike, Collect, Uncollect, Share];
        prop::collection::vec(prop::sample::select(actions), 1..60).prop_map(|actions| {
            let stamp =
                |step: i64| Stamp { at: noon() + TimeDelta::minutes(70 * step), id: "e".into() };
            let events = (0..).zip(actions).map(|(step, action)| StampedInteraction {
                stamp: stamp(step),
                interaction: Interaction::new(action, video_id(1)),
            });
            events.collect()
        })
    }

    fn history_and_a_shuffle()
    -> impl Strategy<Value = (Vec<StampedInteraction>, Vec<StampedInteraction>)> {
        history().prop_flat_map(|all| (Just(all.clone()), Just(all).prop_shuffle()))
    }

    fn after<'a>(events: impl IntoIterator<Item = &'a StampedInteraction>) -> Reaction {
        let mut reaction = Reaction::new(None, video_id(1));
        for event in events {
            reaction.apply(event, &settings());
        }
        reaction
    }

    fn credits(reaction: &Reaction) -> i64 {
        reaction.like.credits + reaction.collect.credits + reaction.shares.total
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn delivering_again_changes_nothing((events, again) in history_and_a_shuffle()) {
            prop_assert_eq!(after(events.iter().chain(&again)), after(&events));
        }

        #[test]
        fn live_counts_do_not_depend_on_the_order_of_delivery(
            (events, shuffled) in history_and_a_shuffle()
        ) {
            let reaction = after(&shuffled);
            prop_assert_eq!(reaction.viewer_totals(), after(&events).viewer_totals());
            prop_assert!(!(reaction.like.on && reaction.dislike.on));
        }

        #[test]
        fn likes_earn_one_credit_for_each_switch_on_up_to_three_a_day(events in history()) {
            let mut switched_on = BTreeMap::<Day, i64>::new();
            let mut is_on = false;
            for StampedInteraction { stamp, interaction } in &events {
                if interaction.action == Action::Like && !is_on {
                    *switched_on.entry(Day::of(stamp.at, settings().time_zone)).or_default() += 1;
                }
                is_on = interaction.action == Action::Like
                    || (is_on && ![Action::Unlike, Action::Dislike].contains(&interaction.action));
            }
            let expected: i64 = switched_on.values().map(|count| *count.min(&3)).sum();
            prop_assert_eq!(after(&events).like.credits, expected);
        }

        #[test]
        fn a_merge_ends_in_the_state_of_one_viewer_and_loses_no_credit(
            (events, shuffled) in history_and_a_shuffle()
        ) {
            let (as_guest, as_member) = shuffled.split_at(shuffled.len() / 2);
            let guest = after(as_guest);
            let mut member = after(as_member);
            let earned = credits(&guest) + credits(&member);
            member.merge_guest(guest);
            prop_assert_eq!(member.is_liked(), after(&events).is_liked());
            prop_assert_eq!(member.is_collected(), after(&events).is_collected());
            prop_assert_eq!(credits(&member), earned);
            prop_assert_eq!(member.anonymized().as_ref().map_or(0, credits), earned);
        }
    }

    #[test]
    fn a_share_from_before_the_remembered_days_is_not_counted_again() {
        let mut shares = Shares::default();
        for at in (0..20).chain(0..20).map(|number| noon() + TimeDelta::days(number)) {
            shares.count(at, Day::of(at, settings().time_zone), Platform::Other);
        }
        assert_eq!((shares.total, shares.platforms[&Platform::Other]), (20, 20));
    }
}
