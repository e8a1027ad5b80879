//! `settings-admin`: lets staff read and change the settings.

use std::sync::Arc;

use matinee_domain::{
    check_version,
    settings::{Overrides, Settings},
    take_version,
};
use matinee_runtime::{
    Function,
    http::{Body, Json, Problem, Reply, Routes, State, routes, until_saved},
};
use matinee_store::{
    Attempt, Write,
    operations::settings::{SettingsStore, StoredSettings},
};
use serde::Serialize;
use utoipa::ToSchema;

pub fn function() -> Function {
    Function::endpoint(
        "settings-admin",
        Routes::new().routes(routes!(get_settings, change_settings)),
    )
}

type SettingsAdminLambda = SettingsStore<Write>;

#[derive(Serialize, ToSchema)]
struct SettingsDocument {
    #[serde(flatten)]
    settings: Settings,
    version: u64,
}

fn document(
    store: &SettingsAdminLambda,
    overrides: &Overrides,
    version: u64,
) -> Reply<SettingsDocument> {
    let settings = store.defaults().overridden(overrides).map_err(Problem::internal)?;
    Ok(Json(SettingsDocument { settings, version }))
}

/// Read the settings
#[utoipa::path(
    get, path = "/v1/admin/settings", tag = "Operations", security(("staff" = [])),
    responses((status = 200, body = SettingsDocument)),
)]
async fn get_settings(State(store): State<Arc<SettingsAdminLambda>>) -> Reply<SettingsDocument> {
    let StoredSettings { overrides, version } = store.stored().await?;
    document(&store, &overrides, version)
}

/// Change some settings
///
/// `null` restores a default. Every function uses the new settings within five seconds.
#[utoipa::path(
    patch, path = "/v1/admin/settings", tag = "Operations", security(("staff" = ["admin"])),
    request_body(content = HashMap<String, Value>, example = json!({"feed": {"skipSeenDays": 0}})),
    responses((status = 200, body = SettingsDocument), (status = 409, description = "`version` is stale")),
)]
async fn change_settings(
    State(store): State<Arc<SettingsAdminLambda>>,
    Body(mut patch): Body<Overrides>,
) -> Reply<SettingsDocument> {
    let expected = take_version(&mut patch)?;
    until_saved(|| async {
        let StoredSettings { overrides, version } = store.stored().await?;
        check_version(expected, version)?;
        let changed =
            StoredSettings { overrides: store.defaults().patch(&overrides, &patch)?, version };
        let document = document(&store, &changed.overrides, version + 1)?;
        Ok(Attempt::if_saved(store.save(&changed).await?, document))
    })
    .await
}
