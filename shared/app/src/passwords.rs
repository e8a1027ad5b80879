//! Hashes and checks the passwords of viewers and staff, using Argon2id at its default cost.
//!
//! Wrong tries are limited in two ways. A tight limit applies to one account from one IP address,
//! so a stranger can lock out only themselves. A wider limit applies to the account from all
//! addresses that its owner has not used. When that runs out, each new address still gets one try,
//! which is enough for someone who knows the password.

use argon2::{Argon2, PasswordHasher, PasswordVerifier, password_hash::phc::PasswordHash};
use matinee_base::{Clock, handles};
use matinee_domain::{accounts::PasswordThrottleState, rate::Rate};
use matinee_store::{
    Result, StoreError,
    limiter::{RateLimitError, RateLimitKey, RateLimiter},
};
use tokio::task::spawn_blocking;

const BY_SOURCE: Rate = Rate::per_hour(100, "wrong passwords from one address");
const BY_NAME_AND_SOURCE: Rate =
    Rate::per_hour(10, "wrong passwords for one account from one address");
const BY_NAME: Rate = Rate::per_hour(50, "wrong passwords for one account from new addresses");
/// Once `BY_NAME` is used up, these two apply in its place.
const ONE_TRY_UNDER_ATTACK: Rate =
    Rate::per_hour(1, "wrong passwords from a new address for an account under attack");
const BY_NAME_UNDER_ATTACK: Rate =
    Rate::per_hour(200, "wrong passwords for an account under attack");

pub async fn hash(password: &str) -> Result<String> {
    let password = password.to_owned();
    let hashed = spawn_blocking(move || Argon2::default().hash_password(password.as_bytes()));
    Ok(hashed.await.map_err(malformed)?.map_err(malformed)?.to_string())
}

fn malformed(error: impl ToString) -> StoreError {
    StoreError::Malformed(error.to_string())
}

pub struct PasswordAttempt<'a> {
    /// The account that is being tried, whether or not it exists.
    pub name: &'a str,
    /// The IP address that the try comes from.
    pub source: &'a str,
    pub password: &'a str,
    pub guard: &'a PasswordThrottleState,
}

handles! {
    pub struct PasswordChecker {
        clock: Clock,
        limiter: RateLimiter,
    }
}

impl PasswordChecker {
    /// Returns whether the password is right. The try is counted before the check and given back if
    /// it succeeds, so that parallel guesses cannot get past the limits.
    pub async fn check(
        &self,
        attempt: PasswordAttempt<'_>,
        stored_hash: Option<&str>,
    ) -> Result<bool, RateLimitError> {
        let now = self.clock.now();
        let name = format!("{} {}", attempt.name, attempt.guard.resets);
        let name_and_source = format!("{name} {}", attempt.source);
        let by_name = RateLimitKey::new(&name, now);
        let by_name_and_source = RateLimitKey::new(&name_and_source, now);

        // The narrowest limit comes first, so that a refused try does not use up a wider one.
        let by_source = RateLimitKey::new(attempt.source, now);
        let mut limits = vec![(by_name_and_source, BY_NAME_AND_SOURCE), (by_source, BY_SOURCE)];
        if !attempt.guard.knows_ip(attempt.source) {
            if self.limiter.uses_counted(by_name, BY_NAME).await? < i64::from(BY_NAME.limit) {
                limits.push((by_name, BY_NAME));
            } else {
                limits.push((by_name_and_source, ONE_TRY_UNDER_ATTACK));
                limits.push((by_name, BY_NAME_UNDER_ATTACK));
            }
        }
        for (limit_key, rate) in limits.clone() {
            self.limiter.count_use(limit_key, &[rate]).await?;
        }
        let is_right = match stored_hash {
            Some(stored_hash) => verify(attempt.password, stored_hash).await?,
            None => {
                // This takes as long as a wrong password, so timing does not reveal who has an account.
                hash(attempt.password).await?;
                false
            }
        };
        if is_right {
            for (limit_key, rate) in limits {
                self.limiter.take_back_use(limit_key, rate).await?;
            }
        }
        Ok(is_right)
    }
}

async fn verify(password: &str, stored_hash: &str) -> Result<bool> {
    let password = password.to_owned();
    let stored = PasswordHash::new(stored_hash).map_err(malformed)?;
    let verified =
        spawn_blocking(move || Argon2::default().verify_password(password.as_bytes(), &stored));
    Ok(verified.await.map_err(malformed)?.is_ok())
}
