//! `wallet-transfer`: moves a viewer's paid coins to the partner's service, and brings back what is left.

use std::{sync::Arc, time::Duration};

use matinee_app::wallet_service::{IdempotentRequest, WalletAttempt};
use matinee_base::random_id;
use matinee_domain::{
    TransferId, UserId,
    wallet::{PartnerTransferDirection, PartnerTransferStatus, PendingTransfer, Transfer},
};
use matinee_runtime::{
    Function,
    http::{
        Created, ErrorCode, IdempotencyKey, Json, Problem, Reply, Routes, SessionCheck, State,
        StatusCode, Viewer, routes, until_saved,
    },
};
use matinee_store::{Attempt, Changes};
use tokio::time::Instant;

use crate::{
    partner_transfers::{PartnerTransfers, REQUEST_TIMEOUT, TransferProgress},
    wallet_read::WalletView,
};

pub fn function() -> Function {
    let routes = Routes::new()
        .routes(routes!(enter_partner))
        .routes(routes!(enter_partner_by_older_path))
        .routes(routes!(reclaim))
        .routes(routes!(reclaim_by_older_path));
    // The older path reclaims coins with a `GET`.
    Function::endpoint_with("wallet-transfer", routes, SessionCheck::Always)
}

/// Take the paid coins into the partner's service
///
/// Any earlier balance comes back first. A 202 means that the partner's answer is unknown, and the
/// coins are held. Send the same key again later to learn how the transfer ended.
#[utoipa::path(
    post, path = "/v1/wallet/transfers", tag = "Wallet", security(("viewer" = [])),
    params(("Idempotency-Key" = String, Header)),
    responses(
        (status = 200, body = Transfer),
        (status = 202, body = Transfer),
        (status = 409, description = "Another transfer is pending"),
    ),
)]
async fn enter_partner(
    State(transfers): State<Arc<PartnerTransfers>>,
    Viewer(viewer): Viewer,
    key: IdempotencyKey,
) -> Created<Transfer> {
    let idempotent = IdempotentRequest::required(key, "transfer")?;
    TransferRequest::new(&transfers, &viewer, idempotent).deposit().await
}

/// Take the paid coins into the partner's service, by an older path
#[utoipa::path(
    post, path = "/api/app/aimatev2/url", tag = "Compatibility", security(("viewer" = [])),
    responses((status = 200, body = Transfer), (status = 202, body = Transfer), (status = 409, description = "Another transfer is pending")),
)]
async fn enter_partner_by_older_path(
    State(transfers): State<Arc<PartnerTransfers>>,
    Viewer(viewer): Viewer,
    key: IdempotencyKey,
) -> Created<Transfer> {
    let idempotent = IdempotentRequest::optional(key, "transfer");
    TransferRequest::new(&transfers, &viewer, idempotent).deposit().await
}

/// Bring the partner's balance back, and read the wallet
///
/// If the partner does not answer, `transferPending` is true, and the balance arrives later without another request.
#[utoipa::path(
    post, path = "/v1/wallet/reclaim", tag = "Wallet", security(("viewer" = [])),
    params(("Idempotency-Key" = String, Header)), responses((status = 200, body = WalletView), (status = 409, description = "A transfer is pending, or the wallet is full")),
)]
async fn reclaim(
    State(transfers): State<Arc<PartnerTransfers>>,
    Viewer(viewer): Viewer,
    key: IdempotencyKey,
) -> Reply<WalletView> {
    let idempotent = IdempotentRequest::required(key, "reclaim")?;
    let request = TransferRequest::new(&transfers, &viewer, idempotent);
    if let Some(first) = request.attempt().await?.earlier_outcome()? {
        return Ok(Json(first));
    }
    request.withdraw_balance().await?;
    until_saved(|| async {
        let attempt = request.attempt().await?;
        if let Some(first) = attempt.earlier_outcome()? {
            return Ok(Attempt::Done(Json(first)));
        }
        let wallet = WalletView::of(&attempt.wallet, transfers.wallets.clock.now());
        // The reclaim has not finished, so its key stays unused for another try.
        if attempt.wallet.pending_transfer().is_some() {
            return Ok(Attempt::Done(Json(wallet)));
        }
        Ok(transfers.wallets.commit(attempt, Changes::default(), wallet).await?.map(Json))
    })
    .await
}

/// Bring the partner's balance back and read the wallet, by an older path
#[utoipa::path(
    get, path = "/api/app/mine/wallet", tag = "Compatibility", security(("viewer" = [])),
    responses((status = 200, body = WalletView), (status = 409, description = "A transfer is pending, or the wallet is full")),
)]
async fn reclaim_by_older_path(
    State(transfers): State<Arc<PartnerTransfers>>,
    Viewer(viewer): Viewer,
) -> Reply<WalletView> {
    let idempotent = IdempotentRequest::optional(IdempotencyKey(None), "reclaim");
    TransferRequest::new(&transfers, &viewer, idempotent).withdraw_balance().await?;
    let wallet = transfers.wallets.ledger.wallet(&viewer).await?;
    Ok(Json(WalletView::of(&wallet, transfers.wallets.clock.now())))
}

