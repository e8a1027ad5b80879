//! The list of all functions, and the environment that each one needs.

use std::{collections::BTreeMap, time::Duration};

use matinee_base::{Need, TableId, variable};
use matinee_domain::event::Topic;
use matinee_runtime::{Function, Subscription};
use matinee_store::sqs::QueueName;

/// Each folder of `functions`, with its Lambdas.
pub fn by_area() -> Vec<(&'static str, Vec<Function>)> {
    vec![
        ("accounts", matinee_accounts::functions()),
        ("catalog", matinee_catalog::functions()),
        ("community", matinee_community::functions()),
        ("conversion", matinee_conversion::functions()),
        ("discovery", matinee_discovery::functions()),
        ("feed", matinee_feed::functions()),
        ("interactions", matinee_interactions::functions()),
        ("operations", matinee_operations::functions()),
        ("playback", matinee_playback::functions()),
        ("publishing", matinee_publishing::functions()),
        ("search", matinee_search::functions()),
        ("staff", matinee_staff::functions()),
        ("wallet", matinee_wallet::functions()),
    ]
}

pub fn all() -> Vec<Function> {
    by_area().into_iter().flat_map(|(_, functions)| functions).collect()
}

/// Returns the consumers' queues: all of them, or those that subscribe to `topic`.
pub fn queues(functions: &[Function], topic: Option<Topic>) -> impl Iterator<Item = &QueueName> {
    (functions.iter().filter_map(Function::subscription))
        .filter(move |subscription| topic.is_none_or(|topic| subscription.topics.contains(&topic)))
        .map(|subscription| &subscription.queue)
}

/// Returns how long SQS hides a delivered message. This is the minimum that AWS recommends.
pub fn visibility_timeout(consumer: &Function, subscription: &Subscription) -> Duration {
    consumer.timeout * 6 + subscription.batch_window
}

/// The values that differ between a deployment and the local stack.
pub struct StackConfig {
    pub table_name: fn(TableId) -> String,
    pub redis_url: String,
    pub queue_url_prefix: String,
    pub time_zone: String,
    pub phone_region: String,
    pub token_public_keys: String,
    pub token_signing_key: String,
    pub ticket_key: String,
    pub bucket: String,
    pub sms_provider: String,
    pub sms_config: String,
    pub payments_config: String,
    pub partner_config: String,
    pub cdn_config: String,
    pub more_cdns_config: String,
    pub media_url: String,
    pub distribution_id: String,
    pub mediaconvert_role: String,
    pub moderation_key: String,
}

impl StackConfig {
    /// Returns the environment of `function`, which holds only what the function needs.
    pub fn variables(&self, function: &Function, all: &[Function]) -> BTreeMap<String, String> {
        let queue_names =
            |topic| queues(all, topic).map(ToString::to_string).collect::<Vec<_>>().join(",");
        let mut variables = BTreeMap::new();
        let mut set = |name: &str, value: &str| variables.insert(name.to_owned(), value.to_owned());
        for need in &function.needs {
            match *need {
                Need::Table(table, _) => set(&variable::table(table), &(self.table_name)(table)),
                Need::Redis => set(variable::REDIS_URL, &self.redis_url),
                Need::Publish(topic) => {
                    set(&variable::subscribers(topic), &queue_names(Some(topic)))
                }
                Need::DeadLetters => set(variable::QUEUES, &queue_names(None)),
                Need::Resend | Need::SendDeadLetters | Need::Internet => None,
                Need::Tickets => set(variable::TICKET_KEY, &self.ticket_key),
                Need::Files(..) => set(variable::BUCKET, &self.bucket),
                Need::Payments => set(variable::PAYMENTS_CONFIG, &self.payments_config),
                Need::Partner => set(variable::PARTNER_CONFIG, &self.partner_config),
                Need::Cdns => {
                    set(variable::CDN_CONFIG, &self.cdn_config);
                    set(variable::MORE_CDNS_CONFIG, &self.more_cdns_config)
                }
                Need::PurgeCdns => {
                    set(variable::DISTRIBUTION_ID, &self.distribution_id);
                    set(variable::MORE_CDNS_CONFIG, &self.more_cdns_config)
                }
                Need::PublicMedia => set(variable::MEDIA_URL, &self.media_url),
                Need::Transcode => set(variable::MEDIACONVERT_ROLE, &self.mediaconvert_role),
                Need::Moderation => set(variable::MODERATION_KEY, &self.moderation_key),
                Need::SendSms => {
                    set(variable::SMS_PROVIDER, &self.sms_provider);
                    set(variable::SMS_CONFIG, &self.sms_config)
                }
                Need::DefaultSettings => {
                    set(variable::TIME_ZONE, &self.time_zone);
                    set(variable::PHONE_REGION, &self.phone_region)
                }
                Need::VerifyTokens => set(variable::TOKEN_PUBLIC_KEYS, &self.token_public_keys),
                Need::SignTokens => set(variable::TOKEN_SIGNING_KEY, &self.token_signing_key),
            };
            if need.is_for_sqs() {
                set(variable::QUEUE_URL_PREFIX, &self.queue_url_prefix);
            }
        }
        variables
    }
}
