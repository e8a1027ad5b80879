//! The request that every import shares, and the paging that every export shares.

use std::collections::BTreeMap;

use axum::Json;
use futures::{StreamExt, TryStreamExt, stream};
use matinee_domain::{
    Fields, Invalid,
    operations::import::{ImportResults, MAX_ROWS, RowResult},
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Limit, Pager, Paging, Problem, Reply};

const PARALLEL_GROUPS: usize = 8;
const ITEMS_PER_EXPORT_PAGE: usize = 1_000;

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Import<Row> {
    pub rows: Vec<Row>,
    /// If true, the import reports what would happen and writes nothing.
    #[serde(default)]
    pub dry_run: bool,
}

impl Import<Fields> {
    pub fn check_len(&self, max_rows: usize) -> Result<(), Invalid> {
        let mut invalid = Invalid::default();
        invalid.check_count("rows", &self.rows, max_rows);
        invalid.or(())
    }

    /// Parses each row with `read`, and passes the rows that share a key to one call of `apply`,
    /// because their writes would conflict. `apply` returns one result for each row, in order.
    pub async fn by_group<Key: Ord + Clone, Row, Applied>(
        self,
        read: impl Fn(Fields) -> Result<(Key, Row), Invalid>,
        apply: impl Fn(Key, Vec<Row>) -> Applied,
    ) -> Reply<ImportResults>
    where
        Applied: Future<Output = Result<Vec<RowResult>, Problem>>,
    {
        self.check_len(MAX_ROWS)?;
        self.by_group_within(PARALLEL_GROUPS, read, apply).await
    }

    /// Works like [`Self::by_group`], for a caller that has checked the number of rows itself.
    pub async fn by_group_within<Key: Ord + Clone, Row, Applied>(
        self,
        parallel_groups: usize,
        read: impl Fn(Fields) -> Result<(Key, Row), Invalid>,
        apply: impl Fn(Key, Vec<Row>) -> Applied,
    ) -> Reply<ImportResults>
    where
        Applied: Future<Output = Result<Vec<RowResult>, Problem>>,
    {
        let mut results: BTreeMap<usize, RowResult> = BTreeMap::new();
        let mut groups: BTreeMap<Key, Vec<(usize, Row)>> = BTreeMap::new();
        for (index, fields) in self.rows.into_iter().enumerate() {
            match read(fields) {
                Ok((key, row)) => groups.entry(key).or_default().push((index, row)),
                Err(invalid) => {
                    results.insert(index, invalid.into());
                }
            }
        }

        let mut applied_indexes = Vec::new();
        let mut work = Vec::new();
        for (key, group) in groups {
            let (indexes, rows): (Vec<usize>, Vec<Row>) = group.into_iter().unzip();
            applied_indexes.extend(indexes);
            work.push(apply(key, rows));
        }
        let applied = stream::iter(work).buffered(parallel_groups).try_concat().await?;
        results.extend(std::iter::zip(applied_indexes, applied));
        Ok(Json(ImportResults { results: results.into_values().collect() }))
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ExportPaging {
    /// The `nextCursor` of the page before. Rows come in no order, and a page may be empty.
    pub cursor: Option<String>,
}

impl ExportPaging {
    pub fn of(self, kind: &str) -> Result<Pager, Invalid> {
        let mut pager = Paging { limit: Limit::default(), cursor: self.cursor }
            .of(format!("exports/{kind}"))?;
        pager.page_request.limit = ITEMS_PER_EXPORT_PAGE;
        Ok(pager)
    }
}
