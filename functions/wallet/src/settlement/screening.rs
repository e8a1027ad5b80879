//! Decides whether a new purchase may be granted.

use matinee_domain::wallet::commerce::{Payment, PaymentFlag};
use matinee_runtime::http::Problem;

use super::{service::Settlement, transaction::PaymentTransaction};

impl Settlement {
    /// Refuses a new purchase whose goods nobody could use, and a test purchase past its limit.
    pub(super) async fn screen_purchase(
        &self,
        payment: &mut Payment,
        transaction: &mut PaymentTransaction<'_>,
    ) -> Result<(), Problem> {
        let Some(buyer) = payment.user_id.clone() else { return Ok(()) };
        let Some(purchase) = &payment.purchase else {
            return Ok(());
        };
        let is_sandbox = purchase.is_sandbox;
        let mut account = self.accounts.load(&buyer).await?;
        if let Some(account_id) = account.as_ref().and_then(|guest| guest.merged_into.clone()) {
            account = self.accounts.load(&account_id).await?;
        }
        if account.as_ref().is_some_and(|account| account.is_closed()) {
            payment.refuse(PaymentFlag::UnknownUser);
            return Ok(());
        }
        if is_sandbox {
            let settings = self.settings.recent().await?;
            let wallet = transaction.wallet(&buyer).await?;
            if let Some(account) = account.as_ref() {
                self.ledger.inherit_debts_and_limits(wallet, account, self.clock.now()).await?;
            }
            payment.limit_test_purchase(wallet, &settings.payments);
        }
        transaction.account = Some(account);
        Ok(())
    }
}
