//! Helpers that buy, grant and spend coins through the API.

use reqwest::Method;
use serde_json::{Value, json};

use crate::{App, Client, Reply, pick, text_of};

impl Client {
    pub async fn post_with_key(&self, path: &str, key: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::POST, path).header("Idempotency-Key", key).json(&body)).await
    }

    pub async fn wallet(&self) -> Value {
        self.get("/v1/wallet").await.ok()
    }

    /// Returns the paid, bonus, held and owed coins, in that order.
    pub async fn balances(&self) -> Value {
        pick(&self.wallet().await, &["paidCoins", "bonusCoins", "heldCoins", "debtCoins"])
    }

    /// Creates an order and returns its id.
    pub async fn order(&self, product: &str) -> String {
        text_of(&self.post("/v1/orders", json!({"productId": product})).await.is(201)["id"])
    }

    pub async fn unlock(&self, video: &str, key: &str, coins: u64) -> Reply {
        let path = format!("/v1/videos/{video}/unlock");
        self.post_with_key(&path, key, json!({"expectedCoins": coins})).await
    }

    pub async fn play(&self, video: &str) -> Reply {
        self.post(&format!("/v1/videos/{video}/play"), json!({})).await
    }
}

impl App {
    pub async fn grant(&self, user: &str, kind: &str, amount: u64) {
        let path = format!("/v1/admin/users/{user}/coins");
        let key = matinee_base::unique_id();
        let grant = json!({"amount": amount, "kind": kind, "reason": "A gift"});
        self.admin.post_with_key(&path, &key, grant).await.ok();
    }

    /// Creates a product that costs 4.99 USD and has the same id in the app stores.
    pub async fn sell(&self, id: &str, goods: Value) {
        let product =
            json!({"title": id, "amountMinor": 499, "currency": "USD", "storeProductIds": [id]});
        self.admin
            .put(&format!("/v1/admin/products/{id}"), crate::merged(product, goods))
            .await
            .ok();
    }

    pub async fn sell_coins(&self, id: &str, coins: u64) {
        self.sell(id, json!({"coins": coins})).await;
    }

    /// Makes the sandbox `pay` or `refund` an order, and returns the callback's outcome.
    pub async fn sandbox(&self, act: &str, order: &str, options: Value) -> Value {
        let reply = self.admin.post(&format!("/_dev/orders/{order}/{act}"), options).await;
        reply.ok()["outcome"].clone()
    }

    pub async fn partner_balance(&self, user: &str) -> i64 {
        let reply = self.admin.get(&format!("/_dev/partner/{user}")).await;
        reply.ok()["balanceMinor"].as_i64().unwrap()
    }

    pub async fn set_partner_balance(&self, user: &str, minor: i64) {
        self.admin.put(&format!("/_dev/partner/{user}"), json!({"balanceMinor": minor})).await.ok();
    }

    /// Runs `transfer-reconcile`, late enough that no request can still be waiting for the partner.
    pub async fn reconcile(&self) -> Value {
        self.advance(chrono::TimeDelta::minutes(1)).await;
        self.run("transfer-reconcile").await
    }
}
