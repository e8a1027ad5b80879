//! Limits how many events of one viewer or one IP address count for trending in a minute.

use chrono::{DateTime, TimeDelta, Utc};
use matinee_base::handles;
use matinee_domain::Fingerprint;

use super::boards::LONG_TIMEOUT;
use crate::{
    Result,
    redis::{Redis, scripts},
};

/// A minute's count is kept long enough for a message to be delivered again.
const MINUTE_TTL: TimeDelta = TimeDelta::minutes(10);

scripts! {
    ADMIT = "admit.lua";
}

handles! {
    pub struct TrendingEventLimiter {
        redis: Redis,
    }
}

pub struct AdmittedEvents {
    pub count: usize,
    /// Whether this is the first request of the minute to pass the limit.
    pub is_first_excess: bool,
}

impl TrendingEventLimiter {
    /// Returns how many of a request's events fit in the minute of `at`. The same request always
    /// gets the same answer.
    pub async fn admit(
        &self,
        sender: &str,
        limit: u32,
        at: DateTime<Utc>,
        request: &str,
        events: usize,
    ) -> Result<AdmittedEvents> {
        let mut admit = ADMIT.key(format!(
            "{{rate:{:x}}}:v1:{}",
            Fingerprint::of(sender).0,
            at.timestamp().div_euclid(60)
        ));
        admit.arg(request).arg(events).arg(limit).arg(MINUTE_TTL.num_milliseconds());
        let (count, is_first_excess) = self.redis.script(LONG_TIMEOUT, &admit).await?;
        Ok(AdmittedEvents { count, is_first_excess })
    }
}
