//! The stores' VIP follows the store account from one user to another. Coins stay, since they may
//! have been spent.

use chrono::{DateTime, Utc};
use matinee_domain::{
    PaymentId, UserId,
    wallet::commerce::{Outcome, Payment, SaleEvidence, StoreSale},
};
use matinee_runtime::http::{Problem, until_saved};
use matinee_store::{Changes, StoreError};

use super::{Settled, Settlement, transaction::Transaction};

/// Who has a store account, and since when.
type Tenure = (UserId, DateTime<Utc>);

impl Settlement {
    pub(super) async fn move_subscriptions(
        &self,
        from: &[UserId],
        to: &[UserId],
        at: DateTime<Utc>,
    ) -> Result<Settled, Problem> {
        let Some(heir) = self.first_known(to).await? else {
            return Ok(Settled::without_payment(Outcome::Ignored, None));
        };
        let last = self.follow_moves((heir.clone(), at)).await?;
        for former in from.iter().filter(|former| **former != heir) {
            let (held, is_merged) =
                until_saved(|| self.note_move(former, (heir.clone(), at))).await?;
            // A merged guest shares a wallet with an account, whose own purchases stay.
            let moves = |payment: &Payment| {
                payment.moves_at(at) && (!is_merged || payment.holder() == Some(former))
            };
            for id in held {
                until_saved(|| self.move_one(&id, moves, last.clone())).await?;
            }
        }
        Ok(Settled::without_payment(Outcome::Recorded, Some(heir)))
    }

    /// A subscriber's record shows who holds a subscription now, whatever notice of a move was missed.
    pub(super) async fn restore(
        &self,
        payment: &mut Payment,
        sale: &StoreSale,
        transaction: &mut Transaction<'_>,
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

    /// Notices of later moves may have come first. Each step is later than the last, so it ends.
    pub(super) async fn follow_moves(&self, mut tenure: Tenure) -> Result<Tenure, StoreError> {
        while let Some(later) = self
            .ledger
            .wallet(&tenure.0)
            .await?
            .subscriptions_moved_to
            .filter(|(_, at)| *at > tenure.1)
        {
            tenure = later;
        }
        Ok(tenure)
    }

    /// Leaves word for sales that are heard of late. Gives the payments behind the wallet's VIP, and
    /// whether `former` is a merged guest.
    async fn note_move(
        &self,
        former: &UserId,
        next: Tenure,
    ) -> Result<Option<(Vec<PaymentId>, bool)>, Problem> {
        let mut purse = self.ledger.load_current_wallet(former).await?;
        let (held, is_merged) = (purse.vip.payments().cloned().collect(), purse.user_id != *former);
        if !is_merged && purse.subscriptions_moved_to.as_ref().is_none_or(|(_, at)| *at < next.1) {
            purse.subscriptions_moved_to = Some(next);
        }
        Ok(self
            .ledger
            .stage(Changes::default(), purse)
            .commit()
            .await?
            .then_some((held, is_merged)))
    }

    async fn move_one(
        &self,
        id: &PaymentId,
        moves: impl Fn(&Payment) -> bool,
        (heir, at): Tenure,
    ) -> Result<Option<()>, Problem> {
        let mut draft = self.payments.load(id).await?;
        let Some(payment) = draft.as_mut().filter(|payment| moves(payment)) else {
            return Ok(Some(()));
        };
        let mut transaction = Transaction::new(self, self.clock.now());
        transaction.former_holder = payment.holder().cloned();
        payment.moved_to = Some(heir);
        payment.moved_at = Some(at);
        Ok(transaction.commit(draft).await?.map(drop))
    }
}
