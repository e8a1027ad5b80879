//! The log of deleted accounts. It is in the bucket, so that restoring the tables cannot undo it.
//!
//! | File | Holds |
//! |---|---|
//! | `accounts/<user>` | The day of the deletion, in UTC. It is written once |
//! | `days/<day>/<user>` | Nothing. These list the deletions in order |
//! | `guests/<user>/<guest>` | Nothing. The guest was merged into the user, and is erased with them |

use std::time::Duration;

use chrono::NaiveDate;
use matinee_base::handles;
use matinee_domain::UserId;

use crate::{
    PageRequest, Paged, Readable, Result, StoreError, Write,
    files::{Files, folder::Erasures},
};

const TIMEOUT: Duration = Duration::from_secs(3);

handles! {
    pub struct ErasureLog<A> {
        files: Files<Erasures, A>,
    }
}

pub struct Erasure {
    pub user_id: UserId,
    pub day: NaiveDate,
}

impl<A: Readable> ErasureLog<A> {
    /// Returns the day on which the account was deleted, if it was.
    pub async fn deletion_day_of(&self, user: &UserId) -> Result<Option<NaiveDate>> {
        let name = format!("accounts/{user}");
        let Some(content) = self.files.read(&name, TIMEOUT).await? else { return Ok(None) };
        let day = String::from_utf8_lossy(&content).parse().map_err(|_| malformed(&name))?;
        Ok(Some(day))
    }

    /// Returns the erasures of `since` and later days, the oldest first.
    pub async fn page(
        &self,
        since: Option<NaiveDate>,
        page_request: &PageRequest,
    ) -> Result<Paged<Erasure>> {
        let after = page_request.after.clone().or(since.map(|day| format!("days/{day}")));
        let names = self.files.names_after("days", after.as_deref(), page_request.limit).await?;
        let next = if names.len() == page_request.limit { names.last().cloned() } else { None };
        let mut entries = Vec::new();
        for name in names {
            let erasure = parse_entry(&name).ok_or_else(|| malformed(&name))?;
            entries.push((name, erasure));
        }
        Ok(Paged { entries, next })
    }
}

impl ErasureLog<Write> {
    /// Logs the user, and the guests who were merged into them.
    pub async fn record_deletion(&self, user: &UserId, today: NaiveDate) -> Result<()> {
        self.add(user, today).await?;
        for name in self.files.names_in(&format!("guests/{user}")).await? {
            let guest = user_of(&name).ok_or_else(|| malformed(&name))?;
            self.add(&guest, today).await?;
        }
        Ok(())
    }

    pub async fn record_merge(
        &self,
        guest: &UserId,
        merged_into: &UserId,
        today: NaiveDate,
    ) -> Result<()> {
        // In this order, the account's deletion either finds the guest or is seen here.
        self.files.write(&format!("guests/{merged_into}/{guest}"), Vec::new(), TIMEOUT).await?;
        if self.deletion_day_of(merged_into).await?.is_some() {
            self.add(guest, today).await?;
        }
        Ok(())
    }

    /// An account that is logged again, as after a replay, keeps its first day.
    async fn add(&self, user: &UserId, today: NaiveDate) -> Result<()> {
        let day = match self.deletion_day_of(user).await? {
            Some(day) => day,
            None => {
                let content = today.to_string().into_bytes();
                self.files.write(&format!("accounts/{user}"), content, TIMEOUT).await?;
                today
            }
        };
        self.files.write(&format!("days/{day}/{user}"), Vec::new(), TIMEOUT).await
    }
}

fn parse_entry(name: &str) -> Option<Erasure> {
    let day = name.split('/').nth(1)?.parse().ok()?;
    Some(Erasure { user_id: user_of(name)?, day })
}

fn user_of(name: &str) -> Option<UserId> {
    name.rsplit('/').next()?.parse().ok()
}

fn malformed(name: &str) -> StoreError {
    StoreError::Malformed(format!("the erasure log's file {name} cannot be read"))
}
