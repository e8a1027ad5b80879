//! `progress-export`: exports every viewer's watch history, for `matinee export progress`.

use std::sync::Arc;

use matinee_domain::interactions::history::ProgressRow;
use matinee_runtime::{
    Function,
    http::{ExportPaging, List, Query, Reply, Routes, State, routes},
};
use matinee_store::operations::exports::WatchHistoryScan;

pub fn function() -> Function {
    Function::endpoint("progress-export", Routes::new().routes(routes!(export_progress)))
        .timeout_seconds(29)
}

/// Export what viewers have watched, and how far
#[utoipa::path(
    get, path = "/v1/admin/exports/progress", tag = "Moving", security(("staff" = ["admin"])),
    params(ExportPaging), responses((status = 200, body = List<ProgressRow>)),
)]
async fn export_progress(
    State(watches): State<Arc<WatchHistoryScan>>,
    Query(paging): Query<ExportPaging>,
) -> Reply<List<ProgressRow>> {
    let pager = paging.of("progress")?;
    Ok(pager.reply(watches.page(&pager.page_request).await?.map(ProgressRow::from)))
}
