//! When RevenueCat transfers a store account to another user, its VIP moves too. Coins stay with the
//! buyer, since they may have been spent.

use chrono::{DateTime, Utc};
use matinee_domain::{
    PaymentId, UserId,
    wallet::commerce::{Outcome, Payment, SaleEvidence, StoreSale},
};
use matinee_runtime::http::{Problem, until_saved};
use matinee_store::{Attempt, Changes, StoreError};

use super::{
    service::{Settlement, SettlementResult},
    transaction::PaymentTransaction,
};

/// The user who has a store account, and since when.
type Ownership = (UserId, DateTime<Utc>);

/// What the former owner's wallet held when a transfer was recorded.
struct FormerWallet {
    /// The payments behind the wallet's VIP.
    payments: Vec<PaymentId>,
    is_merged_guest: bool,
}

impl Settlement {
    pub(super) async fn move_subscriptions(
        &self,
        from: &[UserId],
        to: &[UserId],
        at: DateTime<Utc>,
    ) -> Result<SettlementResult, Problem> {
        let Some(new_owner) = self.first_known(to).await? else {
            return Ok(SettlementResult::without_payment(Outcome::Ignored, None));
        };
        let last = self.follow_moves((new_owner.clone(), at)).await?;
        for former in from.iter().filter(|former| **former != new_owner) {
            let wallet = until_saved(|| self.record_move(former, (new_owner.clone(), at))).await?;
            let is_merged = wallet.is_merged_guest;
            // A merged guest shares a wallet with an account, whose own purchases stay.
            let moves = |payment: &Payment| {
                payment.moves_at(at) && (!is_merged || payment.holder() == Some(former))
            };
            for id in wallet.payments {
                until_saved(|| self.move_one(&id, moves, last.clone())).await?;
            }
        }
        Ok(SettlementResult::without_payment(Outcome::Recorded, Some(new_owner)))
    }

    /// Moves a subscription to the user whose record shows it, in case the notice of the transfer was missed.
    pub(super) async fn restore(
        &self,
        payment: &mut Payment,
        sale: &StoreSale,
        transaction: &mut PaymentTransaction<'_>,
    ) -> Result<(), StoreError> {
        let is_live = sale.expires_at.max(sale.grace_until) > Some(sale.as_of);
        if sale.evidence != SaleEvidence::Record || !is_live || !payment.moves_at(sale.as_of) {
            return Ok(());
        }
        let (Some(holder), Some(subscriber)) = (payment.holder().cloned(), sale.buyers.first())
        else {
            return Ok(());
        };
        let holders_wallet = transaction.wallet(&holder).await?.user_id.clone();
        if holders_wallet == transaction.wallet(subscriber).await?.user_id {
            return Ok(());
        }
        if self.is_erased(subscriber).await? {
            return Ok(());
        }
        transaction.former_holder = Some(holder);
        payment.moved_to = Some(subscriber.clone());
        payment.moved_at = Some(sale.as_of);
        Ok(())
    }

    /// Follows later transfers whose notices came first. Each step is later than the last, so the loop ends.
    pub(super) async fn follow_moves(
        &self,
        mut ownership: Ownership,
    ) -> Result<Ownership, StoreError> {
        loop {
            let (owner, since) = &ownership;
            let moved_to = self.ledger.wallet(owner).await?.subscriptions_moved_to;
            match moved_to {
                Some((next_owner, at)) if at > *since => ownership = (next_owner, at),
                _ => return Ok(ownership),
            }
        }
    }

    /// Records a transfer in the former owner's wallet, for sales whose notices arrive after it.
    async fn record_move(
        &self,
        former: &UserId,
        next: Ownership,
    ) -> Result<Attempt<FormerWallet>, Problem> {
        let mut wallet = self.ledger.load_current_wallet(former).await?;
        let payments = wallet.vip.payment_ids().cloned().collect();
        let is_merged_guest = wallet.user_id != *former;
        let is_latest = wallet.subscriptions_moved_to.as_ref().is_none_or(|(_, at)| *at < next.1);
        if !is_merged_guest && is_latest {
            wallet.subscriptions_moved_to = Some(next);
        }
        let changes = self.ledger.stage(Changes::default(), wallet);
        let is_saved = changes.commit().await?;
        Ok(Attempt::if_saved(is_saved, FormerWallet { payments, is_merged_guest }))
    }

    async fn move_one(
        &self,
        id: &PaymentId,
        moves: impl Fn(&Payment) -> bool,
        (new_owner, at): Ownership,
    ) -> Result<Attempt<()>, Problem> {
        let mut draft = self.payments.load(id).await?;
        let Some(payment) = draft.as_mut().filter(|payment| moves(payment)) else {
            return Ok(Attempt::Done(()));
        };
        let mut transaction = PaymentTransaction::new(self, self.clock.now());
        transaction.former_holder = payment.holder().cloned();
        payment.moved_to = Some(new_owner);
        payment.moved_at = Some(at);
        Ok(transaction.commit(draft).await?.map(drop))
    }
}
