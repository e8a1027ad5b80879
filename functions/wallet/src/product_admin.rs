//! `product-admin`: an admin sets what is for sale.
//!
//! A product is disabled and never deleted, because a store may renew it for years.

use std::sync::Arc;

use matinee_domain::{
    Fields, Invalid, ProductId, check_version, take_id, take_version,
    wallet::commerce::{MAX_PRODUCTS, Product, ProductDetails},
};
use matinee_providers::payments::Stripe;
use matinee_runtime::{
    Function,
    http::{
        Body, ErrorCode, Id, Json, List, Problem, Reply, Routes, State, Versioned, routes,
        until_saved,
    },
};
use matinee_store::{Write, wallet::ProductRecords};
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
    /// Why it could not be bought on the web. It is saved anyway, since a store may still sell it.
    warnings: Vec<String>,
}

impl SavedProduct {
    fn of(product: Product) -> Self {
        let problem = product.details.price().and_then(|price| Stripe::price_problem(&price));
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

/// `base` gives what the fields are merged into.
async fn write(
    records: &Records,
    id: &ProductId,
    mut fields: Fields,
    base: fn(Option<&Product>) -> Option<ProductDetails>,
) -> Reply<SavedProduct> {
    take_id(&mut fields, id.as_str())?;
    // A reply can be edited and sent back whole.
    fields.remove("warnings");
    let (expected, mut others) = (take_version(&mut fields)?, records.all().await?);
    others.retain(|other| other.id != *id);
    if others.len() >= MAX_PRODUCTS {
        return Err(Problem::new(
            ErrorCode::LimitReached,
            format!("The limit on products is {MAX_PRODUCTS}."),
        ));
    }
    until_saved(|| async {
        let mut draft = records.load(id).await?;
        let details =
            base(draft.as_ref()).ok_or_else(|| Problem::not_found("product"))?.edited(&fields)?;
        let is_rival = |other: &&Product| {
            other.details.store_product_ids.iter().any(|id| details.store_product_ids.contains(id))
        };
        if let Some(rival) = others.iter().find(is_rival) {
            return Err(Invalid::field(
                "storeProductIds",
                format!("holds an id of the product {}", rival.id),
            )
            .into());
        }
        let version = draft.as_ref().map_or(0, |product| product.version);
        check_version(expected, version)?;
        let product =
            draft.insert(Product { id: id.clone(), details, version: version + 1 }).clone();
        Ok(draft.save().await?.then(|| Json(SavedProduct::of(product))))
    })
    .await
}
