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

use super::server::{self, http_url};

#[derive(Clone, Serialize, Deserialize)]
pub struct SmsMessage {
    phone: String,
    code: String,
    text: String,
}

#[derive(Clone, Default)]
pub struct SmsInbox(Arc<Mutex<HashMap<String, SmsMessage>>>);

impl SmsInbox {
    /// Starts the webhook, and returns the configuration by which `code-send` reaches it.
    pub async fn start(&self, services: &mut JoinSet<()>) -> Result<String> {
        let inbox = self.clone();
        let receive = async move |Json(message): Json<SmsMessage>| {
            // No phone gets the code, so someone at a terminal needs to see it. It stays out of log
            // files.
            if std::io::stderr().is_terminal() {
                eprintln!("SMS to {}: {}", message.phone, message.text);
            }
            inbox
                .0
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(message.phone.clone(), message);
        };
        let address = server::start(Router::new().route("/", post(receive)), services).await?;
        Ok(json!({"url": http_url(address), "token": "local"}).to_string())
    }

    pub fn last_to(&self, phone: &Phone) -> Option<SmsMessage> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(phone.e164()).cloned()
    }
}