/// One request's calls to the partner, which share a deadline.
struct TransferRequest<'a> {
    transfers: &'a PartnerTransfers,
    viewer: &'a UserId,
    idempotent: IdempotentRequest,
    deadline: Instant,
}

enum WithdrawalOutcome {
    Done,
    NoAnswer,
    DepositPending,
}

enum WithdrawalStart {
    NotNeeded,
    /// This is the new withdrawal, or a transfer that was already pending.
    Pending(PendingTransfer),
}

impl<'a> TransferRequest<'a> {
    fn new(
        transfers: &'a PartnerTransfers,
        viewer: &'a UserId,
        idempotent: IdempotentRequest,
    ) -> Self {
        Self { transfers, viewer, idempotent, deadline: Instant::now() + REQUEST_TIMEOUT }
    }

    fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    async fn attempt(&self) -> Result<WalletAttempt, Problem> {
        Ok(self.transfers.wallets.begin_for_viewer(self.viewer, &self.idempotent).await?)
    }

    /// Withdraws the balance at the partner. A withdrawal that is already pending is resumed under its own id.
    async fn withdraw_balance(&self) -> Result<WithdrawalOutcome, Problem> {
        let id = random_id::<TransferId>();
        let start = until_saved(|| self.begin_withdrawal(&id)).await?;
        let WithdrawalStart::Pending(pending) = start else { return Ok(WithdrawalOutcome::Done) };
        if pending.direction == PartnerTransferDirection::ToPartner {
            return Ok(WithdrawalOutcome::DepositPending);
        }
        match self.transfers.withdraw(self.viewer, &pending.id, self.time_left()).await? {
            TransferProgress::Ended => Ok(WithdrawalOutcome::Done),
            TransferProgress::StillPending => Ok(WithdrawalOutcome::NoAnswer),
        }
    }

    async fn begin_withdrawal(&self, id: &TransferId) -> Result<Attempt<WithdrawalStart>, Problem> {
        let PartnerTransfers { wallets, partner, .. } = self.transfers;
        let attempt = self.attempt().await?;
        // Without this check, the second request of a double tap would withdraw what the first deposited.
        let is_done = attempt.earlier_outcome::<serde::de::IgnoredAny>()?.is_some();
        let WalletAttempt { account, mut wallet, .. } = attempt;
        if is_done || account.is_guest || !partner.is_configured() {
            return Ok(Attempt::Done(WithdrawalStart::NotNeeded));
        }
        let pending = wallet.begin_withdrawal(id.clone(), wallets.clock.now());
        let changes = wallets.ledger.stage(Changes::default(), wallet);
        let is_saved = changes.commit().await?;
        Ok(Attempt::if_saved(is_saved, WithdrawalStart::Pending(pending)))
    }

    async fn deposit(&self) -> Created<Transfer> {
        if !self.transfers.partner.is_configured() {
            return Err(Problem::new(ErrorCode::TransfersOff, "This deployment has no partner."));
        }
        let attempt = self.attempt().await?;
        // A guest's id does not last, and the partner would keep their balance under it.
        if attempt.account.is_guest {
            return Err(Problem::sign_up_required());
        }
        let id = match attempt.earlier_outcome()? {
            Some(id) => id,
            None => self.hold().await?,
        };
        let transfer = self.transfers.wallets.ledger.transfers.get((self.viewer, &id)).await?;
        let mut transfer = transfer.ok_or_else(|| Problem::internal("a deposit has no log"))?;
        if transfer.status == PartnerTransferStatus::Pending {
            let partner = &self.transfers.partner;
            match partner.deposit(self.viewer, &id, transfer.amount_minor, self.time_left()).await {
                Ok(answer) => {
                    transfer = self.transfers.end_deposit(self.viewer, &id, &answer).await?
                }
                Err(error) => tracing::warn!(%error, %id, "coins stay held"),
            }
        }
        let status = if transfer.status == PartnerTransferStatus::Pending {
            StatusCode::ACCEPTED
        } else {
            StatusCode::OK
        };
        Ok((status, Json(transfer)))
    }

    /// Reclaims any earlier balance, and then holds the coins and stores the deposit before it is sent.
    async fn hold(&self) -> Result<TransferId, Problem> {
        let reclaimed = self.withdraw_balance().await?;
        let PartnerTransfers { settings, wallets, .. } = self.transfers;
        let settings = settings.recent().await?;
        let id = random_id::<TransferId>();
        let held = until_saved(|| async {
            let mut attempt = self.attempt().await?;
            if let Some(first) = attempt.earlier_outcome()? {
                return Ok(Attempt::Done(first));
            }
            match &reclaimed {
                WithdrawalOutcome::NoAnswer => {
                    return Err(Problem::unavailable("The partner does not answer."));
                }
                WithdrawalOutcome::DepositPending => return Err(Problem::transfer_pending()),
                WithdrawalOutcome::Done => {}
            }
            let transfer = attempt.wallet.begin_deposit(
                id.clone(),
                &settings.transfer,
                wallets.clock.now(),
            )?;
            let transfer = transfer.ok_or_else(Problem::transfer_pending)?;
            let changes =
                Changes::of(&wallets.ledger.transfers.create((self.viewer, &id), transfer));
            Ok(wallets.commit(attempt, changes, id.clone()).await?)
        });
        held.await
    }
}
