//! `account-export`: everything that is stored about a viewer, for that viewer.

use std::sync::Arc;

use matinee_runtime::{
    Function,
    http::{Cursor, Json, List, Query, Reply, Routes, SessionCheck, SignedIn, State, routes},
};
use matinee_store::{
    Clock, Read, Span,
    accounts::{Accounts, DeviceLists},
    credentials::LoginRecords,
    handles,
};
use serde::Deserialize;
use utoipa::IntoParams;

use crate::{
    logins::LoginSummary,
    records::{Exports, Record, Section},
};

pub fn function() -> Function {
    let routes = Routes::new().routes(routes!(export_me));
    Function::endpoint_with("account-export", routes, SessionCheck::Always).timeout_seconds(29)
}

/// The longest comments, at this many, stay under Lambda's limit for a reply.
const PAGE_LEN: usize = 200;

handles! {
    struct Exporter {
        clock: Clock,
        accounts: Accounts<Read>,
        logins: LoginRecords<Read>,
        devices: DeviceLists<Read>,
        exports: Exports,
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ExportPaging {
    /// The `nextCursor` of the page before.
    cursor: Option<String>,
}

/// Export one's own data
///
/// About 200 records to a page. Follow `nextCursor` until it is `null`.
#[utoipa::path(
    get, path = "/v1/me/export", tag = "Account", security(("viewer" = [])),
    params(ExportPaging), responses((status = 200, body = List<Record>)),
)]
async fn export_me(
    State(exporter): State<Arc<Exporter>>,
    SignedIn(user, session): SignedIn,
    Query(ExportPaging { cursor }): Query<ExportPaging>,
) -> Reply<List<Record>> {
    let account = exporter.accounts.actor(&user).await??.account;
    let cursors = Cursor::<(Section, Option<String>)>::named(format!("export/{user}"));
    let (mut items, mut place) =
        (Vec::new(), cursor.map(|text| cursors.decode(&text)).transpose()?);
    if place.is_none() {
        let (logins, devices) =
            futures::try_join!(exporter.logins.get(&user), exporter.devices.get(&user))?;
        let logins =
            LoginSummary::of(logins.unwrap_or_default(), session.as_ref(), exporter.clock.now());
        items.extend([Record::new("ACCOUNT", account), Record::new("LOGINS", logins)]);
        items.extend(
            devices.unwrap_or_default().0.iter().map(|device| Record::new("DEVICE", device)),
        );
        place = Some((Section::FIRST, None));
    }
    while let Some((section, after)) = place.take_if(|_| items.len() < PAGE_LEN) {
        let span = Span { after, limit: PAGE_LEN - items.len() };
        let page = exporter.exports.page(&user, section, &span).await?;
        let next = page.next.clone();
        items.extend(page.into_items());
        if next.is_some() {
            place = Some((section, next));
            break;
        }
        place = section.next().map(|section| (section, None));
    }
    Ok(Json(List { items, next_cursor: place.map(|place| cursors.encode(&place)) }))
}
