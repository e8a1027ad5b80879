//! Stripe's signature scheme, which our webhooks and the partner protocol also use.
//!
//! The header is `t=<seconds>,v1=<hex>`. `v1` is the HMAC-SHA256 of the seconds, a dot and the body.

use aws_lc_rs::hmac;
use chrono::{DateTime, Utc};

const TOLERANCE_SECONDS: u64 = 300;

fn key(secret: &str) -> hmac::Key {
    hmac::Key::new(hmac::HMAC_SHA256, secret.as_bytes())
}

fn signed_payload(seconds: i64, body: &[u8]) -> Vec<u8> {
    [format!("{seconds}.").as_bytes(), body].concat()
}

pub fn sign(secret: &str, body: &[u8], now: DateTime<Utc>) -> String {
    let seconds = now.timestamp();
    format!(
        "t={seconds},v1={}",
        hex::encode(hmac::sign(&key(secret), &signed_payload(seconds, body)))
    )
}

/// Checks that a header is recent and signs `body`. It holds several signatures while a secret is being replaced.
pub fn is_signed(secret: &str, body: &[u8], header: &str, now: DateTime<Utc>) -> bool {
    let values = |name: &'static str| {
        header.split(',').filter_map(move |part| part.trim().strip_prefix(name))
    };
    let Some(seconds) = values("t=").next().and_then(|text| text.parse::<i64>().ok()) else {
        return false;
    };
    if seconds.abs_diff(now.timestamp()) > TOLERANCE_SECONDS {
        return false;
    }
    let key = key(secret);
    let payload = signed_payload(seconds, body);
    values("v1=")
        .filter_map(|tag| hex::decode(tag).ok())
        .any(|tag| hmac::verify(&key, &payload, &tag).is_ok())
}
