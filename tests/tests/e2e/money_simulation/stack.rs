//! Sends the steps to the stack, as an app, a member of staff or a provider would.

use aws_lc_rs::{
    encoding::AsDer,
    rand::SystemRandom,
    signature::{ECDSA_P256_SHA256_ASN1_SIGNING, EcdsaKeyPair, KeyPair},
};
use base64::prelude::*;
use chrono::{DateTime, TimeDelta, Utc};
use matinee_tests::{App, Client, Mock, NOON, Reply};
use serde_json::{Value, json};

use super::{
    model::{ADS_PER_DAY, BUNDLE, PACK, PASS, PLAN, UNLOCK_COINS},
    request::{Request, StripeAction, Unlock, UnlockWay},
    steps::VIDEOS,
    store::Store,
};

pub struct Operation {
    pub person: usize,
    pub user_id: String,

    pub key: String,
    pub request: Request,
}

pub enum Attempt {
    Succeeded(Value),
    Refused,
    /// A fault hid whether it had its effect.
    Failed,
}

/// A stack with things to buy, and the providers that it deals with.
pub struct SimulationStack {
    pub app: App,
    pub store: Store,
    ad_key: EcdsaKeyPair,
}

impl SimulationStack {
    pub async fn start() -> Self {
        let app = App::start().await;
        for product in [PACK, BUNDLE, PASS, PLAN] {
            let goods = json!({"coins": product.coins, "bonusCoins": product.bonus_coins, "vipDays": product.vip_days});
            app.sell(product.id, goods).await;
        }
        let video = |number| json!({"id": format!("v{number}"), "access": "COINS", "coinPrice": UNLOCK_COINS});
        app.import((0..VIDEOS).map(video).collect()).await;
        let pricing =
            json!({"coinPrice": UNLOCK_COINS, "vipIncluded": false, "sequentialUnlock": true});
        for drama in (0..VIDEOS).filter_map(|number| Unlock(number).drama()) {
            app.publish(&drama, pricing.clone(), 4).await;
        }

        let google = Mock::start().await;
        let ad_key = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_ASN1_SIGNING).unwrap();
        let public = BASE64_STANDARD.encode(ad_key.public_key().as_der().unwrap().as_ref());
        google.answer(200, json!({"keys": [{"keyId": 7, "base64": public}]}));
        // Everyone in the simulation comes from one IP address.
        app.configure(json!({
            "rewards": {"adUnits": ["123"], "adsPerDay": ADS_PER_DAY, "adKeysUrl": google.url},
            "accounts": {"guestsPerAddressPerHour": 1_000_000},
            "sms": {"perAddressPerHour": 1_000_000, "perDay": 100_000_000},
        }))
        .await;
        let noon: DateTime<Utc> = NOON.parse().unwrap();
        app.stop_clock(noon + TimeDelta::hours(1)).await;
        Self { store: Store::start(&app).await, app, ad_key }
    }

    pub async fn advance(&self, by: TimeDelta) {
        self.app.stop_clock(self.app.now() + by).await;
    }

    pub async fn attempt(&self, operation: &Operation) -> Attempt {
        let Some(reply) = self.send(operation).await else {
            return Attempt::Succeeded(Value::Null);
        };
        match reply.status {
            200..=202 => Attempt::Succeeded(reply.body),
            503 => Attempt::Failed,
            status if may_be_refused(&operation.request, status) => Attempt::Refused,
            _ => panic!("{} got {reply:?}", operation.request),
        }
    }

    async fn send(&self, operation: &Operation) -> Option<Reply> {
        let Operation { user_id, key, .. } = operation;
        let client = self.app.viewer(user_id);
        let admin = &self.app.admin;
        let reply = match &operation.request {
            Request::Grant { kind, coins } => {
                let grant = json!({"kind": kind, "amount": coins, "reason": key});
                admin.post_with_key(&format!("/v1/admin/users/{user_id}/coins"), key, grant).await
            }
            Request::GiveVip { days } => {
                let gift = json!({"days": days, "reason": key});
                admin.post_with_key(&format!("/v1/admin/users/{user_id}/vip"), key, gift).await
            }
            Request::Order(product) => {
                client.post_with_key("/v1/orders", key, json!({"productId": product.id})).await
            }
            Request::Stripe { order, action, is_lost } => {
                self.stripe(order, *action, *is_lost).await
            }
            Request::PayAfterRefund { order } => {
                let refund = self.stripe(order, StripeAction::Refund, false).await;
                if refund.status != 200 {
                    return Some(refund);
                }
                self.stripe(order, StripeAction::Pay, false).await
            }
            Request::StoreEvent(event) => self.store.send(event).await,
            Request::HeldBack(_) => return None,
            Request::Unlock(unlock) => send_unlock(&client, *unlock, key).await,
            Request::CheckIn => client.post_with_key("/v1/check-ins", key, json!({})).await,
            Request::Ad => self.reward_ad(user_id, key).await,
            Request::Transfer => client.post_with_key("/v1/wallet/transfers", key, json!({})).await,
            Request::Reclaim => client.post_with_key("/v1/wallet/reclaim", key, json!({})).await,
        };
        Some(reply)
    }

    async fn stripe(&self, order: &str, action: StripeAction, is_lost: bool) -> Reply {
        let (route, mut body) = match action {
            StripeAction::Pay => ("pay", json!({})),
            StripeAction::Refund => ("refund", json!({})),
            StripeAction::PartRefund { amount, .. } => ("refund", json!({"amountMinor": amount})),
            StripeAction::Dispute { status } => ("dispute", json!({"status": status})),
        };
        body["loseCallback"] = is_lost.into();
        self.app.admin.post(&format!("/_dev/orders/{order}/{route}"), body).await
    }

    async fn reward_ad(&self, user_id: &str, transaction: &str) -> Reply {
        let query = format!("ad_unit=123&transaction_id={transaction}&user_id={user_id}");
        let signature = self.ad_key.sign(&SystemRandom::new(), query.as_bytes()).unwrap();
        let signature = BASE64_URL_SAFE_NO_PAD.encode(signature);
        self.app
            .anonymous
            .get(&format!("/v1/callbacks/admob?{query}&signature={signature}&key_id=7"))
            .await
    }

    /// Returns the id of the phone's account. `client` is anonymous, or a guest to merge.
    pub async fn sign_in(&self, client: &Client, phone: &str) -> String {
        self.app.anonymous.post("/v1/auth/code", json!({"phone": phone})).await.ok();
        let code = self.app.last_sms(phone).await.ok()["code"].clone();
        let reply = client.post("/v1/auth/login", json!({"phone": phone, "code": code})).await;
        self.app.session(reply).user_id
    }
}

async fn send_unlock(client: &Client, unlock: Unlock, key: &str) -> Reply {
    let video = &unlock.videos()[0];
    let price = json!({"expectedCoins": unlock.coins()});
    match unlock.way() {
        UnlockWay::UnlockRoute => client.unlock(video, key, unlock.coins().unsigned_abs()).await,
        UnlockWay::Play => {
            client
                .post_with_key(&format!("/v1/videos/{video}/play"), key, json!({"unlock": price}))
                .await
        }
        UnlockWay::AutoUnlock => {
            let edit = client.patch("/v1/me", json!({"preferences": {"autoUnlock": true}})).await;
            if edit.status != 200 {
                return edit;
            }
            client.play(video).await
        }
        UnlockWay::NextTwo => {
            let path = format!("/v1/dramas/{}/unlock?count=2", unlock.drama().unwrap());
            client.post_with_key(&path, key, price).await
        }
    }
}

fn may_be_refused(request: &Request, status: u16) -> bool {
    match request {
        Request::Unlock(_) => [402, 403].contains(&status),
        Request::Transfer | Request::Reclaim => [403, 409].contains(&status),
        _ => false,
    }
}
