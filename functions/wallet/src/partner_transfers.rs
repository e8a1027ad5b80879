//! Asking the partner about a pending transfer, and writing down its answer. A request and the
//! reconciling job both do this, and may do it at once.

use std::time::Duration;

use matinee_base::handles;
use matinee_domain::{TransferId, UserId, wallet::Transfer};
use matinee_providers::partner::{DepositResult, Partner};
use matinee_runtime::http::{Problem, until_saved};
use matinee_store::{Changes, Read, operations::settings::SettingsStore};

use crate::wallet_service::WalletService;

handles! {
    pub struct PartnerTransfers {
        pub settings: SettingsStore<Read>,
        pub wallets: WalletService,
        pub partner: Partner,
    }
}

impl PartnerTransfers {
    /// Whether the partner answered. If not, the withdrawal stays pending under its id.
    pub async fn withdraw(
        &self,
        user: &UserId,
        id: &TransferId,
        within: Duration,
    ) -> Result<bool, Problem> {
        let withdrawn = self.partner.withdraw(user, id, within).await;
        let Ok(withdrawn) = withdrawn
            .inspect_err(|error| tracing::warn!(%error, %id, "a withdrawal stays pending"))
        else {
            return Ok(false);
        };
        let (settings, WalletService { clock, ledger, .. }) =
            (self.settings.recent().await?, &self.wallets);
        until_saved(|| async {
            let mut purse = ledger.load_wallet(user).await?;
            let logged = purse.end_withdrawal(
                id,
                withdrawn.amount_minor,
                &settings.transfer,
                clock.now(),
            )?;
            let log = logged.map(|transfer| ledger.transfers.create((user, id), transfer));
            Ok(ledger
                .stage(Changes::default().and_all(&log), purse)
                .commit()
                .await?
                .then_some(true))
        })
        .await
    }

    /// Settles or releases the held coins, unless that was done already.
    pub async fn end_deposit(
        &self,
        user: &UserId,
        id: &TransferId,
        verdict: &DepositResult,
    ) -> Result<Transfer, Problem> {
        let WalletService { clock, ledger, .. } = &self.wallets;
        until_saved(|| async {
            // In this order: a log that is newer than the wallet only makes the commit fail.
            let mut purse = ledger.load_wallet(user).await?;
            let mut log = ledger.transfers.load((user, id)).await?;
            let transfer = log.as_mut().ok_or_else(|| Problem::internal("a deposit has no log"))?;
            purse.end_deposit(
                transfer,
                matches!(verdict, DepositResult::Accepted { .. }),
                clock.now(),
            )?;
            if let DepositResult::Accepted { url: Some(url) } = verdict {
                transfer.url.get_or_insert(url.clone());
            }
            let transfer = transfer.clone();
            Ok(ledger.stage(Changes::of(&log), purse).commit().await?.then_some(transfer))
        })
        .await
    }
}
