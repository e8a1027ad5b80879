//! Money. It has a table of its own, which only the wallet's functions can write.

mod commerce;
mod grants;
mod holdings;
mod recount;
mod renewal_backfill;
mod wallets;

pub use commerce::{Callbacks, Orders, PaymentList, Payments, ProductRecords, Reconciliations};
pub use grants::GrantRecords;
pub use holdings::HoldingsReader;
pub use recount::LedgerRecounter;
pub use renewal_backfill::RenewalBackfill;
pub(crate) use wallets::WALLET_PREFIX;
pub use wallets::{AdReward, AdRewards, Ledger, Purse, Receipt};
