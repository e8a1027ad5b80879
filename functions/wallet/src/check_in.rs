//! `check-in`: gives a signed-in viewer bonus coins once a day.

use std::sync::Arc;

use matinee_app::wallet_service::{IdempotentRequest, WalletService};
use matinee_base::handles;
use matinee_domain::Day;
use matinee_runtime::{
    Function,
    http::{IdempotencyKey, Json, Problem, Reply, Routes, State, Viewer, routes, until_saved},
};
use matinee_store::{Attempt, Changes, Read, operations::settings::SettingsStore};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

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
    /// The number of consecutive days with a check-in.
    streak: u32,
    checked_in_today: bool,
    /// The coins for the first consecutive day, the second, and so on.
    check_in_coins: Vec<u32>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct CheckInResponse {
    /// This is 0 if the viewer had already checked in today.
    coins_earned: u32,
    streak: u32,
    /// The spendable coins after the check-in.
    coins: i64,
}

/// Read the viewer's check-in streak
#[utoipa::path(
    get, path = "/v1/check-ins", tag = "Wallet", security(("viewer" = [])),
    responses((status = 200, body = CheckInStreak)),
)]
async fn get_streak(
    State(lambda): State<Arc<CheckInLambda>>,
    Viewer(viewer): Viewer,
) -> Reply<CheckInStreak> {
    let (settings, account) =
        futures::try_join!(lambda.settings.recent(), lambda.wallets.accounts.get(&viewer))?;
    let now = lambda.wallets.clock.now();
    let wallet =
        lambda.wallets.ledger.wallet_with_inheritance(&viewer, account.as_ref(), now).await?;
    let today = Day::of(now, settings.time_zone);
    Ok(Json(CheckInStreak {
        streak: wallet.check_in_streak(today),
        checked_in_today: wallet.has_checked_in(today),
        check_in_coins: settings.rewards.check_in_coins.clone(),
    }))
}

/// Check in for today
///
/// A check-in earns coins once a day. A retry with the same `Idempotency-Key` gets the first reply.
#[utoipa::path(
    post, path = "/v1/check-ins", tag = "Wallet", security(("viewer" = [])),
    params(("Idempotency-Key" = Option<String>, Header)), responses((status = 200, body = CheckInResponse), (status = 409, description = "The wallet is full")),
)]
async fn check_in(
    State(lambda): State<Arc<CheckInLambda>>,
    Viewer(viewer): Viewer,
    key: IdempotencyKey,
) -> Reply<CheckInResponse> {
    let idempotent = IdempotentRequest::optional(key, "check in");
    let settings = lambda.settings.recent().await?;
    until_saved(|| async {
        let mut attempt = lambda.wallets.begin_for_viewer(&viewer, &idempotent).await?;
        let now = lambda.wallets.clock.now();
        if let Some(first) = attempt.earlier_outcome()? {
            return Ok(Attempt::Done(Json(first)));
        }
        if attempt.account.is_guest {
            return Err(Problem::sign_up_required());
        }
        let earned = attempt.wallet.check_in(now, &settings)?;
        let streak = attempt.wallet.check_in_streak(Day::of(now, settings.time_zone));
        let outcome = CheckInResponse {
            coins_earned: earned.unwrap_or(0),
            streak,
            coins: attempt.wallet.coins(),
        };
        match earned {
            Some(_) => {
                Ok(lambda.wallets.commit(attempt, Changes::default(), outcome).await?.map(Json))
            }
            None => Ok(Attempt::Done(Json(outcome))),
        }
    })
    .await
}
