//! The Lambdas for coins, VIP and payments.

pub mod ad_reward;
pub mod check_in;
pub mod coin_admin;
pub mod free_trial;
pub mod ledger_audit;
pub mod ledger_daily;
pub mod orders;
pub mod payment_admin;
pub mod payment_callback;
pub mod product_admin;
pub mod products;
pub mod purchase_sync;
pub mod stripe_reconcile;
pub mod subscription_check;
pub mod transfer_reconcile;
pub mod unlock;
pub mod wallet_export;
pub mod wallet_handover;
pub mod wallet_import;
pub mod wallet_read;
pub mod wallet_transfer;

mod currencies;
mod partner_transfers;
mod settlement;

use matinee_runtime::Function;

/// Lists every Lambda of this area.
pub fn functions() -> Vec<Function> {
    vec![
        ad_reward::function(),
        check_in::function(),
        coin_admin::function(),
        free_trial::function(),
        ledger_audit::function(),
        ledger_daily::function(),
        orders::function(),
        payment_admin::function(),
        payment_callback::function(),
        product_admin::function(),
        products::function(),
        purchase_sync::function(),
        stripe_reconcile::function(),
        subscription_check::function(),
        transfer_reconcile::function(),
        unlock::function(),
        wallet_export::function(),
        wallet_handover::function(),
        wallet_import::function(),
        wallet_read::function(),
        wallet_transfer::function(),
    ]
}
