//! `payment-callback`: Stripe and RevenueCat say what was paid, and what was refunded.
//!
//! Any answer but a 2xx makes them send it again, which is always safe.

use std::sync::Arc;

use axum::http::HeaderMap;
use matinee_base::{handles, time_ordered_id};
use matinee_domain::{
    rate::Rate,
    wallet::commerce::{Callback, Notice, Outcome, Provider},
};
use matinee_providers::payments::{ParsedCallback, PaymentProviders, RevenueCat, Stripe};
use matinee_runtime::{
    Function,
    http::{Json, Problem, RawBody, Reply, Routes, State, routes},
};
use matinee_store::{
    Write,
    limiter::{RateLimitKey, RateLimiter},
    wallet::Callbacks,
};
use serde::Serialize;
use utoipa::ToSchema;

use crate::settlement::Settlement;

pub fn function() -> Function {
    let routes = Routes::new().routes(routes!(hear_stripe)).routes(routes!(hear_revenuecat));
    Function::endpoint("payment-callback", routes).timeout_seconds(20)
}

/// Enough to show that a secret is wrong, and too few for a stranger to fill the table with.
const UNSIGNED_KEPT: Rate = Rate::per_hour(600, "unsigned callbacks that are kept");

handles! {
    struct PaymentCallback {
        providers: PaymentProviders,
        settlement: Settlement,
        callbacks: Callbacks<Write>,
        limiter: RateLimiter,
    }
}

#[derive(Serialize, ToSchema)]
struct CallbackResponse {
    outcome: Outcome,
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> &'a str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

/// Stripe's webhook
#[utoipa::path(
    post, path = "/v1/callbacks/stripe", tag = "Callbacks", security(()), request_body = Object,
    responses(
        (status = 200, body = CallbackResponse),
        (status = 400, description = "Stripe did not sign it"),
        (status = 404, description = "The provider is not set up"),
        (status = 422, description = "It is about money, and cannot be understood"),
    ),
)]
async fn hear_stripe(
    State(listener): State<Arc<PaymentCallback>>,
    headers: HeaderMap,
    RawBody(body): RawBody,
) -> Reply<CallbackResponse> {
    let (stripe, now) = (
        listener.providers.stripe.as_ref().ok_or_else(Problem::no_such_route)?,
        listener.settlement.clock.now(),
    );
    let is_genuine = stripe.has_signed(&body, header(&headers, "stripe-signature"), now);
    listener.hear(Provider::Stripe, Stripe::read(&body, now), is_genuine).await
}

/// RevenueCat's webhook
#[utoipa::path(
    post, path = "/v1/callbacks/revenuecat", tag = "Callbacks", security(()), request_body = Object,
    responses(
        (status = 200, body = CallbackResponse),
        (status = 400, description = "Its Authorization header is wrong"),
        (status = 404, description = "The provider is not set up"),
        (status = 422, description = "It is about money, and cannot be understood"),
    ),
)]
async fn hear_revenuecat(
    State(listener): State<Arc<PaymentCallback>>,
    headers: HeaderMap,
    RawBody(body): RawBody,
) -> Reply<CallbackResponse> {
    let revenuecat = listener.providers.revenue_cat.as_ref().ok_or_else(Problem::no_such_route)?;
    listener
        .hear(
            Provider::Revenuecat,
            RevenueCat::read(&body),
            revenuecat.has_sent(header(&headers, "authorization")),
        )
        .await
}

impl PaymentCallback {
    async fn hear(
        &self,
        provider: Provider,
        reading: ParsedCallback,
        is_genuine: bool,
    ) -> Reply<CallbackResponse> {
        let now = self.settlement.clock.now();
        let first_notice = reading.notices.iter().flatten().next();
        let mut callback = Callback {
            id: time_ordered_id(),
            provider,
            at: now,
            transaction_id: first_notice.and_then(Notice::transaction_id).map(str::to_owned),
            event_id: reading.event_id,
            event_type: reading.event_type,
            user_id: None,
            outcome: Outcome::BadSignature,
        };
        if !is_genuine {
            if self.limiter.spend(RateLimitKey::new("anyone", now), &[UNSIGNED_KEPT]).await?.is_ok()
            {
                self.keep(callback).await?;
            }
            return Err(Problem::bad_signature());
        }

        let settled = self.settlement.settle_all(provider, reading.notices).await;
        callback.outcome = settled.as_ref().map_or(Outcome::Failed, |settled| settled.outcome);
        callback.user_id = settled.as_ref().ok().and_then(|settled| settled.user_id.clone());
        self.keep(callback).await?;
        Ok(Json(CallbackResponse { outcome: settled?.outcome }))
    }

    async fn keep(&self, callback: Callback) -> Result<(), Problem> {
        self.callbacks.create(&callback.id.clone(), callback).save().await?;
        Ok(())
    }
}
