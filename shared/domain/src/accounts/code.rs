//! The sign-in code of one phone, and how often it may be sent.

use chrono::{DateTime, TimeDelta, Utc};
use chrono_tz::Tz;
use serde::{Deserialize, Serialize};

use crate::{
    Day,
    common::unicode::is_invisible,
    rate::{Rate, RateExceeded, RatePeriod},
    with_ascii_digits,
};

const CODE_TTL: TimeDelta = TimeDelta::minutes(5);
/// A code is held for as long as the request that gave it can run.
const HOLD: TimeDelta = TimeDelta::seconds(10);
const MAX_WRONG_TRIES: u32 = 5;
const LIMIT_NAME: &str = "codes for one phone";
/// These are Aliyun's own limits. The minute and the hour are sliding windows, because Aliyun's may
/// be.
const RATES: [Rate; 3] =
    [Rate::per_day(10, LIMIT_NAME), Rate::per_hour(5, LIMIT_NAME), Rate::per_minute(1, LIMIT_NAME)];

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PhoneCode {
    /// When the latest codes were sent, the oldest first.
    sent_at: Vec<DateTime<Utc>>,
    /// The code is not hashed, because a million tries would reverse the hash.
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
pub enum PhoneCodeError {
    #[error("The code is wrong.")]
    Wrong,
    #[error("The code has expired, was used, or was mistyped five times. Ask for a new one.")]
    Void,
    #[error("Another request is using the code.")]
    Held,
}

impl PhoneCode {
    pub fn check_send_limits(&self, now: DateTime<Utc>, zone: Tz) -> Result<(), RateExceeded> {
        let exceeded = RATES.into_iter().filter_map(|rate| self.exceeded(rate, now, zone));
        match exceeded.max_by_key(|exceeded| exceeded.wait) {
            Some(longest) => Err(longest),
            None => Ok(()),
        }
    }

    fn exceeded(&self, rate: Rate, now: DateTime<Utc>, zone: Tz) -> Option<RateExceeded> {
        let oldest_counted = *self.sent_at.iter().nth_back(rate.limit as usize - 1)?;
        let allowed_at = match rate.period {
            RatePeriod::Minute => oldest_counted + TimeDelta::minutes(1),
            RatePeriod::Hour => oldest_counted + TimeDelta::hours(1),
            RatePeriod::Day => Day::of(oldest_counted, zone).end(zone),
        };
        if now >= allowed_at {
            return None;
        }
        Some(RateExceeded { rate, wait: allowed_at - now })
    }

    /// Replaces any earlier code. Returns when the new one expires.
    pub fn issue(&mut self, digits: &str, now: DateTime<Utc>) -> DateTime<Utc> {
        self.sent_at.push(now);
        self.sent_at.drain(..self.sent_at.len().saturating_sub(RATES[0].limit as usize));
        self.digits = Some(digits.to_owned());
        self.wrong_tries = 0;
        self.first_used_at = None;
        self.held_until = None;
        now + CODE_TTL
    }

    /// Checks a typed code. Do not reveal the outcome until this change is stored, or parallel
    /// tries would go uncounted. A right code is held until its request calls [`Self::use_up`] or
    /// [`Self::release`].
    pub fn try_code(&mut self, typed: &str, now: DateTime<Utc>) -> Result<(), PhoneCodeError> {
        let is_fresh = self.sent_at.last().is_some_and(|sent_at| now < *sent_at + CODE_TTL);
        if !is_fresh || self.digits.is_none() || self.wrong_tries >= MAX_WRONG_TRIES {
            return Err(PhoneCodeError::Void);
        }
        if self.held_until.is_some_and(|until| now < until) {
            return Err(PhoneCodeError::Held);
        }
        // A code that is pasted from a message may bring spaces and marks of direction with it.
        let typed = with_ascii_digits(&typed.replace(is_invisible, ""));
        if self.digits.as_deref() == Some(typed.as_str()) {
            self.first_used_at.get_or_insert(now);
            self.held_until = Some(now + HOLD);
            return Ok(());
        }
        self.wrong_tries += 1;
        Err(PhoneCodeError::Wrong)
    }

    pub fn first_used_at(&self) -> Option<DateTime<Utc>> {
        self.first_used_at
    }

    /// Ends the code for good. A newer code, which nobody has used, is left alone.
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
            let mut code = PhoneCode::default();
            let mut now = noon();
            let mut sent = Vec::new();
            for pause in pauses {
                now += TimeDelta::seconds(pause);
                if let Err(RateExceeded { wait, .. }) = code.check_send_limits(now, Shanghai) {
                    prop_assert!(code.check_send_limits(now + wait, Shanghai).is_ok());
                    prop_assert!(code.check_send_limits(now + wait - TimeDelta::seconds(1), Shanghai).is_err());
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
