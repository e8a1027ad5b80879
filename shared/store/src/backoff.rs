use std::time::Duration;

use crate::{Result, StoreError};

const LONGEST_PAUSE_MS: u64 = 320;

/// Paces retries with a random, growing wait.
pub(crate) struct Backoff {
    retries: u32,
    max_retries: u32,
}

impl Backoff {
    /// For what the SDK leaves to us: conflicts, and the unprocessed part of a batch. All the
    /// waits together take under 0.7 seconds.
    pub(crate) fn brief() -> Self {
        Self { retries: 0, max_retries: 6 }
    }

    pub(crate) fn none() -> Self {
        Self { retries: 0, max_retries: 0 }
    }

    /// Starts the count again. A batch that made progress is worth sending for as long as it does.
    pub(crate) fn reset(&mut self) {
        self.retries = 0;
    }

    pub async fn wait(&mut self) -> Result<()> {
        if self.retries == self.max_retries {
            return Err(StoreError::Contended);
        }
        let pause_ms = rand::random_range(1..=LONGEST_PAUSE_MS.min(10 << self.retries));
        self.retries += 1;
        tokio::time::sleep(Duration::from_millis(pause_ms)).await;
        Ok(())
    }
}

/// Loads, decides and saves again for as long as `attempt` finds that someone else wrote first,
/// which it says with `None`.
pub async fn until_saved<T, E: From<StoreError>, Attempt>(
    attempt: impl Fn() -> Attempt,
) -> std::result::Result<T, E>
where
    Attempt: Future<Output = std::result::Result<Option<T>, E>>,
{
    // All the waits together take under 4 seconds.
    within_retries(16, attempt).await
}

pub async fn within_retries<T, E: From<StoreError>, Attempt>(
    max_retries: u32,
    attempt: impl Fn() -> Attempt,
) -> std::result::Result<T, E>
where
    Attempt: Future<Output = std::result::Result<Option<T>, E>>,
{
    let mut backoff = Backoff { retries: 0, max_retries };
    loop {
        if let Some(outcome) = attempt().await? {
            return Ok(outcome);
        }
        backoff.wait().await?;
    }
}
