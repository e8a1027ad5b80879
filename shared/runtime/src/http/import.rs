//! The shape that every import and every export shares.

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
    /// Reports what would happen, and writes nothing.
    #[serde(default)]
    pub dry_run: bool,
}

impl Import<Fields> {
    pub fn check_len(&self, max_rows: usize) -> Result<(), Invalid> {
        let mut invalid = Invalid::default();
        invalid.check_count("rows", &self.rows, max_rows);
        invalid.or(())
    }

    /// Each row, as `read` makes it, goes to `apply` together with the others that have its key:
    /// they would only get in each other's way. `apply` gives a result for each, in order.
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

    /// For rows whose number the caller has checked.
    pub async fn by_group_within<Key: Ord + Clone, Row, Applied>(
        self,
        parallel_groups: usize,
        read: impl Fn(Fields) -> Result<(Key, Row), Invalid>,
        apply: impl Fn(Key, Vec<Row>) -> Applied,
    ) -> Reply<ImportResults>
    where
        Applied: Future<Output = Result<Vec<RowResult>, Problem>>,
    {
        let (mut results, mut groups) = (BTreeMap::new(), BTreeMap::<_, (Vec<_>, Vec<_>)>::new());
        for (place, fields) in self.rows.into_iter().enumerate() {
            match read(fields) {
                Ok((key, row)) => groups.entry(key).or_default().extend([(place, row)]),
                Err(invalid) => drop(results.insert(place, invalid.into())),
            }
        }
        let (places, work): (Vec<_>, Vec<_>) =
            groups.into_iter().map(|(key, (places, rows))| (places, apply(key, rows))).unzip();
        let applied = stream::iter(work).buffered(parallel_groups).try_concat().await?;
        results.extend(std::iter::zip(places.concat(), applied));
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
