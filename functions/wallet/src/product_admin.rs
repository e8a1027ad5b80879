//! `product-admin`: lets an admin create and edit products.
//!
//! A product is disabled and never deleted, because a store may renew it for years.

use std::sync::Arc;

use matinee_domain::{
    Fields, Invalid, ProductId, check_version, take_id, take_version,
    wallet::commerce::{MAX_PRODUCTS, Product, ProductDetails},
};
use matinee_providers::payments::stripe_amounts;
use matinee_runtime::{
    Function,
    http::{
        Body, ErrorCode, Id, Json, List, Problem, Reply, Routes, State, Versioned, routes,
        until_saved,
    },
};
use matinee_store::{Attempt, Write, wallet::ProductRecords};
use serde::Serialize;
use utoipa::ToSchema;

pub fn function() -> Function {
    let routes = Routes::new()
        .routes(routes!(list_all_products))
        .routes(routes!(replace_product, merge_product));
    Function::endpoint("product-admin", routes)
}

type Records = ProductRecords<Write>;

#[derive(Serialize, ToSchema)]
struct SavedProduct {
    #[serde(flatten)]
    product: Product,
    /// The reasons why Stripe could not sell the product. It is saved anyway, since a store may sell it.
    warnings: Vec<String>,
}

impl SavedProduct {
    fn of(product: Product) -> Self {
        let problem =
            product.details.price().and_then(|price| stripe_amounts::price_problem(&price));
        Self { product, warnings: Vec::from_iter(problem) }
    }
}

/// List every product, by id
#[utoipa::path(
    get, path = "/v1/admin/products", tag = "Money", security(("staff" = [])),
    responses((status = 200, body = List<Product>)),
)]
async fn list_all_products(State(records): State<Arc<Records>>) -> Reply<List<Product>> {
    Ok(List::single_page(records.all().await?))
}

/// Create or replace a product
///
/// Orders that exist keep their price and their goods. The product keeps `enabled` unless it is given.
#[utoipa::path(
    put, path = "/v1/admin/products/{id}", tag = "Money", security(("staff" = ["admin"])),
    params(("id" = ProductId, Path)), request_body = Versioned<ProductDetails>,
    responses((status = 200, body = SavedProduct), (status = 409, description = "`version` is stale")),
)]
async fn replace_product(
    State(records): State<Arc<Records>>,
    Id(id): Id<ProductId>,
    Body(fields): Body<Fields>,
) -> Reply<SavedProduct> {
    write(&records, &id, fields, |current| {
        let enabled = current.is_none_or(|product| product.details.enabled);
        Some(ProductDetails { enabled, ..ProductDetails::default() })
    })
    .await
}

/// Change some fields of a product
#[utoipa::path(
    patch, path = "/v1/admin/products/{id}", tag = "Money", security(("staff" = ["admin"])),
    params(("id" = ProductId, Path)), request_body = Versioned<ProductDetails>,
    responses((status = 200, body = SavedProduct), (status = 409, description = "`version` is stale")),
)]
async fn merge_product(
    State(records): State<Arc<Records>>,
    Id(id): Id<ProductId>,
    Body(fields): Body<Fields>,
) -> Reply<SavedProduct> {
    write(&records, &id, fields, |current| Some(current?.details.clone())).await
}

/// `base` returns the details that the fields are merged into, given the stored product.
async fn write(
    records: &Records,
    id: &ProductId,
    mut fields: Fields,
    base: fn(Option<&Product>) -> Option<ProductDetails>,
) -> Reply<SavedProduct> {
    take_id(&mut fields, id.as_str())?;
    // A client may edit a reply and send it back with its warnings.
    fields.remove("warnings");
    let expected = take_version(&mut fields)?;
    let mut others = records.all().await?;
    others.retain(|other| other.id != *id);
    if others.len() >= MAX_PRODUCTS {
        return Err(Problem::new(
            ErrorCode::LimitReached,
            format!("The limit on products is {MAX_PRODUCTS}."),
        ));
    }
    until_saved(|| async {
        let mut draft = records.load(id).await?;
        let base = base(draft.as_ref()).ok_or_else(|| Problem::not_found("product"))?;
        let details = base.edited(&fields)?;
        let shares_a_store_id = |other: &&Product| {
            other.details.store_product_ids.iter().any(|id| details.store_product_ids.contains(id))
        };
        if let Some(other) = others.iter().find(shares_a_store_id) {
            let why = format!("holds an id of the product {}", other.id);
            return Err(Invalid::field("storeProductIds", why).into());
        }
        let version = draft.as_ref().map_or(0, |product| product.version);
        check_version(expected, version)?;
        let product =
            draft.insert(Product { id: id.clone(), details, version: version + 1 }).clone();
        if !draft.save().await? {
            return Ok(Attempt::Retry);
        }
        Ok(Attempt::Done(Json(SavedProduct::of(product))))
    })
    .await
}
