//! Applies a provider's notices, whether they came in a callback or we asked for them.
//!
//! The payment, its order and the wallet change in one transaction that depends on all three. So
//! even if notices of one payment race, its goods are given once and taken back once.

mod notices;
mod screening;
mod service;
mod store_moves;
mod store_sales;
mod transaction;

pub use self::{notices::not_understood, service::Settlement};
