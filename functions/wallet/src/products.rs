//! `products`: what a viewer can buy, as their variant of the running experiment offers it.

use std::sync::Arc;

use matinee_base::handles;
use matinee_domain::{
    ExperimentId, Fields, ProductId, VariantKey,
    conversion::{Experiment, Variant},
    wallet::commerce::Product,
};
use matinee_runtime::{
    Function,
    http::{Json, Reply, Routes, State, Viewer, routes},
};
use matinee_store::{Read, conversion::ActiveExperiment, wallet::ProductRecords};
use serde::Serialize;
use utoipa::ToSchema;

use crate::currencies;

pub fn function() -> Function {
    let routes =
        Routes::new().routes(routes!(list_products)).routes(routes!(currencies::list_currencies));
    Function::endpoint("products", routes)
}

handles! {
    struct ProductsLambda {
        products: ProductRecords<Read>,
        experiment: ActiveExperiment<Read>,
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ProductOffer {
    #[serde(flatten)]
    product: Product,
    badge_type: Option<String>,
    badge_text: Option<String>,
}

#[derive(Default, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Shop {
    items: Vec<ProductOffer>,
    /// Always `null`: they fit on one page.
    #[schema(required)]
    next_cursor: Option<String>,
    /// The variant's, or else the first.
    #[schema(required)]
    default_product_id: Option<ProductId>,
    /// These four are `null` outside an experiment. Name the first in events and orders.
    #[schema(required)]
    experiment_id: Option<ExperimentId>,
    #[schema(required)]
    variant: Option<VariantKey>,
    #[schema(required)]
    skin_key: Option<String>,
    #[schema(required, value_type = Option<HashMap<String, serde_json::Value>>)]
    ui_config: Option<Fields>,
    /// In an experiment, the coin packs that no variant names. An order of one names no experiment.
    other_items: Vec<Product>,
}

/// List the coin packs and VIP periods
///
/// They are by `sort` and then by price, or else as the viewer's variant has them. Without a token
/// they are the control's, outside the experiment.
#[utoipa::path(
    get, path = "/v1/products", tag = "Purchases", security((), ("viewer" = [])),
    responses((status = 200, body = Shop)),
)]
async fn list_products(
    State(window): State<Arc<ProductsLambda>>,
    viewer: Option<Viewer>,
) -> Reply<Shop> {
    let (mut products, experiment) =
        futures::try_join!(window.products.all(), window.experiment.running())?;
    products.retain(|product| product.details.enabled);
    products.sort_by_key(|product| {
        (std::cmp::Reverse(product.details.sort), product.details.amount_minor)
    });
    let own = experiment
        .as_ref()
        .zip(viewer)
        .and_then(|(experiment, Viewer(viewer))| experiment.variant_of(&viewer));
    let mut shop = match experiment
        .as_ref()
        .and_then(|experiment| Some((experiment, own.or(experiment.details.variants.first())?)))
    {
        Some((experiment, variant)) => Shop::of_variant(products, experiment, variant),
        None => Shop {
            items: products
                .into_iter()
                .map(|product| ProductOffer { product, badge_type: None, badge_text: None })
                .collect(),
            ..Shop::default()
        },
    };
    shop.default_product_id =
        shop.default_product_id.or(shop.items.first().map(|first| first.product.id.clone()));
    (shop.experiment_id, shop.variant) = experiment
        .as_ref()
        .zip(own)
        .map(|(experiment, own)| (experiment.id.clone(), own.key.clone()))
        .unzip();
    Ok(Json(shop))
}

impl Shop {
    fn of_variant(mut products: Vec<Product>, experiment: &Experiment, variant: &Variant) -> Self {
        let offer = |id: &ProductId| {
            let badge = variant.badges.iter().find(|badge| badge.product_id == *id);
            let (badge_type, badge_text) = badge
                .map(|badge| (badge.badge_type.clone(), badge.badge_text.clone()))
                .unwrap_or_default();
            Some(ProductOffer {
                product: products.iter().find(|product| product.id == *id)?.clone(),
                badge_type,
                badge_text,
            })
        };
        let items = Vec::from_iter(variant.product_ids.iter().filter_map(offer));
        let is_named = |id| {
            experiment.details.variants.iter().any(|variant| variant.product_ids.contains(&id))
        };
        products.retain(|product| product.details.vip_days == 0 && !is_named(product.id.clone()));
        Self {
            default_product_id: Some(variant.default_product_id.clone())
                .filter(|id| items.iter().any(|offer| offer.product.id == *id)),
            items,
            skin_key: variant.skin_key.clone(),
            ui_config: variant.ui_config.clone(),
            other_items: products,
            ..Self::default()
        }
    }
}
