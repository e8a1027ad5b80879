//! What an invocation counts as it runs. No task outlives its invocation, so the task holds the counts.

use std::{cell::RefCell, collections::BTreeMap, fmt};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Metric {
    /// How long a request took, in milliseconds.
    Latency,
    /// Replies of 500 and above, messages that failed, and jobs that failed.
    Errors,
    /// Pages of the feed that did not come from its queue.
    Fallbacks,
    /// Runs of `queue-build` that found part of the queue gone, or left no queue to serve.
    FeedQueueLost,
    /// Reads that a process answered from its own memory, and reads that it could not.
    CacheHits,
    CacheMisses,
    /// How many seconds the oldest message of a batch had waited.
    QueueAge,
    HeldTransfers,
    /// A payment event that could not be understood, a flagged payment, or a difference from Stripe's books.
    PaymentsNeedAttention,
    /// Requests for a sign-in code that were made when at least half of `sms.perDay` was used.
    SmsPastHalfOfDailyLimit,
    FeedPages,
    Plays,
    Interactions,
    SignIns,
    Unlocks,
    Payments,
    Refunds,
}

pub type MetricValues = BTreeMap<Metric, u64>;

tokio::task_local! {
    static MEASURES: RefCell<MetricValues>;
}

impl Metric {
    /// Adds to the invocation's count. Outside [`measured`], this does nothing.
    pub fn add(self, amount: u64) {
        let _ =
            MEASURES.try_with(|measures| *measures.borrow_mut().entry(self).or_default() += amount);
    }

    pub fn count(self) {
        self.add(1);
    }

    pub fn unit(self) -> &'static str {
        match self {
            Self::Latency => "Milliseconds",
            Self::QueueAge => "Seconds",
            _ => "Count",
        }
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

/// Runs `work`, and returns its result with all that it counted.
pub async fn measured<T>(work: impl Future<Output = T>) -> (T, MetricValues) {
    MEASURES.scope(RefCell::default(), async { (work.await, MEASURES.with(RefCell::take)) }).await
}
