//! Creates the demo's products, payment guide, experiment and banner.

use anyhow::Result;
use serde_json::{Value, json};

use crate::api_client::ApiClient;

pub async fn seed(api: &ApiClient) -> Result<()> {
    add_products(api).await?;

    let guide = json!({
        "scene": "VIP_CONTENT_UPDATE",
        "tiers": ["OLD_UNPAID"],
        "title": "New for VIPs",
        "buttonText": "Become a VIP",
    });
    api.put::<Value>("/v1/admin/payment-guides/vip-news", &guide).await?;

    add_experiment(api).await
}

async fn add_products(api: &ApiClient) -> Result<()> {
    let coins = json!({"title": "300 coins", "amountMinor": 499, "currency": "USD", "coins": 300});
    let month =
        json!({"title": "VIP for 30 days", "amountMinor": 999, "currency": "USD", "vipDays": 30});
    let year =
        json!({"title": "VIP for a year", "amountMinor": 5_999, "currency": "USD", "vipDays": 365});
    for (id, product) in [("coins-300", coins), ("vip-month", month), ("vip-year", year)] {
        api.put::<Value>(&format!("/v1/admin/products/{id}"), &product).await?;
    }
    Ok(())
}

async fn add_experiment(api: &ApiClient) -> Result<()> {
    let best_value =
        json!({"productId": "vip-year", "badgeType": "BEST", "badgeText": "Best value"});
    let experiment = json!({
        "title": "A gold card that leads with the year",
        "variants": [
            variant("plain", "vip-month", &[]),
            variant("gold", "vip-year", &[best_value]),
        ],
    });
    api.put::<Value>("/v1/admin/experiments/gold-card", &experiment).await?;
    api.post::<Value>("/v1/admin/experiments/gold-card/publish", &json!({})).await?;
    Ok(())
}

fn variant(key: &str, default_product_id: &str, badges: &[Value]) -> Value {
    json!({
        "key": key,
        "percent": 50,
        "productIds": ["vip-month", "vip-year"],
        "defaultProductId": default_product_id,
        "skinKey": key,
        "uiConfig": {"badgeStyles": {"BEST": {"backgroundColor": "#ffc75f", "color": "#2b1055"}}},
        "badges": badges,
    })
}

/// Adds a banner that shows the first drama's cover.
pub async fn add_banner(api: &ApiClient) -> Result<()> {
    let drama: Value = api.get("/v1/admin/dramas/demo-drama-1").await?;
    let banner = json!({
        "scene": "COMMENT_TOP",
        "imageUrl": drama["coverUrl"],
        "title": drama["title"],
        "linkType": "INTERNAL",
        "link": "/dramas/demo-drama-1",
    });
    api.put::<Value>("/v1/admin/banners/baker", &banner).await?;
    Ok(())
}
