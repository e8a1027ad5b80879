//! Payment providers. Each turns its own events and records into [`Notice`]s.

mod revenuecat;
mod stripe;

use matinee_base::{ConfigError, Connections, Handle, Need, Needs, variable};
use matinee_domain::wallet::commerce::Notice;
use serde::Deserialize;
use serde_json::Value;

pub use self::{
    revenuecat::RevenueCat,
    stripe::{CheckoutError, Listed, Listing, Stripe},
};
use crate::config;

const MAX_ID_BYTES: usize = 255;

/// An event or a record that is about money, and lacks something that it should have.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("`{0}` is missing or cannot be read")]
pub struct NotUnderstood(&'static str);

/// None, for an event that gives and takes nothing.
pub type Notices = Result<Vec<Notice>, NotUnderstood>;

/// What a callback says, whether or not it is genuine.
pub struct ParsedCallback {
    pub event_id: Option<String>,
    pub event_type: Option<String>,
    pub notices: Notices,
}

/// Those that the deployment has.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PaymentProviders {
    pub stripe: Option<Stripe>,
    pub revenue_cat: Option<RevenueCat>,
}

impl Handle for PaymentProviders {
    fn needs() -> Needs {
        [Need::Payments, Need::Internet].into()
    }

    fn open(connections: &Connections) -> Result<Self, ConfigError> {
        Ok(config::read(connections, variable::PAYMENTS_CONFIG)?.unwrap_or_default())
    }
}

/// An id or a name, which is short. A store's transaction id may come as a number.
fn label(value: &Value) -> Option<String> {
    if let Some(number) = value.as_u64() {
        return Some(number.to_string());
    }
    value.as_str().filter(|text| (1..=MAX_ID_BYTES).contains(&text.len())).map(str::to_owned)
}

fn required<T>(
    object: &Value,
    field: &'static str,
    read: impl FnOnce(&Value) -> Option<T>,
) -> Result<T, NotUnderstood> {
    read(&object[field]).ok_or(NotUnderstood(field))
}

/// The field may be absent or `null`, but not of another shape.
fn optional<T>(
    object: &Value,
    field: &'static str,
    read: impl FnOnce(&Value) -> Option<T>,
) -> Result<Option<T>, NotUnderstood> {
    if object[field].is_null() { Ok(None) } else { required(object, field, read).map(Some) }
}
