//! What each member of staff, or key, has granted in a day.

use chrono::TimeDelta;
use matinee_domain::{Day, wallet::DailyGrants};

use crate::{Documents, documents::Document, dynamo::Key, schema::LedgerTable};

pub type GrantRecords<A> = Documents<DailyGrants, A>;

impl Document for DailyGrants {
    type Table = LedgerTable;
    type Id<'a> = (&'a str, Day);
    const KIND: &'static str = "dailyGrants";
    const KEPT_FOR: Option<TimeDelta> = Some(TimeDelta::days(3));

    fn key((actor, day): Self::Id<'_>) -> Key {
        Key::new(format!("GRANTS#{actor}"), day.to_string())
    }
}
