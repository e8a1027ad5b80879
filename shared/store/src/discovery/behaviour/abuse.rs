//! The log of viewers and IP addresses that passed trending's limits.

use chrono::TimeDelta;
use matinee_domain::{Fingerprint, discovery::trending::AbuseLogEntry};

use crate::{
    Documents, Draft, PageRequest, Paged, Readable, Result,
    documents::{Document, SortOrder, sortable_time},
    dynamo::Key,
    schema::BehaviourTable,
};

pub type AbuseRecords<A> = Documents<AbuseLogEntry, A>;

fn abuses() -> Key {
    Key::new("ABUSE", "AT#")
}

impl Document for AbuseLogEntry {
    type Table = BehaviourTable;
    type Id<'a> = &'a Self;
    const KIND: &'static str = "abuse";
    const KEPT_FOR: Option<TimeDelta> = Some(TimeDelta::days(30));

    fn key(Self { at, user_id, address, .. }: &Self) -> Key {
        abuses().with_suffix(format!(
            "{}#{:x}",
            sortable_time(*at),
            Fingerprint::of(&format!("{user_id:?} {address:?}")).0
        ))
    }
}

impl<A: Readable> AbuseRecords<A> {
    /// Returns a page of the log, the newest first.
    pub async fn page(&self, page_request: &PageRequest) -> Result<Paged<AbuseLogEntry>> {
        Ok(self
            .range(abuses(), SortOrder::Descending, page_request)
            .await?
            .filter_map(Draft::into_value))
    }
}
