//! The handles that settling a payment needs, and what it returns.

use matinee_base::{Clock, handles};
use matinee_domain::{
    UserId,
    wallet::commerce::{Outcome, Payment},
};
use matinee_store::{
    Read, Write,
    accounts::AccountRecords,
    operations::settings::SettingsStore,
    outbox::Outbox,
    sqs::topic,
    wallet::{Ledger, OrderRecords, PaymentRecords, ProductRecords},
};

handles! {
    pub struct Settlement {
        pub clock: Clock,
        pub(super) settings: SettingsStore<Read>,
        pub accounts: AccountRecords<Read>,
        pub(super) products: ProductRecords<Read>,
        pub orders: OrderRecords<Write>,
        pub payments: PaymentRecords<Write>,
        pub ledger: Ledger<Write>,
        pub(super) outbox: Outbox<topic::Announcements>,
    }
}

pub struct SettlementResult {
    pub outcome: Outcome,
    pub user_id: Option<UserId>,
    /// The payment after the notice, if the notice was about one.
    pub payment: Option<Payment>,
}

impl SettlementResult {
    pub(super) fn without_payment(outcome: Outcome, user_id: Option<UserId>) -> Self {
        Self { outcome, user_id, payment: None }
    }
}
