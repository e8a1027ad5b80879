//! A scan of a table that can stop after any page, and continue in a later invocation.

use serde::{Deserialize, Serialize};

use super::document::{Document, value_of};
use crate::{
    Result,
    dynamo::{Key, Scan, Table},
};

const PAGE_LEN: i32 = 2_000;

/// How far a scan has got. The caller stores it once it has dealt with a page.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ScanPosition {
    /// The partition and sort key of the last item that was scanned.
    after: Option<(String, String)>,
    is_done: bool,
}

impl ScanPosition {
    pub(crate) fn is_done(&self) -> bool {
        self.is_done
    }

    /// Scans one more page of the table, and returns the documents of type `D` that are in it.
    pub(crate) async fn next_page<D: Document>(
        &mut self,
        table: &Table<D::Table, Scan>,
    ) -> Result<Vec<D>> {
        let after = self.after.clone().map(|(partition, sort)| Key::new(partition, sort));
        let (items, next) = table.scan_page(&[D::KIND], after, PAGE_LEN).await?;
        self.is_done = next.is_none();
        self.after = next.map(|key| (key.partition, key.sort));
        items.into_iter().map(value_of).collect()
    }
}
