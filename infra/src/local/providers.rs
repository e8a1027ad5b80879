//! Local stand-ins for the outside services: Stripe, the partner, the SMS gateway and CDN purges.

use std::sync::Arc;

use anyhow::Result;
use matinee_base::Clock;
use serde_json::json;
use tokio::task::JoinSet;

use super::{
    cdn::Purges,
    data_dir::DataDir,
    fault_proxy::{self, FaultProxy, Target},
    sandbox::{checkout::Checkout, partner::Partner},
    server::{self, http_url},
    sms::SmsInbox,
};

/// Each stand-in, with the configuration by which a function reaches it.
pub struct LocalProviders {
    pub checkout: Arc<Checkout>,
    pub payments_config: String,
    pub partner: Arc<Partner>,
    pub partner_config: String,
    pub inbox: SmsInbox,
    pub sms_config: String,
    pub purges: Purges,
    pub purge_url: String,
}

impl LocalProviders {
    pub async fn start(
        data: &DataDir,
        api_url: &str,
        clock: &Clock,
        fault_proxy: &Arc<FaultProxy>,
        services: &mut JoinSet<()>,
    ) -> Result<Self> {
        let checkout =
            Checkout::open(&data.file("checkout.jsonl"), api_url.to_owned(), clock.clone())?;
        let stripe_url = http_url(server::start(checkout.router(), services).await?);
        let payments_config = checkout.config(&stripe_url);

        let partner = Partner::open(&data.file("partner.jsonl"), clock.clone())?;
        let partner_config = start_partner(&partner, fault_proxy, services).await?;

        let inbox = SmsInbox::default();
        let sms_config = inbox.start(services).await?;

        let purges = Purges::default();
        let purge_url = http_url(server::start(purges.router(), services).await?);
        Ok(Self {
            checkout,
            payments_config,
            partner,
            partner_config,
            inbox,
            sms_config,
            purges,
            purge_url,
        })
    }
}

/// Serves the partner behind the fault proxy, so that it can be made to fail. Returns its
/// configuration.
async fn start_partner(
    partner: &Arc<Partner>,
    faults: &Arc<FaultProxy>,
    services: &mut JoinSet<()>,
) -> Result<String> {
    let engine = server::start(partner.router(), services).await?;
    let listener = server::listen().await?;
    let config = json!({"url": http_url(listener.local_addr()?), "secret": partner.secret});
    services.spawn(fault_proxy::http::proxy(listener, Target::Partner, engine, Arc::clone(faults)));
    Ok(config.to_string())
}
