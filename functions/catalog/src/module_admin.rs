//! `module-admin`: lets staff arrange the sections of the home page.

use std::sync::Arc;

use matinee_domain::{
    Fields, ModuleId,
    catalog::module::{MAX_MODULES, Module, ModuleDetails},
    check_version, take_id, take_version,
};
use matinee_runtime::{
    Function,
    http::{
        Body, EmptyReply, ErrorCode, Id, Json, List, Problem, Reply, Routes, State, StatusCode,
        Versioned, routes, until_saved,
    },
};
use matinee_store::{Attempt, Write, catalog::ModuleRecords};

pub fn function() -> Function {
    let routes = Routes::new().routes(routes!(list_all_modules)).routes(routes!(
        inspect_module,
        replace_module,
        merge_module,
        delete_module
    ));
    Function::endpoint("module-admin", routes)
}

type Records = ModuleRecords<Write>;

/// List every module, by id
#[utoipa::path(
    get, path = "/v1/admin/modules", tag = "Catalogue", security(("staff" = [])),
    responses((status = 200, body = List<Module>)),
)]
async fn list_all_modules(State(records): State<Arc<Records>>) -> Reply<List<Module>> {
    Ok(List::single_page(records.all().await?))
}

/// Read a module
#[utoipa::path(
    get, path = "/v1/admin/modules/{id}", tag = "Catalogue", security(("staff" = [])),
    params(("id" = ModuleId, Path)), responses((status = 200, body = Module)),
)]
async fn inspect_module(
    State(records): State<Arc<Records>>,
    Id(id): Id<ModuleId>,
) -> Reply<Module> {
    records.get(&id).await?.map(Json).ok_or_else(|| Problem::not_found("module"))
}

/// Create or replace a module
///
/// One that exists keeps its `onlineAt` and `offlineAt` unless they are given, and with them
/// `searchOnlyWhenInactive`. Viewers see the change within 15 seconds.
#[utoipa::path(
    put, path = "/v1/admin/modules/{id}", tag = "Catalogue", security(("staff" = ["editor"])),
    params(("id" = ModuleId, Path)), request_body = Versioned<ModuleDetails>,
    responses((status = 200, body = Module), (status = 409, description = "`version` is stale")),
)]
async fn replace_module(
    State(records): State<Arc<Records>>,
    Id(id): Id<ModuleId>,
    Body(fields): Body<Fields>,
) -> Reply<Module> {
    let others = records.all().await?.into_iter().filter(|other| other.id != id);
    if others.count() >= MAX_MODULES {
        return Err(Problem::new(
            ErrorCode::LimitReached,
            format!("The limit on modules is {MAX_MODULES}."),
        ));
    }
    write(&records, &id, fields, |current| {
        Some(current.map(|module| module.details.kept_by_replacement()).unwrap_or_default())
    })
    .await
}

/// Change some fields of a module
#[utoipa::path(
    patch, path = "/v1/admin/modules/{id}", tag = "Catalogue", security(("staff" = ["editor"])),
    params(("id" = ModuleId, Path)), request_body = Versioned<ModuleDetails>,
    responses((status = 200, body = Module), (status = 409, description = "`version` is stale")),
)]
async fn merge_module(
    State(records): State<Arc<Records>>,
    Id(id): Id<ModuleId>,
    Body(fields): Body<Fields>,
) -> Reply<Module> {
    write(&records, &id, fields, |current| Some(current?.details.clone())).await
}

/// Delete a module
///
/// The module's videos and dramas stay, and its restrictions on them end.
#[utoipa::path(
    delete, path = "/v1/admin/modules/{id}", tag = "Catalogue", security(("staff" = ["editor"])),
    params(("id" = ModuleId, Path)), responses((status = 204)),
)]
async fn delete_module(State(records): State<Arc<Records>>, Id(id): Id<ModuleId>) -> EmptyReply {
    records.delete(&id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Merges the fields into the details that `base` returns for the stored module.
async fn write(
    records: &Records,
    id: &ModuleId,
    mut fields: Fields,
    base: fn(Option<&Module>) -> Option<ModuleDetails>,
) -> Reply<Module> {
    let expected = take_version(&mut fields)?;
    take_id(&mut fields, id.as_str())?;
    until_saved(|| async {
        let mut draft = records.load(id).await?;
        let base = base(draft.as_ref()).ok_or_else(|| Problem::not_found("module"))?;
        let details = base.edited(&fields)?;
        let version = draft.as_ref().map_or(0, |module| module.version);
        check_version(expected, version)?;
        let is_change = draft.as_ref().is_none_or(|module| module.details != details);
        let module = draft
            .insert(Module { id: id.clone(), details, version: version + u64::from(is_change) })
            .clone();
        Ok(Attempt::if_saved(draft.save().await?, Json(module)))
    })
    .await
}
