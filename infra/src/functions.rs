//! Every function, and what follows from their needs.

use std::{collections::BTreeMap, time::Duration};

use matinee_domain::event::Topic;
use matinee_runtime::{Function, Subscription};
use matinee_store::{Need, schema::TableId, sqs::QueueName, variable};

pub fn all() -> Vec<Function> {
    vec![
        matinee_accounts::account_erase::function(),
        matinee_accounts::account_export::function(),
        matinee_accounts::code_send::function(),
        matinee_accounts::devices::function(),
        matinee_accounts::erasure_log::function(),
        matinee_accounts::erasure_replay::function(),
        matinee_accounts::logins::function(),
        matinee_accounts::profile::function(),
        matinee_accounts::session_refresh::function(),
        matinee_accounts::sign_in::function(),
        matinee_accounts::user_admin::function(),
        matinee_accounts::user_export::function(),
        matinee_accounts::user_import::function(),
        matinee_accounts::user_token::function(),
        matinee_catalog::category_admin::function(),
        matinee_catalog::drama_admin::function(),
        matinee_catalog::drama_digest::function(),
        matinee_catalog::drama_fans::function(),
        matinee_catalog::drama_import::function(),
        matinee_catalog::drama_lists::function(),
        matinee_catalog::drama_read::function(),
        matinee_catalog::drama_release::function(),
        matinee_catalog::module_admin::function(),
        matinee_catalog::module_read::function(),
        matinee_catalog::submission_admin::function(),
        matinee_catalog::update_markers::function(),
        matinee_catalog::video_admin::function(),
        matinee_catalog::video_import::function(),
        matinee_catalog::video_read::function(),
        matinee_catalog::work_edit::function(),
        matinee_catalog::works::function(),
        matinee_community::comments::function(),
        matinee_community::community_handover::function(),
        matinee_community::danmaku::function(),
        matinee_community::filter_admin::function(),
        matinee_community::post_admin::function(),
        matinee_community::relations::function(),
        matinee_community::report_admin::function(),
        matinee_community::reports::function(),
        matinee_community::votes::function(),
        matinee_conversion::banners::function(),
        matinee_conversion::conversion_handover::function(),
        matinee_conversion::conversion_reports::function(),
        matinee_conversion::experiment_admin::function(),
        matinee_conversion::experiment_events::function(),
        matinee_conversion::funnel_count::function(),
        matinee_conversion::payment_guides::function(),
        matinee_conversion::promotion_admin::function(),
        matinee_conversion::sales_count::function(),
        matinee_discovery::archive_write::function(),
        matinee_discovery::behaviour_admin::function(),
        matinee_discovery::behaviour_archive::function(),
        matinee_discovery::behaviour_log::function(),
        matinee_discovery::daily_stats::function(),
        matinee_discovery::discovery_handover::function(),
        matinee_discovery::picks_build::function(),
        matinee_discovery::picks_compute::function(),
        matinee_discovery::picks_read::function(),
        matinee_discovery::similar_read::function(),
        matinee_discovery::stats_admin::function(),
        matinee_discovery::trending_apply::function(),
        matinee_discovery::trending_read::function(),
        matinee_discovery::trending_refresh::function(),
        matinee_feed::feed_admin::function(),
        matinee_feed::feed_handover::function(),
        matinee_feed::feed_inspect::function(),
        matinee_feed::feed_read::function(),
        matinee_feed::queue_build::function(),
        matinee_interactions::activity_handover::function(),
        matinee_interactions::count_audit::function(),
        matinee_interactions::count_merge::function(),
        matinee_interactions::history_apply::function(),
        matinee_interactions::interaction_apply::function(),
        matinee_interactions::interaction_ingest::function(),
        matinee_interactions::library::function(),
        matinee_interactions::progress_export::function(),
        matinee_interactions::progress_import::function(),
        matinee_interactions::video_totals::function(),
        matinee_operations::audit_admin::function(),
        matinee_operations::dead_letter_admin::function(),
        matinee_operations::health::function(),
        matinee_operations::outbox_sweep::function(),
        matinee_operations::settings_admin::function(),
        matinee_operations::sheet_read::function(),
        matinee_playback::cdn_health::function(),
        matinee_playback::play::function(),
        matinee_playback::playlists::function(),
        matinee_publishing::catalog_follow::function(),
        matinee_publishing::media_purge::function(),
        matinee_publishing::publishing_handover::function(),
        matinee_publishing::publishing_sweep::function(),
        matinee_publishing::review_admin::function(),
        matinee_publishing::review_step::function(),
        matinee_publishing::transcode::function(),
        matinee_publishing::transcode_finish::function(),
        matinee_publishing::upload_verify::function(),
        matinee_publishing::uploads::function(),
        matinee_publishing::webhook_admin::function(),
        matinee_publishing::webhook_send::function(),
        matinee_search::search::function(),
        matinee_search::search_index::function(),
        matinee_staff::key_admin::function(),
        matinee_staff::staff_admin::function(),
        matinee_staff::staff_log::function(),
        matinee_staff::staff_sign_in::function(),
        matinee_wallet::ad_reward::function(),
        matinee_wallet::check_in::function(),
        matinee_wallet::coin_admin::function(),
        matinee_wallet::free_trial::function(),
        matinee_wallet::ledger_audit::function(),
        matinee_wallet::ledger_daily::function(),
        matinee_wallet::orders::function(),
        matinee_wallet::payment_admin::function(),
        matinee_wallet::payment_callback::function(),
        matinee_wallet::product_admin::function(),
        matinee_wallet::products::function(),
        matinee_wallet::purchase_sync::function(),
        matinee_wallet::stripe_reconcile::function(),
        matinee_wallet::subscription_check::function(),
        matinee_wallet::transfer_reconcile::function(),
        matinee_wallet::unlock::function(),
        matinee_wallet::wallet_export::function(),
        matinee_wallet::wallet_handover::function(),
        matinee_wallet::wallet_import::function(),
        matinee_wallet::wallet_read::function(),
        matinee_wallet::wallet_transfer::function(),
    ]
}

/// The consumers' queues: all of them, or those that subscribe to `topic`.
pub fn queues(functions: &[Function], topic: Option<Topic>) -> impl Iterator<Item = &QueueName> {
    (functions.iter().filter_map(Function::subscription))
        .filter(move |subscription| topic.is_none_or(|topic| subscription.topics.contains(&topic)))
        .map(|subscription| &subscription.queue)
}

/// For how long SQS hides a delivered message. This is the least that AWS recommends.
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
    /// The environment of `function`: what it needs, and nothing else.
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
