//! `devices`: registers the phones and browsers that a viewer uses, with their push tokens.

use std::sync::Arc;

use matinee_base::{Clock, handles};
use matinee_domain::{
    DeviceId, UserId,
    accounts::{Device, DeviceDetails, Devices},
};
use matinee_runtime::{
    Function,
    http::{
        Body, EmptyReply, Id, Json, List, Problem, Reply, Routes, State, StatusCode, Viewer,
        routes, until_saved,
    },
};
use matinee_store::{
    Attempt, Changes, Read, Write,
    accounts::{AccountRecords, DeviceRecords},
};

pub fn function() -> Function {
    let routes =
        Routes::new().routes(routes!(list_devices)).routes(routes!(register_device, forget_device));
    Function::endpoint("devices", routes)
}

handles! {
    struct DevicesLambda {
        clock: Clock,
        accounts: AccountRecords<Read>,
        devices: DeviceRecords<Write>,
    }
}

/// List one's devices, the latest first
#[utoipa::path(
    get, path = "/v1/me/devices", tag = "Account", security(("viewer" = [])),
    responses((status = 200, body = List<Device>)),
)]
async fn list_devices(
    State(lambda): State<Arc<DevicesLambda>>,
    Viewer(user): Viewer,
) -> Reply<List<Device>> {
    Ok(List::single_page(lambda.devices.get(&user).await?.unwrap_or_default().0))
}

/// Register a device, under an id of the app's choice
///
/// An account keeps its 20 most recently registered devices.
#[utoipa::path(
    put, path = "/v1/me/devices/{id}", tag = "Account", security(("viewer" = [])),
    params(("id" = DeviceId, Path)), request_body = DeviceDetails,
    responses((status = 200, body = Device)),
)]
async fn register_device(
    State(lambda): State<Arc<DevicesLambda>>,
    Viewer(user): Viewer,
    Id(id): Id<DeviceId>,
    Body(details): Body<DeviceDetails>,
) -> Reply<Device> {
    let device = Device::new(id, details, lambda.clock.now())?;
    lambda.change(&user, |devices| devices.register(device.clone())).await?;
    Ok(Json(device))
}

/// Forget a device
#[utoipa::path(
    delete, path = "/v1/me/devices/{id}", tag = "Account", security(("viewer" = [])),
    params(("id" = DeviceId, Path)), responses((status = 204)),
)]
async fn forget_device(
    State(lambda): State<Arc<DevicesLambda>>,
    Viewer(user): Viewer,
    Id(id): Id<DeviceId>,
) -> EmptyReply {
    lambda.change(&user, |devices| devices.forget(&id)).await?;
    Ok(StatusCode::NO_CONTENT)
}

impl DevicesLambda {
    async fn change(&self, user: &UserId, change: impl Fn(&mut Devices)) -> Result<(), Problem> {
        until_saved(|| async {
            let (active, devices) =
                futures::join!(self.accounts.load_active(user), self.devices.load(user));
            let mut devices = devices?;
            change(devices.get_or_insert_default());
            let changes = Changes::of(&devices).and(&active?.guard);
            let is_saved = changes.commit().await?;
            Ok(Attempt::if_saved(is_saved, ()))
        })
        .await
    }
}
