//! `wallet-transfer`: a viewer takes their paid coins into the partner's service, and brings back
//! what is left.

use std::{sync::Arc, time::Duration};

use matinee_base::random_id;
use matinee_domain::{
    TransferId, UserId,
    wallet::{Transfer, TransferDirection, TransferStatus},
};
use matinee_runtime::{
    Function,
    http::{
        Created, ErrorCode, IdempotencyKey, Json, Problem, Reply, Routes, SessionCheck, State,
        StatusCode, Viewer, routes, until_saved,
    },
};
use matinee_store::Changes;
use tokio::time::Instant;

use crate::{
    partner_transfers::PartnerTransfers,
    wallet_read::WalletView,
    wallet_service::{IdempotentRequest, WalletAttempt},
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

/// For all of a request's calls together, which leaves it time to answer within three seconds.
pub(crate) const PATIENCE: Duration = Duration::from_secs(2);

/// Take the paid coins into the partner's service
///
/// Any earlier balance comes back first. With 202 the partner's answer is unknown, and the coins
/// are held until it is: send the same key again later to hear how it ended.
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
    TransferRequest::new(&transfers, &viewer, IdempotentRequest::required(key, "transfer")?)
        .enter()
        .await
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
    TransferRequest::new(&transfers, &viewer, IdempotentRequest::optional(key, "transfer"))
        .enter()
        .await
}

/// Bring the partner's balance back, and read the wallet
///
/// If the partner does not answer, `transferPending` is true and the balance follows by itself.
#[utoipa::path(
    post, path = "/v1/wallet/reclaim", tag = "Wallet", security(("viewer" = [])),
    params(("Idempotency-Key" = String, Header)), responses((status = 200, body = WalletView), (status = 409, description = "A transfer is pending, or the wallet is full")),
)]
async fn reclaim(
    State(transfers): State<Arc<PartnerTransfers>>,
    Viewer(viewer): Viewer,
    key: IdempotencyKey,
) -> Reply<WalletView> {
    let errand =
        TransferRequest::new(&transfers, &viewer, IdempotentRequest::required(key, "reclaim")?);
    if let Some(first) = errand.visit().await?.first_outcome()? {
        return Ok(first);
    }
    errand.bring_back().await?;
    until_saved(|| async {
        let visit = errand.visit().await?;
        let wallet = WalletView::of(&visit.purse, transfers.wallets.clock.now());
        match visit.first_outcome()? {
            // It has not done its work, so the key stays good for another try.
            None if visit.purse.pending().is_some() => Ok(Some(Json(wallet))),
            None => transfers.wallets.commit(visit, Changes::default(), wallet).await,
            first => Ok(first),
        }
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
    let errand = TransferRequest::new(
        &transfers,
        &viewer,
        IdempotentRequest::optional(IdempotencyKey(None), "reclaim"),
    );
    errand.bring_back().await?;
    Ok(Json(WalletView::of(
        &transfers.wallets.ledger.wallet(&viewer).await?,
        transfers.wallets.clock.now(),
    )))
}

/// One request's dealings with the partner.
struct TransferRequest<'a> {
    transfers: &'a PartnerTransfers,
    viewer: &'a UserId,
    once: IdempotentRequest,
    deadline: Instant,
}

enum Reclaimed {
    Done,
    NoAnswer,
    DepositPending,
}

impl<'a> TransferRequest<'a> {
    fn new(transfers: &'a PartnerTransfers, viewer: &'a UserId, once: IdempotentRequest) -> Self {
        Self { transfers, viewer, once, deadline: Instant::now() + PATIENCE }
    }

    fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    async fn visit(&self) -> Result<WalletAttempt, Problem> {
        self.transfers.wallets.receive(self.viewer, &self.once).await
    }

    /// A withdrawal that is pending already is taken up under its own id.
    async fn bring_back(&self) -> Result<Reclaimed, Problem> {
        let (PartnerTransfers { wallets, partner, .. }, id) =
            (self.transfers, random_id::<TransferId>());
        let pending = until_saved(|| async {
            let visit = self.visit().await?;
            // Or a double tap would take back what its twin has just deposited.
            let is_done = visit.first_outcome::<serde::de::IgnoredAny>()?.is_some();
            let WalletAttempt { account, mut purse, .. } = visit;
            if is_done || account.is_guest || !partner.is_configured() {
                return Ok(Some(None));
            }
            let pending = purse.begin_withdrawal(id.clone(), wallets.clock.now());
            Ok(wallets
                .ledger
                .stage(Changes::default(), purse)
                .commit()
                .await?
                .then_some(Some(pending)))
        });
        Ok(match pending.await? {
            None => Reclaimed::Done,
            Some(pending) if pending.direction == TransferDirection::ToPartner => {
                Reclaimed::DepositPending
            }
            Some(pending)
                if self.transfers.withdraw(self.viewer, &pending.id, self.time_left()).await? =>
            {
                Reclaimed::Done
            }
            Some(_) => Reclaimed::NoAnswer,
        })
    }

    async fn enter(&self) -> Created<Transfer> {
        if !self.transfers.partner.is_configured() {
            return Err(Problem::new(ErrorCode::TransfersOff, "This deployment has no partner."));
        }
        let visit = self.visit().await?;
        // A guest's id does not last, and the partner would keep their balance under it.
        if visit.account.is_guest {
            return Err(Problem::sign_up_required());
        }
        let id = match visit.first_outcome()? {
            Some(Json(id)) => id,
            None => self.hold().await?,
        };
        let transfer = self.transfers.wallets.ledger.transfers.get((self.viewer, &id)).await?;
        let mut transfer = transfer.ok_or_else(|| Problem::internal("a deposit has no log"))?;
        if transfer.status == TransferStatus::Pending {
            match self
                .transfers
                .partner
                .deposit(self.viewer, &id, transfer.amount_minor, self.time_left())
                .await
            {
                Ok(verdict) => {
                    transfer = self.transfers.end_deposit(self.viewer, &id, &verdict).await?
                }
                Err(error) => tracing::warn!(%error, %id, "coins stay held"),
            }
        }
        let status = if transfer.status == TransferStatus::Pending {
            StatusCode::ACCEPTED
        } else {
            StatusCode::OK
        };
        Ok((status, Json(transfer)))
    }

    /// Reclaims, then holds the coins and records the intent, all before the partner hears of it.
    async fn hold(&self) -> Result<TransferId, Problem> {
        let (reclaimed, PartnerTransfers { settings, wallets, .. }) =
            (self.bring_back().await?, self.transfers);
        let (settings, id) = (settings.recent().await?, random_id::<TransferId>());
        let held = until_saved(|| async {
            let mut visit = self.visit().await?;
            match (visit.first_outcome()?, &reclaimed) {
                (Some(first), _) => return Ok(Some(first)),
                (None, Reclaimed::NoAnswer) => {
                    return Err(Problem::unavailable("The partner does not answer."));
                }
                (None, Reclaimed::DepositPending) => return Err(Problem::transfer_pending()),
                (None, Reclaimed::Done) => {}
            }
            let transfer = visit
                .purse
                .begin_deposit(id.clone(), &settings.transfer, wallets.clock.now())?
                .ok_or_else(Problem::transfer_pending)?;
            wallets
                .commit(
                    visit,
                    Changes::of(&wallets.ledger.transfers.create((self.viewer, &id), transfer)),
                    id.clone(),
                )
                .await
        });
        Ok(held.await?.0)
    }
}
