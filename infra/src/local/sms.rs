//! The local SMS provider: a webhook that keeps each phone's last message, for `GET /_dev/sms`.

use std::{
    collections::HashMap,
    io::IsTerminal,
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::Result;
use axum::{Json, Router, routing::post};
use matinee_domain::accounts::Phone;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::task::JoinSet;

use super::{http_url, server};

#[derive(Clone, Serialize, Deserialize)]
pub struct Text {
    phone: String,
    code: String,
    text: String,
}

#[derive(Clone, Default)]
pub struct Inbox(Arc<Mutex<HashMap<String, Text>>>);

impl Inbox {
    /// Returns the provider's configuration, for the function that sends.
    pub async fn start(&self, services: &mut JoinSet<()>) -> Result<String> {
        let inbox = self.clone();
        let receive = async move |Json(text): Json<Text>| {
            // There is no phone to get it, and whoever tries the viewer needs it. A log file does not.
            if std::io::stderr().is_terminal() {
                eprintln!("SMS to {}: {}", text.phone, text.text);
            }
            inbox.0.lock().unwrap_or_else(PoisonError::into_inner).insert(text.phone.clone(), text);
        };
        let address = server::start(Router::new().route("/", post(receive)), services).await?;
        Ok(json!({"url": http_url(address), "token": "local"}).to_string())
    }

    pub fn last_to(&self, phone: &Phone) -> Option<Text> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(phone.e164()).cloned()
    }
}
