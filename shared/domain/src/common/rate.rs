//! Limits on how often something may be done.

use std::fmt;

use chrono::{DateTime, DurationRound, TimeDelta, Utc};
use chrono_tz::Tz;

use crate::Day;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RatePeriod {
    Minute,
    Hour,
    Day,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rate {
    /// What is counted, in words that complete "The limit on ...". The text is also part of a
    /// stored key, so changing it resets the counts.
    pub what: &'static str,
    pub limit: u32,
    pub period: RatePeriod,
}

impl Rate {
    pub const fn per_minute(limit: u32, what: &'static str) -> Self {
        Self { what, limit, period: RatePeriod::Minute }
    }

    pub const fn per_hour(limit: u32, what: &'static str) -> Self {
        Self { what, limit, period: RatePeriod::Hour }
    }

    pub const fn per_day(limit: u32, what: &'static str) -> Self {
        Self { what, limit, period: RatePeriod::Day }
    }

    /// Returns the end of the current minute, hour or calendar day.
    pub fn window_end(self, now: DateTime<Utc>, zone: Tz) -> DateTime<Utc> {
        let next = |length| now.duration_trunc(length).unwrap_or(now) + length;
        match self.period {
            RatePeriod::Minute => next(TimeDelta::minutes(1)),
            RatePeriod::Hour => next(TimeDelta::hours(1)),
            RatePeriod::Day => Day::of(now, zone).end(zone),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RateExceeded {
    pub rate: Rate,
    pub wait: TimeDelta,
}

impl fmt::Display for RateExceeded {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Rate { what, limit, period } = self.rate;
        let period = match period {
            RatePeriod::Minute => "a minute",
            RatePeriod::Hour => "an hour",
            RatePeriod::Day => "a day",
        };
        write!(formatter, "The limit on {what} is {limit} {period}.")
    }
}
