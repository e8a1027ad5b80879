//! `ad-reward`: gives a viewer bonus coins when AdMob reports that they watched a rewarded ad.

use std::sync::Arc;

use axum::http::Uri;
use matinee_app::wallet_service::WalletService;
use matinee_base::handles;
use matinee_domain::UserId;
use matinee_providers::admob::{AdMob, WatchedAd};
use matinee_runtime::{
    Function,
    http::{Json, Problem, Reply, Routes, State, routes, until_saved},
};
use matinee_store::{
    Attempt, Changes, Read, Write,
    operations::settings::SettingsStore,
    wallet::{AdReward, AdRewardRecords},
};
use serde::Serialize;
use utoipa::ToSchema;

pub fn function() -> Function {
    Function::endpoint("ad-reward", Routes::new().routes(routes!(reward_ad)))
}

handles! {
    struct AdRewardLambda {
        settings: SettingsStore<Read>,
        admob: AdMob,
        rewards: AdRewardRecords<Write>,
        wallets: WalletService,
    }
}

#[derive(Serialize, ToSchema)]
struct AdRewardResponse {
    granted: bool,
}

/// AdMob's server-side verification callback
///
/// Give AdMob this URL, and set the ad's `user_id` to the viewer's id.
#[utoipa::path(
    get, path = "/v1/callbacks/admob", tag = "Callbacks", security(()),
    responses((status = 200, body = AdRewardResponse), (status = 400, description = "Google did not sign it")),
)]
async fn reward_ad(State(lambda): State<Arc<AdRewardLambda>>, uri: Uri) -> Reply<AdRewardResponse> {
    let settings = lambda.settings.recent().await?;
    let WalletService { clock, accounts, ledger } = &lambda.wallets;
    let ad =
        lambda.admob.verify(&settings.rewards.ad_keys_url, uri.query().unwrap_or_default()).await;
    let WatchedAd { ad_unit, transaction_id, user_id } =
        ad.map_err(Problem::log_outage)?.ok_or_else(Problem::bad_signature)?;

    // AdMob would retry anything but a 200, and its own test callback names none of our users.
    let is_ours = settings.rewards.ad_units.contains(&ad_unit) && !transaction_id.is_empty();
    let user = match user_id.parse::<UserId>() {
        Ok(user) if is_ours => user,
        _ => return Ok(Json(AdRewardResponse { granted: false })),
    };
    until_saved(|| async {
        let (viewer, mut wallet, mut record) = futures::try_join!(
            accounts.load_event_recipient(&user),
            ledger.load_current_wallet(&user),
            lambda.rewards.load(&transaction_id)
        )?;
        let account = viewer.and_then(|viewer| viewer.guard.into_value());
        if record.is_none()
            && let Some(account) = &account
        {
            ledger.inherit_debts_and_limits(&mut wallet, account, clock.now()).await?;
            *record = Some(AdReward {
                is_granted: wallet.reward_ad(&transaction_id, clock.now(), &settings)?,
            });
        }
        let outcome = Json(AdRewardResponse {
            granted: record.as_ref().is_some_and(|record| record.is_granted),
        });
        let is_saved = ledger.stage(Changes::of(&record), wallet).commit().await?;
        Ok(Attempt::if_saved(is_saved, outcome))
    })
    .await
}
