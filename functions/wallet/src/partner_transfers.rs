//! Asks the partner about a pending transfer, and stores its answer. A viewer's request and
//! `transfer-reconcile` both do this, and may do it at the same time.

use std::time::Duration;

use matinee_app::wallet_service::WalletService;
use matinee_base::handles;
use matinee_domain::{TransferId, UserId, wallet::Transfer};
use matinee_providers::partner::{DepositResult, Partner};
use matinee_runtime::http::{Problem, until_saved};
use matinee_store::{Attempt, Changes, Read, operations::settings::SettingsStore};

/// A viewer's request waits this long for all of its calls to the partner, and so answers within three seconds.
pub const REQUEST_TIMEOUT: Duration = Duration::from_secs(2);

handles! {
    pub struct PartnerTransfers {
        pub settings: SettingsStore<Read>,
        pub wallets: WalletService,
        pub partner: Partner,
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum TransferProgress {
    Ended,
    /// The partner did not answer, so the transfer stays pending under its id.
    StillPending,
}

impl PartnerTransfers {
    /// Takes the viewer's balance from the partner, and credits it to their wallet.
    pub async fn withdraw(
        &self,
        user: &UserId,
        id: &TransferId,
        timeout: Duration,
    ) -> Result<TransferProgress, Problem> {
        let amount_minor = match self.partner.withdraw(user, id, timeout).await {
            Ok(withdrawn) => withdrawn.amount_minor,
            Err(error) => {
                tracing::warn!(%error, %id, "a withdrawal stays pending");
                return Ok(TransferProgress::StillPending);
            }
        };
        let settings = self.settings.recent().await?;
        let WalletService { clock, ledger, .. } = &self.wallets;
        until_saved(|| async {
            let mut wallet = ledger.load_wallet(user).await?;
            let transfer =
                wallet.end_withdrawal(id, amount_minor, &settings.transfer, clock.now())?;
            let record = transfer.map(|transfer| ledger.transfers.create((user, id), transfer));
            let changes = ledger.stage(Changes::default().and_all(&record), wallet);
            let is_saved = changes.commit().await?;
            Ok(Attempt::if_saved(is_saved, TransferProgress::Ended))
        })
        .await
    }

    /// Removes the held coins or returns them to the wallet, unless that was done already.
    pub async fn end_deposit(
        &self,
        user: &UserId,
        id: &TransferId,
        answer: &DepositResult,
    ) -> Result<Transfer, Problem> {
        let WalletService { clock, ledger, .. } = &self.wallets;
        until_saved(|| async {
            // The wallet is read first. If the record is then newer than it, the commit simply fails.
            let mut wallet = ledger.load_wallet(user).await?;
            let mut record = ledger.transfers.load((user, id)).await?;
            let transfer =
                record.as_mut().ok_or_else(|| Problem::internal("a deposit has no log"))?;
            let is_accepted = matches!(answer, DepositResult::Accepted { .. });
            wallet.end_deposit(transfer, is_accepted, clock.now())?;
            if let DepositResult::Accepted { url: Some(url) } = answer {
                transfer.url.get_or_insert(url.clone());
            }
            let transfer = transfer.clone();
            let is_saved = ledger.stage(Changes::of(&record), wallet).commit().await?;
            Ok(Attempt::if_saved(is_saved, transfer))
        })
        .await
    }
}
