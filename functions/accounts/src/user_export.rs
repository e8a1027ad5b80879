//! `user-export`: lists every account, for `matinee export users`.

use std::sync::Arc;

use matinee_domain::accounts::UserRow;
use matinee_runtime::{
    Function,
    http::{ExportPaging, List, Query, Reply, Routes, State, routes},
};
use matinee_store::operations::exports::UserScan;

pub fn function() -> Function {
    Function::endpoint("user-export", Routes::new().routes(routes!(export_users)))
        .timeout_seconds(29)
}

/// Export the users
#[utoipa::path(
    get, path = "/v1/admin/exports/users", tag = "Moving", security(("staff" = ["admin"])),
    params(ExportPaging), responses((status = 200, body = List<UserRow>)),
)]
async fn export_users(
    State(users): State<Arc<UserScan>>,
    Query(paging): Query<ExportPaging>,
) -> Reply<List<UserRow>> {
    let pager = paging.of("users")?;
    let page = users.page(&pager.page_request).await?;
    Ok(pager.reply(page.map(|(account, logins, wallet)| UserRow::of(account, &logins, &wallet))))
}
