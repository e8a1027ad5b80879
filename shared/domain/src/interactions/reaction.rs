//! One viewer's standing with one video, and how an interaction changes it.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{
    Day, DramaId, RecentFingerprints, UserId, VideoId,
    common::day::DailyCount,
    interactions::{
        counts::video_contribution,
        interaction::{Action, Platform, Stamp, StampedInteraction},
        recent_reactions::ReactionFlags,
        totals::{Contribution, Counter, Totals},
    },
    settings::Settings,
};

const REMEMBERED_EVENT_IDS: usize = 256;
/// More than the 14 days for which SQS can keep a message.
const REMEMBERED_SHARE_DAYS: usize = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reaction {
    /// `None` once the viewer has deleted their account.
    pub viewer_id: Option<UserId>,
    pub video_id: VideoId,
    /// The drama that it also counts for.
    pub drama_id: Option<DramaId>,
    like: Switch,
    dislike: Switch,
    collect: Switch,
    shares: Shares,
    plays: i64,
    played: DailyCount,
    event_ids: RecentFingerprints<REMEMBERED_EVENT_IDS>,
}

impl Reaction {
    pub fn new(viewer_id: Option<UserId>, video_id: VideoId) -> Self {
        let (drama_id, like, dislike, collect, shares, plays, played, event_ids) =
            Default::default();
        Self {
            viewer_id,
            video_id,
            drama_id,
            like,
            dislike,
            collect,
            shares,
            plays,
            played,
            event_ids,
        }
    }

    /// Whether the action is one that a reaction records. Only an episode's views are counted.
    pub fn records(action: Action, is_episode: bool) -> bool {
        match action {
            Action::View => is_episode,
            Action::Watch | Action::NotInterested => false,
            _ => true,
        }
    }

    /// Applying the same interaction again, or an older one, changes no count.
    pub fn apply(
        &mut self,
        StampedInteraction { stamp, interaction }: &StampedInteraction,
        settings: &Settings,
    ) {
        let action = interaction.action;
        // A view counts once a day whatever its id, and must not push out the ids that matter.
        if Self::records(action, false) && !interaction.is_new_to(&mut self.event_ids) {
            return;
        }
        let day = Day::of(stamp.at, settings.time_zone);
        let limit = settings.interactions.daily_credit_limit;
        match action {
            Action::Like => {
                self.like.earn(stamp, day, limit);
                self.dislike.set(false, stamp);
            }
            Action::Dislike => {
                self.dislike.set(true, stamp);
                self.like.set(false, stamp);
            }
            Action::Collect => self.collect.earn(stamp, day, limit),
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

    /// Takes over a guest's reaction to the same video. The later action of each kind stands, and
    /// the video keeps all its credits.
    pub fn absorb(&mut self, guest: Self) {
        self.like.absorb(guest.like);
        self.dislike.absorb(guest.dislike);
        self.collect.absorb(guest.collect);
        self.shares.absorb(guest.shares);
        self.plays += guest.plays;
        self.drama_id = self.drama_id.take().or(guest.drama_id);
        self.event_ids.absorb(&guest.event_ids);
    }

    /// What stays when the viewer deletes their account: the counts that never fall, and no trace
    /// of whose they were or when.
    pub fn anonymized(&self) -> Option<Self> {
        let mut anonymized = Self::new(None, self.video_id.clone());
        (anonymized.like.credits, anonymized.collect.credits) =
            (self.like.credits, self.collect.credits);
        (anonymized.shares.total, anonymized.plays) = (self.shares.total, self.plays);
        anonymized.shares.platforms = self.shares.platforms.clone();
        let is_needed = anonymized != Self::new(None, self.video_id.clone());
        anonymized.drama_id = self.drama_id.clone();
        is_needed.then_some(anonymized)
    }

    pub fn flags(&self) -> ReactionFlags {
        ReactionFlags { liked: self.like.on, collected: self.collect.on }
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

    /// On how many days the viewer shared the video to each platform.
    pub fn platforms(&self) -> &BTreeMap<Platform, i64> {
        &self.shares.platforms
    }

    /// What this adds to the viewer's own totals.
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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Switch {
    on: bool,
    set_by: Option<Stamp>,
    credits: i64,
    credited: DailyCount,
}

impl Switch {
    fn set(&mut self, on: bool, stamp: &Stamp) {
        if self.set_by.as_ref() < Some(stamp) {
            (self.on, self.set_by) = (on, Some(stamp.clone()));
        }
    }

    /// Switches it on, for a credit if it was off.
    fn earn(&mut self, stamp: &Stamp, day: Day, daily_limit: u32) {
        let was_on = self.on;
        self.set(true, stamp);
        if self.on && !was_on && self.credited.take(day, daily_limit) {
            self.credits += 1;
        }
    }

    fn absorb(&mut self, other: Self) {
        self.credits += other.credits;
        if let Some(stamp) = &other.set_by {
            self.set(other.on, stamp);
        }
    }

    fn on_since(&self) -> Option<DateTime<Utc>> {
        self.set_by.as_ref().filter(|_| self.on).map(|stamp| stamp.at)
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

    fn absorb(&mut self, other: Self) {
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
        events.into_iter().for_each(|event| reaction.apply(event, &settings()));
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
            let (guest, mut member) = (after(as_guest), after(as_member));
            let earned = credits(&guest) + credits(&member);
            member.absorb(guest);
            prop_assert_eq!(member.flags(), after(&events).flags());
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
