//! `check-in`: a member earns bonus coins once a day.

use std::sync::Arc;

use matinee_base::handles;
use matinee_domain::Day;
use matinee_runtime::{
    Function,
    http::{IdempotencyKey, Json, Problem, Reply, Routes, State, Viewer, routes, until_saved},
};
use matinee_store::{Changes, Read, operations::settings::SettingsStore};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::wallet_service::{IdempotentRequest, WalletService};

pub fn function() -> Function {
    Function::endpoint("check-in", Routes::new().routes(routes!(get_streak, check_in)))
}

handles! {
    struct CheckInLambda {
        settings: SettingsStore<Read>,
        wallets: WalletService,
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CheckInStreak {
    /// Days in a row.
    streak: u32,
    checked_in_today: bool,
    /// What each day in a row earns.
    check_in_coins: Vec<u32>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CheckIn {
    /// 0 if today's was made already.
    coins_earned: u32,
    streak: u32,
    /// What there is to spend.
    coins: i64,
}

/// Read one's run of check-ins
#[utoipa::path(
    get, path = "/v1/check-ins", tag = "Wallet", security(("viewer" = [])),
    responses((status = 200, body = CheckInStreak)),
)]
async fn get_streak(
    State(desk): State<Arc<CheckInLambda>>,
    Viewer(viewer): Viewer,
) -> Reply<CheckInStreak> {
    let (settings, account) =
        futures::try_join!(desk.settings.recent(), desk.wallets.accounts.get(&viewer))?;
    let now = desk.wallets.clock.now();
    let wallet =
        desk.wallets.ledger.wallet_with_inheritance(&viewer, account.as_ref(), now).await?;
    let (streak, checked_in_today) = wallet.streak(Day::of(now, settings.time_zone));
    Ok(Json(CheckInStreak {
        streak,
        checked_in_today,
        check_in_coins: settings.rewards.check_in_coins.clone(),
    }))
}

/// Check in for today
///
/// It earns once a day, with or without a key. With one, a retry hears what it earned.
#[utoipa::path(
    post, path = "/v1/check-ins", tag = "Wallet", security(("viewer" = [])),
    params(("Idempotency-Key" = Option<String>, Header)), responses((status = 200, body = CheckIn), (status = 409, description = "The wallet is full")),
)]
async fn check_in(
    State(desk): State<Arc<CheckInLambda>>,
    Viewer(viewer): Viewer,
    key: IdempotencyKey,
) -> Reply<CheckIn> {
    let (once, settings) =
        (IdempotentRequest::optional(key, "check in"), desk.settings.recent().await?);
    until_saved(|| async {
        let (mut visit, now) =
            (desk.wallets.receive(&viewer, &once).await?, desk.wallets.clock.now());
        if let Some(first) = visit.first_outcome()? {
            return Ok(Some(first));
        }
        if visit.account.is_guest {
            return Err(Problem::sign_up_required());
        }
        let earned = visit.purse.check_in(now, &settings)?;
        let (streak, _) = visit.purse.streak(Day::of(now, settings.time_zone));
        let outcome =
            CheckIn { coins_earned: earned.unwrap_or(0), streak, coins: visit.purse.coins() };
        match earned {
            Some(_) => desk.wallets.commit(visit, Changes::default(), outcome).await,
            None => Ok(Some(Json(outcome))),
        }
    })
    .await
}
