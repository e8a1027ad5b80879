//! The parts of the local stack that the `/_dev` routes can reach.

use std::sync::Arc;

use matinee_base::Clock;
use matinee_store::{Read, operations::settings::SettingsStore, wallet::OrderRecords};

use super::{
    cdn::Purges,
    fault_proxy::FaultProxy,
    lambdas::Lambdas,
    pollers::Pollers,
    sandbox::{checkout::Checkout, partner::Partner},
    sms::SmsInbox,
};

pub struct DevControls {
    pub admin_token: String,
    /// Whether the web viewer is built, so that a checkout has a page to return to.
    pub has_pages: bool,
    pub clock: Clock,
    pub fault_proxy: Arc<FaultProxy>,
    pub lambdas: Arc<Lambdas>,
    pub pollers: Arc<Pollers>,
    pub settings: SettingsStore<Read>,
    pub orders: OrderRecords<Read>,
    pub inbox: SmsInbox,
    pub checkout: Arc<Checkout>,
    pub partner: Arc<Partner>,
    pub purges: Purges,
}
