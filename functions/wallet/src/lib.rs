//! Coins, VIP and payments. These are the only functions that can write the ledger.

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
mod wallet_service;
