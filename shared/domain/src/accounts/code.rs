//! The sign-in code of one phone, and how often it may be sent.

use chrono::{DateTime, TimeDelta, Utc};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};

use crate::{
    Day,
    common::unicode::is_invisible,
    rate::{Period, Rate, RateExceeded},
    with_ascii_digits,
};

const LIFE: TimeDelta = TimeDelta::minutes(5);
/// The longest that a request which holds a code can run.
const HOLD: TimeDelta = TimeDelta::seconds(10);
const MAX_WRONG_TRIES: u32 = 5;
const WHAT: &str = "codes for one phone";
/// Aliyun's own limits. The minute and the hour slide, as theirs may.
const RATES: [Rate; 3] =
    [Rate::per_day(10, WHAT), Rate::per_hour(5, WHAT), Rate::per_minute(1, WHAT)];

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PhoneCode {
    /// Oldest first.
    sent_at: Vec<DateTime<Utc>>,
    /// Not hashed, since a million tries would undo that.
    digits: Option<String>,
    wrong_tries: u32,
    /// When a request first gave the right digits. It is cleared once the code is used up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    first_used_at: Option<DateTime<Utc>>,
    /// Until then, a request that gave the right digits may still be running.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    held_until: Option<DateTime<Utc>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CodeRefusal {
    #[error("The code is wrong.")]
    Wrong,
    #[error("The code has expired, was used, or was mistyped five times. Ask for a new one.")]
    Void,
    #[error("Another request is using the code.")]
    Held,
}

impl PhoneCode {
    pub fn may_send(&self, now: DateTime<Utc>, zone: Tz) -> Result<(), RateExceeded> {
        let exceeded = RATES.into_iter().filter_map(|rate| {
            let last_that_fits = *self.sent_at.iter().nth_back(rate.limit as usize - 1)?;
            let free_at = match rate.period {
                Period::Minute => last_that_fits + TimeDelta::minutes(1),
                Period::Hour => last_that_fits + TimeDelta::hours(1),
                Period::Day => Day::of(last_that_fits, zone).end(zone),
            };
            (now < free_at).then(|| RateExceeded { rate, wait: free_at - now })
        });
        exceeded.max_by_key(|exceeded| exceeded.wait).map_or(Ok(()), Err)
    }

    /// Replaces any earlier code. Returns when the new one expires.
    pub fn issue(&mut self, digits: &str, now: DateTime<Utc>) -> DateTime<Utc> {
        self.sent_at.push(now);
        self.sent_at.drain(..self.sent_at.len().saturating_sub(RATES[0].limit as usize));
        (self.digits, self.wrong_tries) = (Some(digits.to_owned()), 0);
        self.first_used_at = None;
        self.held_until = None;
        now + LIFE
    }

    /// The outcome must not be told until this change is stored, or parallel tries would be free.
    /// A right code is held, until its request calls [`Self::use_up`] or [`Self::release`].
    pub fn try_code(&mut self, typed: &str, now: DateTime<Utc>) -> Result<(), CodeRefusal> {
        let is_fresh = self.sent_at.last().is_some_and(|sent_at| now < *sent_at + LIFE);
        if !is_fresh || self.digits.is_none() || self.wrong_tries >= MAX_WRONG_TRIES {
            return Err(CodeRefusal::Void);
        }
        if self.held_until.is_some_and(|until| now < until) {
            return Err(CodeRefusal::Held);
        }
        // A code that is pasted from a message may bring spaces and marks of direction with it.
        let typed = with_ascii_digits(&typed.replace(is_invisible, ""));
        if self.digits.as_deref() == Some(typed.as_str()) {
            self.first_used_at.get_or_insert(now);
            self.held_until = Some(now + HOLD);
            return Ok(());
        }
        self.wrong_tries += 1;
        Err(CodeRefusal::Wrong)
    }

    pub fn first_used_at(&self) -> Option<DateTime<Utc>> {
        self.first_used_at
    }

    /// A newer code, which nobody has used, is left alone.
    pub fn use_up(&mut self) {
        if self.first_used_at.take().is_some() {
            self.digits = None;
            self.held_until = None;
        }
    }

    /// Lets the code be sent again at once, after a request that failed.
    pub fn release(&mut self) {
        self.held_until = None;
    }
}

#[cfg(test)]
mod tests {
    use chrono_tz::Asia::Shanghai;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{noon, seeded};

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn no_pattern_of_requests_passes_a_limit_and_the_stated_wait_is_exact(
            pauses in prop::collection::vec(prop_oneof![0..90_i64, 0..3_000_i64], 1..120)
        ) {
            let (mut code, mut now, mut sent) = (PhoneCode::default(), noon(), Vec::new());
            for pause in pauses {
                now += TimeDelta::seconds(pause);
                if let Err(RateExceeded { wait, .. }) = code.may_send(now, Shanghai) {
                    prop_assert!(code.may_send(now + wait, Shanghai).is_ok());
                    prop_assert!(code.may_send(now + wait - TimeDelta::seconds(1), Shanghai).is_err());
                    continue;
                }
                code.issue("123456", now);
                sent.push(now);
                let within = |length| sent.iter().filter(|at| now - **at < length).count();
                let today = sent.iter().filter(|at| Day::of(**at, Shanghai) == Day::of(now, Shanghai));
                prop_assert!(within(TimeDelta::minutes(1)) == 1 && within(TimeDelta::hours(1)) <= 5);
                prop_assert!(today.count() <= 10);
            }
        }
    }
}
