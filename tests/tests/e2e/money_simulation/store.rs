//! RevenueCat's side of the simulation: the events that it sends, and the records that a sync reads.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{Arc, Mutex},
};

use axum::{Json, Router, extract::Path, routing::get};
use matinee_base::{Environment, variable};
use matinee_runtime::Instance;
use matinee_tests::{App, Reply, merged, text_of};
use serde_json::{Value, json, value::to_raw_value};
use tokio::net::TcpListener;

use super::{
    model::Purchase,
    request::{StoreEvent, StoreEventKind},
};

const AUTHORIZATION: &str = "Bearer hook";

fn to_json(event: &StoreEvent) -> Value {
    let StoreEvent { kind, purchase, at } = event;
    let subscription = purchase.subscription.as_ref();
    let original_id = subscription.map_or(&purchase.id, |subscription| &subscription.original_id);
    let price = price_of(purchase);
    let details = match kind {
        StoreEventKind::Purchase if subscription.is_none() => {
            json!({"type": "NON_RENEWING_PURCHASE"})
        }
        StoreEventKind::Purchase if *original_id == purchase.id => {
            json!({"type": "INITIAL_PURCHASE"})
        }
        StoreEventKind::Purchase => json!({"type": "RENEWAL"}),
        StoreEventKind::Cancellation => {
            json!({"type": "CANCELLATION", "cancel_reason": "UNSUBSCRIBE", "price_in_purchased_currency": 0})
        }
        StoreEventKind::Refund => {
            json!({"type": "CANCELLATION", "cancel_reason": "CUSTOMER_SUPPORT", "price_in_purchased_currency": -price})
        }
    };
    let common = json!({
        "id": format!("{kind:?}-{}", purchase.id), "event_timestamp_ms": at.timestamp_millis(),
        "transaction_id": purchase.id, "original_transaction_id": original_id,
        "app_user_id": purchase.buyer, "product_id": purchase.product.id,
        "store": "APP_STORE", "environment": "PRODUCTION",
        "period_type": if purchase.is_trial() { "TRIAL" } else { "NORMAL" },
        "price_in_purchased_currency": price, "currency": "USD",
        "purchased_at_ms": purchase.paid_at.timestamp_millis(),
        "expiration_at_ms": subscription.map(|subscription| subscription.until.timestamp_millis()),
    });
    merged(common, details)
}

fn price_of(purchase: &Purchase) -> f64 {
    if purchase.is_trial() { 0.0 } else { 4.99 }
}

/// A subscriber's record has all of their packs, and only the latest period of their subscription.
pub fn listed<'a>(user: &str, purchases: &'a [Purchase]) -> Vec<&'a Purchase> {
    let own = purchases.iter().filter(|purchase| purchase.is_from_store && purchase.buyer == user);
    let (periods, mut listed): (Vec<&Purchase>, Vec<&Purchase>) =
        own.partition(|purchase| purchase.subscription.is_some());
    listed.extend(periods.last().copied());
    listed
}

fn record(user: &str, purchases: &[Purchase]) -> Value {
    let mut packs = Vec::new();
    let mut subscriptions = json!({});
    for purchase in listed(user, purchases) {
        let mut entry = json!({
            "store_transaction_id": purchase.id, "purchase_date": purchase.paid_at,
            "store": "app_store", "is_sandbox": false,
            "price": {"amount": price_of(purchase), "currency": "USD"},
            "refunded_at": purchase.is_refunded().then_some(purchase.changed_at),
        });
        match &purchase.subscription {
            Some(subscription) => {
                entry["expires_date"] = json!(subscription.until);
                entry["period_type"] =
                    json!(if subscription.is_trial { "trial" } else { "normal" });
                subscriptions[purchase.product.id] = entry;
            }
            None => packs.push(entry),
        }
    }
    json!({"subscriptions": subscriptions, "non_subscriptions": {"pack": packs}})
}

/// The local stack has no RevenueCat, so this runs the two functions that speak to it. They reach
/// the stores by the same wire as the stack's own, and so meet the same faults.
pub struct Store {
    records: Arc<Mutex<HashMap<String, Value>>>,
    callback: Instance,
    sync: Instance,
}

impl Store {
    pub async fn start(app: &App) -> Self {
        let records: Arc<Mutex<HashMap<String, Value>>> = Arc::default();
        let served = Arc::clone(&records);
        let clock = app.stack.clock.clone();
        let subscriber = move |Path(user): Path<String>| {
            let subscriber = served.lock().unwrap().get(&user).cloned();
            let subscriber = subscriber.unwrap_or_else(|| record(&user, &[]));
            let now = clock.now().timestamp_millis();
            std::future::ready(Json(json!({"request_date_ms": now, "subscriber": subscriber})))
        };
        let router: Router = Router::new().route("/v1/subscribers/{user}", get(subscriber));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, router).into_future());

        let mut variables = app.stack.lambdas.all_variables();
        let mut config: Value =
            serde_json::from_str(&variables[variable::PAYMENTS_CONFIG]).unwrap();
        config["revenueCat"] =
            json!({"apiKey": "sk", "webhookAuthorization": AUTHORIZATION, "endpoint": endpoint});
        variables.insert(variable::PAYMENTS_CONFIG.to_owned(), config.to_string());
        let start = |name: &str| {
            let function = &app.stack.lambdas.get(name).unwrap().function;
            function.start(Environment(variables.clone()), app.stack.clock.clone()).unwrap()
        };
        Self { records, callback: start("payment-callback"), sync: start("purchase-sync") }
    }

    pub async fn send(&self, event: &StoreEvent) -> Reply {
        let body = json!({"event": to_json(event)});
        post(&self.callback, "/v1/callbacks/revenuecat", AUTHORIZATION, body).await
    }

    /// Brings the record of each of these purchases' buyers up to date.
    pub fn publish(&self, purchases: &[Purchase]) {
        let buyers = BTreeSet::from_iter(purchases.iter().map(|purchase| &purchase.buyer));
        for buyer in buyers {
            self.records.lock().unwrap().insert(buyer.clone(), record(buyer, purchases));
        }
    }

    pub async fn sync(&self, token: &str) -> Reply {
        post(&self.sync, "/v1/purchases/sync", &format!("Bearer {token}"), json!({})).await
    }
}

async fn post(function: &Instance, path: &str, authorization: &str, body: Value) -> Reply {
    let request = json!({
        "version": "2.0", "rawPath": path, "body": body.to_string(), "isBase64Encoded": false,
        "headers": {"host": "localhost", "authorization": authorization, "content-type": "application/json"},
        "requestContext": {"requestId": "simulated", "timeEpoch": 0, "http": {"method": "POST", "path": path, "sourceIp": "192.0.2.1"}},
    });
    let answer = function.invoke(&to_raw_value(&request).unwrap(), "simulated").await.unwrap();
    let answer: Value = serde_json::from_str(answer.get()).unwrap();
    Reply {
        status: answer["statusCode"].as_u64().unwrap() as u16,
        headers: Default::default(),
        body: serde_json::from_str(&text_of(&answer["body"])).unwrap(),
    }
}
