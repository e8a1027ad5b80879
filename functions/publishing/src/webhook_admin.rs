//! `webhook-admin`: lets an admin manage webhooks, and see what was delivered to each.

use std::sync::Arc;

use matinee_base::{handles, random_secret};
use matinee_domain::{
    Fields, WebhookId, check_version,
    publishing::webhook::{MAX_WEBHOOKS, Webhook, WebhookDelivery, WebhookDetails},
    take_id, take_version,
};
use matinee_runtime::{
    Function,
    http::{
        Body, EmptyReply, ErrorCode, Id, Json, List, Paging, Problem, Query, Reply, Routes, State,
        StatusCode, Versioned, routes, until_saved,
    },
};
use matinee_store::{
    Attempt, Read, Write,
    publishing::webhooks::{WebhookDeliveryRecords, WebhookRecords},
};

pub fn function() -> Function {
    let routes = Routes::new()
        .routes(routes!(list_webhooks))
        .routes(routes!(replace_webhook, delete_webhook))
        .routes(routes!(list_deliveries));
    Function::endpoint("webhook-admin", routes)
}

handles! {
    struct WebhookAdmin {
        webhooks: WebhookRecords<Write>,
        deliveries: WebhookDeliveryRecords<Read>,
    }
}

/// List the webhooks, with their secrets
#[utoipa::path(get, path = "/v1/admin/webhooks", tag = "Operations", security(("staff" = ["admin"])), responses((status = 200, body = List<Webhook>)))]
async fn list_webhooks(State(admin): State<Arc<WebhookAdmin>>) -> Reply<List<Webhook>> {
    Ok(List::single_page(admin.webhooks.all().await?))
}

/// Create or replace a webhook
#[utoipa::path(
    put, path = "/v1/admin/webhooks/{id}", tag = "Operations", security(("staff" = ["admin"])),
    params(("id" = WebhookId, Path)), request_body = Versioned<WebhookDetails>,
    responses((status = 200, body = Webhook), (status = 409, description = "`version` is stale")),
)]
async fn replace_webhook(
    State(admin): State<Arc<WebhookAdmin>>,
    Id(id): Id<WebhookId>,
    Body(mut fields): Body<Fields>,
) -> Reply<Webhook> {
    take_id(&mut fields, id.as_str())?;
    // The secret cannot be set. It is ignored, so that a webhook that was just read can be sent back.
    fields.remove("secret");
    let expected_version = take_version(&mut fields)?;
    let details = WebhookDetails::of(&fields)?;
    let other_count = admin.webhooks.all().await?.iter().filter(|other| other.id != id).count();
    if other_count >= MAX_WEBHOOKS {
        let detail = format!("The limit on webhooks is {MAX_WEBHOOKS}.");
        return Err(Problem::new(ErrorCode::LimitReached, detail));
    }
    until_saved(|| async {
        let mut draft = admin.webhooks.load(&id).await?;
        let version = draft.as_ref().map_or(0, |existing| existing.version);
        check_version(expected_version, version)?;
        let secret = draft.as_ref().map_or_else(random_secret, |existing| existing.secret.clone());
        let webhook =
            Webhook { id: id.clone(), details: details.clone(), secret, version: version + 1 };
        *draft = Some(webhook.clone());
        Ok(Attempt::if_saved(draft.save().await?, Json(webhook)))
    })
    .await
}

/// Delete a webhook
#[utoipa::path(
    delete, path = "/v1/admin/webhooks/{id}", tag = "Operations", security(("staff" = ["admin"])),
    params(("id" = WebhookId, Path)), responses((status = 204)),
)]
async fn delete_webhook(
    State(admin): State<Arc<WebhookAdmin>>,
    Id(id): Id<WebhookId>,
) -> EmptyReply {
    admin.webhooks.delete(&id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List what was sent to a webhook in the last 30 days, the latest first
#[utoipa::path(
    get, path = "/v1/admin/webhooks/{id}/deliveries", tag = "Operations", security(("staff" = ["admin"])),
    params(("id" = WebhookId, Path), Paging), responses((status = 200, body = List<WebhookDelivery>)),
)]
async fn list_deliveries(
    State(admin): State<Arc<WebhookAdmin>>,
    Id(id): Id<WebhookId>,
    Query(paging): Query<Paging>,
) -> Reply<List<WebhookDelivery>> {
    let pager = paging.of(format!("admin/deliveries/{id}"))?;
    Ok(pager.reply(admin.deliveries.list_by_webhook(&id, &pager.page_request).await?))
}
