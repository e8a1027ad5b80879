//! Applies a provider's notices, whether they came in a callback or we asked for them.
//!
//! The payment, its order and the wallet change in one transaction that depends on all three. So
//! even if notices of one payment race, its goods are given once and taken back once.

mod store_moves;
mod store_sales;
mod transaction;

use matinee_base::{Clock, handles, metrics::Metric};
use matinee_domain::{
    OrderId, UserId,
    wallet::commerce::{
        Outcome, Payment, PaymentFlag, PaymentNotice, PaymentProvider, UnpaidCheckout,
    },
};
use matinee_providers::payments::{NotUnderstood, ParsedNotices};
use matinee_runtime::http::{ErrorCode, Problem, until_saved};
use matinee_store::{
    Attempt, Read, Write,
    accounts::AccountRecords,
    operations::settings::SettingsStore,
    outbox::Outbox,
    sqs::topic,
    wallet::{Ledger, OrderRecords, PaymentRecords, ProductRecords},
};

use self::transaction::PaymentTransaction;

handles! {
    pub struct Settlement {
        pub clock: Clock,
        settings: SettingsStore<Read>,
        pub accounts: AccountRecords<Read>,
        products: ProductRecords<Read>,
        pub orders: OrderRecords<Write>,
        pub payments: PaymentRecords<Write>,
        pub ledger: Ledger<Write>,
        outbox: Outbox<topic::Announcements>,
    }
}

pub struct SettlementResult {
    pub outcome: Outcome,
    pub user_id: Option<UserId>,
    /// The payment after the notice, if the notice was about one.
    pub payment: Option<Payment>,
}

impl SettlementResult {
    fn without_payment(outcome: Outcome, user_id: Option<UserId>) -> Self {
        Self { outcome, user_id, payment: None }
    }
}

/// Raises the alarm, and returns the error that makes a provider send the event again.
pub fn not_understood(provider: PaymentProvider, cause: NotUnderstood) -> Problem {
    tracing::error!(?provider, %cause, "a provider's event or record was not understood");
    Metric::PaymentsNeedAttention.count();
    Problem::new(ErrorCode::EventNotUnderstood, format!("In what the provider sent, {cause}."))
}

impl Settlement {
    /// Settles the notices of one event or one purchase, and returns the most significant outcome.
    pub async fn settle_all(
        &self,
        provider: PaymentProvider,
        notices: ParsedNotices,
    ) -> Result<SettlementResult, Problem> {
        let significance = |outcome| match outcome {
            Outcome::Ignored => 0,
            Outcome::AlreadyKnown => 1,
            Outcome::Recorded => 2,
            _ => 3,
        };
        let mut all = SettlementResult::without_payment(Outcome::Ignored, None);
        for notice in notices.map_err(|cause| not_understood(provider, cause))? {
            let mut settled = self.settle(provider, &notice).await?;
            if significance(settled.outcome) <= significance(all.outcome) {
                settled.outcome = all.outcome;
            }
            all = settled;
        }
        Ok(all)
    }

    async fn settle(
        &self,
        provider: PaymentProvider,
        notice: &PaymentNotice,
    ) -> Result<SettlementResult, Problem> {
        match (notice, notice.transaction_id()) {
            (PaymentNotice::StoreMoved { from, to, at }, _) => {
                self.move_subscriptions(from, to, *at).await
            }
            (PaymentNotice::CheckoutUnpaid { order_id, state }, _) => {
                until_saved(|| self.record_unpaid_checkout(order_id, *state)).await
            }
            (_, Some(transaction_id)) => {
                until_saved(|| self.attempt(provider, transaction_id, notice)).await
            }
            (_, None) => Ok(SettlementResult::without_payment(Outcome::Ignored, None)),
        }
    }

    async fn record_unpaid_checkout(
        &self,
        id: &OrderId,
        state: UnpaidCheckout,
    ) -> Result<Attempt<SettlementResult>, Problem> {
        let mut draft = self.orders.load(id).await?;
        let Some(order) = draft.as_mut() else {
            return Ok(Attempt::Done(SettlementResult::without_payment(Outcome::Ignored, None)));
        };
        order.record_unpaid(state);
        let buyer = order.user_id.clone();
        let outcome = if draft.is_changed() { Outcome::Recorded } else { Outcome::AlreadyKnown };
        let is_saved = draft.save().await?;
        Ok(Attempt::if_saved(is_saved, SettlementResult::without_payment(outcome, Some(buyer))))
    }

    async fn attempt(
        &self,
        provider: PaymentProvider,
        transaction_id: &str,
        notice: &PaymentNotice,
    ) -> Result<Attempt<SettlementResult>, Problem> {
        let now = self.clock.now();
        let mut draft = self.payments.load(&provider.payment_id(transaction_id)).await?;
        let payment = draft.get_or_insert_with(|| Payment::new(provider, transaction_id, now));
        let is_new = payment.purchase.is_none();
        payment.record_notice(notice);

        let mut transaction = PaymentTransaction::new(self, now);
        let order_id = match notice {
            PaymentNotice::CheckoutPaid(checkout) if is_new => Some(&checkout.order_id),
            _ => payment.order_id.as_ref(),
        };
        if let Some(id) = order_id {
            transaction.order = Some(self.orders.load(id).await?);
        }
        match notice {
            PaymentNotice::CheckoutPaid(checkout) if is_new => {
                let order = transaction.order.as_ref().and_then(|draft| draft.as_ref());
                payment.accept_checkout(checkout, order, now);
                self.screen_purchase(payment, &mut transaction).await?;
            }
            PaymentNotice::StoreSold(sale) if is_new => {
                self.accept_sale(payment, sale, &mut transaction).await?;
            }
            PaymentNotice::StoreSold(sale) => self.restore(payment, sale, &mut transaction).await?,
            _ => {}
        }
        transaction.commit(draft).await
    }

    /// Refuses a new purchase whose goods nobody could use, and a test purchase past its limit.
    async fn screen_purchase(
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
